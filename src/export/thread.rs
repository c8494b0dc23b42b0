//! Links a note to the one that it continues, whichever of the two is exported first.

use super::batch::Item;
use super::{Export, Outcome};
use crate::session::{Agent, SessionId};
use crate::source::Found;

impl Export<'_> {
    /// The path, within the vault, of the note that a session in `project` continues.
    pub(super) fn note_of_parent(
        &self,
        id: &SessionId,
        agent: &Agent,
        project: &str,
    ) -> Option<String> {
        let by_name = || self.vault.note_in_project(id, agent.short_id(id), project);
        self.recorded_note(id).or_else(|| Some(self.vault.relative(&by_name()?)))
    }

    /// Exports again each session of a batch whose parent got its note only afterwards.
    pub(super) fn link_threads(&self, items: &mut [Item]) {
        for Item { transcript, result } in items {
            let Ok(report) = result else { continue };
            if report.missing_parent.as_ref().and_then(|id| self.recorded_note(id)).is_some()
                && let Ok(again) = self.session(&Found::at(transcript.clone()), false)
                && report.outcome == Outcome::Unchanged
            {
                report.outcome = again.outcome;
            }
        }
    }
}
