//! Sums a session up by what each exchange (a prompt and its response) asked, decided and changed.

use super::commits::CommitSubjects;
use super::{Decision, Summary};
use crate::note::Exchange;
use crate::session::Agent;
use crate::text;

const MAX_SUBJECT_CHARS: usize = 100;

/// What one exchange asked, decided and changed.
pub struct TurnSummary<'a> {
    pub exchange: Exchange<'a>,
    /// What the prompt asked for, on one line.
    pub subject: String,
    pub decisions: Vec<Decision>,
    /// The files that the exchange changed.
    pub files: Vec<String>,
    /// The commits that the exchange made, each as `<hash> <subject>`, or as the hash alone if the
    /// subject is unknown.
    pub commits: Vec<String>,
    /// The URLs of the pull requests that the exchange opened.
    pub pull_requests: Vec<String>,
}

impl<'a> Summary<'_, 'a> {
    /// Sums up each exchange, except where the prompt is only a "yes" or "thanks" and the exchange
    /// has neither a change nor a decision.
    pub fn turns(&self, agent: &Agent) -> Vec<TurnSummary<'a>> {
        let mut subjects = CommitSubjects::new(self.commits);
        let mut turns = Vec::new();
        for (exchange, calls) in self.exchanges.iter().zip(&self.calls) {
            let hashes = calls.iter().flat_map(|call| &call.commits);
            let turn = TurnSummary {
                exchange: *exchange,
                subject: exchange.subject(MAX_SUBJECT_CHARS),
                decisions: exchange.decisions(self.exchanges),
                files: text::distinct(calls.iter().flat_map(|call| call.files(agent))),
                commits: text::distinct(hashes.map(|hash| subjects.next_entry(hash))),
                pull_requests: text::distinct(calls.iter().flat_map(|call| &call.pull_requests)),
            };
            if turn.has_changes() || !turn.decisions.is_empty() || !text::is_assent(&turn.subject) {
                turns.push(turn);
            }
        }
        turns
    }
}

impl TurnSummary<'_> {
    /// Tells whether the turn changed a file, committed or opened a pull request.
    pub fn has_changes(&self) -> bool {
        !self.files.is_empty() || !self.commits.is_empty() || !self.pull_requests.is_empty()
    }
}
