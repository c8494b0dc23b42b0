//! Keeps copies of files from the Obsidian vault, taken before sessnote replaces or removes
//! anything that the user may have written.
//!
//! A note's backup is named `<session id>.<hash of its content>.md`.
//!
//! Fingerprints are hashes of the lines of code that a session wrote. When the user deletes a note,
//! its session's fingerprints are saved here as `<session id>.lines`.

use std::cmp::Reverse;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Stamp};
use crate::session::SessionId;

const FINGERPRINTS_EXTENSION: &str = "lines";
const MAX_FILES_PER_SESSION: usize = 20;
const MAX_TOTAL_BYTES: u64 = 512 << 20;

pub struct Backups {
    folder: PathBuf,
}

impl Backups {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// Saves a copy of a note, and returns the copy's path once it is flushed to disk. Also deletes
    /// the oldest backups if this session has too many, or if all together are too large.
    pub fn save(&self, id: &SessionId, content: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(format!("{id}.{:016x}.md", xxh3_64(content)));
        write_synced(&path, content).with_context(|| {
            let folder = self.folder.display();
            format!("left the note as it is, because no backup can be saved in {folder}")
        })?;
        self.remove_oldest(id, &path);
        Ok(path)
    }

    /// Saves the fingerprints of a note that the user has deleted.
    pub fn save_fingerprints(&self, id: &SessionId, content: &[u8]) -> Result<()> {
        let path = self.folder.join(format!("{id}.{FINGERPRINTS_EXTENSION}"));
        write_synced(&path, content).with_context(|| format!("cannot save {}", path.display()))
    }

    /// Returns the session id and the path of each saved file of fingerprints.
    pub fn fingerprints(&self) -> Vec<(SessionId, PathBuf)> {
        let mut saved = Vec::new();
        for path in files::list(&self.folder) {
            if path.extension().is_some_and(|extension| extension == FINGERPRINTS_EXTENSION)
                && let Some(id) = path.file_stem()
            {
                saved.push((SessionId::new(&id.to_string_lossy()), path));
            }
        }
        saved
    }

    /// Returns the path of every saved file, both notes and fingerprints.
    pub fn all(&self) -> Vec<PathBuf> {
        files::list(&self.folder)
    }

    /// Deletes the oldest files that exceed the limit on total size, or the limit on the number of
    /// files for the session `id`. The file `just_saved` is never deleted.
    fn remove_oldest(&self, id: &SessionId, just_saved: &Path) {
        let mut total_bytes = 0;
        let mut count_for_session = 0;
        for (path, stamp) in self.newest_first() {
            total_bytes += stamp.len;
            let mut is_over_limit = total_bytes > MAX_TOTAL_BYTES;
            if belongs_to(&path, id) {
                count_for_session += 1;
                is_over_limit |= count_for_session > MAX_FILES_PER_SESSION;
            }
            if is_over_limit && path != just_saved {
                let _ = fs::remove_file(path);
            }
        }
    }

    /// Returns each saved file with its size and modification time, the newest first.
    fn newest_first(&self) -> Vec<(PathBuf, Stamp)> {
        let mut backups = Vec::new();
        for path in files::list(&self.folder) {
            if let Some(stamp) = Stamp::of(&path) {
                backups.push((path, stamp));
            }
        }
        backups.sort_by_key(|(_, stamp)| Reverse(stamp.modified()));
        backups
    }
}

fn belongs_to(backup: &Path, id: &SessionId) -> bool {
    backup.file_prefix().is_some_and(|prefix| prefix == id.as_str())
}

/// Writes a file and flushes it to disk.
fn write_synced(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = files::open_private(path, OpenOptions::new().write(true))?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}
