//! A folder of files that hold results which would be slow to compute again.
//!
//! A cache file is replaced by renaming a temporary file, but is not flushed to disk. After a crash
//! it may be damaged, so callers must validate what they read.

use std::fs;
use std::path::PathBuf;

use crate::files::{self, Draft, Symlinks};

const MAX_FILE_BYTES: u64 = 256 << 20;

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Returns a cache file's content, or `None` if the file is missing, unreadable or too large.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        files::read(&self.folder.join(name), Symlinks::Follow, MAX_FILE_BYTES).ok()
    }

    /// Replaces a cache file. A failure is not reported, because it only makes the next run slower.
    pub fn write(&self, name: &str, content: &[u8]) {
        let path = self.folder.join(name);
        let _ = files::create_private_folder(&self.folder);
        if let Ok(temporary_file) = Draft::write_private(&path, "cache", content) {
            let _ = temporary_file.replace(&path);
        }
    }

    pub fn remove(&self, name: &str) {
        let _ = fs::remove_file(self.folder.join(name));
    }

    /// Removes every cache file. Any of them may hold text from a note, so all must go when such
    /// text has to be erased.
    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.folder);
    }
}
