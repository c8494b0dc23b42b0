//! Finds the exchanges behind lines, a file, a commit or a pull request, and reads their reasons.

mod reason;
pub mod trace;

use std::sync::Arc;

pub use self::reason::Reason;
pub use self::trace::Evidence;
use self::trace::{Finding, Trace, Tracer};
use super::Citation;
use crate::config::Settings;
use crate::git::Commit;

pub struct Answer {
    pub reasons: Vec<Reason>,
    /// How many were left out for the limit.
    pub more: usize,
    /// The commit in question, or that of the one line in question.
    pub commit: Option<Arc<Commit>>,
    /// The session that committed a line which no session is known to have written.
    pub committer: Option<Citation>,
}

pub struct Why<'a> {
    settings: &'a Settings,
    pub tracer: Tracer<'a>,
    limit: usize,
}

impl<'a> Why<'a> {
    pub fn new(settings: &'a Settings, limit: usize) -> Self {
        Self { settings, tracer: Tracer::new(settings), limit }
    }

    pub fn answer(&self, mut trace: Trace) -> Answer {
        let more = trace.findings.len().saturating_sub(self.limit);
        let findings = trace.findings.into_iter().take(self.limit);
        Answer {
            reasons: findings.map(|finding| self.explain(finding)).collect(),
            more,
            commit: if trace.commits.len() == 1 { trace.commits.pop() } else { None },
            committer: trace.committer.map(|note| Citation::of(&note)),
        }
    }
}
