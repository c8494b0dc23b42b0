//! Gives this machine a name, which distinguishes it from other machines that sync the same
//! Obsidian vault.
//!
//! The name is random. A host name can change with the network, and would reveal private
//! information in a note.

use std::fs::OpenOptions;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::files;

/// Returns the machine's name as 8 hex digits. It is a hash of the random seed in `seed_file`,
/// which is created on first use. If that file cannot be created or read, the seed is empty.
pub fn name(seed_file: &Path) -> String {
    if !seed_file.exists() {
        let _ = create_seed(seed_file);
    }
    let seed = files::read_settings(seed_file).ok().flatten().unwrap_or_default();
    format!("{:08x}", xxh3_64(seed.trim().as_bytes()) >> 32)
}

fn create_seed(path: &Path) -> io::Result<()> {
    let mut file = files::open_private(path, OpenOptions::new().write(true).create_new(true))?;
    // `RandomState` has random keys, so hashing any value gives a random number.
    writeln!(file, "{:016x}", RandomState::new().hash_one(path))
}
