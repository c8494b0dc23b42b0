//! Reads what older programs left behind: the notes of the Python script that sessnote replaces,
//! and the local state of sessnote's own release 0.1 ("v1").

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

/// A session's record in release 0.1's ledger, the local store that describes each session's last
/// export to a note.
#[derive(Deserialize)]
struct V1Record {
    /// The path of the session's note, if one was written.
    note: Option<String>,
    /// When release 0.1 had last found the notes' folder missing and recreated it, at the time this
    /// record was written. If the folder was recreated again later, the record is obsolete.
    fresh_start: Option<SystemTime>,
}

/// Returns the sessions for which release 0.1 wrote a note since it last recreated the notes'
/// folder. That release recorded this only in its ledger.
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

/// Returns the paths of the backups of notes that release 0.1 kept in sessnote's state folder.
pub fn backups_of_v1(settings: &Settings) -> Vec<PathBuf> {
    files::list(&settings.dirs.state.join("backups"))
}
