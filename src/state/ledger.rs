//! A small file per session: its lock, and what the last export found. A corrupt one reads as none.

use std::fs;
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Lock, State};
use crate::files::{self, Stamp, Symlinks};
use crate::session::SessionId;

const MOST_ENTRIES: usize = 20_000;
const LONGEST_ENTRY: u64 = 16 << 10;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub transcript: Stamp,
    /// The fingerprint of the settings.
    pub settings: u64,
    /// A hash of the session's title.
    pub title: Option<u64>,
    pub standing: Standing,
    /// The note's path within the vault.
    pub note: Option<String>,
    pub note_stamp: Stamp,
    pub project: String,
    /// When the session was last active, in Unix seconds.
    pub updated: i64,
    /// How many turns the user had taken when the note was last there.
    pub turns: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    Noted,
    Deleted,
    Legacy,
    Empty,
    Subagent,
    Excluded,
    Headless,
    /// The next backfill must look for itself.
    #[default]
    Unsettled,
}

pub fn title_hash(title: Option<&str>) -> Option<u64> {
    title.map(|title| xxh3_64(title.as_bytes()))
}

impl State {
    fn entry_path(&self, id: &SessionId) -> PathBuf {
        self.of_vault.join("sessions").join(id.as_str())
    }

    pub fn entry(&self, id: &SessionId) -> Option<Entry> {
        serde_json::from_slice(
            &files::read(&self.entry_path(id), Symlinks::Follow, LONGEST_ENTRY).ok()?,
        )
        .ok()
    }

    pub fn lock_session(&self, id: &SessionId, patience: Duration) -> Result<Lock> {
        let path = self.entry_path(id);
        // Counting the entries for one new session in 256 keeps them bounded at no felt cost.
        if xxh3_64(id.as_str().as_bytes()).is_multiple_of(256) && !path.exists() {
            for (old, _) in
                super::newest_first(&self.of_vault.join("sessions")).iter().skip(MOST_ENTRIES)
            {
                let _ = fs::remove_file(old);
            }
        }
        super::lock(&path, patience)
    }
}

impl Lock {
    /// The locked entry, and when it was written.
    pub fn read(&self) -> Option<(Entry, SystemTime)> {
        let file = self.0.as_ref()?;
        let mut bytes = Vec::with_capacity(1024);
        file.take(LONGEST_ENTRY).read_to_end(&mut bytes).ok()?;
        Some((serde_json::from_slice(&bytes).ok()?, file.metadata().ok()?.modified().ok()?))
    }

    /// Writes in place, since a rename would part the file from its lock.
    pub fn write(&self, entry: &Entry) -> io::Result<()> {
        let Some(mut file) = self.0.as_ref() else { return Ok(()) };
        let bytes = serde_json::to_vec(entry)?;
        file.rewind()?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    }
}
