//! Looks in the vault for notes that outlive their transcript, for sessions with two notes, and for
//! the copies that sync services make.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Check;
use crate::note::name::{self, FileName};
use crate::session::SessionId;
use crate::text::count;
use crate::vault::{self, Catalog, Vault};
use crate::{files, note, source};

type NotesBySession = BTreeMap<SessionId, Vec<PathBuf>>;

/// Checks the vault's notes. `exportable` holds the sessions that still have a transcript.
pub fn check(vault: &Vault, exportable: &HashSet<SessionId>) -> Vec<Check> {
    let catalog = Catalog::new(vault);
    let files = catalog.files_by_session();
    let with_session: HashSet<_> = files.values().flatten().collect();
    let mut sessions = notes_among(&files);
    let mut conflict_copies = Vec::new();
    for path in catalog.paths() {
        let is_in_our_folder = path.starts_with(&vault.folder);
        if is_conflict_copy(path) {
            if is_in_our_folder || with_session.contains(path) {
                conflict_copies.push(path);
            }
        } else if is_in_our_folder && !with_session.contains(path) {
            add_if_damaged_note(&mut sessions, path);
        }
    }

    let gone = sessions.keys().filter(|id| !exportable.contains(id)).count();
    let detail = format!(
        "{}, {gone} of them with the transcript gone or on another machine",
        count(sessions.len(), "note")
    );
    let mut checks = vec![Check::ok("notes", detail)];
    checks.extend(sessions.iter().filter_map(|(id, notes)| check_second_note(vault, id, notes)));
    checks.push(check_conflicts(vault, &conflict_copies));
    checks
}

/// Returns each session's notes, without conflict copies and without the user's own notes that
/// merely name a session.
fn notes_among(files: &BTreeMap<String, Vec<PathBuf>>) -> NotesBySession {
    let mut sessions = NotesBySession::new();
    for (id, paths) in files {
        for path in paths {
            if !is_conflict_copy(path) && (has_our_name(path) || has_turns(path)) {
                sessions.entry(SessionId::new(id)).or_default().push(path.clone());
            }
        }
    }
    sessions
}

/// Adds a note whose properties cannot be read to the session whose short id is in its file name.
fn add_if_damaged_note(sessions: &mut NotesBySession, path: &Path) {
    if !has_our_name(path) || !has_turns(path) {
        return;
    }
    let name = vault::file_name(path);
    let agents = source::agents();
    for (id, notes) in sessions {
        if agents.iter().any(|agent| FileName::parse(&name, agent.short_id(id)).is_some()) {
            notes.push(path.to_owned());
            return;
        }
    }
}

fn is_conflict_copy(path: &Path) -> bool {
    name::is_conflict_copy(&vault::file_name(path))
}

fn has_our_name(path: &Path) -> bool {
    FileName::short_id_in(&vault::file_name(path)).is_some()
}

fn has_turns(path: &Path) -> bool {
    vault::read(path).is_ok_and(|bytes| note::has_turns(&files::decode_lossy(&bytes)))
}

/// Reports a session that has several notes in the sessions folder. A copy that the user keeps
/// elsewhere is no fault.
fn check_second_note(vault: &Vault, id: &SessionId, notes: &[PathBuf]) -> Option<Check> {
    let inside = notes.iter().filter(|path| path.starts_with(&vault.folder));
    let mut names: Vec<_> = inside.map(|path| format!("\"{}\"", vault.relative(path))).collect();
    if names.len() < 2 {
        return None;
    }
    names.sort();
    let detail = format!(
        "session {id} has {} notes, and goes on in only one: {}",
        names.len(),
        names.join(", ")
    );
    let remedy = format!(
        "`sessnote export {id}` names that one; move anything of yours into it, and delete the rest"
    );
    Some(Check::fail("notes", detail, remedy))
}

fn check_conflicts(vault: &Vault, copies: &[&PathBuf]) -> Check {
    let Some(first) = copies.iter().min() else {
        return Check::ok("conflicts", "no sync conflict copies");
    };
    Check::fail(
        "conflicts",
        format!("sync conflict copies: {}, such as {}", copies.len(), vault.relative(first)),
        "move anything of yours into the note and delete the copy; sessnote never touches one",
    )
}
