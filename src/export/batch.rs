//! Many sessions at once. One that fails does not stop the others.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use super::{Outcome, Report, Run, Skip};
use crate::files::{self, Stamp};
use crate::memory::summary;
use crate::note::Rebuild;
use crate::source::discover::Found;
use crate::state::Milestone;
use crate::state::ledger::{self, Entry, Standing};
use crate::vault::Vault;

pub struct Item {
    pub transcript: PathBuf,
    pub result: Result<Report>,
}

pub struct Batch {
    pub items: Vec<Item>,
    /// Why the project notes could not be refreshed.
    pub warning: Option<anyhow::Error>,
}

pub trait Progress: Sync {
    fn start(&self, _total: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

impl Run<'_> {
    /// Exports each transcript, whatever is remembered of it.
    pub fn export_all(&self, found: Vec<Found>, progress: &impl Progress) -> Batch {
        self.finish(Vec::new(), found, progress, false)
    }

    /// Exports what is new or has changed. The other transcripts are not even opened.
    pub fn backfill(&mut self, found: Vec<Found>, progress: &impl Progress) -> Batch {
        // With the whole folder gone, the user is starting over rather than weeding.
        self.policy.restore = !self.settings.sessions_folder().is_dir();
        let summarised = self.state.reached(Milestone::AllProjectNotes);
        // A note whose transcript has expired shows only in its folder's time when it is renamed.
        let mut notes_changed = Vault::new(self.settings)
            .project_folders()
            .any(|folder| files::modified(&folder) >= summarised);
        let (mut settled, mut pending) = (Vec::new(), Vec::new());
        let mut entries = self.state.entries();
        for found in found {
            let entry = found.id.as_ref().and_then(|id| entries.remove(id));
            match self.recollect(&found, entry) {
                Some((report, modified)) => {
                    notes_changed |= modified.is_some() && modified >= summarised;
                    settled.push(Item { transcript: found.path, result: Ok(report) });
                }
                None => pending.push(found),
            }
        }
        self.finish(settled, pending, progress, notes_changed)
    }

    /// What exporting would report, if nothing has changed, and when the note last did.
    fn recollect(
        &self,
        found: &Found,
        entry: Option<Entry>,
    ) -> Option<(Report, Option<SystemTime>)> {
        let stamp = Stamp::of(&found.path)?;
        let mut report =
            Report { session: found.id.clone().unwrap_or_default(), ..Report::default() };
        if self.filter.since.is_some_and(|since| stamp.modified() < since.into()) {
            return Some((report.skipped(Skip::Filtered), None));
        }
        let entry = entry?;
        let is_current = entry.transcript == stamp
            && entry.settings == self.fingerprint
            && (found.title.is_none() || ledger::title_hash(found.title.as_deref()) == entry.title);
        if !is_current
            || entry.standing == Standing::Unsettled
            || self.policy.restore
            || self.policy.rebuild == Rebuild::Always
        {
            return None;
        }
        if !self.filter.admits(&entry.project, entry.updated) {
            return Some((report.skipped(Skip::Filtered), None));
        }
        let note = entry.note.map(|note| self.settings.vault.join(note));
        let note_stamp = note.as_deref().and_then(Stamp::of);
        match entry.standing {
            Standing::Noted | Standing::Legacy if note_stamp != Some(entry.note_stamp) => {
                return None;
            }
            Standing::Deleted
                if note_stamp.is_some() || entry.fresh_start != self.fresh_start() =>
            {
                return None;
            }
            standing => {
                report.outcome =
                    Skip::of_standing(standing).map_or(Outcome::Unchanged, Outcome::Skipped)
            }
        }
        report.note = note.filter(|_| note_stamp.is_some());
        Some((report, note_stamp.map(Stamp::modified)))
    }

    fn finish(
        &self,
        mut items: Vec<Item>,
        pending: Vec<Found>,
        progress: &impl Progress,
        notes_changed: bool,
    ) -> Batch {
        let vault = Vault::new(self.settings);
        let mut warning = None;
        if !pending.is_empty() || notes_changed {
            progress.start(pending.len());
            let export = |found: Found| {
                let export = std::panic::AssertUnwindSafe(|| self.export(&found.path, &vault));
                let result = std::panic::catch_unwind(export)
                    .unwrap_or_else(|_| Err(anyhow!("sessnote has a bug; please report it")));
                progress.advance();
                Item { transcript: found.path, result }
            };
            on_workers(|| {
                items.par_extend(pending.into_par_iter().with_max_len(1).map(export));
                if !self.policy.dry_run {
                    warning = summary::refresh_all(&vault, self.settings, &self.state).err();
                }
            });
        }
        items.sort_by(|a, b| a.transcript.as_os_str().cmp(b.transcript.as_os_str()));
        Batch { items, warning }
    }
}

/// More workers than cores, because each spends much of its time waiting for `fsync`.
fn on_workers(work: impl FnOnce() + Send) {
    let workers =
        std::thread::available_parallelism().map_or(1, usize::from).saturating_mul(2).clamp(4, 12);
    match rayon::ThreadPoolBuilder::new().num_threads(workers).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
