//! Milestones are events for which sessnote remembers when they last happened. Each time is stored
//! as the modification time of an empty file.
//!
//! A backfill is an export of all sessions. The sessions folder is the folder in the Obsidian vault
//! that holds the notes.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Milestone {
    /// A backfill completed the maintenance that covers the whole vault, such as refreshing links
    /// and project notes. The recorded time is when that backfill began.
    Upkeep,
    /// The `.base` file, which Obsidian shows as a table of the notes, was written. It is written
    /// only once, so that it does not come back if the user deletes it.
    BaseWritten,
    /// `sessnote install` set up the hourly backfill in a scheduler.
    Scheduled,
    /// A backfill succeeded under `--quiet`, which is how every scheduler runs it.
    QuietBackfill,
    /// Release 0.1 found the sessions folder missing, and recreated it.
    FolderRecreated,
}

impl Milestone {
    /// Returns the path of this milestone's file within `folder`.
    pub(super) fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(match self {
            Self::Upkeep => "upkeep.done",
            Self::BaseWritten => "base.done",
            Self::Scheduled => "scheduled",
            Self::QuietBackfill => "backfill.done",
            Self::FolderRecreated => "fresh-start",
        })
    }
}
