//! A session at a glance: how it ended, and a summary of each exchange.

use super::{Decision, Exchange, outcome};
use crate::note::escape::unescape;
use crate::note::properties::distinct;
use crate::session::Agent;
use crate::text;

const LONGEST_SUBJECT: usize = 100;

pub struct Overview<'a> {
    pub outcome: Option<String>,
    /// Without each bare "yes" that did nothing.
    pub summaries: Vec<Summary<'a>>,
}

pub struct Summary<'a> {
    pub exchange: Exchange<'a>,
    pub subject: String,
    pub decisions: Vec<Decision>,
    pub files: Vec<String>,
    /// Each is a hash, and its subject if that is known.
    pub commits: Vec<String>,
    pub pull_requests: Vec<String>,
}

impl<'a> Overview<'a> {
    /// `commits` is the property of that name, which has their subjects.
    pub fn of(exchanges: &[Exchange<'a>], commits: &[String], agent: &Agent) -> Self {
        let commits: Vec<_> = super::body::commits(exchanges, commits).collect();
        let summarise = |exchange: &Exchange<'a>| {
            let calls: Vec<_> = exchange.tool_lines().collect();
            let made = commits.iter().filter(|(number, _)| *number == exchange.number);
            Summary {
                exchange: *exchange,
                subject: exchange.subject(LONGEST_SUBJECT),
                decisions: exchange.decisions(exchanges),
                files: distinct(calls.iter().flat_map(|call| call.files(agent))),
                commits: distinct(made.map(|(_, commit)| commit)),
                pull_requests: distinct(calls.iter().flat_map(|c| c.pull_requests()).map(unescape)),
            }
        };
        let is_worth_a_line = |summary: &Summary<'_>| {
            !text::is_assent(&summary.subject)
                || !summary.decisions.is_empty()
                || !summary.files.is_empty()
                || !summary.commits.is_empty()
                || !summary.pull_requests.is_empty()
        };
        Self {
            outcome: outcome(exchanges),
            summaries: exchanges.iter().map(summarise).filter(is_worth_a_line).collect(),
        }
    }
}
