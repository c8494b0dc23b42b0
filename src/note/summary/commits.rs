//! Matches the hashes on tool lines with the `commits` property, which adds their subjects.

use crate::note::{Body, Exchange};
use crate::session::SessionCommit;

/// Looks up the commits of a conversation, in their order.
pub(super) struct CommitSubjects<'a> {
    entries: &'a [String],
    /// How many commits without a hash have been looked up. Only their order tells them apart.
    unnamed_seen: usize,
}

impl<'a> CommitSubjects<'a> {
    pub fn new(entries: &'a [String]) -> Self {
        Self { entries, unnamed_seen: 0 }
    }

    /// Returns the next commit's hash and subject, or just its hash if the property lacks it.
    pub fn next_entry(&mut self, hash: &str) -> String {
        let mut matching = self.entries.iter().filter(|entry| entry.starts_with(hash));
        let mut skipped = 0;
        if hash == SessionCommit::UNKNOWN_HASH {
            skipped = self.unnamed_seen;
            self.unnamed_seen += 1;
        }
        matching.nth(skipped).map_or(hash, String::as_str).to_owned()
    }
}

impl<'a> Body<'a> {
    /// Returns the exchange that made a commit, given its entry among `all` in the property.
    pub fn exchange_of_commit(&self, entry: &str, all: &[String]) -> Option<&Exchange<'a>> {
        let mut subjects = CommitSubjects::new(all);
        for exchange in &self.exchanges {
            for hash in exchange.tool_lines().iter().flat_map(|call| &call.commits) {
                if subjects.next_entry(hash) == entry {
                    return Some(exchange);
                }
            }
        }
        None
    }
}
