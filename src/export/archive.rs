//! The archive's part in an export. It comes after the note, and its failure costs no note.

use std::path::Path;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::record::LastExport;
use super::{Export, Mode, Outcome, Report, Skip};
use crate::session::SessionId;
use crate::source::{Found, Source};

/// Returns whether the archive is now up to date with the session.
pub fn keep_transcript(
    export: &Export<'_>,
    source: &'static dyn Source,
    transcript: &Path,
    report: &mut Report,
) -> bool {
    if !export.settings.archive {
        return false;
    }
    match update(export, source, transcript, report) {
        Ok(()) => report.outcome.has_note(),
        Err(error) => {
            report.warnings.push(format!("{error:#}"));
            false
        }
    }
}

fn update(
    export: &Export<'_>,
    source: &dyn Source,
    transcript: &Path,
    report: &Report,
) -> Result<()> {
    let id = &report.session;
    if report.outcome == Outcome::Skipped(Skip::Excluded) {
        // A hard link from before the exclusion would go on recording.
        return export.archive.unlink(source, id);
    }
    if !report.outcome.has_note() {
        return Ok(());
    }
    // Like a deleted note, a removed session returns when it goes on or is exported by name.
    if !export.trigger.restores_deleted_notes() && export.archive.was_removed(source, id) {
        return Ok(());
    }
    export.archive.keep(source, id, transcript)
}

/// Whether an unchanged session must be exported again because the archive lacks it.
pub fn lacks(export: &Export<'_>, id: &SessionId, record: &LastExport) -> bool {
    export.settings.archive
        && record.outcome().has_note()
        && !(record.archived && export.archive.knows(id))
}

/// The sessions that are in the archive and not among `found`, after compressing them.
pub fn expired_sessions(export: &Export<'_>, found: &[Found]) -> (Vec<Found>, Option<Error>) {
    let mut sessions = export.archive.other_than(found);
    let mut error = None;
    if export.mode == Mode::Apply && !sessions.is_empty() {
        let results: Vec<Result<()>> =
            sessions.par_iter_mut().map(|kept| export.archive.compress(kept)).collect();
        error = results.into_iter().find_map(Result::err);
    }
    (sessions.into_iter().map(|kept| kept.found).collect(), error)
}
