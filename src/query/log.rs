//! Lists sessions by time, with what came of each.

use std::cmp::Reverse;

use chrono::NaiveDateTime;

use super::{Citation, Filter, keep_first_per_session};
use crate::note::{Key, SessionNote};
use crate::vault::Vault;

pub struct Entry {
    pub session: Citation,
    /// When the session began, or first went on within the period asked for.
    pub time: NaiveDateTime,
    pub updated: NaiveDateTime,
    pub branches: Vec<String>,
    pub outcome: Option<String>,
    /// Each is a hash and a subject.
    pub commits: Vec<String>,
    pub pull_requests: Vec<String>,
}

/// The newest first, and each session once.
pub fn log(vault: &Vault, filter: &Filter) -> Vec<Entry> {
    let entry = |note: SessionNote| {
        let time = filter.admits(&note).then(|| first_activity(&note, filter))??;
        Some(Entry {
            session: Citation::of(&note),
            time,
            updated: note.updated(),
            branches: note.branches(),
            outcome: note.outcome(),
            commits: note.front.list(Key::Commits).to_vec(),
            pull_requests: note.front.list(Key::PullRequests).to_vec(),
        })
    };
    let mut entries = vault.scan(entry);
    entries.sort_by_cached_key(|e| (Reverse((e.time, e.updated)), e.session.path.clone()));
    keep_first_per_session(&mut entries, |entry| &entry.session.session_id);
    entries
}

fn first_activity(note: &SessionNote, filter: &Filter) -> Option<NaiveDateTime> {
    let later = || {
        let turns = note.body().exchanges.into_iter().map(|exchange| exchange.time);
        turns.chain([note.updated()]).find(|time| filter.covers(*time))
    };
    Some(note.created()).filter(|created| filter.covers(*created)).or_else(later)
}
