//! A set of sessions, as a file with an id on each line. It is read at most once.
//!
//! Losing an entry only lets something that the user deleted come back, so no failure is reported.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Symlinks};
use crate::session::SessionId;

pub struct IdList {
    path: PathBuf,
    hashes: OnceLock<HashSet<u64>>,
}

impl IdList {
    pub fn new(path: PathBuf) -> Self {
        Self { path, hashes: OnceLock::new() }
    }

    pub fn contains(&self, id: &SessionId) -> bool {
        let read = || {
            let list = files::read(&self.path, Symlinks::Follow, 64 << 20);
            list.unwrap_or_default().split(|&b| b == b'\n').map(xxh3_64).collect()
        };
        self.hashes.get_or_init(read).contains(&xxh3_64(id.as_str().as_bytes()))
    }

    pub fn insert(&self, id: &SessionId) {
        if !self.contains(id) {
            self.append(std::slice::from_ref(id));
        }
    }

    pub fn append(&self, ids: &[SessionId]) {
        let lines: String = ids.iter().flat_map(|id| [id.as_str(), "\n"]).collect();
        let file = files::open_private(&self.path, OpenOptions::new().append(true));
        let _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
    }

    pub fn clear(&self) {
        let _ = fs::remove_file(&self.path);
    }
}
