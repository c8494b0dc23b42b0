//! Exports many sessions in one run. A session that fails does not stop the others.
//!
//! The ledger is this machine's record of each session's last export. The archive holds sessnote's
//! own copies of transcripts. A session's fingerprints are a file of hashes of the code lines that
//! the session wrote. Upkeep is the maintenance of the whole vault that follows a backfill, such as
//! updating links and project notes (the notes that list each project's sessions).

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Error, Result, anyhow};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::record::LastExport;
use super::{Export, Mode, Report, Skip, archive, relink, upkeep};
use crate::files::{self, Stamp};
use crate::session::SessionId;
use crate::source::Found;
use crate::store::Milestone;
use crate::vault::Catalog;

/// One transcript of a batch, and the result of exporting it.
pub struct Item {
    pub transcript: PathBuf,
    pub result: Result<Report>,
}

/// The results of exporting many sessions.
#[derive(Default)]
pub struct Batch {
    /// The results, sorted by the transcript's path.
    pub items: Vec<Item>,
    /// The failures that belong to no single session, such as in updating the project notes.
    pub warnings: Vec<Error>,
    /// The backups of the existing notes that were rewritten because updated redaction rules found
    /// a secret in them.
    pub redaction_backups: Vec<PathBuf>,
}

impl Batch {
    /// Returns the reports of the exports that did not fail.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.items.iter().filter_map(|item| item.result.as_ref().ok())
    }

    fn sort(&mut self) {
        self.items.sort_by(|a, b| a.transcript.as_os_str().cmp(b.transcript.as_os_str()));
    }
}

/// Receives a batch's progress, for example to draw a progress bar.
pub trait Progress: Sync {
    /// Receives the number of sessions that will be exported.
    fn start(&self, _total: usize) {}
    /// Counts one more session as finished.
    fn advance(&self) {}
}

/// `()` ignores the progress.
impl Progress for () {}

/// Exports every session in `sessions`, even if it has not changed since its last export.
pub fn export_all(export: &Export<'_>, sessions: Vec<Found>) -> Batch {
    let workers = worker_pool(sessions.len());
    let items = export_each(export, sessions, workers.as_ref(), &());
    let mut batch = Batch { items, ..Batch::default() };
    if export.mode == Mode::Apply {
        if batch.items.len() > 1 {
            let linked = relink::after_batch(export, &Catalog::new(&export.vault), &mut batch);
            batch.warnings.extend(linked.err());
        } else if let Some(report) = batch.reports().next() {
            relink::after_rename(export, report);
        }
        let changes: Vec<_> = batch.reports().filter_map(Report::change).collect();
        batch.warnings.extend(export.project_notes().refresh(&changes, None).err());
    }
    batch.sort();
    batch
}

/// Exports the sessions that need it, such as new or changed ones, and does not open the other
/// transcripts. It considers `sessions`, and the sessions that only the archive still has.
pub fn backfill(export: &Export<'_>, mut sessions: Vec<Found>, progress: &impl Progress) -> Batch {
    let began = files::now_for_file_times();
    let mut batch = Batch::default();
    let (expired, archive_error) = archive::compress_and_list_expired(export, &sessions);
    sessions.extend(expired);
    batch.warnings.extend(archive_error);

    let last_upkeep = export.store.reached(Milestone::Upkeep);
    let mut needs_upkeep = upkeep::is_due(export, last_upkeep);
    let mut records = export.store.ledger.all::<LastExport>();
    // Dropping a session's record gets the session exported again, which rewrites its fingerprints.
    records.retain(|id, record| !has_lost_fingerprints(export, id, record, last_upkeep));

    let mut pending = Vec::new();
    for found in sessions {
        let record = found.id.as_ref().and_then(|id| records.remove(id));
        let Some(unchanged) = result_without_export(export, &found, record) else {
            pending.push(found);
            continue;
        };
        needs_upkeep |= unchanged.note_modified.is_some_and(|time| Some(time) >= last_upkeep);
        batch.items.push(Item { transcript: found.path, result: Ok(unchanged.report) });
    }
    let workers = worker_pool(pending.len());
    for item in export_each(export, pending, workers.as_ref(), progress) {
        needs_upkeep |= item.result.as_ref().is_ok_and(|report| report.note.is_some());
        batch.items.push(item);
    }
    if needs_upkeep && export.mode == Mode::Apply {
        match workers {
            Some(workers) => workers.install(|| upkeep::run(export, &mut batch, began)),
            None => upkeep::run(export, &mut batch, began),
        }
    }
    batch.sort();
    batch
}

