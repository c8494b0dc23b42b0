//! Decides which of a session's notes counts, when a sync or the user has made copies.
//!
//! The marker is the comment that closes a note's conversation and records what sessnote wrote.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;

use super::{Vault, read};
use crate::files;
use crate::note::{Existing, Frontmatter, Key, Note};
use crate::session::SessionId;

/// How good a claim a copy has to be the session's note. The greatest wins, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Claim {
    /// How much of the transcript the copy holds. It is 0 for a copy without a marker.
    progress: usize,
    /// The copy lies where sessnote put it.
    is_placed_by_us: bool,
    updated: Option<NaiveDateTime>,
    /// The shorter path wins, since a copy's name is usually the original's with something added.
    path_len: Reverse<usize>,
    path: Reverse<PathBuf>,
}

impl Claim {
    pub fn of_note(note: &Note, path: &Path, vault: &Vault) -> Self {
        Self {
            progress: note.progress(),
            is_placed_by_us: note.was_put_at(&vault.relative(path)),
            ..Self::without_marker(&note.front, path)
        }
    }

    /// Works out a file's claim. It reads the whole file, so use it only for a session that is
    /// known to have several notes.
    pub fn of_file(path: &Path, id: &str, vault: &Vault) -> Self {
        let bytes = read(path).unwrap_or_default();
        let text = files::decode_lossy(&bytes);
        match Existing::parse(&text, &SessionId::new(id)) {
            Existing::Ours(note) => Self::of_note(&note, path, vault),
            _ => Self::without_marker(&Frontmatter::split(&text).0, path),
        }
    }

    fn without_marker(front: &Frontmatter, path: &Path) -> Self {
        Self {
            progress: 0,
            is_placed_by_us: false,
            updated: front.time(Key::Updated),
            path_len: Reverse(path.as_os_str().len()),
            path: Reverse(path.to_owned()),
        }
    }
}
