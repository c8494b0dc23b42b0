//! Named files that hold results which would be slow to work out again.
//!
//! A cache file is replaced whole but not synced, so its reader must expect a damaged one.

use std::fs;
use std::path::PathBuf;

use crate::files::{self, Draft, Symlinks};

const LARGEST_FILE: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        files::read(&self.folder.join(name), Symlinks::Follow, LARGEST_FILE).ok()
    }

    /// Replaces a cache file. A failure is not reported, because it only makes the next run slower.
    pub fn write(&self, name: &str, content: &[u8]) {
        let path = self.folder.join(name);
        let _ = files::create_private_folder(&self.folder);
        if let Ok(draft) = Draft::write_private(&path, "cache", content) {
            let _ = draft.replace(&path);
        }
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join(name));
    }

    /// Removes every cache file, since any of them may quote a note.
    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
