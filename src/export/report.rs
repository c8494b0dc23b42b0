//! Describes what an export did, as data for the `cmd` module to print.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project_note::Changed;
use crate::session::SessionId;
use crate::source::{Damage, Transcript};

/// What an export did to a session's note.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Updated,
    #[default]
    Unchanged,
    Skipped(Skip),
}

/// Why a session got no note, or its note was left alone. JSON output uses these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    /// The transcript has no conversation.
    Empty,
    /// The transcript is a subagent's, and not a session of its own.
    Subagent,
    /// The session only repeats a session that was imported from another agent.
    Copy,
    /// The session's project matches the `exclude` setting.
    Excluded,
    /// The agent ran non-interactively, and the `headless` setting is off.
    Headless,
    /// The session's note is from the Python script that preceded sessnote, and was left alone.
    /// An export that the agent's hook starts replaces such a note. So does `--force`, unless the
    /// note has turns that the transcript lacks.
    Legacy,
    /// The user has deleted the session's note. The note is written again when the session gets
    /// another turn, or by `sessnote export`.
    Deleted,
    /// The user has run `sessnote forget` on the session. It gets a note again only when the user
    /// names it to `sessnote export`, by its id or by its transcript's own path.
    Forgotten,
    /// The session is outside `--since` or `--project`.
    Filtered,
}

/// The result of one session's export.
#[derive(Default)]
pub struct Report {
    pub session: SessionId,
    pub outcome: Outcome,
    /// The path of the session's note, if the export wrote or found one.
    pub note: Option<PathBuf>,
    /// The name of the session's project, if the export got as far as working it out.
    pub project: Option<String>,
    /// The paths that no longer exist: the note's path before a move, and its removed copies.
    pub gone: Vec<PathBuf>,
    /// The backups that were made of replaced or removed notes.
    pub backups: Vec<PathBuf>,
    /// How many transcript lines were malformed, and how many were too long to read.
    pub damage: Damage,
    /// Things that the user should fix.
    pub warnings: Vec<String>,
    /// The session started a subagent whose transcript was not found.
    pub(super) lacks_subagents: bool,
    /// The existing note holds content that the transcript has lost, so the note was not rebuilt.
    pub outlives_transcript: bool,
}

impl Report {
    pub(super) fn new(transcript: &Transcript) -> Self {
        Self {
            session: transcript.session.id.clone(),
            damage: transcript.damage,
            lacks_subagents: transcript.lacks_subagents,
            ..Self::default()
        }
    }

    /// Returns the report for a transcript that has no records, or does not exist.
    pub(super) fn empty() -> Self {
        Self::default().skipped(Skip::Empty)
    }

    /// Returns what is needed to update the note that lists the project's sessions. Returns `None`
    /// if the project is unknown.
    pub(super) fn change(&self) -> Option<Changed> {
        let project = self.project.clone()?;
        Some(Changed { project, note: self.note.clone(), gone: self.gone.clone() })
    }

    pub(super) fn skipped(self, skip: Skip) -> Self {
        Self { outcome: Outcome::Skipped(skip), ..self }
    }
}

impl Outcome {
    /// Tells whether this outcome shows that the session has a note. A note from the script that
    /// preceded sessnote counts.
    pub fn has_note(self) -> bool {
        matches!(self.skip(), None | Some(Skip::Legacy))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Skipped(_) => "skipped",
        }
    }

    /// Returns why the session was skipped, if it was.
    pub fn skip(self) -> Option<Skip> {
        match self {
            Self::Skipped(skip) => Some(skip),
            Self::Created | Self::Updated | Self::Unchanged => None,
        }
    }
}

impl Skip {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Empty => "it has no conversation",
            Self::Subagent => "it is a subagent's transcript",
            Self::Copy => "it only repeats a session that was imported from another agent",
            Self::Excluded => "its project matches `exclude`",
            Self::Headless => "it ran headless, and `headless` is off",
            Self::Legacy => "its note is from the original script; --force takes it over",
            Self::Deleted => "its note was deleted; `sessnote export` restores it",
            Self::Forgotten => "you had it forgotten; `sessnote export ID` brings it back",
            Self::Filtered => "it is outside --since or --project",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
