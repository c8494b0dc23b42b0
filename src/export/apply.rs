//! Carries out the plan for one session's export. The caller holds the session's lock.
//!
//! The steps are, in order: save backups, save images, write the note, write the fingerprints,
//! rename the note, remove redundant copies of it, archive the transcript, and update the ledger.
//! If the process is killed after any step, no note is half written, and the next export does the
//! rest.
//!
//! A session's fingerprints are a file of hashes of the code lines that the session wrote. The
//! ledger is this machine's record of each session's last export. A Stop export is the one that the
//! agent triggers after each turn.

use std::io;
use std::path::Path;

use anyhow::{Error, Result, anyhow, bail};

use super::change::NoteChange;
use super::plan::{ExportPlan, KEPT_CHANGING, NoteAction};
use super::record::{LastExport, SavedFingerprints};
use super::{Export, Outcome, Report, Skip, archive, upkeep};
use crate::files::{self, Stamp};
use crate::fingerprints::Fingerprints;
use crate::redact::Redacted;

/// How many times to try writing the note. Obsidian takes no lock, so it can change a note after
/// sessnote has read it.
const MAX_ATTEMPTS: usize = 4;

pub fn apply(export: &Export<'_>, mut plan: ExportPlan, transcript: &Path) -> Result<Report> {
    let mut attempts = 1;
    while !update_vault(export, &mut plan)? {
        if attempts == MAX_ATTEMPTS {
            bail!(KEPT_CHANGING);
        }
        attempts += 1;
        plan = plan.replan(export)?;
    }
    plan.record.archived = archive::keep_transcript(export, &mut plan, transcript);
    update_ledger(export, &mut plan);
    if export.trigger.is_hook() {
        // The process is about to end. Freeing a long session piece by piece would only keep the
        // agent waiting.
        std::mem::forget(plan.action);
    }
    Ok(plan.report)
}

/// Makes the plan's changes to the note and the files beside it. Returns false, and leaves the note
/// as it is, if the note has changed since the plan read it.
fn update_vault(export: &Export<'_>, plan: &mut ExportPlan) -> Result<bool> {
    let report = &mut plan.report;
    match &plan.action {
        NoteAction::Skip if report.outcome == Outcome::Skipped(Skip::Deleted) => {
            // The user has deleted the note, so its fingerprints leave the vault too.
            upkeep::move_fingerprints_to_backups(export, &report.session)?;
        }
        NoteAction::Skip => {}
        NoteAction::Keep(redacted) => {
            export.store.noted.insert(&report.session);
            save_fingerprints(export, redacted, false, &mut plan.record)?;
        }
        NoteAction::Write(redacted, change) => {
            if !write_note(export, redacted, change, report)? {
                return Ok(false);
            }
            // `store.noted` lists the sessions that have had a note. To save time, a Stop export
            // does not open that list if an earlier export has already added the session.
            let is_listed = export.trigger.trusts_last_export()
                && plan.record.note.is_some()
                && export.store.noted.is_up_to_date();
            if !is_listed {
                export.store.noted.insert(&report.session);
            }
            // If the transcript has lost content that the note holds, the stored fingerprints are
            // added to and not replaced, so that the hashes of the lost edits stay.
            let replaces = !report.outlives_transcript;
            if let Err(error) = save_fingerprints(export, redacted, replaces, &mut plan.record) {
                report.warnings.push(error.to_string());
            }
            let short_id = plan.source.agent().short_id(&redacted.session().id);
            let path = rename_note(export, change, report)?;
            remove_copies(export, change, path, short_id, report);
            if export.trigger.is_forced() && path_holds_a_secret(export, path, redacted) {
                report.warnings.push(format!(
                    "the name or the folder of the note of session {short_id} holds a secret; \
                     rename it in Obsidian, which updates the links to it"
                ));
            }
        }
    }
    Ok(true)
}

/// Saves any backups and images that are needed. Then, if the note's text or path is new, writes
/// the note. Returns false if another program has changed the note since the plan read it.
fn write_note(
    export: &Export<'_>,
    redacted: &Redacted,
    change: &NoteChange,
    report: &mut Report,
) -> Result<bool> {
    let session = redacted.session();
    let has_changed = report.outcome != Outcome::Unchanged;
    let replaced = if has_changed && change.needs_backup { change.old.as_ref() } else { None };
    for file in replaced.into_iter().chain(&change.absorbed) {
        report.backups.push(export.store.backups.save(&session.id, file.text.as_bytes())?);
    }
    if has_changed || export.trigger.is_forced() {
        let saved = export.vault.save_images(session, &change.text);
        saved.map_err(|error| cannot_write(&change.target, &error))?;
    }
    if !has_changed {
        return Ok(true);
    }
    let written =
        export.vault.write_note(&change.text, change.old.as_ref(), &change.target, session);
    written.map_err(|error| cannot_write(&change.target, &error))
}

