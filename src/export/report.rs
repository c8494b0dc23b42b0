//! What an export did, as data for `cmd` to print.

use std::fmt;
use std::path::PathBuf;

use crate::session::SessionId;
use crate::source::{Damage, Transcript};
use crate::state::ledger::Standing;
use crate::vault::{Change, Stored};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    Created,
    Updated,
    #[default]
    Unchanged,
    Skipped(Skip),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    Empty,
    Subagent,
    Excluded,
    Headless,
    Legacy,
    Deleted,
    Filtered,
}

#[derive(Default)]
pub struct Report {
    pub session: SessionId,
    pub outcome: Outcome,
    pub note: Option<PathBuf>,
    pub project: Option<String>,
    pub renamed_from: Option<PathBuf>,
    pub backups: Vec<PathBuf>,
    pub damage: Damage,
    /// Things that the user should mend.
    pub warnings: Vec<String>,
    pub outlives_transcript: bool,
}

impl Report {
    pub(super) fn new(transcript: &Transcript) -> Self {
        Self {
            session: transcript.session.id.clone(),
            damage: transcript.damage,
            ..Self::default()
        }
    }

    pub(super) fn skipped(self, skip: Skip) -> Self {
        Self { outcome: Outcome::Skipped(skip), ..self }
    }

    pub(super) fn stored(self, stored: Stored) -> Self {
        let Stored { change, path, renamed_from, backups, warnings, outlives_transcript } = stored;
        let outcome = match change {
            Change::Created => Outcome::Created,
            Change::Updated => Outcome::Updated,
            Change::Unchanged => Outcome::Unchanged,
            Change::LeftLegacy => Outcome::Skipped(Skip::Legacy),
            Change::LeftDeleted => Outcome::Skipped(Skip::Deleted),
        };
        Self { outcome, note: path, renamed_from, backups, warnings, outlives_transcript, ..self }
    }
}

impl Skip {
    const REMEMBERED: [(Self, Standing); 6] = [
        (Self::Empty, Standing::Empty),
        (Self::Subagent, Standing::Subagent),
        (Self::Excluded, Standing::Excluded),
        (Self::Headless, Standing::Headless),
        (Self::Legacy, Standing::Legacy),
        (Self::Deleted, Standing::Deleted),
    ];

    pub(super) fn standing(self) -> Standing {
        Self::REMEMBERED
            .iter()
            .find(|(skip, _)| *skip == self)
            .map_or(Standing::Unsettled, |(_, standing)| *standing)
    }

    pub(super) fn of_standing(standing: Standing) -> Option<Self> {
        Self::REMEMBERED.iter().find(|(_, known)| *known == standing).map(|(skip, _)| *skip)
    }

    /// The name that JSON output uses.
    pub fn code(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Subagent => "subagent",
            Self::Excluded => "excluded",
            Self::Headless => "headless",
            Self::Legacy => "legacy",
            Self::Deleted => "deleted",
            Self::Filtered => "filtered",
        }
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Empty => "it has no conversation",
            Self::Subagent => "it is a subagent's transcript",
            Self::Excluded => "its project matches `exclude`",
            Self::Headless => "it ran headless, and `headless` is off",
            Self::Legacy => "its note is from the original script; --force takes it over",
            Self::Deleted => "its note was deleted; `sessnote export` restores it",
            Self::Filtered => "it is outside --since or --project",
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Skipped(_) => "skipped",
        })
    }
}
