//! What started an export. That alone decides what the export may do.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::note::{Rebuild, name};
use crate::session::Time;

pub enum Trigger {
    /// The agent has finished a turn, and waits for its hook.
    Stop,
    /// The agent is closing the session. There is no new turn.
    SessionEnd,
    /// The user has named the sessions to `sessnote export`.
    Named {
        force: bool,
        /// The transcripts that were named one by one, and not through a folder or a glob.
        one_by_one: Vec<PathBuf>,
    },
    /// `sessnote backfill` is going through every session.
    Backfill { force: bool, filter: BackfillFilter },
}

impl Trigger {
    /// Returns the trigger for one transcript that the user has named, without `--force`.
    pub fn for_transcript(path: &Path) -> Self {
        Self::Named { force: false, one_by_one: vec![path.to_owned()] }
    }

    pub fn is_hook(&self) -> bool {
        matches!(self, Self::Stop | Self::SessionEnd)
    }

    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Named { force: true, .. } | Self::Backfill { force: true, .. })
    }

    /// Tells whether the user has asked for this very transcript.
    pub fn names(&self, transcript: &Path) -> bool {
        matches!(self, Self::Named { one_by_one, .. } if one_by_one.iter().any(|it| it == transcript))
    }

    /// `is_partial` says that the transcript lacks work that the note shows.
    pub fn rebuild(&self, is_partial: bool) -> Rebuild {
        match (self.is_forced(), is_partial) {
            (true, true) => Rebuild::RedactOnly,
            (true, false) => Rebuild::Always,
            (false, true) => Rebuild::Never,
            (false, false) => Rebuild::IfUnedited,
        }
    }

    /// Tells whether a note from the original script is replaced with one of ours.
    pub fn replaces_script_notes(&self) -> bool {
        self.is_hook() || self.is_forced()
    }

    /// Tells whether a note is written again although the user deleted it.
    pub fn restores_deleted_notes(&self) -> bool {
        matches!(self, Self::Stop | Self::Named { .. })
    }

    /// Tells whether a note that another machine has brought up to date is left in that machine's
    /// style.
    pub fn defers_to_other_machines(&self) -> bool {
        matches!(self, Self::Backfill { force: false, .. })
    }

    /// Whether only what has changed since the last export is searched: folders for stale copies,
    /// and texts for secrets.
    pub fn trusts_last_export(&self) -> bool {
        matches!(self, Self::Stop)
    }

    /// Returns how long to wait for another process that is exporting the same session.
    pub fn lock_timeout(&self) -> Duration {
        // An agent may kill a SessionEnd hook after 1.5 s.
        if self.is_hook() { Duration::from_millis(1200) } else { Duration::from_secs(10) }
    }

    pub fn filter(&self) -> &BackfillFilter {
        match self {
            Self::Backfill { filter, .. } => filter,
            _ => &BackfillFilter { since: None, project: None },
        }
    }
}

/// Which sessions a backfill is about.
#[derive(Default)]
pub struct BackfillFilter {
    pub since: Option<Time>,
    pub project: Option<String>,
}

impl BackfillFilter {
    /// `updated` is when the session was last active, in Unix seconds.
    pub fn admits(&self, project: &str, updated: i64) -> bool {
        self.since.is_none_or(|since| updated >= since.timestamp())
            && self.project.as_ref().is_none_or(|wanted| name::is_same_project(wanted, project))
    }
}
