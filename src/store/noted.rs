//! Keeps the list of the sessions that have had a note in an Obsidian vault. If a listed session
//! has no note now, the user deleted the note, and sessnote does not write it again until the
//! session gets another turn or the user runs `sessnote export` on it.
//!
//! The sessions folder is the folder in the vault that holds the notes. Beside the list, a second
//! file records the "place" that the list is for: the sessions folder and the vault's path.
//!
//! A failure to write the list is not reported, because at worst a deleted note is written again.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::id_list::IdList;
use crate::files;
use crate::session::SessionId;

const LIST_FILE: &str = "noted";
/// This file has two lines: the sessions folder that was last in use, and the vault's path. Release
/// 0.2 wrote only the first line.
const PLACE_FILE: &str = "folder";

/// The sessions that have had a note in one vault.
pub struct Noted {
    /// The folder for this vault within sessnote's data folder. It holds the list and the place.
    data_folder: PathBuf,
    vault: PathBuf,
    /// The path of the sessions folder, relative to the vault.
    sessions_folder: String,
    list: IdList,
    status: OnceLock<FolderStatus>,
}

/// How the sessions folder compared with the recorded place when this process first checked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderStatus {
    /// The sessions folder exists, and matches the recorded place.
    AsRecorded,
    /// The recorded place is out of date: the user has configured another sessions folder, or an
    /// earlier release recorded the place without the vault's path.
    Changed,
    /// The sessions folder exists, but this machine has not started a list for the vault.
    Unlisted,
    /// Neither the configured sessions folder nor the recorded one exists. The user is assumed to
    /// be starting over, so no note counts as deleted.
    Missing,
}

/// Another vault that this machine has written notes to.
pub struct KnownVault {
    /// The folder for that vault within sessnote's data folder.
    pub(super) data_folder: PathBuf,
    /// The vault's path, which is unknown if only release 0.2 has written to the vault.
    pub path: Option<PathBuf>,
    /// The path of the sessions folder, relative to the vault.
    pub sessions_folder: String,
    /// The sessions that have had a note in the vault.
    pub noted: Vec<SessionId>,
}

impl KnownVault {
    /// Reads what `data_folder` records about a vault. Returns `None` if it records no place.
    pub(super) fn read(data_folder: PathBuf) -> Option<Self> {
        let place = read_place(&data_folder)?;
        let mut lines = place.lines();
        Some(Self {
            sessions_folder: lines.next()?.to_owned(),
            path: lines.next().map(PathBuf::from),
            noted: IdList::new(data_folder.join(LIST_FILE)).ids(),
            data_folder,
        })
    }
}

impl Noted {
    pub(super) fn new(data_folder: PathBuf, vault: &Path, sessions_folder: &str) -> Self {
        Self {
            list: IdList::new(data_folder.join(LIST_FILE)),
            data_folder,
            vault: vault.to_owned(),
            sessions_folder: sessions_folder.to_owned(),
            status: OnceLock::new(),
        }
    }

    /// Tells whether the sessions folder exists, but this machine has not started a list for the
    /// vault at this path.
    pub fn is_unlisted(&self) -> bool {
        self.status() == FolderStatus::Unlisted
    }

    /// Starts the list with `earlier`, the sessions that had a note before the list existed.
    pub fn start_with(&self, earlier: &[SessionId]) {
        if self.list.append(earlier).is_ok() {
            self.record_place();
        }
    }

    /// Makes the list appear to hold `earlier`, without writing it. A dry run uses this in place of
    /// [`Self::start_with`].
    pub fn assume(&self, earlier: &[SessionId]) {
        self.list.assume(earlier);
    }

    /// Empties the list if the sessions folder is gone (see `FolderStatus::Missing`). Call this
    /// before writing any note, which would create the folder again.
    pub fn clear_if_starting_over(&self) {
        if self.status() == FolderStatus::Missing {
            self.list.clear();
        }
    }

    /// Tells whether a session has had a note. Always returns false if the sessions folder is gone
    /// (see `FolderStatus::Missing`).
    pub fn contains(&self, id: &SessionId) -> bool {
        self.status() != FolderStatus::Missing && self.list.contains(id)
    }

    /// Adds a session to the list, and updates the recorded place if it is out of date.
    pub fn insert(&self, id: &SessionId) {
        let _ = self.list.insert(id);
        if self.status() != FolderStatus::AsRecorded {
            self.record_place();
        }
    }

    /// Tells whether the sessions folder exists and matches the recorded place. If so, a caller can
    /// skip [`Self::insert`] for a session that it knows to be in the list.
    pub fn is_up_to_date(&self) -> bool {
        self.status() == FolderStatus::AsRecorded
    }

    fn status(&self) -> FolderStatus {
        *self.status.get_or_init(|| self.read_status())
    }

    fn read_status(&self) -> FolderStatus {
        let exists = self.vault.join(&self.sessions_folder).is_dir();
        let Some(recorded) = read_place(&self.data_folder) else {
            return if exists { FolderStatus::Unlisted } else { FolderStatus::Missing };
        };
        let last_folder = recorded.lines().next().unwrap_or(&self.sessions_folder);
        if exists && recorded == self.place() {
            FolderStatus::AsRecorded
        } else if exists || self.vault.join(last_folder).is_dir() {
            // If the user has just configured a new sessions folder, only the old one may exist so
            // far.
            FolderStatus::Changed
        } else {
            FolderStatus::Missing
        }
    }

    /// Returns the text that `PLACE_FILE` should have for the current settings.
    fn place(&self) -> String {
        format!("{}\n{}", self.sessions_folder, self.vault.display())
    }

    fn record_place(&self) {
        let place = self.place();
        if read_place(&self.data_folder).as_ref() != Some(&place) {
            let _ = files::write_private(&self.data_folder.join(PLACE_FILE), place.as_bytes());
        }
    }
}

fn read_place(data_folder: &Path) -> Option<String> {
    files::read_settings(&data_folder.join(PLACE_FILE)).ok()?
}
