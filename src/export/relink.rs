//! Brings our own links between notes up to date. That needs no transcript.
//!
//! A link of the user's blocks a rename. One of ours does not, and is corrected here afterwards.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rayon::prelude::*;

use super::batch::Batch;
use super::edit::OpenNote;
use super::record::LastExport;
use super::threads::{Member, Threads};
use super::{Export, Outcome, Report};
use crate::files::{self, Stamp};
use crate::note::{Existing, Frontmatter, Key, Note};
use crate::project_note;
use crate::session::SessionId;
use crate::vault::Catalog;

/// The wait is short, because a hook may be the one that waits. A backfill catches up.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// Returns a file's text without the links that we keep up to date: a project note's, and a session
/// note's.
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

/// Corrects our links to a note that an export has just renamed. The files that hold them were
/// found when the rename was checked.
pub fn after_rename(export: &Export<'_>, report: &Report) {
    let Some(note) = &report.note else { return };
    if report.gone.is_empty() {
        return;
    }
    let new_path = export.vault.relative(note);
    let id = Some(&report.session);
    for path in export.links.files_with_our_links() {
        if let Some(member) = Member::read(path)
            && (member.continues.as_ref() == id || member.follows.as_ref() == id)
        {
            // The next backfill mends a link that fails here, and reports it if it cannot.
            let _ = edit(export, &member, LOCK_TIMEOUT, |note| {
                note.has_our_info_callout() && note.relink(&report.session, Some(&new_path))
            });
        }
    }
}

/// Points our links to these sessions at their notes' new paths, or removes them where the path is
/// `None`. This also reaches a callout that the user has edited, because a link holds a title.
pub fn after_purge(export: &Export<'_>, paths: &HashMap<SessionId, Option<String>>) -> Result<()> {
    let catalog = Catalog::new(&export.vault);
    let members: Vec<_> =
        catalog.paths().par_iter().filter_map(|path| Member::read(path)).collect();
    let mut first_error = Ok(());
    for member in &members {
        for id in member.continues.iter().chain(&member.follows) {
            let Some(path) = paths.get(id) else { continue };
            let timeout = export.trigger.lock_timeout();
            let result = edit(export, member, timeout, |note| note.relink(id, path.as_deref()))
                .with_context(|| format!("cannot update the links in the note of {}", member.id));
            first_error = first_error.and(result.map(drop));
        }
    }
    first_error
}

/// Links the notes of a batch's sessions, and makes every other note's links follow moves.
///
/// It goes by the vault and not by this run's moves, so it also completes a run that was killed.
pub fn after_batch(export: &Export<'_>, catalog: &Catalog, batch: &mut Batch) -> Result<()> {
    let mut members: Vec<_> =
        catalog.paths().par_iter().filter_map(|path| Member::read(path)).collect();
    catalog.keep_one_per_session(&mut members, |member| (member.id.as_str(), &member.path));
    let threads = Threads::new(&export.vault, &members);

    let mut reports: HashMap<SessionId, &mut Report> = HashMap::default();
    for item in &mut batch.items {
        if let Ok(report) = &mut item.result
            && report.outcome.skip().is_none()
        {
            reports.insert(report.session.clone(), report);
        }
    }
    let results: Vec<_> = members
        .par_iter()
        .map(|member| {
            let outcome = reports.get(&member.id).map(|report| report.outcome);
            update(export, &threads, member, outcome)
        })
        .collect();

    let mut failures = Vec::new();
    for (member, result) in members.iter().zip(results) {
        let id = &member.id;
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

/// `outcome` is `None` for a session outside the batch. Returns whether the note has changed.
fn update(
    export: &Export<'_>,
    threads: &Threads<'_>,
    member: &Member,
    outcome: Option<Outcome>,
) -> Result<bool> {
    let timeout = export.trigger.lock_timeout();
    let has_links = member.continues.is_some() || member.follows.is_some();
    if outcome.is_none() {
        // A note whose transcript is gone gets no new link.
        return Ok(
            has_links && edit(export, member, timeout, |note| follow(threads, member, note))?
        );
    }
    let links = threads.links_of(member);
    if !has_links && links.follows.is_none() {
        return Ok(false);
    }
    let dated = files::modified(&member.path);
    let has_changed = edit(export, member, timeout, |note| note.set_links(&links))?;
    if has_changed
        && outcome == Some(Outcome::Created)
        && let Some(time) = dated
    {
        // A new note stays dated like its session.
        files::set_modified(&member.path, time);
    }
    Ok(has_changed)
}

/// Points the links that a note already has at where their targets lie now.
fn follow(threads: &Threads<'_>, member: &Member, note: &mut Note) -> bool {
    let mut has_changed = false;
    for id in member.continues.iter().chain(&member.follows) {
        if note.has_our_info_callout()
            && let Some(link) = threads.link_to(id)
        {
            has_changed |= note.relink(id, Some(&link.path));
        }
    }
    has_changed
}

/// Saves a note if `change` says that it has changed it, and returns whether it did.
fn edit(
    export: &Export<'_>,
    member: &Member,
    lock_timeout: Duration,
    change: impl Fn(&mut Note) -> bool,
) -> Result<bool> {
    let Member { id, path, .. } = member;
    let stamp = Stamp::of(path);
    // A note that cannot be read is reported by its own export, or by `doctor`.
    let Ok(Some(mut open)) = OpenNote::read(path, id) else { return Ok(false) };
    if !change(&mut open.note) {
        return Ok(false);
    }
    // Most notes need no change, so the lock is taken only now. Saving fails if the file is newer.
    let _lock = export.store.lock_session(id, lock_timeout)?;
    let marker_hash = open.note.marker_hash();
    open.save(&export.vault, path)?;
    update_ledger(export, id, path, stamp, marker_hash);
    Ok(true)
}

/// Updates the ledger (this machine's record of each session's last export) after a link changed,
/// so that the next backfill need not open the transcript.
fn update_ledger(
    export: &Export<'_>,
    id: &SessionId,
    path: &Path,
    old: Option<Stamp>,
    marker: u64,
) {
    if let Some(mut record) = export.store.ledger.get::<LastExport>(id)
        && Some(record.note_stamp) == old
    {
        record.note_stamp = Stamp::of(path).unwrap_or_default();
        record.marker_hash = Some(marker);
        let _ = export.store.ledger.insert(id, &record);
    }
}
