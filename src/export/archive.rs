//! Keeps a session's transcript in the archive. This runs after the note is written, so a failure
//! here loses no note.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::plan::ExportPlan;
use super::record::LastExport;
use super::{Export, Mode, Outcome, Skip, Trigger};
use crate::archive::{ArchivedSession, LostLines, Original};
use crate::session::SessionId;
use crate::source::Found;

/// Returns whether the archive is now up to date with the session.
pub fn keep_transcript(export: &Export<'_>, plan: &mut ExportPlan, transcript: &Path) -> bool {
    match update(export, plan, transcript) {
        Ok(()) => export.settings.archive && plan.report.outcome.has_note(),
        Err(error) => {
            plan.report.warnings.push(format!("{error:#}"));
            false
        }
    }
}

fn update(export: &Export<'_>, plan: &ExportPlan, transcript: &Path) -> Result<()> {
    let archive = &export.archive;
    let source = plan.source;
    let id = &plan.report.session;
    if plan.report.outcome == Outcome::Skipped(Skip::Excluded) {
        return archive.exclude(source, id);
    }
    // `resume` needs to know the profile even while the archive is off.
    let profile = profile_of(export, plan, transcript);
    if let Some(profile) = &profile {
        export.profiles.remember(source.agent(), profile);
    }
    if !export.settings.archive {
        // A backfill has already done this for every session.
        let is_done = matches!(export.trigger, Trigger::Backfill { .. });
        return if is_done { Ok(()) } else { archive.stop_recording(source, id) };
    }
    if !plan.report.outcome.has_note() {
        return Ok(());
    }
    // Like a deleted note, a removed session returns when it goes on or is exported by name.
    if !export.trigger.restores_deleted_notes() && archive.was_removed(source, id) {
        return Ok(());
    }
    let original = Original { source, id, transcript, profile: profile.as_deref() };
    if matches!(export.trigger, Trigger::Stop) && archive.keep_if_linked(original, &plan.files) {
        return Ok(());
    }
    // A forced export of the agent's own transcript is how the user purges what they cut from it.
    let is_purge = matches!(export.trigger, Trigger::Named { force: true, .. })
        && profile.is_some()
        && !plan.report.outlives_transcript;
    archive.keep(original, if is_purge { LostLines::SetAside } else { LostLines::Keep })
}

/// Returns the agent's folder that a transcript lies in.
fn profile_of(export: &Export<'_>, plan: &ExportPlan, transcript: &Path) -> Option<PathBuf> {
    if let Some(known) = export.profiles.holding(plan.source.agent(), transcript) {
        return Some(known);
    }
    // An unknown folder becomes a profile only if a hook named the transcript. A path that the user
    // gave may be a backup.
    let within = plan.source.usual_place(transcript, &plan.report.session);
    if !export.trigger.is_hook() || !transcript.is_absolute() || !transcript.ends_with(&within) {
        return None;
    }
    transcript.ancestors().nth(within.components().count()).map(Path::to_owned)
}

/// Tells whether an unchanged session must be exported again because the archive lacks it.
pub fn lacks(export: &Export<'_>, id: &SessionId, record: &LastExport) -> bool {
    export.settings.archive
        && record.outcome().has_note()
        && !(record.archived && export.archive.knows(id))
}

/// Returns the sessions that are in the archive and not among `found`, after compressing them.
pub fn expired_sessions(export: &Export<'_>, found: &[Found]) -> (Vec<Found>, Option<Error>) {
    let mut sessions = export.archive.other_than(found);
    let mut error = None;
    if export.mode == Mode::Apply {
        error = maintain(export, &mut sessions).err();
    }
    (sessions.into_iter().map(ArchivedSession::into_transcript).collect(), error)
}

fn maintain(export: &Export<'_>, expired: &mut [ArchivedSession]) -> Result<()> {
    if !export.settings.archive {
        export.archive.stop_recording_all()?;
    }
    if expired.is_empty() {
        return Ok(());
    }
    let results: Vec<_> =
        expired.par_iter_mut().map(|session| export.archive.compress(session)).collect();
    results.into_iter().collect()
}
