//! Gives the values of a note's properties.

use super::Renderer;
use crate::note::{Key, SessionLinks};
use crate::session::{Event, Kind, SessionId, Time, ToolCall};
use crate::text::distinct;

/// Time zones are offset, and change, by whole quarters of an hour.
const QUARTER_HOUR_SECONDS: i64 = 15 * 60;

impl Renderer<'_> {
    /// Returns a property's values. Those that are gathered event by event, such as the commits,
    /// come only from `events`.
    pub(in crate::note) fn values(&self, key: Key, events: &[&Event]) -> Vec<String> {
        let session = self.session;
        let kept_events = events.iter().copied().filter(|event| !event.rewound);
        // Rewound calls count here, since rewinding undoes no commit and closes no pull request.
        let all_calls = events.iter().copied().filter_map(call_in);
        match key {
            Key::Title => distinct([&self.title]),
            Key::SessionId => distinct([session.id.as_str()]),
            Key::Agent => distinct(self.agent.property),
            Key::Project => distinct([&self.project.name]),
            Key::Cwd => distinct([&self.project.cwd]),
            Key::Repository => distinct(&self.project.repository),
            Key::GitBranch => distinct(session.branches.last()),
            Key::GitBranches => {
                let branches = distinct(&session.branches);
                if branches.len() > 1 { branches } else { Vec::new() }
            }
            Key::Continues => distinct(session.continues.as_ref().map(SessionId::as_str)),
            Key::Remote => distinct(&self.project.remote),
            Key::RepositoryCommit => distinct(&self.project.known_commit),
            Key::Created => self.time(session.started()),
            Key::Updated => self.time(session.updated()),
            Key::Tags => {
                let configured = self.style.tags.iter().map(String::as_str);
                distinct([self.agent.tag, "session"].into_iter().chain(configured))
            }
            Key::Days => self.days(events),
            Key::Models => distinct(&session.models),
            Key::Prompts => count(kept_events.filter(|event| event.kind.is_typed()).count() as u64),
            Key::ToolCalls => count(session.tool_calls),
            Key::TokensIn => count(session.tokens.input),
            Key::TokensOut => count(session.tokens.output),
            Key::FilesChanged => {
                let edits = kept_events.filter_map(call_in).flat_map(ToolCall::changes);
                distinct(edits.map(|edit| &edit.path))
            }
            Key::Commits => {
                let commits = all_calls.flat_map(|call| &call.commits);
                distinct(commits.map(|commit| format!("{} {}", commit.hash, commit.subject)))
            }
            Key::PullRequests => distinct(
                all_calls.flat_map(|call| &call.pull_requests).chain(&session.pull_requests),
            ),
            Key::Follows => {
                let followed = self.links.as_ref().and_then(SessionLinks::followed);
                distinct(followed.map(|link| link.session.as_str()))
            }
            // A merge reads the outcome from the conversation as it stands in the note.
            Key::Outcome => Vec::new(),
        }
    }

    fn time(&self, time: Option<Time>) -> Vec<String> {
        let Some(time) = time else { return Vec::new() };
        vec![self.style.zone.local(time).format("%Y-%m-%dT%H:%M:%S").to_string()]
    }

    fn days(&self, events: &[&Event]) -> Vec<String> {
        let mut times: Vec<_> = events.iter().filter_map(|event| event.time).collect();
        // One look-up of the zone serves all the times within a quarter of an hour.
        times.dedup_by_key(|time| time.timestamp() / QUARTER_HOUR_SECONDS);
        let mut days: Vec<_> =
            times.into_iter().map(|time| self.style.zone.local(time).date_naive()).collect();
        days.sort_unstable();
        days.dedup();
        days.iter().map(ToString::to_string).collect()
    }
}

fn call_in(event: &Event) -> Option<&ToolCall> {
    match &event.kind {
        Kind::Tool(call) => Some(call),
        _ => None,
    }
}

/// A count of zero is left out.
fn count(count: u64) -> Vec<String> {
    if count == 0 { Vec::new() } else { vec![count.to_string()] }
}
