//! Turns transcripts into notes, for `sessnote hook`, `sessnote export` and `sessnote backfill`.
//!
//! One session's export has three steps:
//!
//! 1. Its transcript is loaded, and the session is locked against other processes.
//! 2. An [`ExportPlan`] works out what the note will hold and where it will lie. It only reads.
//! 3. The plan is applied. A dry run leaves out this step, and the lock.
//!
//! [`hook`] exports one session while its agent waits, and [`batch`] exports many.

mod apply;
mod archive;
pub mod batch;
mod change;
mod copies;
mod edit;
mod history;
pub mod hook;
mod plan;
pub mod purge;
mod record;
pub mod refile;
mod relink;
mod report;
mod skip;
mod subagents;
mod threads;
mod trigger;
mod upkeep;

use std::time::SystemTime;

use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use self::plan::ExportPlan;
use self::record::LastExport;
pub use self::report::{Outcome, Report, Skip};
pub use self::trigger::{BackfillFilter, Trigger};
use crate::archive::Archive;
use crate::config::Settings;
use crate::project_note::ProjectNotes;
use crate::redact::Redactor;
use crate::source::{self, Found, Loaded};
use crate::store::{Profiles, Store};
use crate::vault::{Links, Vault};

/// Whether a run writes anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Plans are carried out.
    Apply,
    /// Plans are reported and not applied.
    DryRun,
}

impl Mode {
    pub fn from_flag(dry_run: bool) -> Self {
        if dry_run { Self::DryRun } else { Self::Apply }
    }
}

/// One run that exports one or more sessions, with the state that those exports share.
pub struct Export<'a> {
    settings: &'a Settings,
    /// What started the run, such as the agent's hook or a command.
    trigger: Trigger,
    mode: Mode,
    redactor: Redactor,
    /// A hash of everything but the transcript that shapes a note: the settings, the redaction
    /// rules and the source code that formats notes. A note that was written under a different
    /// digest is out of date.
    digest: u64,
    /// The Obsidian folder that holds the notes.
    vault: Vault,
    /// The links that the user has made to notes. An export does not rename a linked note.
    links: Links,
    /// The files that sessnote keeps on this machine, outside the vault.
    store: Store,
    /// sessnote's own copies of transcripts.
    archive: Archive<'a>,
    /// The known folders in which agents keep their settings and transcripts.
    profiles: Profiles<'a>,
}

impl<'a> Export<'a> {
    /// Starts a run. Unless it is a dry run, this may update the store's list of the sessions that
    /// have had a note in the vault.
    pub fn new(settings: &'a Settings, trigger: Trigger, mode: Mode) -> Self {
        let store = Store::new(settings);
        let vault = Vault::new(settings);
        history::prepare(&store, &vault, mode);
        let redactor = Redactor::new(&settings.redaction);
        let format = env!("SESSNOTE_FORMAT_HASH");
        let inputs = format!("{} {} {format}", settings.digest(), redactor.digest());
        Self {
            settings,
            trigger,
            mode,
            redactor,
            digest: xxh3_64(inputs.as_bytes()),
            vault,
            links: Links::new(relink::users_text),
            store,
            archive: Archive::new(settings),
            profiles: Profiles::new(settings),
        }
    }

    /// Returns the text of a new note for a session, and writes nothing. The text is `None` if the
    /// transcript has no conversation of its own, and the report then says why.
    pub fn preview(&self, found: &Found) -> Result<(Option<String>, Report)> {
        match self.load(found)? {
            Some(loaded) => Ok(plan::preview(self, loaded)),
            None => Ok((None, Report::empty())),
        }
    }

    /// Reads a transcript. Returns `None` if it has no records yet.
    fn load(&self, found: &Found) -> Result<Option<Loaded>> {
        source::load(found, self.settings.extras)
    }

    /// Exports a session that has been loaded. `reload` reads its transcript again.
    fn export_session(
        &self,
        found: &Found,
        mut loaded: Loaded,
        reload: impl Fn(&Found) -> Result<Option<Loaded>>,
    ) -> Result<Report> {
        let id = &loaded.transcript.session.id;
        if loaded.transcript.is_subagent && found.id.as_ref() != Some(id) {
            // Older agent versions give a subagent's transcript the id of its parent session, which
            // then differs from `found.id`, the id in the file's path. The export stops here,
            // before it would overwrite the record of the parent's last export.
            return Ok(Report::new(&loaded.transcript).skipped(Skip::Subagent));
        }
        let _lock = match self.mode {
            Mode::Apply => Some(self.store.lock_session(id, self.trigger.lock_timeout())?),
            Mode::DryRun => None,
        };
        let is_forgotten = self.store.forgotten.contains(id);
        if is_forgotten && !self.trigger.names_individually(&found.path) {
            return Ok(Report::new(&loaded.transcript).skipped(Skip::Forgotten));
        }
        let previous: LastExport = self.store.ledger.get(id).unwrap_or_default();
        let found = copies::with_copies(self, found, loaded.source, &previous);
        // The transcript may have changed while this process waited for the lock. It is then read
        // again, so that an older version never overwrites a newer note.
        if found.revision() != loaded.revision
            && let Some(newer) = reload(&found)?
        {
            loaded = newer;
        }

        let plan = ExportPlan::new(self, &found, loaded, previous)?;
        if self.mode == Mode::DryRun {
            return Ok(plan.into_dry_run_report(self));
        }
        if is_forgotten {
            let id = &plan.report.session;
            self.store.forgotten.remove(id).context("cannot update the forgotten sessions")?;
        }
        apply::apply(self, plan, &found.path)
    }

    /// Makes searches of the vault skip the files that cannot concern the loaded session. Call it
    /// only in a run that exports no other session.
    fn narrow_to(&self, loaded: &Loaded) {
        let session = &loaded.transcript.session;
        let started = session.started().map_or(SystemTime::UNIX_EPOCH, SystemTime::from);
        self.vault.narrow_to_session(loaded.source.agent().short_id(&session.id), started);
    }

    /// Returns the writer of the project notes, each of which lists one project's sessions.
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
