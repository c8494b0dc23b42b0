//! Which sessions have had a note in a vault. If one of them has none now, the user deleted it.
//!
//! A failure here only lets a deleted note return, so none is reported.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::id_list::IdList;
use crate::files;
use crate::session::SessionId;

const LIST_FILE: &str = "noted";
/// This file names the sessions folder that was last in use.
const FOLDER_FILE: &str = "folder";

pub struct Noted {
    /// The vault's own folder within the data folder.
    home: PathBuf,
    vault: PathBuf,
    sessions_folder: String,
    list: IdList,
    status: OnceLock<FolderStatus>,
}

/// How the sessions folder stood when this run first looked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderStatus {
    Unchanged,
    /// The `folder` setting has changed.
    Changed,
    /// The folder is there, and this machine has no list for it yet.
    Unlisted,
    /// The whole folder is gone. That means starting over, and not deleting single notes.
    Missing,
}

impl Noted {
    pub(super) fn new(home: PathBuf, vault: &Path, sessions_folder: &str) -> Self {
        Self {
            list: IdList::new(home.join(LIST_FILE)),
            home,
            vault: vault.to_owned(),
            sessions_folder: sessions_folder.to_owned(),
            status: OnceLock::new(),
        }
    }

    /// Prepares the list for a run that writes. If there is none yet, `earlier` supplies the
    /// sessions that had a note before.
    pub fn prepare(&self, earlier: impl FnOnce() -> Vec<SessionId>) {
        match self.status() {
            FolderStatus::Missing => self.list.clear(),
            FolderStatus::Unlisted => {
                let _ = self.list.append(&earlier());
                self.remember_folder();
            }
            FolderStatus::Unchanged | FolderStatus::Changed => {}
        }
    }

    pub fn contains(&self, id: &SessionId) -> bool {
        self.status() != FolderStatus::Missing && self.list.contains(id)
    }

    pub fn insert(&self, id: &SessionId) {
        let _ = self.list.insert(id);
        if self.status() != FolderStatus::Unchanged {
            self.remember_folder();
        }
    }

    fn status(&self) -> FolderStatus {
        *self.status.get_or_init(|| self.read_status())
    }

    fn read_status(&self) -> FolderStatus {
        let last_folder = files::read_settings(&self.home.join(FOLDER_FILE)).ok().flatten();
        let exists = self.vault.join(&self.sessions_folder).is_dir();
        match last_folder {
            None if exists => FolderStatus::Unlisted,
            Some(last) if exists && last == self.sessions_folder => FolderStatus::Unchanged,
            // After a change of the setting, the new folder may not have been made yet.
            Some(last) if exists || self.vault.join(&last).is_dir() => FolderStatus::Changed,
            _ => FolderStatus::Missing,
        }
    }

    fn remember_folder(&self) {
        let _ = files::write_private(&self.home.join(FOLDER_FILE), self.sessions_folder.as_bytes());
    }
}
