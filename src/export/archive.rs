//! The archive's part in an export. It comes after the note, and its failure costs no note.

use std::path::Path;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::{Entry, Export, Outcome, Report, Skip};
use crate::session::SessionId;
use crate::source::{Found, Source};

impl Export<'_> {
    /// Returns whether the archive is now up to date with the session.
    pub(super) fn keep_transcript(
        &self,
        source: &'static dyn Source,
        transcript: &Path,
        report: &mut Report,
    ) -> bool {
        if !self.settings.archive || self.policy.dry_run {
            return false;
        }
        let (id, outcome) = (&report.session, report.outcome);
        let result = if outcome.has_note() {
            // Like a deleted note, it returns when the session goes on or is exported by name.
            let stays_removed =
                !self.policy.restore_deleted && self.archive.was_removed(source, id);
            if stays_removed { Ok(()) } else { self.archive.keep(source, id, transcript) }
        } else if outcome == Outcome::Skipped(Skip::Excluded) {
            // A hard link from before the exclusion would go on recording.
            self.archive.unlink(source, id)
        } else {
            Ok(())
        };
        report.warnings.extend(result.as_ref().err().map(|error| format!("{error:#}")));
        outcome.has_note() && result.is_ok()
    }

    /// Whether an unchanged session must be exported again because the archive lacks it.
    pub(super) fn awaits_archiving(&self, id: &SessionId, entry: &Entry) -> bool {
        self.settings.archive
            && entry.outcome().has_note()
            && !(entry.archived && self.archive.knows(id))
    }

    /// The sessions that are in the archive and not among `found`, after compressing them.
    pub(super) fn expired_sessions(&self, found: &[Found]) -> (Vec<Found>, Option<Error>) {
        let mut sessions = self.archive.other_than(found);
        let compressed: Vec<Result<()>> = (sessions.par_iter_mut())
            .filter(|_| !self.policy.dry_run)
            .map(|kept| self.archive.compress(kept))
            .collect();
        let found = sessions.into_iter().map(|kept| kept.found).collect();
        (found, compressed.into_iter().find_map(Result::err))
    }
}
