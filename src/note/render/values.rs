//! Computes the values of a note's properties, which are the keys of its YAML front matter.
//!
//! An event is one step of a session, such as a prompt or a tool call. An event is rewound if the
//! user undid it by going back to an earlier point in the conversation.

use super::Renderer;
use crate::note::{Key, SessionLinks};
use crate::session::{Event, Kind, SessionId, Time, ToolCall};
use crate::text::distinct;

/// Time zones differ from UTC by whole quarters of an hour, and change their offsets on a quarter
/// hour. All the times within one quarter of an hour therefore have the same local date.
const QUARTER_HOUR_SECONDS: i64 = 15 * 60;

impl Renderer<'_> {
    /// Returns a property's values as text: several for a list, and none if the property is to be
    /// left out. The days, the number of prompts, the changed files and the commits come only from
    /// `events`, which may be just a part of the session.
    pub(in crate::note) fn values(&self, key: Key, events: &[&Event]) -> Vec<String> {
        let session = self.session;
        let events_not_rewound = events.iter().copied().filter(|event| !event.rewound);
        // Rewound calls are included here, since rewinding undoes no commit and closes no pull
        // request.
        let all_calls = events.iter().copied().filter_map(as_tool_call);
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
            Key::Created => self.time_value(session.started()),
            Key::Updated => self.time_value(session.updated()),
            Key::Tags => {
                let configured = self.style.tags.iter().map(String::as_str);
                distinct([self.agent.tag, "session"].into_iter().chain(configured))
            }
            Key::Days => self.days(events),
            Key::Models => distinct(&session.models),
            Key::Prompts => {
                count_value(events_not_rewound.filter(|event| event.kind.is_typed()).count() as u64)
            }
            Key::ToolCalls => count_value(session.tool_calls),
            Key::TokensIn => count_value(session.tokens.input),
            Key::TokensOut => count_value(session.tokens.output),
            Key::FilesChanged => {
                let edits = events_not_rewound.filter_map(as_tool_call).flat_map(ToolCall::changes);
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
            // The outcome (one line on how the session ended) is not computed here. `note::merge`
            // derives it from the note's conversation text.
            Key::Outcome => Vec::new(),
        }
    }

    /// Returns the time in the note's time zone as a property's only value, or no value for `None`.
    fn time_value(&self, time: Option<Time>) -> Vec<String> {
        let Some(time) = time else { return Vec::new() };
        vec![self.style.zone.local(time).format("%Y-%m-%dT%H:%M:%S").to_string()]
    }

    /// Returns each local date on which an event happened, in order.
    fn days(&self, events: &[&Event]) -> Vec<String> {
        let mut times: Vec<_> = events.iter().filter_map(|event| event.time).collect();
        // Converting to local time is slow, so consecutive times in one quarter of an hour are
        // converted only once.
        times.dedup_by_key(|time| time.timestamp() / QUARTER_HOUR_SECONDS);
        let mut days: Vec<_> =
            times.into_iter().map(|time| self.style.zone.local(time).date_naive()).collect();
        days.sort_unstable();
        days.dedup();
        days.iter().map(ToString::to_string).collect()
    }
}

fn as_tool_call(event: &Event) -> Option<&ToolCall> {
    match &event.kind {
        Kind::Tool(call) => Some(call),
        _ => None,
    }
}

/// Returns a count as a property's only value. Zero gives no value, so the property is left out.
fn count_value(count: u64) -> Vec<String> {
    if count == 0 { Vec::new() } else { vec![count.to_string()] }
}
