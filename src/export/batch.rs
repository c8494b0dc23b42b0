//! Many sessions at once. One that fails does not stop the others.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::{Entry, Export, Report};
use crate::files;
use crate::note::Rebuild;
use crate::project_note::{Changed, ProjectNotes};
use crate::source::Found;
use crate::store::Milestone;

pub struct Item {
    pub transcript: PathBuf,
    pub result: Result<Report>,
}

pub struct Batch {
    pub items: Vec<Item>,
    /// Why the project notes could not be refreshed, or the archive compressed.
    pub warning: Option<anyhow::Error>,
}

pub trait Progress: Sync {
    fn start(&self, _total: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

impl Export<'_> {
    /// Exports each session, whatever the ledger says of it.
    pub fn all(&self, found: Vec<Found>) -> Batch {
        let items = self.in_parallel(found, &());
        let reports = items.iter().flat_map(|item| &item.result);
        let changed: Vec<_> = reports.filter_map(Report::change).collect();
        self.finish(items, |pages| pages.refresh(&changed, None))
    }

    /// Exports what is new or has changed, among `found` and the sessions that only the archive
    /// still has. The other transcripts are not even opened.
    pub fn backfill(&self, mut found: Vec<Found>, progress: &impl Progress) -> Batch {
        let (expired, not_compressed) = self.expired_sessions(&found);
        found.extend(expired);
        let last_refresh = self.store.reached(Milestone::AllProjectNotes);
        // Renaming a note whose transcript has expired changes nothing but its folder's time.
        let mut notes_changed =
            self.vault.project_folders().any(|folder| files::modified(&folder) >= last_refresh);
        let (mut items, mut pending) = (Vec::new(), Vec::new());
        let mut entries = self.store.ledger.all::<Entry>();
        // Deleting a fingerprints file changes the folder's time, so an idle backfill checks only
        // that.
        if files::modified(&self.vault.fingerprints_folder())
            .is_none_or(|at| Some(at) >= last_refresh)
        {
            entries.retain(|id, entry| {
                !entry.has_fingerprints
                    || entry.skipped.is_some()
                    || self.vault.fingerprints_of(id).exists()
            });
        }
        for found in found {
            let entry = found.id.as_ref().and_then(|id| entries.remove(id));
            match self.cached_report(&found, entry) {
                Some((report, modified)) => {
                    notes_changed |= modified.is_some() && modified >= last_refresh;
                    items.push(Item { transcript: found.path, result: Ok(report) });
                }
                None => pending.push(found),
            }
        }
        let exported = self.in_parallel(pending, progress);
        notes_changed |= exported.iter().flat_map(|item| &item.result).any(|r| r.note.is_some());
        items.extend(exported);
        let batch =
            self.finish(items, |pages| if notes_changed { pages.refresh_all() } else { Ok(()) });
        Batch { warning: batch.warning.or(not_compressed), ..batch }
    }

    fn in_parallel(&self, found: Vec<Found>, progress: &impl Progress) -> Vec<Item> {
        progress.start(found.len());
        let is_alone = found.len() == 1;
        let export = |found: Found| {
            let result = panic::catch_unwind(AssertUnwindSafe(|| self.session(&found, is_alone)))
                .unwrap_or_else(|_| Err(anyhow!("sessnote has a bug; please report it")));
            progress.advance();
            Item { transcript: found.path, result }
        };
        // More workers than cores, because each spends much of its time waiting for `fsync`.
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers = cores.saturating_mul(2).clamp(4, 12).min(found.len());
        let mut items: Vec<_> = match (workers > 1)
            .then(|| rayon::ThreadPoolBuilder::new().num_threads(workers).build())
        {
            Some(Ok(pool)) => {
                pool.install(|| found.into_par_iter().with_max_len(1).map(export).collect())
            }
            _ => found.into_iter().map(export).collect(),
        };
        self.link_threads(&mut items);
        items
    }

    fn finish(
        &self,
        mut items: Vec<Item>,
        refresh: impl FnOnce(&ProjectNotes<'_>) -> Result<()>,
    ) -> Batch {
        items.sort_by(|a, b| a.transcript.as_os_str().cmp(b.transcript.as_os_str()));
        let warning = if self.policy.dry_run { None } else { refresh(&self.project_notes()).err() };
        Batch { items, warning }
    }

    pub(super) fn project_notes(&self) -> ProjectNotes<'_> {
        ProjectNotes {
            vault: &self.vault,
            links: &self.links,
            store: &self.store,
            style: &self.settings.style,
            takes_over: self.policy.rebuild == Rebuild::Always,
        }
    }
}

impl Report {
    /// What the project's note needs to know of this export.
    pub(super) fn change(&self) -> Option<Changed> {
        Some(Changed {
            project: self.project.clone()?,
            note: self.note.clone(),
            gone: self.gone.clone(),
        })
    }
}
