//! The ledger keeps a small record of each session's last export, as lines of
//! `<session id> <JSON>`.
//!
//! The lines are spread over a fixed number of files, called shards. Each shard has its newest line
//! first. Sharding keeps each write small, yet an export of all sessions can read every record from
//! a few files. A damaged record is treated as missing.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::lock;
use crate::files::{self, Symlinks};
use crate::session::SessionId;

const SHARD_COUNT: u64 = 64;
/// A shard's oldest records are dropped to stay within this number.
const MAX_RECORDS_PER_SHARD: usize = 800;
const MAX_SHARD_BYTES: u64 = 1 << 20;
/// How long to wait for a shard's lock. The wait is short, because a process holds the lock only
/// while it replaces one line.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Ledger {
    folder: PathBuf,
}

impl Ledger {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Returns a session's record. No lock is taken, so a write in progress may make this `None`.
    pub fn get<T: DeserializeOwned>(&self, id: &SessionId) -> Option<T> {
        let shard = read_shard(&self.shard_path_of(id));
        let json = lines(&shard).find_map(|line| json_for(id, line))?;
        serde_json::from_slice(json).ok()
    }

    pub fn all<T: DeserializeOwned>(&self) -> HashMap<SessionId, T> {
        let mut records = HashMap::default();
        for index in 0..SHARD_COUNT {
            let shard = read_shard(&self.shard_path(index));
            records.extend(lines(&shard).filter_map(parse_line));
        }
        records
    }

    pub fn insert(&self, id: &SessionId, record: &impl Serialize) -> Result<()> {
        let line = format!("{id} {}\n", serde_json::to_string(record)?);
        self.replace_line(id, line)
    }

    pub fn remove(&self, id: &SessionId) -> Result<()> {
        self.replace_line(id, String::new())
    }

    /// Removes the session's line from its shard, and puts `new_line`, which may be empty, first.
    /// The file is overwritten in place, because the lock is on the open file and a rename would
    /// replace that file. Nothing is done if the shard cannot be opened for writing.
    fn replace_line(&self, id: &SessionId, new_line: String) -> Result<()> {
        let Some(mut file) = lock::open_locked(&self.shard_path_of(id), LOCK_TIMEOUT)? else {
            return Ok(());
        };
        // 64 KiB holds a typical shard, which avoids a series of small reads.
        let mut old = Vec::with_capacity(64 << 10);
        (&file).take(MAX_SHARD_BYTES).read_to_end(&mut old)?;

        let mut new = new_line.into_bytes();
        let others = lines(&old).filter(|line| is_whole(line) && json_for(id, line).is_none());
        for line in others.take(MAX_RECORDS_PER_SHARD - 1) {
            new.extend_from_slice(line);
        }
        file.rewind()?;
        file.write_all(&new)?;
        if new.len() < old.len() {
            file.set_len(new.len() as u64)?;
        }
        Ok(())
    }

    fn shard_path_of(&self, id: &SessionId) -> PathBuf {
        self.shard_path(xxh3_64(id.as_str().as_bytes()) % SHARD_COUNT)
    }

    fn shard_path(&self, index: u64) -> PathBuf {
        self.folder.join(format!("ledger-{index:02x}"))
    }
}

fn read_shard(path: &Path) -> Vec<u8> {
    files::read(path, Symlinks::Follow, MAX_SHARD_BYTES).unwrap_or_default()
}

/// Returns each line with its line break. A last line without one is left out.
fn lines(shard: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr::memchr_iter(b'\n', shard).map(move |end| {
        let line = &shard[start..=end];
        start = end + 1;
        line
    })
}

/// Tells whether a line ends as a complete JSON object does. An interrupted write can leave a line
/// that does not.
fn is_whole(line: &[u8]) -> bool {
    line.ends_with(b"}\n")
}

fn parse_line<T: DeserializeOwned>(line: &[u8]) -> Option<(SessionId, T)> {
    let (id, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    Some((SessionId::new(id), serde_json::from_str(json).ok()?))
}

/// Returns the JSON part of `line`, if the line belongs to the session `id`.
fn json_for<'a>(id: &SessionId, line: &'a [u8]) -> Option<&'a [u8]> {
    line.strip_prefix(id.as_str().as_bytes())?.strip_prefix(b" ")
}
