//! The pipeline that every command shares: source → session → redaction → note → vault.

pub mod batch;
pub mod hook;
mod reading;
mod report;

use std::path::Path;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use self::reading::Reading;
pub use self::report::{Outcome, Report, Skip};
use crate::config::Settings;
use crate::files::{self, Stamp};
use crate::note::{Rebuild, Renderer, name};
use crate::project;
use crate::session::{Project, Time};
use crate::source::{self, Transcript};
use crate::state::ledger::{self, Entry, SessionLock, Standing};
use crate::state::{Milestone, State};
use crate::vault::{Change, Policy, Remembered, Vault};

/// Which sessions a backfill is about.
#[derive(Default)]
pub struct Filter {
    pub since: Option<Time>,
    pub project: Option<String>,
}

impl Filter {
    fn admits(&self, project: &str, updated: i64) -> bool {
        self.since.is_none_or(|since| updated >= since.timestamp())
            && self.project.as_ref().is_none_or(|wanted| name::is_same_project(wanted, project))
    }
}

/// How one run treats every session in it.
pub struct Run<'a> {
    pub settings: &'a Settings,
    pub policy: Policy,
    pub filter: Filter,
    state: State,
    fingerprint: u64,
    fresh_start: OnceLock<Option<SystemTime>>,
    /// How long to wait for another process that has the session.
    patience: Duration,
    /// Look for stale copies only in folders that have changed.
    is_hurried: bool,
}

impl<'a> Run<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            policy: Policy {
                dry_run: false,
                rebuild: Rebuild::IfUnedited,
                take_over: false,
                restore: true,
                retry_rename: true,
            },
            filter: Filter::default(),
            state: State::new(&settings.dirs.state, &settings.vault),
            fingerprint: settings.fingerprint(),
            fresh_start: OnceLock::new(),
            patience: Duration::from_secs(10),
            is_hurried: false,
        }
    }

    /// Rebuilds edited conversations and takes over the original script's notes.
    pub fn force(&mut self) {
        self.policy.rebuild = Rebuild::Always;
        self.policy.take_over = true;
    }

    pub fn export(&self, path: &Path, vault: &Vault) -> Result<Report> {
        let read = || Reading::of(path, self.settings);
        self.store(read()?, path, read, None, vault)
    }

    /// The note that a transcript would give in an empty vault, if it gives one.
    pub fn render(&self, path: &Path) -> Result<(Option<String>, Report)> {
        let Reading { transcript, .. } = Reading::of(path, self.settings)?;
        let report = Report::new(&transcript);
        if let Some(skip) = has_nothing_to_say(&transcript) {
            return Ok((None, report.skipped(skip)));
        }
        let project = project::of_session(&transcript.session, None, self.settings);
        let redacted = self.settings.redactor.session(transcript.session, project);
        let renderer = Renderer::new(&redacted, &self.settings.style);
        Ok((Some(Vault::new(self.settings).preview(&renderer)), report))
    }

    fn store(
        &self,
        mut reading: Reading,
        path: &Path,
        read_again: impl Fn() -> Result<Reading>,
        hook_cwd: Option<&str>,
        vault: &Vault,
    ) -> Result<Report> {
        let id = reading.transcript.session.id.clone();
        // An old subagent file carries its parent's id, and must not touch the parent's entry.
        let is_stranger = reading.transcript.is_subagent
            && source::discover::Found::at(path.into()).id.as_ref() != Some(&id);
        let lock = (!self.policy.dry_run && !is_stranger)
            .then(|| self.state.lock_session(&id, self.patience))
            .transpose()?;
        // Whoever holds the lock last must have seen the newest transcript.
        if lock.is_some() && Stamp::of(path) != reading.stamp {
            reading = read_again()?;
        }
        let before = lock
            .as_ref()
            .map_or_else(|| self.state.entry(&id), SessionLock::entry)
            .unwrap_or_default();
        let remembered = Remembered {
            path: before.note.clone(),
            since: before.searched.filter(|_| self.is_hurried),
        };
        let mut entry = Entry {
            transcript: reading.stamp.unwrap_or_default(),
            settings: self.fingerprint,
            title: ledger::title_hash(reading.transcript.session.title.as_deref()),
            searched: Some(files::now()),
            ..before
        };
        let report = self.settle(reading.transcript, hook_cwd, vault, &remembered, &mut entry)?;
        // Without it the next run is only slower.
        let _ = lock.map(|lock| lock.write(&entry));
        Ok(report)
    }

    /// Brings the vault in line with a transcript, and `entry` in line with both.
    fn settle(
        &self,
        transcript: Transcript,
        hook_cwd: Option<&str>,
        vault: &Vault,
        remembered: &Remembered,
        entry: &mut Entry,
    ) -> Result<Report> {
        let mut report = Report::new(&transcript);
        let project = project::of_session(&transcript.session, hook_cwd, self.settings);
        if let Some(skip) =
            has_nothing_to_say(&transcript).or_else(|| self.is_left_out(&transcript, &project))
        {
            entry.standing = skip.standing();
            return Ok(report.skipped(skip));
        }
        let session = transcript.session;
        let (turns, has_late_words) = (session.turns(), session.late.is_some());
        entry.updated = session.updated().map_or(0, |time| time.timestamp());
        let redacted = self.settings.redactor.session(session, project);
        let mut renderer = Renderer::new(&redacted, &self.settings.style);
        if entry.note.is_none() {
            entry.project.clone_from(&renderer.project().name);
        }
        if !self.filter.admits(&entry.project, entry.updated) {
            entry.standing = Standing::Unsettled;
            return Ok(report.skipped(Skip::Filtered));
        }
        if !self.policy.dry_run {
            self.settings.require_vault()?;
        }
        let goes_on = entry.note.is_none() || turns > entry.turns;
        let fresh_start = self.fresh_start();
        let restore = self.policy.restore || goes_on || entry.fresh_start != fresh_start;
        let policy = Policy { restore, ..self.policy };
        let stored = vault.store(&mut renderer, remembered, policy, &self.state)?;
        entry.standing = match stored.change {
            Change::LeftDeleted => Standing::Deleted,
            Change::LeftLegacy => Standing::Legacy,
            _ if has_late_words => Standing::Unsettled,
            _ => Standing::Noted,
        };
        if let Some(path) = &stored.path {
            entry.note = Some(vault.relative(path));
            entry.note_stamp = Stamp::of(path).unwrap_or_default();
            entry.project.clone_from(&renderer.project().name);
            entry.turns = turns;
            entry.fresh_start = fresh_start;
        }
        report.project = Some(entry.project.clone());
        Ok(report.stored(stored))
    }

    /// When the sessions folder was last found missing, which may be now.
    fn fresh_start(&self) -> Option<SystemTime> {
        *self.fresh_start.get_or_init(|| {
            let is_gone = self.settings.vault.is_dir() && !self.settings.sessions_folder().is_dir();
            if is_gone && !self.policy.dry_run {
                self.state.reach(Milestone::FreshStart, SystemTime::now());
            }
            self.state.reached(Milestone::FreshStart)
        })
    }

    fn is_left_out(&self, transcript: &Transcript, project: &Project) -> Option<Skip> {
        let is_unwanted = transcript.session.headless && !self.settings.headless;
        project::is_excluded(project, self.settings)
            .then_some(Skip::Excluded)
            .or(is_unwanted.then_some(Skip::Headless))
    }
}

fn has_nothing_to_say(transcript: &Transcript) -> Option<Skip> {
    let is_empty = !transcript.session.has_conversation();
    transcript.is_subagent.then_some(Skip::Subagent).or(is_empty.then_some(Skip::Empty))
}
