//! Works out what an export will do. It reads the vault and the store, and writes nothing.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::change::{self, MergeResult, NoteChange};
use super::record::LastExport;
use super::{Export, Mode, Outcome, Report, Skip, copies, skip};
use crate::note::{Frontmatter, Key, Merger, Renderer};
use crate::redact::{Redacted, Searched};
use crate::session::Project;
use crate::source::raw::SessionFiles;
use crate::source::{Found, Loaded, Source, Transcript};
use crate::vault::{Located, Wanted};
use crate::{files, project};

pub const KEPT_CHANGING: &str =
    "the note kept changing while it was being updated; the next export will catch up";

pub struct ExportPlan {
    pub source: &'static dyn Source,
    /// The files of records that the session was read from.
    pub files: Vec<PathBuf>,
    pub action: NoteAction,
    /// What the export will report, unless applying the plan has more to tell.
    pub report: Report,
    /// What the ledger will remember, as far as it is known before anything is written.
    pub record: LastExport,
    /// The user's turns so far.
    pub turns: usize,
    previous: LastExport,
}

pub enum NoteAction {
    /// The report says why nothing is written.
    Skip,
    /// Another machine has brought the note up to date, so only missing fingerprints are added.
    Keep(Box<Redacted>),
    Write(Box<Redacted>, Box<NoteChange>),
}

impl ExportPlan {
    pub fn new(
        export: &Export<'_>,
        found: &Found,
        loaded: Loaded,
        previous: LastExport,
    ) -> Result<Self> {
        let mut plan = Self::start(export, found, &loaded, previous);
        let transcript = loaded.transcript;
        let project = project::of_session(&transcript.session, export.settings);
        if let Some(reason) = skip::reason_for_no_note(export, &transcript, &project) {
            return Ok(plan.skip(reason));
        }
        if export.mode == Mode::Apply {
            export.settings.require_vault()?;
        }

        let located = plan.locate(export)?;
        let project = keep_filing(project, &located);
        let redacted = plan.redact(export, transcript, project);
        let project_name = &redacted.project().name;
        plan.report.project = Some(project_name.clone());
        plan.record.project.clone_from(project_name);

        if !export.trigger.filter().admits(project_name, plan.record.updated) {
            // The session is still to be exported, by a backfill without the filter.
            plan.record.revision = None;
            plan.record.digest = plan.previous.digest;
            return Ok(plan.skip(Skip::Filtered));
        }
        if located.is_empty() && skip::stays_deleted(export, redacted.session(), &plan.previous) {
            return Ok(plan.skip(Skip::Deleted));
        }
        Ok(plan.decide(export, Box::new(redacted), located))
    }

    /// Plans again, after the note has changed under this plan. The transcript is not read again.
    pub fn revise(mut self, export: &Export<'_>) -> Result<Self> {
        let NoteAction::Write(redacted, change) =
            std::mem::replace(&mut self.action, NoteAction::Skip)
        else {
            bail!(KEPT_CHANGING);
        };
        let located = self.locate(export)?;
        if change.continues_note && located.notes.is_empty() {
            // The note has just been moved, and this run's listing does not show where to.
            bail!(KEPT_CHANGING);
        }
        self.report.warnings.clear();
        Ok(self.decide(export, redacted, located))
    }

    /// Returns what applying the plan would report.
    pub fn into_forecast(mut self, export: &Export<'_>) -> Report {
        if let NoteAction::Write(_, change) = &self.action
            && let Some(new_path) = change.allowed_rename(export)
        {
            self.report.outcome = Outcome::Updated;
            self.report.note = Some(new_path.to_owned());
        }
        self.report
    }

    fn start(export: &Export<'_>, found: &Found, loaded: &Loaded, previous: LastExport) -> Self {
        let session = &loaded.transcript.session;
        // A reply that only the hook's payload has is still to be read from the transcript.
        let revision = if session.pending_reply.is_some() { None } else { Some(loaded.revision) };
        let is_trusted = export.trigger.trusts_last_export() && previous.digest == export.digest;
        let record = LastExport {
            revision,
            digest: export.digest,
            updated: session.updated().map_or(0, |time| time.timestamp()),
            searched: Some(files::now_for_file_times()),
            transcript: Some(copies::hash_of(&found.path)),
            had_copies: !found.copies.is_empty(),
            searched_texts: None,
            saved_fingerprints: previous.saved_fingerprints.filter(|_| is_trusted),
            ..previous.clone()
        };
        Self {
            source: loaded.source,
            files: loaded.transcript.files.clone(),
            action: NoteAction::Skip,
            report: Report::new(&loaded.transcript),
            record,
            turns: session.turns(),
            previous,
        }
    }