/// Saves the session's fingerprints. If `replaces` is false, stored edits that the session no
/// longer shows are kept.
///
/// A Stop export skips the work if `record` shows that the session's edits, `replaces` and the
/// fingerprints file are all as they were at the last save.
fn save_fingerprints(
    export: &Export<'_>,
    redacted: &Redacted,
    replaces: bool,
    record: &mut LastExport,
) -> Result<()> {
    let path = export.vault.fingerprints_of(&redacted.session().id);
    if !export.trigger.trusts_last_export() {
        return write_fingerprints(export, redacted, replaces, &path);
    }
    let edits = Fingerprints::digest_of(redacted);
    let current = SavedFingerprints { edits, replaces, file: Stamp::of(&path) };
    if record.saved_fingerprints != Some(current) {
        write_fingerprints(export, redacted, replaces, &path)?;
        record.saved_fingerprints = Some(SavedFingerprints { file: Stamp::of(&path), ..current });
    }
    Ok(())
}

fn write_fingerprints(
    export: &Export<'_>,
    redacted: &Redacted,
    replaces: bool,
    path: &Path,
) -> Result<()> {
    let saved = export.vault.save_fingerprints(Fingerprints::of(redacted), replaces);
    saved.map_err(|error| cannot_write(path, &error))
}

/// Makes the planned rename of the note, if there is one and it breaks no link. Returns the note's
/// current path.
fn rename_note<'a>(
    export: &Export<'_>,
    change: &'a NoteChange,
    report: &mut Report,
) -> Result<&'a Path> {
    let Some(new_path) = change.allowed_rename(export) else { return Ok(&change.target) };
    let renamed = export.vault.rename_note(&change.target, new_path, &report.session);
    if !renamed.map_err(|error| cannot_write(new_path, &error))? {
        return Ok(&change.target);
    }
    report.outcome = Outcome::Updated;
    report.note = Some(new_path.to_owned());
    Ok(new_path)
}

/// Removes the redundant copies of the note at `path`. A stale copy stays if the user has moved or
/// renamed it, or if a link would break. The absorbed copies were checked when the plan was made.
/// Also removes the temporary files that killed processes left, and the note's old project folder
/// if that is now empty.
fn remove_copies(
    export: &Export<'_>,
    change: &NoteChange,
    path: &Path,
    short_id: &str,
    report: &mut Report,
) {
    let vault = &export.vault;
    if let Some(old) = &change.old
        && old.path != path
    {
        vault.remove_folder_if_empty(&old.path);
        report.gone.push(old.path.clone());
    }
    let stale = change.stale_copies.iter().filter(|copy| {
        vault.is_named_for(&copy.path, short_id)
            && export.links.survive_move(&copy.path, path, vault)
    });
    for copy in stale.chain(&change.absorbed) {
        vault.remove_copy(copy, path);
        report.gone.push(copy.path.clone());
    }
    vault.remove_abandoned_drafts(path, &report.session);
}

/// Tells whether the note's path within the vault contains a secret.
fn path_holds_a_secret(export: &Export<'_>, note: &Path, redacted: &Redacted) -> bool {
    let path = export.vault.relative(note);
    let mut scrubbed = path.clone();
    redacted.scrubber().scrub(&mut scrubbed);
    scrubbed != path
}

fn update_ledger(export: &Export<'_>, plan: &mut ExportPlan) {
    let ExportPlan { record, report, turns, .. } = plan;
    record.skipped = report.outcome.skip();
    if export.links.ran_out_of_time() {
        // The search for links to the note timed out, which blocks a rename. Clearing the
        // transcript's recorded revision makes the next `sessnote backfill` export the session
        // again and rename the note.
        record.revision = None;
    }
    if let Some(path) = &report.note {
        record.note = Some(export.vault.relative(path));
        record.note_stamp = Stamp::of(path).unwrap_or_default();
        record.has_fingerprints = export.vault.fingerprints_of(&report.session).exists();
    }
    if report.note.is_some() || record.skipped == Some(Skip::Deleted) {
        record.turns = Some(*turns);
    }
    // A failure is ignored, because a missing record only makes the next run slower.
    let _ = export.store.ledger.insert(&report.session, record);
}

/// Builds the error for a failed write. It names only the file's folder, because a note's name
/// holds words from the conversation.
fn cannot_write(file: &Path, error: &io::Error) -> Error {
    let folder = file.parent().unwrap_or(file);
    anyhow!("cannot write to {}: {}", folder.display(), files::cause_and_remedy(error))
}
