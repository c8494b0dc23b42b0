//! A set of session ids, stored as a file with one id on each line.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::OnceLock;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Draft, Symlinks};
use crate::session::SessionId;

const MAX_FILE_BYTES: u64 = 64 << 20;

pub struct IdList {
    path: PathBuf,
    /// The hashes of the ids that were in the file at the first call of `contains`, or of those
    /// given to `assume` before that. Later changes to the file, even by this process, are not
    /// reflected.
    hashes: OnceLock<HashSet<u64>>,
}

impl IdList {
    pub fn new(path: PathBuf) -> Self {
        Self { path, hashes: OnceLock::new() }
    }

    /// Tells whether `id` was in the file when this method was first called. After
    /// [`Self::assume`], it answers from the assumed ids instead.
    pub fn contains(&self, id: &SessionId) -> bool {
        let hashes = self.hashes.get_or_init(|| self.read().lines().map(hash).collect());
        hashes.contains(&hash(id.as_str()))
    }

    /// Makes `contains` answer from `ids` instead of the file, and writes nothing. It has no effect
    /// if `contains` has been called already.
    pub fn assume(&self, ids: &[SessionId]) {
        let _ = self.hashes.set(ids.iter().map(|id| hash(id.as_str())).collect());
    }

    /// Returns the ids that are in the file now.
    pub fn ids(&self) -> Vec<SessionId> {
        self.read().lines().map(SessionId::new).collect()
    }

    /// Adds an id to the file, unless `contains` finds it.
    pub fn insert(&self, id: &SessionId) -> io::Result<()> {
        if self.contains(id) {
            return Ok(());
        }
        self.append(std::slice::from_ref(id))
    }

    /// Adds ids to the file, without checking whether it has them already.
    pub fn append(&self, ids: &[SessionId]) -> io::Result<()> {
        let mut file = files::open_private(&self.path, OpenOptions::new().append(true))?;
        file.write_all(to_lines(ids).as_bytes())
    }

    /// Removes an id from the file, if `contains` finds it.
    pub fn remove(&self, id: &SessionId) -> io::Result<()> {
        if !self.contains(id) {
            return Ok(());
        }
        let mut ids = self.ids();
        ids.retain(|other| other != id);
        let temporary_file = Draft::write_private(&self.path, "list", to_lines(&ids).as_bytes())?;
        temporary_file.sync()?;
        temporary_file.replace(&self.path)
    }

    /// Deletes the file.
    pub fn clear(&self) {
        let _ = fs::remove_file(&self.path);
    }

    fn read(&self) -> String {
        let bytes = files::read(&self.path, Symlinks::Follow, MAX_FILE_BYTES).unwrap_or_default();
        files::decode_lossy(&bytes).into_owned()
    }
}

fn hash(id: &str) -> u64 {
    xxh3_64(id.as_bytes())
}

fn to_lines(ids: &[SessionId]) -> String {
    ids.iter().map(|id| format!("{id}\n")).collect()
}