    fn skip(mut self, reason: Skip) -> Self {
        self.report.outcome = Outcome::Skipped(reason);
        self
    }

    fn locate(&self, export: &Export<'_>) -> Result<Located> {
        let id = &self.report.session;
        let previous = &self.previous;
        export.vault.locate(&Wanted {
            id,
            short_id: self.source.agent().short_id(id),
            had_note: previous.note.is_some() || export.store.noted.contains(id),
            last_path: previous.note.as_deref(),
            last_len: previous.note_stamp.len,
            searched: if export.trigger.trusts_last_export() { previous.searched } else { None },
        })
    }

    fn redact(
        &mut self,
        export: &Export<'_>,
        transcript: Transcript,
        project: Project,
    ) -> Redacted {
        if !export.trigger.trusts_last_export() {
            return redact(export, transcript, project, None);
        }
        let redacted = redact(export, transcript, project, self.previous.searched_texts.as_ref());
        self.record.searched_texts = Some(redacted.searched().clone());
        redacted
    }

    /// Chooses the action for a session that is to have a note.
    fn decide(mut self, export: &Export<'_>, redacted: Box<Redacted>, located: Located) -> Self {
        let agent = self.source.agent();
        let renderer = Renderer::new(&redacted, agent, &export.settings.style);
        if let Some((file, note)) = located.notes.first()
            && skip::was_updated_elsewhere(export, note, &renderer, &self.previous)
        {
            self.report.outcome = Outcome::Unchanged;
            self.report.note = Some(file.path.clone());
            self.action = NoteAction::Keep(redacted);
            return self;
        }
        match change::decide(export, &renderer, located, &mut self.report) {
            MergeResult::LeaveScriptNote(path) => {
                self.report.note = Some(path);
                self.skip(Skip::Legacy)
            }
            MergeResult::Change(change) => {
                self.report.outcome = change.outcome();
                self.report.note = Some(change.target.clone());
                self.record.marker_hash = Some(change.marker_hash);
                self.action = NoteAction::Write(redacted, change);
                self
            }
        }
    }
}

/// Returns the text of the note that a session would get in an empty vault, if it gets one.
pub fn preview(export: &Export<'_>, loaded: Loaded) -> (Option<String>, Report) {
    let report = Report::new(&loaded.transcript);
    if let Some(reason) = skip::reason_for_no_conversation(&loaded.transcript) {
        return (None, report.skipped(reason));
    }
    let project = project::of_session(&loaded.transcript.session, export.settings);
    let redacted = redact(export, loaded.transcript, project, None);
    let renderer = Renderer::new(&redacted, loaded.source.agent(), &export.settings.style);
    let folder = export.vault.project_folder(&redacted.project().name);
    let mut note = Merger::new(&renderer).fresh();
    note.put_at(&export.vault.relative(&folder.join(renderer.file_name().to_string())));
    (Some(note.into_text()), report)
}

fn redact(
    export: &Export<'_>,
    transcript: Transcript,
    project: Project,
    earlier: Option<&Searched>,
) -> Redacted {
    let mut session = transcript.session;
    project::make_paths_relative(&mut session, &project, export.settings);
    export.redactor.transcript(session, project, &SessionFiles(&transcript.files), earlier)
}

/// Keeps the project that a note was filed under, even after its repository has gone.
fn keep_filing(mut project: Project, located: &Located) -> Project {
    let Some((_, note)) = located.notes.first() else { return project };
    let front = &note.front;
    project.name = unredacted(front, Key::Project).unwrap_or(project.name);
    project.cwd = unredacted(front, Key::Cwd).unwrap_or(project.cwd);
    project.repository = unredacted(front, Key::Repository).or(project.repository);
    project.remote = unredacted(front, Key::Remote).or(project.remote);
    project.known_commit = unredacted(front, Key::RepositoryCommit).or(project.known_commit);
    project
}

/// Returns a property's value, unless a part of it is redacted. Such a value names no real place.
pub fn unredacted(front: &Frontmatter, key: Key) -> Option<String> {
    let value = front.text(key)?;
    if has_redaction(value) { None } else { Some(value.to_owned()) }
}

pub fn has_redaction(text: &str) -> bool {
    text.contains("⟨redacted")
}
