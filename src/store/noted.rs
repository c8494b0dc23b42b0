//! Which sessions have had a note in a vault. If one of them has none now, the user deleted it.
//!
//! A failure here only lets a deleted note return, so none is reported.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::id_list::IdList;
use crate::files;
use crate::session::SessionId;

/// The file that names the sessions folder last in use.
const FOLDER: &str = "folder";

pub struct Noted {
    store: PathBuf,
    folder: String,
    has_new_folder: bool,
    /// The whole sessions folder is gone, which means starting over and not deleting single notes.
    is_wiped: bool,
    list: IdList,
}

impl Noted {
    pub(super) fn new(store: PathBuf, vault: &Path, folder: &str) -> Self {
        let last = files::read_settings(&store.join(FOLDER)).ok().flatten();
        let is_gone = |folder: &str| !vault.join(folder).is_dir();
        Self {
            has_new_folder: last.as_deref() != Some(folder),
            // After a change of the `folder` setting, only the new one is missing.
            is_wiped: is_gone(folder) && last.as_deref().is_none_or(is_gone),
            list: IdList::new(store.join("noted")),
            store,
            folder: folder.to_owned(),
        }
    }

    /// Prepares the list for a run that writes. On first use, `earlier` supplies an older release's
    /// ids.
    pub fn prepare(&self, earlier: impl FnOnce() -> Vec<SessionId>) {
        if self.is_wiped {
            self.list.clear();
        } else if self.has_new_folder && !self.store.join(FOLDER).exists() {
            self.list.append(&earlier());
            self.remember_folder();
        }
    }

    pub fn contains(&self, id: &SessionId) -> bool {
        !self.is_wiped && self.list.contains(id)
    }

    pub fn insert(&self, id: &SessionId) {
        self.list.insert(id);
        if self.has_new_folder {
            self.remember_folder();
        }
    }

    fn remember_folder(&self) {
        let path = self.store.join(FOLDER);
        let file = files::open_private(&path, OpenOptions::new().write(true).truncate(true));
        let _ = file.and_then(|mut file| file.write_all(self.folder.as_bytes()));
    }
}
