//! What the ledger remembers of a session's last export, so that the next can skip work.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Outcome, Skip};
use crate::files::Stamp;
use crate::redact::Searched;
use crate::source::Revision;

/// Missing fields take their default, so a record from an earlier release still reads.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastExport {
    /// The revision that was exported. `None` makes the next backfill open the transcript.
    pub revision: Option<Revision>,
    /// The [digest](super::Export::digest) of the settings, the rules and the format.
    #[serde(rename = "settings")]
    pub digest: u64,
    pub skipped: Option<Skip>,
    /// The note's path within the vault.
    pub note: Option<String>,
    pub note_stamp: Stamp,
    pub has_fingerprints: bool,
    /// What the last Stop saved as fingerprints. It is kept only while the session goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_fingerprints: Option<SavedFingerprints>,
    /// The hash of the note's marker when this machine last merged into the note.
    #[serde(rename = "seal")]
    pub marker_hash: Option<u64>,
    /// A hash of the transcript's path. Another path next time may mean that there are two copies.
    pub transcript: Option<u64>,
    pub had_copies: bool,
    pub project: String,
    /// When the session was last active, in Unix seconds.
    pub updated: i64,
    /// How many turns the user had taken when the note was last written, or found deleted.
    pub turns: Option<usize>,
    /// The archive has this revision, or the user has removed the session from it.
    pub archived: bool,
    /// When the sessions folder was last searched for copies of the note.
    pub searched: Option<SystemTime>,
    /// Which texts were searched for secrets. It is kept only while the session goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searched_texts: Option<Searched>,
}

/// While all of this stays the same, saving the fingerprints again would change nothing.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SavedFingerprints {
    /// The [digest](crate::fingerprints::Fingerprints::digest_of) of the session's edits.
    pub edits: u64,
    /// The stored edits were replaced, and not added to.
    pub replaces: bool,
    pub file: Option<Stamp>,
}

impl LastExport {
    /// Returns what exporting the same revision again would do.
    pub fn outcome(&self) -> Outcome {
        self.skipped.map_or(Outcome::Unchanged, Outcome::Skipped)
    }
}
