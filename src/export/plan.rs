//! Works out what one session's export will do, and writes nothing.
//!
//! The vault is the Obsidian folder that holds the notes. The ledger is this machine's record of
//! each session's last export. A session's fingerprints are a file of hashes of the code lines that
//! the session wrote. A note's properties are its YAML frontmatter.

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

/// The error for a note that another program changes or moves faster than it can be updated.
pub const KEPT_CHANGING: &str =
    "the note kept changing while it was being updated; the next export will catch up";

pub struct ExportPlan {
    /// The reader for the agent that wrote the transcript.
    pub source: &'static dyn Source,
    /// The transcript files that the session was read from.
    pub files: Vec<PathBuf>,
    pub action: NoteAction,
    /// What the export will report. Applying the plan may add to it.
    pub report: Report,
    /// The session's new record for the ledger. Applying the plan fills in the remaining fields.
    pub record: LastExport,
    /// How many turns the user has taken in the session.
    pub turns: usize,
    /// The ledger's record from before this export.
    previous: LastExport,
}

/// What to do with the session's note. `Redacted` is the session with its secrets masked.
pub enum NoteAction {
    /// No note is written, and the report says why.
    Skip,
    /// Another machine has brought the note up to date, so only missing fingerprints are added.
    Keep(Box<Redacted>),
    /// The note is written, if it differs from the existing file.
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

        plan.record.searched = Some(files::now_for_file_times());
        let located = plan.locate(export)?;
        let project = keep_project_of_existing_note(project, &located);
        let redacted = plan.redact(export, transcript, project);
        let project_name = &redacted.project().name;
        plan.report.project = Some(project_name.clone());
        plan.record.project.clone_from(project_name);

        if !export.trigger.filter().admits(project_name, plan.record.updated) {
            // The session is outside `--since` or `--project`. Its record must not look up to date,
            // so that a later `sessnote backfill` without those flags exports it.
            plan.record.revision = None;
            plan.record.digest = plan.previous.digest;
            return Ok(plan.skip(Skip::Filtered));
        }
        if located.is_empty() && skip::stays_deleted(export, redacted.session(), &plan.previous) {
            return Ok(plan.skip(Skip::Deleted));
        }
        Ok(plan.decide(export, Box::new(redacted), located))
    }

    /// Plans again, because another program changed the note after this plan read it. The
    /// transcript is not read again.
    pub fn replan(mut self, export: &Export<'_>) -> Result<Self> {
        let NoteAction::Write(redacted, change) =
            std::mem::replace(&mut self.action, NoteAction::Skip)
        else {
            bail!(KEPT_CHANGING);
        };
        let located = self.locate(export)?;
        if change.continues_note && located.notes.is_empty() {
            // The note has just been moved, and this run's cached file list lacks the new path.
            bail!(KEPT_CHANGING);
        }
        self.report.warnings.clear();
        Ok(self.decide(export, redacted, located))
    }

    /// Returns what applying the plan would report.
    pub fn into_dry_run_report(mut self, export: &Export<'_>) -> Report {
        if let NoteAction::Write(_, change) = &self.action
            && let Some(new_path) = change.allowed_rename(export)
        {
            self.report.outcome = Outcome::Updated;
            self.report.note = Some(new_path.to_owned());
        }
        self.report
    }

    /// Returns a plan that has no action yet, with what is known before the vault is searched.
    fn start(export: &Export<'_>, found: &Found, loaded: &Loaded, previous: LastExport) -> Self {
        let session = &loaded.transcript.session;
        // The revision is a hash that identifies this version of the transcript. No revision is
        // recorded if the last reply came from the agent's hook and is not in the transcript yet,
        // so that the transcript is read again later.
        let revision = if session.pending_reply.is_some() { None } else { Some(loaded.revision) };
        let is_trusted = export.trigger.trusts_last_export() && previous.digest == export.digest;
        let record = LastExport {
            revision,
            digest: export.digest,
            updated: session.updated().map_or(0, |time| time.timestamp()),
            transcript: Some(copies::hash_of_path(&found.path)),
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

    /// Finds the session's existing notes in the vault.
    fn locate(&self, export: &Export<'_>) -> Result<Located> {
        let id = &self.report.session;
        let previous = &self.previous;
        export.vault.locate(&Wanted {
            id,
            short_id: self.source.agent().short_id(id),
            had_note: previous.note.is_some() || export.store.noted.contains(id),
            last_path: previous.note.as_deref(),
            last_len: previous.note_stamp.len,
            last_searched: if export.trigger.trusts_last_export() {
                previous.searched
            } else {
                None
            },
        })
    }

    /// Masks the session's secrets. The export after each turn reuses the last export's search for
    /// secrets, and stores its own search in the record.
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

/// Returns the text of a new note for a session. The text is `None` if the transcript has no
/// conversation of its own, and the report then says why.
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

/// Makes the session's paths relative to its project, and masks its secrets. `earlier` is the
/// result of a previous search for secrets, whose texts need not be searched again.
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

/// Overrides `project` with the unredacted properties of the session's existing note, if there is
/// one. The note thus stays in its project even if the repository has been moved or deleted.
fn keep_project_of_existing_note(mut project: Project, located: &Located) -> Project {
    let Some((_, note)) = located.notes.first() else { return project };
    let front = &note.front;
    project.name = unredacted(front, Key::Project).unwrap_or(project.name);
    project.cwd = unredacted(front, Key::Cwd).unwrap_or(project.cwd);
    project.repository = unredacted(front, Key::Repository).or(project.repository);
    project.remote = unredacted(front, Key::Remote).or(project.remote);
    project.known_commit = unredacted(front, Key::RepositoryCommit).or(project.known_commit);
    project
}

/// Returns a property's value. Returns `None` if the value is missing or partly redacted, since a
/// redacted path or name cannot be used to find anything.
pub fn unredacted(front: &Frontmatter, key: Key) -> Option<String> {
    let value = front.text(key)?;
    if has_redaction(value) { None } else { Some(value.to_owned()) }
}

/// Tells whether `text` contains the mask that replaces a secret.
pub fn has_redaction(text: &str) -> bool {
    text.contains("⟨redacted")
}
