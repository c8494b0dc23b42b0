//! A name for this machine, which tells it from the others that share a vault.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;

use xxhash_rust::xxh3::xxh3_64;

use super::Data;
use crate::files;

impl Data {
    /// Random, because a host name changes with the network, and would say too much in a note.
    pub fn machine(&self) -> String {
        let path = self.root.join("machine");
        if let Ok(mut file) =
            files::open_private(&path, OpenOptions::new().write(true).create_new(true))
        {
            let _ = writeln!(file, "{:016x}", RandomState::new().hash_one(&path));
        }
        let seed = files::read_settings(&path).ok().flatten().unwrap_or_default();
        format!("{:08x}", xxh3_64(seed.trim().as_bytes()) >> 32)
    }
}
