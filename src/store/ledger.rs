//! A small record for each session, as lines of JSON. A corrupt one reads as none.
//!
//! The lines are spread over a fixed number of files, newest first. That keeps a write small, and
//! lets a backfill read them all at once.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::{State, lock};
use crate::files::{self, Symlinks};
use crate::session::SessionId;

const SHARDS: u64 = 64;
const MOST_PER_SHARD: usize = 800;
const LARGEST_SHARD: u64 = 1 << 20;
/// A shard is locked only while one line is replaced.
const SHARD_TIMEOUT: Duration = Duration::from_millis(200);

impl State {
    /// Reads without a lock, so a write in progress may make it read as none.
    pub fn entry<T: DeserializeOwned>(&self, id: &SessionId) -> Option<T> {
        let shard = read_shard(&self.shard_of(id));
        let entry = shard.split(|&b| b == b'\n').find_map(|line| value_of(line, id))?;
        serde_json::from_slice(entry).ok()
    }

    pub fn entries<T: DeserializeOwned>(&self) -> HashMap<SessionId, T> {
        let parse = |line: &[u8]| {
            let (id, entry) = str::from_utf8(line).ok()?.split_once(' ')?;
            Some((SessionId::new(id), serde_json::from_str(entry).ok()?))
        };
        let mut entries = HashMap::default();
        for index in 0..SHARDS {
            entries.extend(read_shard(&self.shard(index)).split(|&b| b == b'\n').filter_map(parse));
        }
        entries
    }

    /// Writes in place, because the lock is on the open file and a rename would replace that.
    pub fn record(&self, id: &SessionId, entry: &impl Serialize) -> Result<()> {
        let Some(mut file) = lock::open_locked(&self.shard_of(id), SHARD_TIMEOUT)? else {
            return Ok(());
        };
        let mut old = Vec::new();
        (&file).take(LARGEST_SHARD).read_to_end(&mut old)?;
        let mut new = format!("{id} {}\n", serde_json::to_string(entry)?).into_bytes();
        let lines = old.split_inclusive(|&b| b == b'\n');
        let others = lines.filter(|line| line.ends_with(b"}\n") && value_of(line, id).is_none());
        others.take(MOST_PER_SHARD - 1).for_each(|line| new.extend_from_slice(line));
        file.rewind()?;
        file.write_all(&new)?;
        if new.len() < old.len() {
            file.set_len(new.len() as u64)?;
        }
        Ok(())
    }

    fn shard_of(&self, id: &SessionId) -> PathBuf {
        self.shard(xxh3_64(id.as_str().as_bytes()) % SHARDS)
    }

    fn shard(&self, index: u64) -> PathBuf {
        self.folder.join(format!("ledger-{index:02x}"))
    }
}

fn read_shard(path: &Path) -> Vec<u8> {
    files::read(path, Symlinks::Follow, LARGEST_SHARD).unwrap_or_default()
}

fn value_of<'a>(line: &'a [u8], id: &SessionId) -> Option<&'a [u8]> {
    line.strip_prefix(id.as_str().as_bytes())?.strip_prefix(b" ")
}
