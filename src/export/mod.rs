//! The pipeline that every command shares: load, pin, redact, merge, write.

mod archive;
pub mod batch;
pub mod hook;
mod ledger;
mod merge;
mod policy;
pub mod refile;
mod report;
mod skip;
mod thread;
mod write;

use std::time::SystemTime;

use anyhow::{Result, bail};

use self::ledger::Entry;
pub use self::policy::{Filter, Policy};
pub use self::report::{Outcome, Report, Skip};
use crate::archive::Archive;
use crate::config::Settings;
use crate::note::{Frontmatter, Key, Merger, Renderer};
use crate::redact::{Redacted, Redactor, Searched};
use crate::session::{Project, Session};
use crate::source::{self, Found, Loaded};
use crate::store::Store;
use crate::vault::{Links, Located, Vault, Wanted};
use crate::{migrate, project, project_note};

/// Obsidian takes no lock, so a note can change between our reading and replacing it.
const ATTEMPTS: usize = 4;

/// One run of exports, with what they all share.
pub struct Export<'a> {
    settings: &'a Settings,
    policy: Policy,
    redactor: Redactor,
    settings_digest: u64,
    vault: Vault,
    links: Links,
    store: Store,
    archive: Archive<'a>,
}

impl<'a> Export<'a> {
    pub fn new(settings: &'a Settings, policy: Policy) -> Self {
        let store = Store::new(settings);
        if !policy.dry_run && settings.vault.is_dir() {
            store.noted.prepare(|| migrate::sessions_noted_by_v1(&store));
        }
        Self {
            settings,
            policy,
            redactor: Redactor::new(&settings.redaction),
            settings_digest: settings.digest(),
            vault: Vault::new(settings),
            links: Links::new(project_note::users_text),
            store,
            archive: Archive::new(settings),
        }
    }

    /// The note that a session would get in an empty vault, if it gets one.
    pub fn preview(&self, found: &Found) -> Result<(Option<String>, Report)> {
        let Some(Loaded { source, transcript, .. }) = self.load(found)? else {
            return Ok((None, Report::default().skipped(Skip::Empty)));
        };
        let report = Report::new(&transcript);
        if let Some(skip) = skip::has_no_conversation(&transcript) {
            return Ok((None, report.skipped(skip)));
        }
        let project = project::of_session(&transcript.session, self.settings);
        let redacted = self.redact(transcript.session, project, None);
        let renderer = Renderer::new(&redacted, source.agent(), &self.settings.style);
        let mut note = Merger::new(&renderer).fresh();
        let folder = self.vault.project_folder(&redacted.project().name);
        note.put_at(&self.vault.relative(&folder.join(renderer.file_name().to_string())));
        Ok((Some(note.into_text()), report))
    }

    fn load(&self, found: &Found) -> Result<Option<Loaded>> {
        source::load(found, self.settings.extras)
    }

    /// Exports one session. `is_alone` says that the run has no other, so searches can be narrowed.
    fn session(&self, found: &Found, is_alone: bool) -> Result<Report> {
        let loaded = self.load(found)?;
        if let Some(loaded) = loaded.as_ref().filter(|_| is_alone) {
            self.search_only_since_start_of(&loaded.transcript.session);
        }
        match loaded {
            Some(loaded) => self.under_lock(found, loaded, || self.load(found)),
            None => Ok(Report::default().skipped(Skip::Empty)),
        }
    }

    fn stages(&self, loaded: Loaded, previous: &Entry) -> Result<Report> {
        let Loaded { source, transcript, .. } = loaded;
        let mut report = Report::new(&transcript);
        let project = project::of_session(&transcript.session, self.settings);
        if let Some(skip) = self.reason_to_leave_out(&transcript, &project) {
            return Ok(report.skipped(skip));
        }
        if !self.policy.dry_run {
            self.settings.require_vault()?;
        }
        let (session, id) = (transcript.session, report.session.clone());
        let wanted = Wanted {
            id: &id,
            short_id: source.agent().short_id(&id),
            had_note: previous.note.is_some() || self.store.noted.contains(&id),
            last_path: previous.note.as_deref(),
            last_len: previous.note_stamp.len,
            searched: previous.searched.filter(|_| self.policy.trust_last_export),
        };
        let mut located = self.vault.locate(&wanted)?;
        let earlier = previous.searched_texts.as_ref().filter(|_| self.policy.trust_last_export);
        let redacted = self.redact(session, pin(project, &located), earlier);
        report.searched_texts = self.policy.trust_last_export.then(|| redacted.searched().clone());
        let (session, project) = (redacted.session(), &redacted.project().name);
        report.project = Some(project.clone());
        if !self.policy.filter.admits(project, session.updated().map_or(0, |t| t.timestamp())) {
            return Ok(report.skipped(Skip::Filtered));
        }
        if located.is_empty() && self.stays_deleted(session, previous) {
            return Ok(report.skipped(Skip::Deleted));
        }
        let mut renderer = Renderer::new(&redacted, source.agent(), &self.settings.style);
        if let Some((file, _)) = located
            .notes
            .first()
            .filter(|(_, note)| self.was_updated_elsewhere(note, &renderer, previous))
        {
            report.note = Some(file.path.clone());
            return self.leave_note(&renderer).map(|()| report);
        }
        if let Some(parent) = &session.continues {
            renderer.continued_note = self.note_of_parent(parent, source.agent(), project);
            report.missing_parent = renderer.continued_note.is_none().then(|| parent.clone());
        }
        let has_note = !located.notes.is_empty();
        for _ in 0..ATTEMPTS {
            let Some(update) = self.merge(&renderer, located, &mut report) else {
                return Ok(report);
            };
            if self.write(update, &renderer, &mut report)? {
                return Ok(report);
            }
            located = self.vault.locate(&wanted)?;
            // It has just been moved, and this run's listing does not show where to.
            if has_note && located.notes.is_empty() {
                break;
            }
        }
        bail!("the note kept changing while it was being updated; the next export will catch up")
    }

    fn redact(
        &self,
        mut session: Session,
        project: Project,
        earlier: Option<&Searched>,
    ) -> Redacted {
        project::make_paths_relative(&mut session, &project, self.settings);
        self.redactor.session_after(earlier, session, project)
    }

    /// Limits searches of the vault to files that have changed since a session started.
    fn search_only_since_start_of(&self, session: &Session) {
        self.vault
            .ignore_files_before(session.started().map_or(SystemTime::UNIX_EPOCH, Into::into));
    }
}

/// Keeps the project that a note was filed under, even after its repository has gone.
fn pin(project: Project, located: &Located) -> Project {
    let Some((_, note)) = located.notes.first() else { return project };
    let pinned = |key| unredacted(&note.front, key);
    Project {
        name: pinned(Key::Project).map_or(project.name, str::to_owned),
        cwd: pinned(Key::Cwd).map_or(project.cwd, str::to_owned),
        repository: pinned(Key::Repository).map(str::to_owned).or(project.repository),
        remote: pinned(Key::Remote).map(str::to_owned).or(project.remote),
        known_commit: pinned(Key::RepositoryCommit).map(str::to_owned).or(project.known_commit),
        ..project
    }
}

/// A property, unless a part of it is redacted: then it names no real place.
fn unredacted<'a>(note: &'a Frontmatter, key: Key) -> Option<&'a str> {
    note.text(key).filter(|value| !value.contains("⟨redacted"))
}
