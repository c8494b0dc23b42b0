//! What this machine remembers of each session's last export, so that a backfill can pass over
//! whatever has not changed.

use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Export, Outcome, Report, Skip};
use crate::files::{self, Stamp};
use crate::note::Rebuild;
use crate::redact::Searched;
use crate::session::SessionId;
use crate::source::{Found, Loaded, Revision};
use crate::store::Lock;

/// Missing fields take their default, so an entry from an earlier release still reads.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The revision that was exported. `None` makes the next backfill open the transcript.
    pub revision: Option<Revision>,
    /// See [`Settings::digest`](crate::config::Settings::digest).
    pub settings: u64,
    pub skipped: Option<Skip>,
    /// The note's path within the vault.
    pub note: Option<String>,
    pub note_stamp: Stamp,
    pub has_fingerprints: bool,
    /// The note's [seal](crate::note::Note::seal) when this machine last merged into it.
    pub seal: Option<u64>,
    /// The session that this one continues, if that had no note to link to.
    pub missing_parent: Option<String>,
    pub project: String,
    /// When the session was last active, in Unix seconds.
    pub updated: i64,
    /// How many turns the user had taken when the note was last written, or found deleted.
    pub turns: Option<usize>,
    /// The archive has this revision, or the user has removed the session from it.
    pub archived: bool,
    /// When the sessions folder was last searched for copies of the note.
    pub searched: Option<SystemTime>,
    /// Which texts were searched for secrets, while the session goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searched_texts: Option<Searched>,
}

impl Entry {
    /// What exporting the same revision again would do.
    pub fn outcome(&self) -> Outcome {
        self.skipped.map_or(Outcome::Unchanged, Outcome::Skipped)
    }
}

impl Export<'_> {
    /// Exports a session while no other process does, and records that in the ledger.
    pub(super) fn under_lock(
        &self,
        found: &Found,
        mut loaded: Loaded,
        reload: impl Fn() -> Result<Option<Loaded>>,
    ) -> Result<Report> {
        let id = loaded.transcript.session.id.clone();
        // An old subagent file carries its parent's id, and must not touch the parent's entry.
        let has_own_id = !loaded.transcript.is_subagent || found.id.as_ref() == Some(&id);
        let lock = if has_own_id { self.lock(&id)? } else { None };
        // Whoever holds the lock last must have seen the newest transcript.
        if lock.is_some() && found.revision() != loaded.revision {
            loaded = reload()?.unwrap_or(loaded);
        }
        let previous: Entry = self.store.ledger.get(&id).unwrap_or_default();
        let session = &loaded.transcript.session;
        let mut entry = Entry {
            revision: session.pending_reply.is_none().then_some(loaded.revision),
            settings: self.settings_digest,
            updated: session.updated().map_or(0, |time| time.timestamp()),
            searched: Some(files::now_for_file_times()),
            ..previous.clone()
        };
        let turns = session.turns();
        let source = loaded.source;
        let mut report = self.stages(loaded, &previous)?;
        entry.archived = self.keep_transcript(source, &found.path, &mut report);
        entry.skipped = report.outcome.skip();
        entry.seal = report.seal.or(entry.seal);
        entry.searched_texts = report.searched_texts.take();
        entry.missing_parent = report.missing_parent.as_ref().map(ToString::to_string);
        entry.project = report.project.clone().unwrap_or(entry.project);
        if entry.skipped == Some(Skip::Filtered) {
            (entry.revision, entry.settings) = (None, previous.settings);
        }
        if self.links.ran_out_of_time() {
            // The next backfill then gives the note its new name.
            entry.revision = None;
        }
        if let Some(path) = &report.note {
            entry.note = Some(self.vault.relative(path));
            entry.note_stamp = Stamp::of(path).unwrap_or_default();
            entry.has_fingerprints = self.vault.fingerprints_of(&id).exists();
        }
        if report.note.is_some() || entry.skipped == Some(Skip::Deleted) {
            entry.turns = Some(turns);
        }
        if lock.is_some() {
            // Without the entry, the next run is only slower.
            let _ = self.store.ledger.insert(&id, &entry);
        }
        Ok(report)
    }

    /// `None` in a dry run, which writes nothing.
    pub(super) fn lock(&self, id: &SessionId) -> Result<Option<Lock>> {
        let lock = || self.store.lock_session(id, self.policy.lock_timeout);
        (!self.policy.dry_run).then(lock).transpose()
    }

    /// The report that an export would give, and the note's modification time. `None` if anything
    /// has changed, so that the session must be exported.
    pub(super) fn cached_report(
        &self,
        found: &Found,
        entry: Option<Entry>,
    ) -> Option<(Report, Option<SystemTime>)> {
        let filter = &self.policy.filter;
        let report = Report { session: found.id.clone().unwrap_or_default(), ..Report::default() };
        if filter.since.is_some_and(|since| files::modified(&found.path) < Some(since.into())) {
            return Some((report.skipped(Skip::Filtered), None));
        }
        let entry = entry.filter(|entry| {
            entry.settings == self.settings_digest
                && self.policy.rebuild != Rebuild::Always
                && entry.revision == Some(found.revision())
                && entry
                    .missing_parent
                    .as_ref()
                    .and_then(|id| self.recorded_note(&SessionId::new(id)))
                    .is_none()
                && !self.awaits_archiving(&report.session, entry)
        })?;
        if !filter.admits(&entry.project, entry.updated) {
            return Some((report.skipped(Skip::Filtered), None));
        }
        let outcome = entry.outcome();
        let note = entry.note.map(|note| self.settings.vault.join(note));
        let stamp = note.as_deref().and_then(Stamp::of);
        let still_holds = match entry.skipped {
            None | Some(Skip::Legacy) => stamp == Some(entry.note_stamp),
            Some(Skip::Deleted) => stamp.is_none() && self.store.noted.contains(&report.session),
            Some(_) => true,
        };
        let report = Report { outcome, note: note.filter(|_| stamp.is_some()), ..report };
        still_holds.then(|| (report, stamp.map(Stamp::modified)))
    }

    /// Where this machine left a session's note, if it is still there.
    pub(super) fn recorded_note(&self, id: &SessionId) -> Option<String> {
        let note = self.store.ledger.get::<Entry>(id)?.note?;
        self.vault.resolve(&note)?.is_file().then_some(note)
    }
}
