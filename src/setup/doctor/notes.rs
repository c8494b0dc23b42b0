//! What the vault's files say: notes that outlive their transcript, and sessions with two notes.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Check;
use crate::files;
use crate::note::name::{self, FileName};
use crate::note::{self, Key};
use crate::session::SessionId;
use crate::source;
use crate::text::count;
use crate::vault::{self, Vault};

/// `exportable` are the sessions that still have a transcript.
pub fn check(vault: &Vault, exportable: &HashSet<SessionId>) -> Vec<Check> {
    let is_copy = |path: &PathBuf| name::is_conflict_copy(&vault::file_name(path));
    let (copies, files): (Vec<_>, Vec<_>) = vault.markdown_files().partition(is_copy);
    let sessions = notes_by_session(vault, files);
    let gone = sessions.keys().filter(|id| !exportable.contains(id)).count();
    let detail = format!(
        "{}, {gone} of them with the transcript gone or on another machine",
        count(sessions.len(), "note")
    );
    let mut checks = vec![Check::ok("notes", detail)];
    checks.extend(sessions.iter().filter_map(|(id, notes)| second_note(vault, id, notes)));
    checks.push(conflict_copies(vault, copies));
    checks
}

fn notes_by_session(vault: &Vault, files: Vec<PathBuf>) -> BTreeMap<SessionId, Vec<PathBuf>> {
    let with_id = |path: PathBuf| {
        let front = vault::read_properties(&path);
        (front.and_then(|front| front.text(Key::SessionId).map(SessionId::new)), path)
    };
    let (mut sessions, mut damaged) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for (id, path) in files.into_par_iter().map(with_id).collect::<Vec<_>>() {
        let has_our_name = FileName::short_id_in(&vault::file_name(&path)).is_some();
        match id {
            // The user's own note may name a session too.
            Some(id) if has_our_name || has_turns(&path) => {
                sessions.entry(id).or_default().push(path)
            }
            None if has_our_name && path.starts_with(&vault.folder) => damaged.push(path),
            _ => {}
        }
    }
    // A note whose properties cannot be read still has its name.
    let agents = source::agents();
    for path in damaged.into_iter().filter(|path| has_turns(path)) {
        let name = vault::file_name(&path).into_owned();
        let is_named_for =
            |id| agents.iter().any(|agent| FileName::parse(&name, agent.short_id(id)).is_some());
        let notes = sessions.iter_mut().find_map(|(id, notes)| is_named_for(id).then_some(notes));
        notes.into_iter().for_each(|notes| notes.push(path.clone()));
    }
    sessions
}

fn has_turns(path: &Path) -> bool {
    vault::read(path).is_ok_and(|bytes| note::has_turns(&files::decode_lossy(&bytes)))
}

/// A copy that the user keeps outside the sessions folder is no fault.
fn second_note(vault: &Vault, id: &SessionId, notes: &[PathBuf]) -> Option<Check> {
    let inside = notes.iter().filter(|path| path.starts_with(&vault.folder));
    let mut names: Vec<_> = inside.map(|path| format!("\"{}\"", vault.relative(path))).collect();
    names.sort();
    (names.len() > 1).then(|| {
        Check::fail(
            "notes",
            format!(
                "session {id} has {} notes, and goes on in only one: {}",
                names.len(),
                names.join(", ")
            ),
            format!(
                "`sessnote export {id}` names that one; move anything of yours into it, and delete \
                 the rest"
            ),
        )
    })
}

fn conflict_copies(vault: &Vault, mut copies: Vec<PathBuf>) -> Check {
    copies.retain(|path| {
        path.starts_with(&vault.folder)
            || vault::read_properties(path).is_some_and(|front| front.has(Key::SessionId))
    });
    match copies.iter().min() {
        None => Check::ok("conflicts", "no sync conflict copies"),
        Some(first) => Check::fail(
            "conflicts",
            format!("sync conflict copies: {}, such as {}", copies.len(), vault.relative(first)),
            "move anything of yours into the note and delete the copy; sessnote never touches one",
        ),
    }
}
