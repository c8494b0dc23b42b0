//! What the last export of each session found. A corrupt entry reads as none.
//!
//! Entries are lines, newest first, in a fixed number of files that are also the sessions' locks.

use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Lock, State};
use crate::files::{self, Stamp, Symlinks};
use crate::session::SessionId;

const SHARDS: u64 = 64;
const MOST_PER_SHARD: usize = 800;
const LARGEST_SHARD: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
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
    /// The fresh start after which the note was last there.
    pub fresh_start: Option<SystemTime>,
    /// When the sessions folder was last searched for copies of the note.
    pub searched: Option<SystemTime>,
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
    fn shard(&self, id: &SessionId) -> PathBuf {
        self.shard_at(xxh3_64(id.as_str().as_bytes()) % SHARDS)
    }

    fn shard_at(&self, index: u64) -> PathBuf {
        self.of_vault.join(format!("ledger-{index:02x}"))
    }

    /// Every entry, read like [`Self::entry`].
    pub fn entries(&self) -> HashMap<SessionId, Entry> {
        let parse = |line: &[u8]| {
            let (id, entry) = str::from_utf8(line).ok()?.split_once(' ')?;
            Some((SessionId::new(id), serde_json::from_str(entry).ok()?))
        };
        let mut entries = HashMap::default();
        for index in 0..SHARDS {
            entries
                .extend(read_shard(&self.shard_at(index)).split(|&b| b == b'\n').filter_map(parse));
        }
        entries
    }

    /// Read without the lock, so a write in progress may make it read as none.
    pub fn entry(&self, id: &SessionId) -> Option<Entry> {
        find(&read_shard(&self.shard(id)), id)
    }

    pub fn lock_session(&self, id: &SessionId, patience: Duration) -> Result<SessionLock> {
        let lock = super::lock(&self.shard(id), patience)?;
        let mut shard = Vec::with_capacity(4096);
        let _ = lock.0.as_ref().map(|file| file.take(LARGEST_SHARD).read_to_end(&mut shard));
        Ok(SessionLock { lock, id: id.clone(), shard })
    }
}

pub struct SessionLock {
    lock: Lock,
    id: SessionId,
    shard: Vec<u8>,
}

impl SessionLock {
    pub fn entry(&self) -> Option<Entry> {
        find(&self.shard, &self.id)
    }

    /// Writes in place, since a rename would part the file from its lock.
    pub fn write(self, entry: &Entry) -> io::Result<()> {
        let Some(mut file) = self.lock.0.as_ref() else { return Ok(()) };
        let mut shard = format!("{} {}\n", self.id, serde_json::to_string(entry)?).into_bytes();
        let lines = self.shard.split_inclusive(|&b| b == b'\n');
        let others =
            lines.filter(|line| line.ends_with(b"}\n") && value_of(line, &self.id).is_none());
        others.take(MOST_PER_SHARD - 1).for_each(|line| shard.extend_from_slice(line));
        file.rewind()?;
        file.write_all(&shard)?;
        if shard.len() < self.shard.len() { file.set_len(shard.len() as u64) } else { Ok(()) }
    }
}

fn read_shard(path: &Path) -> Vec<u8> {
    files::read(path, Symlinks::Follow, LARGEST_SHARD).unwrap_or_default()
}

fn find(shard: &[u8], id: &SessionId) -> Option<Entry> {
    serde_json::from_slice(shard.split(|&b| b == b'\n').find_map(|line| value_of(line, id))?).ok()
}

fn value_of<'a>(line: &'a [u8], id: &SessionId) -> Option<&'a [u8]> {
    line.strip_prefix(id.as_str().as_bytes())?.strip_prefix(b" ")
}
