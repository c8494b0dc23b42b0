//! Which sessions have had a note in a vault. If one of them has none now, the user deleted it.
//!
//! A failure here only lets a deleted note return, so none is reported.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Symlinks};
use crate::session::SessionId;

/// A session id on each line.
const LIST: &str = "noted";
/// The sessions folder that was last in use.
const FOLDER: &str = "folder";

pub struct Noted {
    store: PathBuf,
    folder: String,
    has_new_folder: bool,
    /// The whole sessions folder is gone, so the user is starting over rather than weeding.
    is_wiped: bool,
    hashes: OnceLock<HashSet<u64>>,
}

impl Noted {
    pub(super) fn new(store: PathBuf, vault: &Path, folder: &str) -> Self {
        let last = files::read_settings(&store.join(FOLDER)).ok().flatten();
        let is_gone = |folder: &str| !vault.join(folder).is_dir();
        Self {
            has_new_folder: last.as_deref() != Some(folder),
            // After a change of the `folder` setting, only the new one is missing.
            is_wiped: is_gone(folder) && last.as_deref().is_none_or(is_gone),
            store,
            folder: folder.to_owned(),
            hashes: OnceLock::new(),
        }
    }

    /// Readies the list for a run that writes. `earlier` fills it the first time.
    pub fn prepare(&self, earlier: impl FnOnce() -> Vec<SessionId>) {
        if self.is_wiped {
            let _ = std::fs::remove_file(self.store.join(LIST));
        } else if self.has_new_folder && !self.store.join(FOLDER).exists() {
            self.append(&earlier());
        }
    }

    pub fn contains(&self, id: &SessionId) -> bool {
        let read = || {
            let list = files::read(&self.store.join(LIST), Symlinks::Follow, 64 << 20);
            list.unwrap_or_default().split(|&b| b == b'\n').map(xxh3_64).collect()
        };
        !self.is_wiped && self.hashes.get_or_init(read).contains(&xxh3_64(id.as_str().as_bytes()))
    }

    pub fn insert(&self, id: &SessionId) {
        if !self.contains(id) || self.has_new_folder {
            self.append(std::slice::from_ref(id));
        }
    }

    fn append(&self, ids: &[SessionId]) {
        let write = |name: &str, options: &mut OpenOptions, text: &str| {
            files::open_private(&self.store.join(name), options)?.write_all(text.as_bytes())
        };
        let lines: String = ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect();
        let _ = write(LIST, OpenOptions::new().append(true), &lines);
        if self.has_new_folder {
            let _ = write(FOLDER, OpenOptions::new().write(true).truncate(true), &self.folder);
        }
    }
}
