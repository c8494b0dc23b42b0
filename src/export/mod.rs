//! Turns transcripts into notes, for the hook, `export` and `backfill`.
//!
//! One session's export has three steps:
//!
//! 1. Its transcript is loaded, and the session is locked against other processes.
//! 2. A [`Plan`] works out what the note will hold and where it will lie. That writes nothing.
//! 3. The plan is applied. A dry run leaves out this step, and the lock.
//!
//! [`hook`] exports one session while its agent waits, and [`batch`] exports many.

mod apply;
mod archive;
pub mod batch;
mod change;
mod edit;
pub mod hook;
mod plan;
mod record;
pub mod refile;
mod report;
mod skip;
pub mod threads;
mod trigger;

use std::time::SystemTime;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use self::plan::Plan;
pub use self::report::{Outcome, Report, Skip};
pub use self::trigger::{Filter, Trigger};
use crate::archive::Archive;
use crate::config::Settings;
use crate::project_note::ProjectNotes;
use crate::redact::Redactor;
use crate::session::Session;
use crate::source::{self, Found, Loaded};
use crate::store::{Profiles, Store};
use crate::vault::{Links, Vault};
use crate::{migrate, project_note};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Apply,
    /// Plans are reported and not applied.
    DryRun,
}

impl Mode {
    pub fn from_flag(dry_run: bool) -> Self {
        if dry_run { Self::DryRun } else { Self::Apply }
    }
}

/// One run of exports, with what they all share.
pub struct Export<'a> {
    settings: &'a Settings,
    trigger: Trigger,
    mode: Mode,
    redactor: Redactor,
    /// A hash of everything but the transcript that shapes a note: the settings, the rules for
    /// secrets and the code of the format. A note that was written under another is out of date.
    digest: u64,
    vault: Vault,
    links: Links,
    store: Store,
    archive: Archive<'a>,
    profiles: Profiles<'a>,
}

impl<'a> Export<'a> {
    pub fn new(settings: &'a Settings, trigger: Trigger, mode: Mode) -> Self {
        let store = Store::new(settings);
        if mode == Mode::Apply && settings.vault.is_dir() {
            store.noted.prepare(|| migrate::sessions_noted_by_v1(&store));
        }
        let redactor = Redactor::new(&settings.redaction);
        let format = env!("SESSNOTE_FORMAT_HASH");
        let inputs = format!("{} {} {format}", settings.digest(), redactor.digest());
        Self {
            settings,
            trigger,
            mode,
            redactor,
            digest: xxh3_64(inputs.as_bytes()),
            vault: Vault::new(settings),
            links: Links::new(project_note::users_text),
            store,
            archive: Archive::new(settings),
            profiles: Profiles::new(settings),
        }
    }

    /// The note that a session would get in an empty vault, if it gets one.
    pub fn preview(&self, found: &Found) -> Result<(Option<String>, Report)> {
        match self.load(found)? {
            Some(loaded) => Ok(plan::preview(self, loaded)),
            None => Ok((None, Report::empty())),
        }
    }

    fn load(&self, found: &Found) -> Result<Option<Loaded>> {
        source::load(found, self.settings.extras)
    }

    /// Exports a session that has been loaded. `reload` reads its transcript again.
    fn session(
        &self,
        found: &Found,
        mut loaded: Loaded,
        reload: impl Fn() -> Result<Option<Loaded>>,
    ) -> Result<Report> {
        let id = &loaded.transcript.session.id;
        if loaded.transcript.is_subagent && found.id.as_ref() != Some(id) {
            // An old subagent file carries its parent's id, and must not touch the parent's record.
            return Ok(Report::new(&loaded.transcript).skipped(Skip::Subagent));
        }
        if self.mode == Mode::DryRun {
            return Ok(Plan::new(self, loaded)?.into_forecast(self));
        }
        let _lock = self.store.lock_session(id, self.trigger.lock_timeout())?;
        // Whoever holds the lock last must have seen the newest transcript.
        if found.revision() != loaded.revision
            && let Some(newer) = reload()?
        {
            loaded = newer;
        }
        let plan = Plan::new(self, loaded)?;
        apply::apply(self, plan, &found.path)
    }

    /// Limits searches of the vault to the files that have changed since a session started.
    fn search_only_since_start_of(&self, session: &Session) {
        let started = session.started().map_or(SystemTime::UNIX_EPOCH, SystemTime::from);
        self.vault.ignore_files_before(started);
    }

    fn project_notes(&self) -> ProjectNotes<'_> {
        ProjectNotes {
            vault: &self.vault,
            links: &self.links,
            store: &self.store,
            style: &self.settings.style,
            takes_over: self.trigger.is_forced(),
        }
    }
}
