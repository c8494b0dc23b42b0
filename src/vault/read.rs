//! Reads notes and their properties from the vault.

use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::Vault;
use crate::files::{self, Symlinks};
use crate::note::{Frontmatter, Key, SessionNote};

const LARGEST_NOTE: u64 = 512 << 20;

impl Vault {
    /// Reads every session note in the vault, in parallel, and keeps what `take` makes of each.
    /// Unlike [`Catalog::scan`](super::Catalog::scan), it gives every copy of a note.
    pub fn scan<T: Send>(&self, take: impl Fn(SessionNote) -> Option<T> + Sync) -> Vec<T> {
        self.markdown_files().par_bridge().filter_map(|path| take(read_note(&path)?)).collect()
    }
}

/// Returns a regular file's bytes. A symlink is not followed.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    files::read(path, Symlinks::Refuse, LARGEST_NOTE)
}

pub fn read_note(path: &Path) -> Option<SessionNote> {
    SessionNote::parse(path, files::decode_lossy(&read(path).ok()?).into_owned())
}

/// Returns a file's properties, for which only its start is read.
pub fn read_properties(path: &Path) -> Option<Frontmatter> {
    Some(Frontmatter::split(&read_head(path)?).0)
}

/// Returns the session that a file's properties name. No YAML is parsed for a file that names none.
pub fn session_id_of(path: &Path) -> Option<String> {
    let head = read_head(path).filter(|head| head.contains("session_id"))?;
    Frontmatter::split(&head).0.text(Key::SessionId).map(str::to_owned)
}

/// Reads enough of a file to hold all its properties. Returns `None` if it has none.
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
