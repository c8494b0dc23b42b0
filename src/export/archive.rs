//! Keeps a session's transcript in the archive, which holds sessnote's own copies of transcripts.
//! This runs after the note is written, so a failure here loses no note.
//!
//! An archived file is usually a hard link to the agent's file, so it grows as the agent writes. To
//! "stop recording" a session is to replace those links with copies.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts. A hook is a run of
//! sessnote that the agent starts after a turn or at the end of a session. A backfill is a run that
//! exports every new or changed session.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::plan::ExportPlan;
use super::record::LastExport;
use super::{Export, Mode, Outcome, Skip, Trigger};
use crate::archive::{ArchivedSession, LostLines, Original};
use crate::session::SessionId;
use crate::source::Found;

/// Updates the archive for one session, as the settings ask. Returns true if archiving is on, the
/// session has a note and nothing failed. A failure becomes a warning in the plan's report.
pub fn keep_transcript(export: &Export<'_>, plan: &mut ExportPlan, transcript: &Path) -> bool {
    match update_archive(export, plan, transcript) {
        Ok(()) => export.settings.archive && plan.report.outcome.has_note(),
        Err(error) => {
            plan.report.warnings.push(format!("{error:#}"));
            false
        }
    }
}

fn update_archive(export: &Export<'_>, plan: &ExportPlan, transcript: &Path) -> Result<()> {
    let archive = &export.archive;
    let source = plan.source;
    let id = &plan.report.session;
    if plan.report.outcome == Outcome::Skipped(Skip::Excluded) {
        return archive.exclude(source, id);
    }
    // The profile is remembered even while archiving is off, because `sessnote resume` needs it.
    let profile = profile_of(export, plan, transcript);
    if let Some(profile) = &profile {
        export.profiles.remember(source.agent(), profile);
    }
    if !export.settings.archive {
        // A backfill has already stopped recording every session.
        let is_done = matches!(export.trigger, Trigger::Backfill { .. });
        return if is_done { Ok(()) } else { archive.stop_recording(source, id) };
    }
    if !plan.report.outcome.has_note() {
        return Ok(());
    }
    // If the user has removed the session from the archive, it is archived again only after a new
    // turn or when the user runs `sessnote export` on it. Those are the triggers that restore
    // deleted notes.
    if !export.trigger.restores_deleted_notes() && archive.was_removed(source, id) {
        return Ok(());
    }
    let original = Original { source, id, transcript, profile: profile.as_deref() };
    if matches!(export.trigger, Trigger::Stop) && archive.keep_if_linked(original, &plan.files) {
        return Ok(());
    }
    // The archived transcript normally keeps the lines that the agent's transcript has lost. After
    // cutting lines out on purpose, the user runs `sessnote export --force`. The archived
    // transcript is then saved as `<name>.<hash>.old`, not deleted, and the agent's takes its
    // place. This needs the transcript to be in a profile, and the note not to have been made from
    // anything that the transcript now lacks (`outlives_transcript`). So a user who cuts out a
    // prompt or a reply that the note was made from must first delete the note.
    let is_purge = matches!(export.trigger, Trigger::Named { force: true, .. })
        && profile.is_some()
        && !plan.report.outlives_transcript;
    archive.keep(original, if is_purge { LostLines::SetAside } else { LostLines::Keep })
}

/// Returns the profile that a transcript lies in, if that can be told.
fn profile_of(export: &Export<'_>, plan: &ExportPlan, transcript: &Path) -> Option<PathBuf> {
    if let Some(known) = export.profiles.holding(plan.source.agent(), transcript) {
        return Some(known);
    }
    // A folder that is not yet known counts as a profile only if a hook named the transcript,
    // because a path that the user gave may lie in a backup.
    let path_in_profile = plan.source.usual_place(transcript, &plan.report.session);
    if !export.trigger.is_hook()
        || !transcript.is_absolute()
        || !transcript.ends_with(&path_in_profile)
    {
        return None;
    }
    transcript.ancestors().nth(path_in_profile.components().count()).map(Path::to_owned)
}

/// Tells whether an unchanged session must be exported again because the archive lacks it.
pub fn lacks_session(export: &Export<'_>, id: &SessionId, record: &LastExport) -> bool {
    export.settings.archive
        && record.outcome().has_note()
        && !(record.archived && export.archive.knows(id))
}

/// Returns the expired sessions, which are in the archive but not among the transcripts in `found`.
/// Unless this is a dry run, it first compresses them. An error from that step is returned beside
/// the sessions.
pub fn compress_and_list_expired(
    export: &Export<'_>,
    found: &[Found],
) -> (Vec<Found>, Option<Error>) {
    let mut sessions = export.archive.other_than(found);
    let mut error = None;
    if export.mode == Mode::Apply {
        error = maintain_archive(export, &mut sessions).err();
    }
    (sessions.into_iter().map(ArchivedSession::into_transcript).collect(), error)
}

/// Compresses the expired sessions. If archiving is off, it first stops recording every session.
fn maintain_archive(export: &Export<'_>, expired: &mut [ArchivedSession]) -> Result<()> {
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
