//! Lists the sessions that have had a note in a vault. If one of them has none now, the user
//! deleted it, and it is not written again.
//!
//! A failure to write the list only lets a deleted note return, so none is reported.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::id_list::IdList;
use crate::files;
use crate::session::SessionId;

const LIST_FILE: &str = "noted";
/// This file has two lines: the sessions folder that was last in use, and the vault's path.
/// Release 0.2 wrote only the first.
const PLACE_FILE: &str = "folder";

pub struct Noted {
    /// The vault's own folder within the data folder.
    home: PathBuf,
    vault: PathBuf,
    sessions_folder: String,
    list: IdList,
    status: OnceLock<FolderStatus>,
}

/// The state of the vault's sessions folder when this run first checked it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderStatus {
    AsRecorded,
    /// The `folder` setting has changed, or an earlier release wrote the record.
    Changed,
    /// The folder is there, and this machine has no list for it yet.
    Unlisted,
    /// The whole folder is gone. The user is taken to be starting over, so no note counts as
    /// deleted.
    Missing,
}

/// Another vault that this machine has written notes to.
pub struct KnownVault {
    pub(super) home: PathBuf,
    /// The vault's path, which is unknown if only release 0.2 has written to the vault.
    pub path: Option<PathBuf>,
    pub sessions_folder: String,
    pub noted: Vec<SessionId>,
}

impl KnownVault {
    /// Reads a vault's own folder within the data folder.
    pub(super) fn read(home: PathBuf) -> Option<Self> {
        let place = read_place(&home)?;
        let mut lines = place.lines();
        Some(Self {
            sessions_folder: lines.next()?.to_owned(),
            path: lines.next().map(PathBuf::from),
            noted: IdList::new(home.join(LIST_FILE)).ids(),
            home,
        })
    }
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

    /// Tells whether the vault has a sessions folder that this machine has not seen at this path.
    pub fn is_unlisted(&self) -> bool {
        self.status() == FolderStatus::Unlisted
    }

    /// Starts the list with the sessions that had a note before there was one.
    pub fn start_with(&self, earlier: &[SessionId]) {
        if self.list.append(earlier).is_ok() {
            self.record_place();
        }
    }

    /// Works like [`Self::start_with`], for a run that writes nothing.
    pub fn assume(&self, earlier: &[SessionId]) {
        self.list.assume(earlier);
    }

    /// Empties the list if the sessions folder is gone. A run does this before it writes a note.
    pub fn clear_if_starting_over(&self) {
        if self.status() == FolderStatus::Missing {
            self.list.clear();
        }
    }

    pub fn contains(&self, id: &SessionId) -> bool {
        self.status() != FolderStatus::Missing && self.list.contains(id)
    }

    pub fn insert(&self, id: &SessionId) {
        let _ = self.list.insert(id);
        if self.status() != FolderStatus::AsRecorded {
            self.record_place();
        }
    }

    /// Tells whether [`Self::insert`] has nothing to do for a session that is known to be in the
    /// list.
    pub fn is_up_to_date(&self) -> bool {
        self.status() == FolderStatus::AsRecorded
    }

    fn status(&self) -> FolderStatus {
        *self.status.get_or_init(|| self.read_status())
    }

    fn read_status(&self) -> FolderStatus {
        let exists = self.vault.join(&self.sessions_folder).is_dir();
        let Some(recorded) = read_place(&self.home) else {
            return if exists { FolderStatus::Unlisted } else { FolderStatus::Missing };
        };
        let last_folder = recorded.lines().next().unwrap_or(&self.sessions_folder);
        if exists && recorded == self.place() {
            FolderStatus::AsRecorded
        } else if exists || self.vault.join(last_folder).is_dir() {
            // After a change of the setting, the new folder may not have been made yet.
            FolderStatus::Changed
        } else {
            FolderStatus::Missing
        }
    }

    fn place(&self) -> String {
        format!("{}\n{}", self.sessions_folder, self.vault.display())
    }

    fn record_place(&self) {
        let place = self.place();
        if read_place(&self.home).as_ref() != Some(&place) {
            let _ = files::write_private(&self.home.join(PLACE_FILE), place.as_bytes());
        }
    }
}

fn read_place(home: &Path) -> Option<String> {
    files::read_settings(&home.join(PLACE_FILE)).ok()?
}
