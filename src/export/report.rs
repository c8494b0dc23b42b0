//! What an export did, as data for `cmd` to print.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::project_note::Changed;
use crate::session::SessionId;
use crate::source::{Damage, Transcript};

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
    Empty,
    Subagent,
    Copy,
    Excluded,
    Headless,
    Legacy,
    Deleted,
    Forgotten,
    Filtered,
}

#[derive(Default)]
pub struct Report {
    pub session: SessionId,
    pub outcome: Outcome,
    pub note: Option<PathBuf>,
    pub project: Option<String>,
    /// The note's old name, and the copies of it that were removed.
    pub gone: Vec<PathBuf>,
    pub backups: Vec<PathBuf>,
    pub damage: Damage,
    /// Things that the user should fix.
    pub warnings: Vec<String>,
    /// The session started a subagent whose transcript was not found.
    pub(super) lacks_subagents: bool,
    /// The note holds more than the transcript does.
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

    /// Returns what the project's note needs to know of this export.
    pub(super) fn change(&self) -> Option<Changed> {
        let project = self.project.clone()?;
        Some(Changed { project, note: self.note.clone(), gone: self.gone.clone() })
    }

    pub(super) fn skipped(self, skip: Skip) -> Self {
        Self { outcome: Outcome::Skipped(skip), ..self }
    }
}

impl Outcome {
    /// Tells whether the session has a note. One from the original script counts.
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
