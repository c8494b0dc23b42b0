//! Reads notes and their properties (their YAML frontmatter) from the Obsidian vault.

use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::Vault;
use crate::files::{self, Symlinks};
use crate::note::{Frontmatter, Key, SessionNote};

/// The size in bytes above which a file is not read: 512 MiB.
const LARGEST_NOTE: u64 = 512 << 20;

impl Vault {
    /// Calls `extract` on every session note in the vault, in parallel, and returns its `Some`
    /// results. Unlike [`Catalog::scan`](super::Catalog::scan), it keeps the results of all the
    /// duplicates of a note.
    pub fn scan<T: Send>(&self, extract: impl Fn(SessionNote) -> Option<T> + Sync) -> Vec<T> {
        self.markdown_files().par_bridge().filter_map(|path| extract(read_note(&path)?)).collect()
    }
}

/// Returns a regular file's bytes. A symlink is not followed.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    files::read(path, Symlinks::Refuse, LARGEST_NOTE)
}

/// Works like [`read`], but returns a slice of `buffer`, which can be reused for the next file.
pub fn read_into<'b>(buffer: &'b mut Vec<u8>, path: &Path) -> io::Result<&'b [u8]> {
    files::read_into(buffer, path, Symlinks::Refuse, LARGEST_NOTE)
}

/// Returns `None` if the file cannot be read or is not a session note.
pub fn read_note(path: &Path) -> Option<SessionNote> {
    SessionNote::parse(path, files::decode_lossy(&read(path).ok()?).into_owned())
}

/// Returns a file's properties, and reads only the start of the file to get them.
pub fn read_properties(path: &Path) -> Option<Frontmatter> {
    Some(Frontmatter::split(&read_head(path)?).0)
}

/// Returns a file's `session_id` property. To save time, the YAML is parsed only if the start of
/// the file contains that word.
pub fn session_id_of(path: &Path) -> Option<String> {
    let head = read_head(path).filter(|head| head.contains("session_id"))?;
    Frontmatter::split(&head).0.text(Key::SessionId).map(str::to_owned)
}

/// Reads enough of a file's start to hold all its properties: 4 KiB, or 1 MiB if that is too
/// little. Returns `None` if the file is unreadable, does not start with the `---` that opens
/// properties, or has more than 1 MiB of them.
fn read_head(path: &Path) -> Option<String> {
    for limit in [4 << 10, 1 << 20] {
        let start = files::read_start(path, Symlinks::Refuse, limit).ok()?;
        let is_whole = (start.len() as u64) < limit;
        let start = files::decode_lossy(&start);
        if !start.starts_with("---") {
            return None;
        }
        if is_whole || start.contains("\n---\n") || start.contains("\n---\r\n") {
            return Some(start.into_owned());
        }
    }
    None
}
