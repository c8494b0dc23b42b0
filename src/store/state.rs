//! The state folder: the ledger, locks and the hook's log.
//!
//! All of it can be rebuilt, every part is bounded, and only its owner can read it.

use std::fs::OpenOptions;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::files;

/// What this machine remembers about one vault.
pub struct State {
    pub(super) folder: PathBuf,
}

impl State {
    pub fn new(root: &Path, vault: &Path) -> Self {
        Self { folder: root.join(files::folder_for_vault(vault)) }
    }

    /// When a milestone was last reached, if ever.
    pub fn reached(&self, milestone: Milestone) -> Option<SystemTime> {
        files::modified(&self.folder.join(milestone.file_name()))
    }

    pub fn reach(&self, milestone: Milestone, time: SystemTime) {
        let file = files::open_private(
            &self.folder.join(milestone.file_name()),
            OpenOptions::new().write(true),
        );
        let _ = file.and_then(|file| file.set_modified(time));
    }
}

#[derive(Clone, Copy)]
pub enum Milestone {
    /// Every project note was refreshed.
    AllProjectNotes,
    /// The Bases file was written. If the user deletes it, it stays deleted.
    BaseWritten,
    /// `install` gave the backfill to a scheduler.
    Scheduled,
    /// A backfill succeeded under `--quiet`, which is how every scheduler runs it.
    QuietBackfill,
    /// Release 0.1 found the sessions folder missing, and recreated it.
    FolderRecreated,
}

impl Milestone {
    fn file_name(self) -> &'static str {
        match self {
            Self::AllProjectNotes => "projects.done",
            Self::BaseWritten => "base.done",
            Self::Scheduled => "scheduled",
            Self::QuietBackfill => "backfill.done",
            Self::FolderRecreated => "fresh-start",
        }
    }
}
