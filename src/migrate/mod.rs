//! Takes over what came before: the original script's notes, and the first release's state.

mod script_note;
mod takeover;

use std::time::SystemTime;

use serde::Deserialize;

pub use self::takeover::Takeover;
use crate::session::SessionId;
use crate::store::{Milestone, Store};

/// The sessions that have had a note, which release 0.1 kept only in its ledger.
pub fn sessions_noted_by_v1(store: &Store) -> Vec<SessionId> {
    #[derive(Deserialize)]
    struct Entry {
        note: Option<String>,
        /// When the sessions folder had last been recreated, as of this note.
        fresh_start: Option<SystemTime>,
    }
    let fresh_start = store.reached(Milestone::FolderRecreated);
    let entries = store.ledger.all::<Entry>().into_iter();
    entries
        .filter(|(_, e)| e.note.is_some() && e.fresh_start == fresh_start)
        .map(|(id, _)| id)
        .collect()
}
