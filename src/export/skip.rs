//! When an export writes nothing: the session gets no note, or its note is best left alone.

use std::path::PathBuf;

use super::{Entry, Export, Skip};
use crate::note::{Merger, Note, Renderer};
use crate::project;
use crate::session::{Project, Session};
use crate::source::{self, Transcript};

impl Export<'_> {
    pub(super) fn reason_to_leave_out(
        &self,
        transcript: &Transcript,
        project: &Project,
    ) -> Option<Skip> {
        let is_unwanted = transcript.session.headless && !self.settings.headless;
        let is_excluded =
            || project::is_excluded(project, &transcript.session.later_cwds, self.settings);
        let original_has_note = |path: &PathBuf| {
            let is_noted = |id| self.store.noted.contains(id);
            source::is_transcript(path) || transcript.session.continues.iter().any(is_noted)
        };
        has_no_conversation(transcript)
            .or(transcript.copy_of.iter().any(original_has_note).then_some(Skip::Copy))
            .or_else(|| is_excluded().then_some(Skip::Excluded))
            .or(is_unwanted.then_some(Skip::Headless))
    }

    /// Whether the user deleted this session's note, and the session has not gone on since.
    pub(super) fn stays_deleted(&self, session: &Session, previous: &Entry) -> bool {
        let goes_on = previous.turns.is_some_and(|turns| session.turns() > turns);
        !self.policy.restore_deleted && !goes_on && self.store.noted.contains(&session.id)
    }

    /// Whether another machine has already brought a note up to date. It is then left alone, or
    /// machines whose settings differ would rewrite each other's notes for ever.
    pub(super) fn was_updated_elsewhere(
        &self,
        note: &Note,
        renderer: &Renderer<'_>,
        previous: &Entry,
    ) -> bool {
        let has_new_settings = previous.note.is_some() && previous.settings != self.settings_digest;
        !self.policy.restyle
            && !has_new_settings
            && previous.seal != Some(note.seal())
            && Merger::new(renderer).is_up_to_date(note)
    }
}

pub fn has_no_conversation(transcript: &Transcript) -> Option<Skip> {
    let is_empty = !transcript.session.has_conversation();
    transcript.is_subagent.then_some(Skip::Subagent).or(is_empty.then_some(Skip::Empty))
}
