//! Describes what started an export, which decides what the export may do.
//!
//! The agent starts an export through a hook, a command that it runs and waits for. The user starts
//! one with `sessnote export` or `sessnote backfill`.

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
        /// Whether the user passed `--force`.
        force: bool,
        /// The transcripts that were named individually, and not through a folder or a glob.
        one_by_one: Vec<PathBuf>,
    },
    /// `sessnote backfill` is going through every session. `force` is its `--force` flag.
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

    /// Tells whether the user passed `--force`.
    pub fn is_forced(&self) -> bool {
        matches!(self, Self::Named { force: true, .. } | Self::Backfill { force: true, .. })
    }

    /// Tells whether the user named this transcript individually, and not through a folder or a
    /// glob.
    pub fn names_individually(&self, transcript: &Path) -> bool {
        let Self::Named { one_by_one, .. } = self else { return false };
        one_by_one.iter().any(|path| path == transcript)
    }

    /// Returns when an existing note's conversation may be written afresh from the transcript.
    /// `is_partial` says that the transcript lacks something that the note shows.
    pub fn rebuild_policy(&self, is_partial: bool) -> Rebuild {
        match (self.is_forced(), is_partial) {
            (true, true) => Rebuild::RedactOnly,
            (true, false) => Rebuild::Always,
            (false, true) => Rebuild::Never,
            (false, false) => Rebuild::IfUnedited,
        }
    }

    /// Tells whether a note from the Python script that preceded sessnote is replaced with a
    /// sessnote note.
    pub fn replaces_script_notes(&self) -> bool {
        self.is_hook() || self.is_forced()
    }

    /// Tells whether a note is written again although the user deleted it.
    pub fn restores_deleted_notes(&self) -> bool {
        matches!(self, Self::Stop | Self::Named { .. })
    }

    /// Tells whether a note that another machine has brought up to date is left alone, even if this
    /// machine's settings would format it differently.
    pub fn defers_to_other_machines(&self) -> bool {
        matches!(self, Self::Backfill { force: false, .. })
    }

    /// Tells whether the export saves time by reusing the results of the session's last export. It
    /// then searches only changed folders for copies of the note, and only new text for secrets.
    pub fn trusts_last_export(&self) -> bool {
        matches!(self, Self::Stop)
    }

    /// Returns how long to wait for another process that is exporting the same session.
    pub fn lock_timeout(&self) -> Duration {
        // An agent may kill a SessionEnd hook after 1.5 s.
        if self.is_hook() { Duration::from_millis(1200) } else { Duration::from_secs(10) }
    }

    /// Returns the backfill's filter. Any other trigger gets a filter that admits every session.
    pub fn filter(&self) -> &BackfillFilter {
        match self {
            Self::Backfill { filter, .. } => filter,
            _ => &BackfillFilter { since: None, project: None },
        }
    }
}

/// Limits a backfill to some of the sessions.
#[derive(Default)]
pub struct BackfillFilter {
    /// Only sessions that were active at or after this time are exported.
    pub since: Option<Time>,
    /// Only sessions of the project with this name are exported.
    pub project: Option<String>,
}

impl BackfillFilter {
    /// Tells whether a session passes the filter. `updated` is when the session was last active, in
    /// Unix seconds.
    pub fn admits(&self, project: &str, updated: i64) -> bool {
        self.since.is_none_or(|since| updated >= since.timestamp())
            && self.project.as_ref().is_none_or(|wanted| name::is_same_project(wanted, project))
    }
}
