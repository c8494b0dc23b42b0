//! Looks in the Obsidian vault for notes whose transcript is gone, for sessions with more than one
//! note, and for conflict copies. A conflict copy is the second version of a file that a sync
//! service saves when two machines have changed the file.
//!
//! The sessions folder, `vault.folder`, is where sessnote writes its notes. A note names its
//! session in its properties, the YAML at its top.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::Check;
use crate::note::name::{self, FileName};
use crate::session::SessionId;
use crate::text::count;
use crate::vault::{self, Catalog, Vault};
use crate::{files, note, source};

type NotesBySession = BTreeMap<SessionId, Vec<PathBuf>>;

/// Checks the vault's notes. `with_transcript` holds the sessions that still have a transcript.
pub fn check(vault: &Vault, with_transcript: &HashSet<SessionId>) -> Vec<Check> {
    let catalog = Catalog::new(vault);
    let files = catalog.files_by_session();
    let naming_a_session: HashSet<_> = files.values().flatten().collect();
    let mut sessions = session_notes_among(&files);
    let mut conflict_copies = Vec::new();
    for path in catalog.paths() {
        let is_in_sessions_folder = path.starts_with(&vault.folder);
        if is_conflict_copy(path) {
            if is_in_sessions_folder || naming_a_session.contains(path) {
                conflict_copies.push(path);
            }
        } else if is_in_sessions_folder && !naming_a_session.contains(path) {
            add_if_damaged_note(&mut sessions, path);
        }
    }

    let gone = sessions.keys().filter(|id| !with_transcript.contains(id)).count();
    let detail = format!(
        "{}, {gone} of them with the transcript gone or on another machine",
        count(sessions.len(), "note")
    );
    let mut checks = vec![Check::ok("notes", detail)];
    checks
        .extend(sessions.iter().filter_map(|(id, notes)| check_duplicate_notes(vault, id, notes)));
    checks.push(check_conflicts(vault, &conflict_copies));
    checks
}

/// Picks the session notes out of `files`, which maps each session id to the files that name it.
/// Conflict copies are left out, and so are the user's own notes, which have neither a session
/// note's file name nor its turns.
fn session_notes_among(files: &BTreeMap<String, Vec<PathBuf>>) -> NotesBySession {
    let mut sessions = NotesBySession::new();
    for (id, paths) in files {
        for path in paths {
            if !is_conflict_copy(path) && (has_session_note_name(path) || has_turns(path)) {
                sessions.entry(SessionId::new(id)).or_default().push(path.clone());
            }
        }
    }
    sessions
}

/// Handles a file whose properties name no session. If its name and its text look like a session
/// note's, adds it to the session whose shortened id is in the file name.
fn add_if_damaged_note(sessions: &mut NotesBySession, path: &Path) {
    if !has_session_note_name(path) || !has_turns(path) {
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

/// Tells whether a file is named as sessnote names its notes, with a shortened session id.
fn has_session_note_name(path: &Path) -> bool {
    FileName::short_id_in(&vault::file_name(path)).is_some()
}

/// Tells whether a file has the headings or hidden comments that sessnote writes for the turns of a
/// conversation.
fn has_turns(path: &Path) -> bool {
    vault::read(path).is_ok_and(|bytes| note::has_turns(&files::decode_lossy(&bytes)))
}

/// Reports a session that has several notes in the sessions folder. A copy that the user keeps
/// elsewhere is no fault.
fn check_duplicate_notes(vault: &Vault, id: &SessionId, notes: &[PathBuf]) -> Option<Check> {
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
