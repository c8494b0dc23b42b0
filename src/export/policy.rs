//! What an export may do, which differs between `export`, `backfill` and the hook.

use std::time::Duration;

use crate::note::{Rebuild, name};
use crate::session::Time;

#[derive(Clone)]
pub struct Policy {
    pub dry_run: bool,
    pub rebuild: Rebuild,
    /// Replace a note from the original script.
    pub take_over: bool,
    /// Write a note again although the user deleted it.
    pub restore_deleted: bool,
    /// Write a note in this machine's style although another machine has brought it up to date.
    pub restyle: bool,
    /// Retry a rename that a link blocked earlier.
    pub retry_rename: bool,
    /// Search only what has changed since the last export: folders for stale copies, and texts for
    /// secrets.
    pub trust_last_export: bool,
    /// How long to wait for another process that is exporting the same session.
    pub lock_timeout: Duration,
    pub filter: Filter,
}

impl Policy {
    /// For sessions that the user names.
    pub const EXPORT: Self = Self {
        dry_run: false,
        rebuild: Rebuild::IfUnedited,
        take_over: false,
        restore_deleted: true,
        restyle: true,
        retry_rename: true,
        trust_last_export: false,
        lock_timeout: Duration::from_secs(10),
        filter: Filter { since: None, project: None },
    };

    pub fn backfill(filter: Filter) -> Self {
        Self { restore_deleted: false, restyle: false, filter, ..Self::EXPORT }
    }

    /// `ends_turn` is false for SessionEnd, which brings no new turn.
    pub fn hook(ends_turn: bool) -> Self {
        Self {
            take_over: true,
            restore_deleted: ends_turn,
            retry_rename: false,
            trust_last_export: ends_turn,
            // An agent may kill a SessionEnd hook after 1.5 s.
            lock_timeout: Duration::from_millis(1200),
            ..Self::EXPORT
        }
    }

    pub fn with_flags(self, dry_run: bool, force: bool) -> Self {
        let rebuild = if force { Rebuild::Always } else { self.rebuild };
        let (take_over, restyle) = (force || self.take_over, force || self.restyle);
        Self { dry_run, rebuild, take_over, restyle, ..self }
    }
}

/// Which sessions a backfill is about.
#[derive(Clone, Default)]
pub struct Filter {
    pub since: Option<Time>,
    pub project: Option<String>,
}

impl Filter {
    /// `updated` is in Unix seconds.
    pub fn admits(&self, project: &str, updated: i64) -> bool {
        self.since.is_none_or(|since| updated >= since.timestamp())
            && self.project.as_ref().is_none_or(|wanted| name::is_same_project(wanted, project))
    }
}
