//! Links a note to the one that it continues, whichever of the two is exported first.
//!
//! Unlike a link of the user's, ours does not block a move. It is updated afterwards.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::batch::{self, Item};
use super::edit::OpenNote;
use super::record::LastExport;
use super::{Export, Outcome};
use crate::note::{Existing, Frontmatter, Key};
use crate::project_note;
use crate::session::{Agent, SessionId};
use crate::source::Found;

/// The path, within the vault, of the note that a session in `project` continues.
pub(super) fn note_of_parent(
    export: &Export<'_>,
    id: &SessionId,
    agent: &Agent,
    project: &str,
) -> Option<String> {
    if let Some(path) = recorded_note(export, id) {
        return Some(path);
    }
    let path = export.vault.note_in_project(id, agent.short_id(id), project)?;
    Some(export.vault.relative(&path))
}

/// Whether the session that a recorded one continues has got a note since.
pub(super) fn parent_has_arrived(export: &Export<'_>, record: &LastExport) -> bool {
    let parent = record.missing_parent.as_deref();
    parent.is_some_and(|id| recorded_note(export, &SessionId::new(id)).is_some())
}

/// Where this machine left a session's note, if it is still there.
fn recorded_note(export: &Export<'_>, id: &SessionId) -> Option<String> {
    let note = export.store.ledger.get::<LastExport>(id)?.note?;
    if export.vault.resolve(&note)?.is_file() { Some(note) } else { None }
}

/// Exports again each session of a batch whose parent got its note only afterwards.
pub(super) fn link_late_parents(export: &Export<'_>, items: &mut [Item]) {
    for Item { transcript, result } in items {
        if let Ok(report) = result
            && let Some(record) = export.store.ledger.get(&report.session)
            && parent_has_arrived(export, &record)
            && let Ok(again) = batch::export_one(export, &Found::at(transcript.clone()), false)
            && report.outcome == Outcome::Unchanged
        {
            report.outcome = again.outcome;
        }
    }
}

/// Updates each of our links to where its target lies now.
///
/// It goes by the vault and not by this run's moves, so it also completes a run that was killed.
pub fn follow_moves(export: &Export<'_>) -> Result<()> {
    let mut notes = export.vault.scan(|note| {
        let parent = note.front.text(Key::Continues).map(SessionId::new);
        Some((note.path.clone(), SessionId::new(note.property(Key::SessionId)), parent))
    });
    notes.sort();
    let paths: HashMap<_, _> = notes.iter().map(|(path, id, _)| (id, path)).collect();
    let mut result = Ok(());
    for (path, id, parent) in &notes {
        if let Some(parent) = parent.as_ref().and_then(|parent| paths.get(parent)) {
            let fixed = fix_link(export, path, id, &export.vault.relative(parent));
            result = result
                .and(fixed.with_context(|| format!("cannot fix the link in the note of {id}")));
        }
    }
    result
}

fn fix_link(export: &Export<'_>, path: &Path, id: &SessionId, parent: &str) -> Result<()> {
    let timeout = export.trigger.lock_timeout();
    let Some(mut open) = OpenNote::lock(&export.store, path, id, timeout)? else { return Ok(()) };
    let before = open.note.above.clone();
    let continued = SessionId::new(open.note.front.text(Key::Continues).unwrap_or_default());
    open.note.relink(&continued, Some(parent));
    if open.note.above == before { Ok(()) } else { open.save(&export.vault, path) }
}

/// A file's text without the links that follow a move: a project note's, and a session note's.
pub(super) fn users_text(text: &str) -> Cow<'_, str> {
    let (front, _) = Frontmatter::split(text);
    if front.has(Key::Continues)
        && let Some(id) = front.text(Key::SessionId)
        && let Existing::Ours(mut note) = Existing::parse(text, &SessionId::new(id))
    {
        note.drop_callout();
        return note.into_text().into();
    }
    project_note::users_text(text)
}
