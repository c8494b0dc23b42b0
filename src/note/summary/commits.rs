//! Finds the subjects of the commits in a note's conversation.
//!
//! The line for a tool call shows only a commit's hash. The note's `commits` property has an entry
//! `<hash> <subject>` for each commit. If git printed no hash, both show the placeholder
//! `SessionCommit::UNKNOWN_HASH`.

use crate::note::{Body, Exchange};
use crate::session::SessionCommit;

/// Looks up commits in the `commits` property. Commits that have the placeholder for a hash must be
/// looked up in the order of `entries`.
pub(super) struct CommitSubjects<'a> {
    /// The entries of the `commits` property.
    entries: &'a [String],
    /// How many commits with the placeholder for a hash have been looked up. Only their order tells
    /// such commits apart.
    hashless_seen: usize,
}

impl<'a> CommitSubjects<'a> {
    pub fn new(entries: &'a [String]) -> Self {
        Self { entries, hashless_seen: 0 }
    }

    /// Returns the entry for the next commit, which has this hash. If there is no entry, it returns
    /// the hash alone.
    pub fn next_entry(&mut self, hash: &str) -> String {
        let mut matching = self.entries.iter().filter(|entry| entry.starts_with(hash));
        let mut skipped = 0;
        if hash == SessionCommit::UNKNOWN_HASH {
            skipped = self.hashless_seen;
            self.hashless_seen += 1;
        }
        matching.nth(skipped).map_or(hash, String::as_str).to_owned()
    }
}

impl<'a> Body<'a> {
    /// Returns the exchange (a prompt with its response) that made a commit. `entry` is the
    /// commit's entry, and `all_entries` is the whole `commits` property.
    pub fn exchange_of_commit(&self, entry: &str, all_entries: &[String]) -> Option<&Exchange<'a>> {
        let mut subjects = CommitSubjects::new(all_entries);
        let (wanted_hash, _) = SessionCommit::split_entry(entry);
        // A line may show a shorter form of the hash, so only its start is looked for.
        let hash_start =
            &wanted_hash[..wanted_hash.floor_char_boundary(SessionCommit::SHORTEST_HASH)];
        for exchange in self.exchanges.iter().filter(|it| it.response.contains(hash_start)) {
            for hash in exchange.tool_lines().iter().flat_map(|call| &call.commits) {
                if subjects.next_entry(hash) == entry {
                    return Some(exchange);
                }
            }
        }
        None
    }
}
