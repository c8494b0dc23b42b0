//! Updates the links that sessnote writes between session notes. This needs no transcript.
//!
//! A session `continues` another if it is a fork or a copy of it, or implements its plan. It
//! `follows` the previous session on the same git branch. Its note links to both in the info
//! callout, the box of facts below the title. A link that the user wrote keeps a note from being
//! renamed. A generated link does not, and is corrected here after the rename.
//!
//! A backfill is a run that exports every new or changed session.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::Batch;
use super::edit::OpenNote;
use super::record::LastExport;
use super::threads::{ThreadNote, Threads};
use super::{Export, Outcome, Report};
use crate::files::{self, Stamp};
use crate::note::{Existing, Frontmatter, Key, Note};
use crate::project_note;
use crate::session::SessionId;
use crate::vault::Catalog;

/// How long to wait for another session's lock after a rename. It is short because the agent may be
/// waiting for this export. If it runs out, the next backfill corrects the link.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// Returns a file's text without the parts that hold generated links: a session note's unedited
/// info callout, or the generated lines of a project note (a list of one project's sessions).
pub fn users_text(text: &str) -> Cow<'_, str> {
    let (front, _) = Frontmatter::split(text);
    if (front.has(Key::Continues) || front.has(Key::Follows))
        && let Some(id) = front.text(Key::SessionId)
        && let Existing::Ours(mut note) = Existing::parse(text, &SessionId::new(id))
    {
        note.drop_callout();
        return note.into_text().into();
    }
    project_note::users_text(text)
}

/// Corrects the generated links to a note that an export has just renamed, except in callouts that
/// the user has edited. A rename puts the old path in `report.gone`. The files with such links are
/// known from the search for the user's links that came before the rename.
pub fn after_rename(export: &Export<'_>, report: &Report) {
    let Some(note) = &report.note else { return };
    if report.gone.is_empty() {
        return;
    }
    let new_path = export.vault.relative(note);
    let id = Some(&report.session);
    for path in export.links.files_with_our_links() {
        if let Some(thread_note) = ThreadNote::read(path)
            && (thread_note.continues.as_ref() == id || thread_note.follows.as_ref() == id)
        {
            // A failure is ignored, because the next backfill tries again and reports it.
            let _ = edit_note(export, &thread_note, LOCK_TIMEOUT, |note| {
                note.has_our_info_callout() && note.relink(&report.session, Some(&new_path))
            });
        }
    }
}

/// Corrects the generated links after sessions were redacted or forgotten. `new_paths` maps each
/// session to its note's new path, or to `None` to remove the links to it.
///
/// Even a callout that the user has edited is changed, because a link contains the other note's
/// title, which may hold a secret.
pub fn after_purge(
    export: &Export<'_>,
    new_paths: &HashMap<SessionId, Option<String>>,
) -> Result<()> {
    let catalog = Catalog::new(&export.vault);
    let thread_notes: Vec<_> =
        catalog.paths().par_iter().filter_map(|path| ThreadNote::read(path)).collect();
    let mut first_error = Ok(());
    for thread_note in &thread_notes {
        for id in thread_note.continues.iter().chain(&thread_note.follows) {
            let Some(path) = new_paths.get(id) else { continue };
            let timeout = export.trigger.lock_timeout();
            let result =
                edit_note(export, thread_note, timeout, |note| note.relink(id, path.as_deref()))
                    .with_context(|| {
                        format!("cannot update the links in the note of {}", thread_note.id)
                    });
            first_error = first_error.and(result.map(drop));
        }
    }
    first_error
}

