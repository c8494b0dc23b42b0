//! Takes over the notes of the Python script that sessnote replaces, and the state of release 0.1
//! ("v1").

mod script_note;
mod takeover;

use std::path::PathBuf;
use std::time::SystemTime;

use serde::Deserialize;

pub use self::takeover::Takeover;
use crate::config::Settings;
use crate::files;
use crate::session::SessionId;
use crate::store::{Milestone, Store};

/// A session's record in release 0.1's ledger, the file that describes each session's last export.
#[derive(Deserialize)]
struct V1Record {
    note: Option<String>,
    /// When the sessions folder had last been recreated, as of this note.
    fresh_start: Option<SystemTime>,
}

/// Returns the sessions that have had a note, which release 0.1 kept only in its ledger.
pub fn sessions_noted_by_v1(store: &Store) -> Vec<SessionId> {
    let fresh_start = store.reached(Milestone::FolderRecreated);
    let mut sessions = Vec::new();
    for (id, record) in store.ledger.all::<V1Record>() {
        if record.note.is_some() && record.fresh_start == fresh_start {
            sessions.push(id);
        }
    }
    sessions
}

/// Returns the backups of release 0.1, which kept them in the state folder.
pub fn backups_of_v1(settings: &Settings) -> Vec<PathBuf> {
    files::list(&settings.dirs.state.join("backups"))
}
