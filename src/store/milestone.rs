//! Events whose last time is remembered, each as the modification time of an empty file.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Milestone {
    /// A backfill began that also did the maintenance of the whole vault, beyond single notes.
    Upkeep,
    /// The file for Obsidian's Bases view was written. If the user deletes it, it stays deleted.
    BaseWritten,
    /// `install` gave the backfill to a scheduler.
    Scheduled,
    /// A backfill succeeded under `--quiet`, which is how every scheduler runs it.
    QuietBackfill,
    /// Release 0.1 found the sessions folder missing, and recreated it.
    FolderRecreated,
}

impl Milestone {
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
