//! The record that this machine keeps of a session's last export, so that the next export can skip
//! work.
//!
//! A session's fingerprints are a file of hashes of the code lines that the session wrote. A Stop
//! export is the one that the agent triggers after each turn.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Outcome, Skip};
use crate::files::Stamp;
use crate::redact::Searched;
use crate::source::Revision;

/// A session's last export. Missing fields take their default, so that a record from an earlier
/// release can still be read.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastExport {
    /// A hash of the sizes and times of the transcript's files and their copies at the export, and
    /// of any title that the agent stores elsewhere. `None` makes the next `sessnote backfill`
    /// export the session again.
    pub revision: Option<Revision>,
    /// A hash of the settings, the redaction rules and the note format that the export used.
    #[serde(rename = "settings")]
    pub digest: u64,
    /// Why the session was skipped, if it was.
    pub skipped: Option<Skip>,
    /// The note's last known path, relative to the Obsidian vault. An export that neither writes
    /// nor finds the note keeps the earlier value, so the file may be gone.
    pub note: Option<String>,
    /// The note's size and modification time after the last export that wrote or found it.
    pub note_stamp: Stamp,
    /// Whether the session had a fingerprints file after the last export that wrote or found the
    /// note. It stays true when a later export removes that file because the note was deleted.
    pub has_fingerprints: bool,
    /// What the last Stop export saved as fingerprints. Any other kind of export clears it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub saved_fingerprints: Option<SavedFingerprints>,
    /// A hash of the hidden comment in which the note records what sessnote wrote, as this
    /// machine's last export left it. If the note's hash differs, another machine is assumed to
    /// have updated the note, although `sessnote redact` on this machine can change the hash too.
    #[serde(rename = "seal")]
    pub marker_hash: Option<u64>,
    /// A hash of the transcript's path. If the next export gets another path, the transcript may
    /// have two copies.
    pub transcript: Option<u64>,
    /// Whether the transcript had copies in other folders.
    pub had_copies: bool,
    /// The name of the session's project. It is empty if every export so far has skipped the
    /// session before recording the name.
    pub project: String,
    /// When the session was last active, in Unix seconds.
    pub updated: i64,
    /// How many turns the user had taken at the last export that wrote the note, found it, or found
    /// that the user had deleted it.
    pub turns: Option<usize>,
    /// Whether this version of the transcript needs no more archiving: either sessnote's archive
    /// has it, or the user has removed the session from the archive.
    pub archived: bool,
    /// When the folders of notes were last searched for copies of the session's note.
    pub searched: Option<SystemTime>,
    /// The result of the last Stop export's search for secrets, so that the next one searches only
    /// new text. Any other kind of export clears it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub searched_texts: Option<Searched>,
}

/// The inputs and the result of saving fingerprints. If none of these fields has changed, saving
/// them again would change nothing.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SavedFingerprints {
    /// A hash of the session's file edits.
    pub edits: u64,
    /// Whether the save replaced the stored edits, as opposed to adding to them.
    pub replaces: bool,
    /// The size and modification time of the fingerprints file after the save, if the file exists.
    pub file: Option<Stamp>,
}

impl LastExport {
    /// Returns the outcome that another export would have if nothing has changed.
    pub fn outcome(&self) -> Outcome {
        self.skipped.map_or(Outcome::Unchanged, Outcome::Skipped)
    }
}
