//! Removes secrets, or whole sessions, from the notes that are already written. Neither job needs a
//! transcript.
//!
//! Each job first makes a plan without writing anything, so that the user can be asked to confirm.

mod forget;
mod redact;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

pub use self::forget::Holdings;
pub use self::redact::{Rewrite, apply_new_rules, plan_redaction, redact};
use super::Export;
use super::record::LastExport;
use crate::note::Existing;
use crate::session::SessionId;
use crate::source::{self, discover};
use crate::vault::{self, Catalog};
use crate::{files, note};

/// Returns the session whose id is `prefix`, or else the only one whose id or abbreviated id starts
/// with `prefix`. It looks among the notes, transcripts, archived sessions, fingerprint files and
/// backups, and among the sessions that the user had sessnote forget.
///
/// An error names sessions only by id, because a title may hold the secret that is to be removed.
pub fn find_session(export: &Export<'_>, prefix: &str) -> Result<SessionId> {
    let prefix = prefix.trim();
    let mut ids = BTreeSet::new();
    ids.extend(files_by_session(export).keys().map(|id| SessionId::new(id)));
    ids.extend(
        discover::matching(prefix, export.settings).into_iter().filter_map(|found| found.id),
    );
    ids.extend(export.archive.matching(prefix).into_iter().map(|session| session.id));
    ids.extend(export.store.forgotten.ids());
    let fingerprints = files::list(&export.vault.fingerprints_folder());
    for path in fingerprints.iter().chain(&export.store.backups.all()) {
        ids.extend(path.file_prefix().map(|id| SessionId::new(&id.to_string_lossy())));
    }
    let agents = source::agents();
    ids.retain(|id| agents.iter().any(|agent| agent.id_starts_with(id, prefix)));

    let matches: Vec<&str> = ids.iter().map(SessionId::as_str).collect();
    match matches[..] {
        _ if matches.contains(&prefix) => Ok(SessionId::new(prefix)),
        [id] => Ok(SessionId::new(id)),
        [] => {
            bail!("no session has an id that starts with {prefix:?}; `sessnote log` lists the ids")
        }
        [first, second, ..] => bail!(
            "{} sessions match {prefix:?}, such as {first} and {second}; give more of the id",
            matches.len()
        ),
    }
}

/// Returns the Markdown files of each session, by session id.
///
/// A search of the vault finds the files with a `session_id` property. It misses a note that has
/// lost that property or lies in a symlinked folder, so the path that was recorded at each
/// session's last export is checked too.
fn files_by_session(export: &Export<'_>) -> BTreeMap<String, Vec<PathBuf>> {
    let mut sessions = Catalog::new(&export.vault).files_by_session();
    for (id, record) in export.store.ledger.all::<LastExport>() {
        let Some(path) = record.note.and_then(|note| export.vault.resolve(&note)) else { continue };
        let is_listed = sessions.get(id.as_str()).is_some_and(|paths| paths.contains(&path));
        if !is_listed && is_our_note(&path, &id) {
            sessions.entry(id.to_string()).or_default().push(path);
        }
    }
    sessions
}

/// Tells whether the file is an intact note that sessnote wrote for the session `id`.
fn is_our_note(path: &Path, id: &SessionId) -> bool {
    let Ok(bytes) = vault::read(path) else { return false };
    matches!(Existing::parse(&files::decode_lossy(&bytes), id), Existing::Ours(_))
}

/// Tells whether a file holds an exported conversation. A note that the user wrote about a session
/// may have the same `session_id`, but holds no conversation.
fn is_session_note(path: &Path) -> bool {
    vault::read(path).is_ok_and(|bytes| note::has_turns(&files::decode_lossy(&bytes)))
}
