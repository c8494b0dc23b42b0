//! The reasons for an export to write nothing: the session gets no note, or its note is left alone.

use super::record::LastExport;
use super::{Export, Skip};
use crate::note::{Merger, Note, Renderer};
use crate::project;
use crate::session::{Project, Session};
use crate::source::{self, Transcript};

pub fn reason_for_no_conversation(transcript: &Transcript) -> Option<Skip> {
    if transcript.is_subagent {
        Some(Skip::Subagent)
    } else if !transcript.session.has_conversation() {
        Some(Skip::Empty)
    } else {
        None
    }
}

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

/// Tells whether the session was imported from another agent, and its original has or will get a
/// note.
fn repeats_another_session(export: &Export<'_>, transcript: &Transcript) -> bool {
    let Some(original) = &transcript.copy_of else { return false };
    let original_id = transcript.session.continues.as_ref();
    source::is_transcript(original) || original_id.is_some_and(|id| export.store.noted.contains(id))
}

/// Tells whether a session without a note lost it because the user deleted it, and has not gone on
/// since.
pub fn stays_deleted(export: &Export<'_>, session: &Session, previous: &LastExport) -> bool {
    let has_gone_on = previous.turns.is_some_and(|turns| session.turns() > turns);
    !export.trigger.restores_deleted_notes()
        && !has_gone_on
        && export.store.noted.contains(&session.id)
}

/// Whether another machine has already brought a note up to date. The note is then left alone, or
/// machines whose settings differ would rewrite each other's notes for ever.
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
