//! Decides when an export writes nothing, because the session gets no note or its note is left
//! alone.
//!
//! `store.noted` lists the sessions that have had a note in the vault.

use super::record::LastExport;
use super::{Export, Skip};
use crate::note::{Merger, Note, Renderer};
use crate::project;
use crate::session::{Project, Session};
use crate::source::{self, Transcript};

/// Returns the reason to skip a transcript that has no conversation of its own, or `None` if it has
/// one.
pub fn reason_for_no_conversation(transcript: &Transcript) -> Option<Skip> {
    if transcript.is_subagent {
        Some(Skip::Subagent)
    } else if !transcript.session.has_conversation() {
        Some(Skip::Empty)
    } else {
        None
    }
}

/// Returns why the session should get no note at all, or `None` if it should get one. If there is a
/// reason, a note that the session already has is kept but not updated.
pub fn reason_for_no_note(
    export: &Export<'_>,
    transcript: &Transcript,
    project: &Project,
) -> Option<Skip> {
    let session = &transcript.session;
    if let Some(reason) = reason_for_no_conversation(transcript) {
        Some(reason)
    } else if repeats_another_session(export, transcript) {
        Some(Skip::Copy)
    } else if project::is_excluded(project, &session.later_cwds, export.settings) {
        Some(Skip::Excluded)
    } else if session.headless && !export.settings.headless {
        Some(Skip::Headless)
    } else {
        None
    }
}

/// Tells whether the session is only a copy of another agent's session, and that original still has
/// a transcript or has had a note.
fn repeats_another_session(export: &Export<'_>, transcript: &Transcript) -> bool {
    let Some(original) = &transcript.copy_of else { return false };
    let original_id = transcript.session.continues.as_ref();
    source::is_transcript(original) || original_id.is_some_and(|id| export.store.noted.contains(id))
}

/// For a session that has no note now, tells whether the note should stay missing. That is so if
/// the user deleted it, the session has no more turns than `previous` records, and this kind of
/// export does not restore deleted notes.
pub fn stays_deleted(export: &Export<'_>, session: &Session, previous: &LastExport) -> bool {
    let has_gone_on = previous.turns.is_some_and(|turns| session.turns() > turns);
    !export.trigger.restores_deleted_notes()
        && !has_gone_on
        && export.store.noted.contains(&session.id)
}

/// Tells whether to leave a note alone because another machine has already brought it up to date.
/// Otherwise, machines whose settings differ would rewrite each other's notes for ever. Only some
/// kinds of export defer in this way. The note is still rewritten if this machine's settings have
/// changed since its `previous` export.
pub fn was_updated_elsewhere(
    export: &Export<'_>,
    note: &Note,
    renderer: &Renderer<'_>,
    previous: &LastExport,
) -> bool {
    let has_new_settings = previous.note.is_some() && previous.digest != export.digest;
    export.trigger.defers_to_other_machines()
        && !has_new_settings
        && previous.marker_hash != Some(note.marker_hash())
        && Merger::new(renderer).is_up_to_date(note)
}
