//! Takes secrets and whole sessions out of the vault again. Neither needs a transcript.
//!
//! Like an export, each is first a plan that writes nothing, so that the user can be asked.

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

/// Returns the one session whose id or short id starts with `start`, among all that have left a
/// trace.
///
/// An error names ids alone, because a title may hold the secret that is to be removed.
pub fn find_session(export: &Export<'_>, start: &str) -> Result<SessionId> {
    let start = start.trim();
    let mut ids = BTreeSet::new();
    ids.extend(files_by_session(export).keys().map(|id| SessionId::new(id)));
    ids.extend(discover::matching(start, export.settings).into_iter().filter_map(|found| found.id));
    ids.extend(export.archive.matching(start).into_iter().map(|session| session.id));
    ids.extend(export.store.forgotten.ids());
    let fingerprints = files::list(&export.vault.fingerprints_folder());
    for path in fingerprints.iter().chain(&export.store.backups.all()) {
        ids.extend(path.file_prefix().map(|id| SessionId::new(&id.to_string_lossy())));
    }
    let agents = source::agents();
    ids.retain(|id| agents.iter().any(|agent| agent.id_starts_with(id, start)));

    let matches: Vec<&str> = ids.iter().map(SessionId::as_str).collect();
    match matches[..] {
        _ if matches.contains(&start) => Ok(SessionId::new(start)),
        [id] => Ok(SessionId::new(id)),
        [] => {
            bail!("no session has an id that starts with {start:?}; `sessnote log` lists the ids")
        }
        [first, second, ..] => bail!(
            "{} sessions match {start:?}, such as {first} and {second}; give more of the id",
            matches.len()
        ),
    }
}

/// Returns the files that name each session, and the notes that only the last export knows of.
///
/// The catalog misses a note that has lost its `session_id`, or that lies in a linked folder.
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

fn is_our_note(path: &Path, id: &SessionId) -> bool {
    let Ok(bytes) = vault::read(path) else { return false };
    matches!(Existing::parse(&files::decode_lossy(&bytes), id), Existing::Ours(_))
}

/// Tells whether a file that names a session is that session's note, and not a note of the user's
/// about it.
fn is_session_note(path: &Path) -> bool {
    vault::read(path).is_ok_and(|bytes| note::has_turns(&files::decode_lossy(&bytes)))
}