/// Sets the links in the notes of the sessions that `batch` exported, and corrects the links in all
/// other notes whose targets have moved.
///
/// It compares the links with where the notes lie now, and not with a list of this run's moves, so
/// it also repairs what an interrupted run left undone.
pub fn after_batch(export: &Export<'_>, catalog: &Catalog, batch: &mut Batch) -> Result<()> {
    let mut thread_notes: Vec<_> =
        catalog.paths().par_iter().filter_map(|path| ThreadNote::read(path)).collect();
    catalog.keep_one_per_session(&mut thread_notes, |thread_note| {
        (thread_note.id.as_str(), &thread_note.path)
    });
    let threads = Threads::new(&export.vault, &thread_notes);

    let mut reports: HashMap<SessionId, &mut Report> = HashMap::default();
    for item in &mut batch.items {
        if let Ok(report) = &mut item.result
            && report.outcome.skip().is_none()
        {
            reports.insert(report.session.clone(), report);
        }
    }
    let results: Vec<_> = thread_notes
        .par_iter()
        .map(|thread_note| {
            let outcome = reports.get(&thread_note.id).map(|report| report.outcome);
            update_links(export, &threads, thread_note, outcome)
        })
        .collect();

    let mut failures = Vec::new();
    for (thread_note, result) in thread_notes.iter().zip(results) {
        let id = &thread_note.id;
        match result {
            Ok(false) => {}
            Ok(true) => {
                if let Some(report) = reports.get_mut(id)
                    && report.outcome == Outcome::Unchanged
                {
                    report.outcome = Outcome::Updated;
                }
            }
            Err(error) => {
                failures
                    .push(error.context(format!("cannot update the links in the note of {id}")));
            }
        }
    }
    match failures.into_iter().next() {
        Some(first) => Err(first),
        None => Ok(()),
    }
}

/// Updates one note's links, and returns whether the note changed. `outcome` is the result of the
/// session's export, or `None` if the batch skipped the session or did not include it.
fn update_links(
    export: &Export<'_>,
    threads: &Threads<'_>,
    thread_note: &ThreadNote,
    outcome: Option<Outcome>,
) -> Result<bool> {
    let timeout = export.trigger.lock_timeout();
    let has_links = thread_note.continues.is_some() || thread_note.follows.is_some();
    if outcome.is_none() {
        // A note that was not exported gets no new links. Only its existing links are corrected.
        return Ok(has_links
            && edit_note(export, thread_note, timeout, |note| {
                retarget_links(threads, thread_note, note)
            })?);
    }
    let links = threads.links_of(thread_note);
    if !has_links && links.follows.is_none() {
        return Ok(false);
    }
    let modified = files::modified(&thread_note.path);
    let has_changed = edit_note(export, thread_note, timeout, |note| note.set_links(&links))?;
    if has_changed
        && outcome == Some(Outcome::Created)
        && let Some(time) = modified
    {
        // A new note's modification time is that of its session's last activity, and the edit must
        // not change that.
        files::set_modified(&thread_note.path, time);
    }
    Ok(has_changed)
}

/// Points a note's existing links at the current paths of their targets, unless the user has edited
/// the callout. Returns whether the note changed.
fn retarget_links(threads: &Threads<'_>, thread_note: &ThreadNote, note: &mut Note) -> bool {
    let mut has_changed = false;
    for id in thread_note.continues.iter().chain(&thread_note.follows) {
        if note.has_our_info_callout()
            && let Some(link) = threads.link_to(id)
        {
            has_changed |= note.relink(id, Some(&link.path));
        }
    }
    has_changed
}

/// Reads a note and calls `change`, which returns whether it changed the note. If so, saves the
/// note. Returns whether the note was saved.
fn edit_note(
    export: &Export<'_>,
    thread_note: &ThreadNote,
    lock_timeout: Duration,
    change: impl Fn(&mut Note) -> bool,
) -> Result<bool> {
    let ThreadNote { id, path, .. } = thread_note;
    let stamp = Stamp::of(path);
    // A note that cannot be read is reported by its own export, or by `doctor`.
    let Ok(Some(mut open)) = OpenNote::read(path, id) else { return Ok(false) };
    if !change(&mut open.note) {
        return Ok(false);
    }
    // Most notes need no change, so the lock is taken only now. That is safe, because saving fails
    // if the file has changed since it was read.
    let _lock = export.store.lock_session(id, lock_timeout)?;
    let marker_hash = open.note.marker_hash();
    open.save(&export.vault, path)?;
    update_ledger(export, id, path, stamp, marker_hash);
    Ok(true)
}

/// Updates the ledger (this machine's record of each session's last export) after a link changed,
/// so that the next backfill need not export the session again. `old_stamp` is the note's size and
/// time before the change. If it differs from the record's, something else has changed the note
/// too, and the record is left alone.
fn update_ledger(
    export: &Export<'_>,
    id: &SessionId,
    path: &Path,
    old_stamp: Option<Stamp>,
    marker_hash: u64,
) {
    if let Some(mut record) = export.store.ledger.get::<LastExport>(id)
        && Some(record.note_stamp) == old_stamp
    {
        record.note_stamp = Stamp::of(path).unwrap_or_default();
        record.marker_hash = Some(marker_hash);
        let _ = export.store.ledger.insert(id, &record);
    }
}
