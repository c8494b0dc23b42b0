//! Refiles notes: moves each existing note to the folder of the project that the current rules and
//! settings give its session.
//!
//! An ordinary export never changes a note's project, so that a note stays where it is when its
//! repository is moved or deleted. A note's properties are its YAML frontmatter.

use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::edit::OpenNote;
use super::plan::{has_redaction, unredacted};
use super::{Export, Mode, relink};
use crate::archive::ArchivedSession;
use crate::note::{Frontmatter, Key, SessionNote, name};
use crate::project;
use crate::redact::Redacted;
use crate::session::{Session, SessionId};
use crate::source::Found;
use crate::vault::{Links, file_name, relative_links};

/// A note that was found under the wrong project, and the result of trying to move it.
pub struct Misfiled {
    pub session: SessionId,
    /// The note's path before any move.
    pub path: PathBuf,
    pub old_project: String,
    pub new_project: String,
    pub result: Result<Refiled>,
}

/// What became of a misfiled note.
pub enum Refiled {
    /// The note is now at this path, or would be if this were not a dry run.
    MovedTo(PathBuf),
    /// The note stays where it was.
    Left(Reason),
}

/// Why a note stays where it is. JSON output uses these names.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// The user has moved or renamed the note.
    MovedByUser,
    /// The user has edited the note's `project` property.
    ProjectEdited,
    /// The user has linked to the note, and the link could break.
    Linked,
    /// The note has a relative link that would break in the new folder.
    RelativeLinks,
    /// The new folder already has a file of the note's name.
    NameTaken,
    /// The note is damaged, or is not in a format that this release can edit.
    Unrecognised,
}

/// A misfiled note that has not been moved yet.
struct Move {
    session: SessionId,
    path: PathBuf,
    old_project: String,
    /// The project that the note should have, with its secrets masked. It is wrapped in an empty
    /// session, because only a whole session can be redacted.
    session_in_new_project: Redacted,
}

/// Refiles the notes in the Obsidian vault that `--since` and `--project` admit, even those whose
/// transcript is not among `transcripts`. Returns the notes that were under the wrong project.
pub fn refile(export: &Export<'_>, transcripts: &[Found]) -> Vec<Misfiled> {
    let archived = export.archive.other_than(transcripts).into_iter();
    let archived: Vec<_> = archived.map(ArchivedSession::into_transcript).collect();
    let transcripts = transcripts.iter().chain(&archived);
    let transcripts: HashMap<_, _> =
        transcripts.filter_map(|found| Some((found.id.as_ref()?, found))).collect();
    let mut moves = export.vault.scan(|note| plan_move(export, &note, &transcripts));
    moves.sort_by(|a, b| a.path.cmp(&b.path));

    let links = Links::new(relink::users_text);
    let mut misfiled = Vec::new();
    for planned in moves {
        misfiled.push(Misfiled {
            result: move_note(export, &planned, &links),
            new_project: planned.session_in_new_project.project().name.clone(),
            session: planned.session,
            path: planned.path,
            old_project: planned.old_project,
        });
    }
    misfiled
}

/// Returns `None` if the note is under the right project, if its project cannot be worked out, or
/// if `--since` or `--project` excludes it.
fn plan_move(
    export: &Export<'_>,
    note: &SessionNote,
    transcripts: &HashMap<&SessionId, &Found>,
) -> Option<Move> {
    let session = SessionId::new(note.property(Key::SessionId));
    let session_in_new_project =
        current_project(export, &note.front, transcripts.get(&session).copied())?;
    let new_project = &session_in_new_project.project().name;
    let folder_name = note.path.parent().map(file_name).unwrap_or_default();
    // If a project's name was once redacted and no longer is, an export corrects the `project`
    // property but leaves the note in the folder with the redacted name. The folder's name then
    // counts as the old project.
    let is_in_redacted_folder =
        export.vault.is_in_project_folder(&note.path) && has_redaction(&folder_name);
    let old_project =
        if is_in_redacted_folder { &folder_name } else { note.property(Key::Project) };
    if name::is_same_project(old_project, new_project) {
        return None;
    }
    let filter = export.trigger.filter();
    let updated = last_active(export, note);
    if !filter.admits(old_project, updated) && !filter.admits(new_project, updated) {
        return None;
    }
    Some(Move {
        session,
        path: note.path.clone(),
        old_project: old_project.to_owned(),
        session_in_new_project,
    })
}

