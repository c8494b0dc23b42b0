//! What the ledger remembers of a session's last export on this machine.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Outcome, Skip};
use crate::files::Stamp;
use crate::source::Revision;

/// Missing fields take their default, so an entry from an earlier release still reads.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The revision that was exported. `None` makes the next backfill open the transcript.
    pub revision: Option<Revision>,
    /// The fingerprint of the settings.
    pub settings: u64,
    pub skipped: Option<Skip>,
    /// The note's path within the vault.
    pub note: Option<String>,
    pub note_stamp: Stamp,
    pub has_fingerprints: bool,
    /// The note's seal when this machine last merged into it.
    pub seal: Option<u64>,
    /// The session that this one continues, if that had no note to link to.
    pub missing_parent: Option<String>,
    pub project: String,
    /// When the session was last active, in Unix seconds.
    pub updated: i64,
    /// How many turns the user had taken when the note was last written, or found deleted.
    pub turns: Option<usize>,
    /// The archive has this revision, or the user has removed the session from it.
    pub archived: bool,
    /// When the sessions folder was last searched for copies of the note.
    pub searched: Option<SystemTime>,
}

impl Entry {
    /// What exporting the same revision again would do.
    pub fn outcome(&self) -> Outcome {
        self.skipped.map_or(Outcome::Unchanged, Outcome::Skipped)
    }
}