/// Tells whether a session had a fingerprints file that is now missing or damaged. It is false for
/// a session that its last export skipped.
///
/// These files are written without `fsync`, so a power cut can damage them. A file is read and
/// checked only if it has changed since the last upkeep.
fn has_lost_fingerprints(
    export: &Export<'_>,
    id: &SessionId,
    record: &LastExport,
    last_upkeep: Option<SystemTime>,
) -> bool {
    if !record.has_fingerprints || record.skipped.is_some() {
        return false;
    }
    match files::modified(&export.vault.fingerprints_of(id)) {
        Some(modified) => Some(modified) >= last_upkeep && !export.vault.has_sound_fingerprints(id),
        None => true,
    }
}

/// The result for a session whose transcript a backfill need not open.
struct Unchanged {
    /// The report that an export of the session would give.
    report: Report,
    /// The modification time of the session's note, if the note was looked for and exists.
    note_modified: Option<SystemTime>,
}

/// Returns the result for a session that needs no export, because it is filtered out, the user had
/// sessnote forget it, or nothing has changed since `record`. Returns `None` if the session must be
/// exported.
fn result_without_export(
    export: &Export<'_>,
    found: &Found,
    record: Option<LastExport>,
) -> Option<Unchanged> {
    let filter = export.trigger.filter();
    let mut report = Report { session: found.id.clone().unwrap_or_default(), ..Report::default() };
    if filter.since.is_some_and(|since| files::modified(&found.path) < Some(since.into())) {
        return Some(Unchanged { report: report.skipped(Skip::Filtered), note_modified: None });
    }
    if export.store.forgotten.contains(&report.session) {
        return Some(Unchanged { report: report.skipped(Skip::Forgotten), note_modified: None });
    }
    let record = record?;
    // The digest is a hash of the settings, and the revision is a hash of the sizes and times of
    // the transcript's files.
    let is_current = !export.trigger.is_forced()
        && record.digest == export.digest
        && record.revision == Some(found.revision())
        && !archive::lacks_session(export, &report.session, &record);
    if !is_current {
        return None;
    }
    if !filter.admits(&record.project, record.updated) {
        return Some(Unchanged { report: report.skipped(Skip::Filtered), note_modified: None });
    }

    let note = record.note.as_ref().map(|note| export.settings.vault.join(note));
    let stamp = note.as_deref().and_then(Stamp::of);
    let note_is_as_recorded = match record.skipped {
        None | Some(Skip::Legacy) => stamp == Some(record.note_stamp),
        Some(Skip::Deleted) => stamp.is_none() && export.store.noted.contains(&report.session),
        Some(_) => true,
    };
    if !note_is_as_recorded {
        return None;
    }
    report.outcome = record.outcome();
    if stamp.is_some() {
        report.note = note;
    }
    Some(Unchanged { report, note_modified: stamp.map(Stamp::modified) })
}

/// Exports the sessions in the pool `workers`, or on the current thread if that is `None`.
fn export_each(
    export: &Export<'_>,
    sessions: Vec<Found>,
    workers: Option<&ThreadPool>,
    progress: &impl Progress,
) -> Vec<Item> {
    progress.start(sessions.len());
    let is_only_session = sessions.len() == 1;
    match workers {
        Some(workers) => workers.install(|| {
            let sessions = sessions.into_par_iter().with_max_len(1);
            sessions.map(|found| export_item(export, found, is_only_session, progress)).collect()
        }),
        None => sessions
            .into_iter()
            .map(|found| export_item(export, found, is_only_session, progress))
            .collect(),
    }
}

/// Returns a thread pool for exporting `session_count` sessions, or `None` if they are to be
/// exported on the current thread.
fn worker_pool(session_count: usize) -> Option<ThreadPool> {
    if session_count < 2 {
        return None;
    }
    // Each core gets two workers, within limits, because a worker spends much of its time waiting
    // for `fsync`.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = cores.saturating_mul(2).clamp(4, 12).min(session_count);
    ThreadPoolBuilder::new().num_threads(workers).build().ok()
}

/// Exports one session and reports the progress. A panic becomes that session's error.
fn export_item(
    export: &Export<'_>,
    found: Found,
    is_only_session: bool,
    progress: &impl Progress,
) -> Item {
    let result =
        panic::catch_unwind(AssertUnwindSafe(|| export_one(export, &found, is_only_session)))
            .unwrap_or_else(|_| Err(anyhow!("sessnote has a bug; please report it")));
    progress.advance();
    Item { transcript: found.path, result }
}

/// If `is_only_session` is set, the run exports no other session, so its searches of the vault skip
/// the files that cannot concern this session.
fn export_one(export: &Export<'_>, found: &Found, is_only_session: bool) -> Result<Report> {
    let Some(loaded) = export.load(found)? else { return Ok(Report::empty()) };
    if is_only_session {
        export.narrow_to(&loaded);
    }
    export.export_session(found, loaded, |found| export.load(found))
}