/// Returns the project that a note would get now, wrapped in an empty redacted session. Returns
/// `None` if the note's paths are unusable and the session has no readable transcript.
fn current_project(
    export: &Export<'_>,
    front: &Frontmatter,
    transcript: Option<&Found>,
) -> Option<Redacted> {
    let repository = unredacted(front, Key::Repository);
    let session = match session_in_note(front) {
        Some(session) if repository.is_some() => session,
        // The transcript is slow to read, so it is opened only if the note lacks a usable
        // repository or working folder.
        in_note => session_in_transcript(export, transcript).or(in_note)?,
    };
    let project = project::recompute(session, repository.as_deref(), front, export.settings);
    Some(export.redactor.session(Session::default(), project))
}

/// Returns a session with only the working folder and the branches from a note's properties.
/// Returns `None` if the folder is missing, or if it or the repository's path is redacted.
fn session_in_note(front: &Frontmatter) -> Option<Session> {
    if front.has(Key::Repository) && unredacted(front, Key::Repository).is_none() {
        return None;
    }
    let cwd = unredacted(front, Key::Cwd)?;
    Some(Session { cwd: Some(cwd), branches: front.branches(), ..Session::default() })
}

fn session_in_transcript(export: &Export<'_>, transcript: Option<&Found>) -> Option<Session> {
    let loaded = export.load(transcript?).ok()??;
    Some(loaded.transcript.session)
}

/// Returns when a note's session was last active, in Unix seconds.
fn last_active(export: &Export<'_>, note: &SessionNote) -> i64 {
    // The note gives a local time without a zone, so the configured zone's offset is subtracted.
    let as_if_utc = note.updated().and_utc();
    let offset = export.settings.style.zone.local(as_if_utc).offset().local_minus_utc();
    as_if_utc.timestamp() - i64::from(offset)
}

fn move_note(export: &Export<'_>, planned: &Move, links: &Links) -> Result<Refiled> {
    let Move { session, path, session_in_new_project, .. } = planned;
    let vault = &export.vault;
    let open = match export.mode {
        Mode::Apply => OpenNote::lock(&export.store, path, session, export.trigger.lock_timeout())?,
        Mode::DryRun => OpenNote::read(path, session)?,
    };
    let Some(mut open) = open else { return Ok(Refiled::Left(Reason::Unrecognised)) };
    let target =
        vault.project_folder(&session_in_new_project.project().name).join(&*file_name(path));
    if let Some(reason) = reason_to_stay(export, &open, path, &target, links) {
        return Ok(Refiled::Left(reason));
    }
    if export.mode == Mode::Apply {
        open.note.file_under(session_in_new_project, &export.settings.style);
        if target != *path {
            open.note.put_at(&vault.relative(&target));
        }
        open.save(vault, &target)?;
        vault.remove_folder_if_empty(path);
    }
    Ok(Refiled::MovedTo(target))
}

/// Returns why the note at `path` must not be refiled to `target`, or `None` if it may be.
fn reason_to_stay(
    export: &Export<'_>,
    open: &OpenNote,
    path: &Path,
    target: &Path,
    links: &Links,
) -> Option<Reason> {
    let note = &open.note;
    if !note.has_our_project() {
        Some(Reason::ProjectEdited)
    } else if path == target {
        // The user or an interrupted run has moved the file already, so only its text changes.
        None
    } else if !note.was_put_at(&export.vault.relative(path)) {
        Some(Reason::MovedByUser)
    } else if target.symlink_metadata().is_ok() {
        Some(Reason::NameTaken)
    } else if links.lead_to(path, &export.vault) {
        Some(Reason::Linked)
    } else if relative_links::would_break(open.old_text(), path, target) {
        Some(Reason::RelativeLinks)
    } else {
        None
    }
}

impl Reason {
    pub fn describe(self) -> &'static str {
        match self {
            Self::MovedByUser => "you moved or renamed it",
            Self::ProjectEdited => "you set its project",
            Self::Linked => "something links to it",
            Self::RelativeLinks => "it links to a file in its folder",
            Self::NameTaken => "a file of its name is there already",
            Self::Unrecognised => "it is damaged, or this release did not write it",
        }
    }
}
