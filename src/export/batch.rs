//! Exports many sessions at once. One that fails does not stop the others.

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

/// One transcript of a batch, and what became of it.
pub struct Item {
    pub transcript: PathBuf,
    pub result: Result<Report>,
}

#[derive(Default)]
pub struct Batch {
    /// Sorted by transcript.
    pub items: Vec<Item>,
    /// What went wrong beside the notes, such as with the project notes or the archive.
    pub warnings: Vec<Error>,
    /// The backups of the notes in which new rules have found a secret.
    pub redaction_backups: Vec<PathBuf>,
}

impl Batch {
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.items.iter().filter_map(|item| item.result.as_ref().ok())
    }

    fn sort(&mut self) {
        self.items.sort_by(|a, b| a.transcript.as_os_str().cmp(b.transcript.as_os_str()));
    }
}

/// Is told how far a batch has come.
pub trait Progress: Sync {
    fn start(&self, _total: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

/// Exports each session, whatever the ledger says of it.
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

/// Exports what is new or has changed, among `sessions` and those that only the archive still has.
/// The other transcripts are not even opened.
pub fn backfill(export: &Export<'_>, mut sessions: Vec<Found>, progress: &impl Progress) -> Batch {
    let began = files::now_for_file_times();
    let mut batch = Batch::default();
    let (expired, archive_error) = archive::expired_sessions(export, &sessions);
    sessions.extend(expired);
    batch.warnings.extend(archive_error);

    let last_upkeep = export.store.reached(Milestone::Upkeep);
    let mut needs_upkeep = upkeep::is_due(export, last_upkeep);
    let mut records = export.store.ledger.all::<LastExport>();
    records.retain(|id, record| !has_lost_fingerprints(export, id, record, last_upkeep));

    let mut pending = Vec::new();
    for found in sessions {
        let record = found.id.as_ref().and_then(|id| records.remove(id));
        let Some(unchanged) = unchanged(export, &found, record) else {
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

/// Fingerprints are not synced when they are written, so a power cut can leave their file damaged.
/// Each file is therefore read by the first backfill after it has changed.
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

/// A session that a backfill need not open.
struct Unchanged {
    /// What exporting it would report.
    report: Report,
    note_modified: Option<SystemTime>,
}

/// Returns `None` if anything has changed since `record`, so that the session must be exported.
fn unchanged(export: &Export<'_>, found: &Found, record: Option<LastExport>) -> Option<Unchanged> {
    let filter = export.trigger.filter();
    let mut report = Report { session: found.id.clone().unwrap_or_default(), ..Report::default() };
    if filter.since.is_some_and(|since| files::modified(&found.path) < Some(since.into())) {
        return Some(Unchanged { report: report.skipped(Skip::Filtered), note_modified: None });
    }
    if export.store.forgotten.contains(&report.session) {
        return Some(Unchanged { report: report.skipped(Skip::Forgotten), note_modified: None });
    }
    let record = record?;
    let is_current = !export.trigger.is_forced()
        && record.digest == export.digest
        && record.revision == Some(found.revision())
        && !archive::lacks(export, &report.session, &record);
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

fn export_each(
    export: &Export<'_>,
    sessions: Vec<Found>,
    workers: Option<&ThreadPool>,
    progress: &impl Progress,
) -> Vec<Item> {
    progress.start(sessions.len());
    let is_alone = sessions.len() == 1;
    match workers {
        Some(workers) => workers.install(|| {
            let sessions = sessions.into_par_iter().with_max_len(1);
            sessions.map(|found| export_item(export, found, is_alone, progress)).collect()
        }),
        None => sessions
            .into_iter()
            .map(|found| export_item(export, found, is_alone, progress))
            .collect(),
    }
}

/// Returns `None` if the sessions are to be exported on this thread.
fn worker_pool(sessions: usize) -> Option<ThreadPool> {
    if sessions < 2 {
        return None;
    }
    // There are more workers than cores, because each spends much of its time waiting for `fsync`.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = cores.saturating_mul(2).clamp(4, 12).min(sessions);
    ThreadPoolBuilder::new().num_threads(workers).build().ok()
}

fn export_item(
    export: &Export<'_>,
    found: Found,
    is_alone: bool,
    progress: &impl Progress,
) -> Item {
    let result = panic::catch_unwind(AssertUnwindSafe(|| export_one(export, &found, is_alone)))
        .unwrap_or_else(|_| Err(anyhow!("sessnote has a bug; please report it")));
    progress.advance();
    Item { transcript: found.path, result }
}

/// `is_alone` says that the run has no other session, so its searches can be narrowed.
fn export_one(export: &Export<'_>, found: &Found, is_alone: bool) -> Result<Report> {
    let Some(loaded) = export.load(found)? else { return Ok(Report::empty()) };
    if is_alone {
        export.narrow_to(&loaded);
    }
    export.session(found, loaded, |found| export.load(found))
}
