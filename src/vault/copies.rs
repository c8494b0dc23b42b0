//! Ranks the copies of a session's note, when a sync service or the user has duplicated it. The
//! highest-ranked copy is treated as the note.
//!
//! The marker is the hidden comment at the end of a note's conversation, which records what
//! sessnote wrote.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;

use super::{Vault, read};
use crate::files;
use crate::note::{Existing, Frontmatter, Key, Note};
use crate::session::SessionId;

/// The rank of one copy. Ranks are compared field by field in this order, and the greatest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct CopyRank {
    /// How many records of the transcript the copy covers. It is 0 for a copy without a marker.
    progress: usize,
    /// The copy lies where sessnote put it.
    is_placed_by_us: bool,
    /// When the session was last active, according to the copy's `updated` property.
    updated: Option<NaiveDateTime>,
    /// The shorter path wins, since a copy's name is usually the original's with something added.
    path_len: Reverse<usize>,
    /// The path that sorts first wins any remaining tie.
    path: Reverse<PathBuf>,
}

impl CopyRank {
    /// Ranks a note that is already parsed.
    pub fn of_note(note: &Note, path: &Path, vault: &Vault) -> Self {
        Self {
            progress: note.progress(),
            is_placed_by_us: note.was_put_at(&vault.relative(path)),
            ..Self::without_marker(&note.front, path)
        }
    }

    /// Ranks a file as a copy of the note of the session `id`. It reads the whole file, so use it
    /// only for a session that is known to have several copies.
    pub fn of_file(path: &Path, id: &str, vault: &Vault) -> Self {
        let bytes = read(path).unwrap_or_default();
        let text = files::decode_lossy(&bytes);
        match Existing::parse(&text, &SessionId::new(id)) {
            Existing::Ours(note) => Self::of_note(&note, path, vault),
            _ => Self::without_marker(&Frontmatter::split(&text).0, path),
        }
    }

    /// Ranks a copy by its frontmatter and path alone.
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
