//! The values of a note's properties.

use super::Renderer;
use crate::note::properties::distinct;
use crate::session::{Event, Kind, Time};

impl Renderer<'_> {
    /// A property's values. Those that come from single events come only from `events`.
    pub(in crate::note) fn values(&self, key: &str, events: &[&Event]) -> Vec<String> {
        let session = self.session;
        let local = |time: Time| self.style.zone.local(time);
        let time = |time: Option<Time>| {
            Vec::from_iter(time.map(|t| local(t).format("%Y-%m-%dT%H:%M:%S").to_string()))
        };
        let count = |count: u64| Vec::from_iter((count > 0).then(|| count.to_string()));
        let live = || events.iter().filter(|event| !event.rewound);
        let calls = |rewound_too: bool| {
            events.iter().filter_map(move |event| match &event.kind {
                Kind::Tool(call) if rewound_too || !event.rewound => Some(call),
                _ => None,
            })
        };
        match key {
            "title" => distinct([&*self.title]),
            "session_id" => distinct([session.id.as_str()]),
            "agent" => distinct(self.agent.property),
            "project" => distinct([&*self.project.name]),
            "cwd" => distinct([&*self.project.cwd]),
            "repository" => distinct(&self.project.repository),
            "git_branch" => distinct(session.branches.last()),
            "git_branches" => {
                Some(distinct(&session.branches)).filter(|all| all.len() > 1).unwrap_or_default()
            }
            "continues" => distinct(session.continues.as_ref().map(|id| id.as_str())),
            "remote" => distinct(&self.project.remote),
            "repository_commit" => distinct(&self.project.known_commit),
            "created" => time(session.started()),
            "updated" => time(session.updated()),
            "tags" => distinct(
                [self.agent.tag, "session"]
                    .into_iter()
                    .chain(self.style.tags.iter().map(String::as_str)),
            ),
            "days" => {
                let mut times: Vec<_> = events.iter().filter_map(|event| event.time).collect();
                // Zones change on quarter hours, so one lookup serves each.
                times.dedup_by_key(|time| time.timestamp() / 900);
                let mut days: Vec<_> =
                    times.into_iter().map(|time| local(time).date_naive()).collect();
                days.sort_unstable();
                days.dedup();
                days.iter().map(ToString::to_string).collect()
            }
            "models" => distinct(&session.models),
            "prompts" => count(live().filter(|event| event.kind.is_typed()).count() as u64),
            "tool_calls" => count(session.tool_calls),
            "tokens_in" => count(session.tokens.input),
            "tokens_out" => count(session.tokens.output),
            "files_changed" => {
                distinct(calls(false).flat_map(|call| call.changes()).map(|edit| &edit.path))
            }
            "commits" => distinct(
                calls(true)
                    .flat_map(|call| &call.commits)
                    .map(|c| format!("{} {}", c.hash, c.subject)),
            ),
            "pull_requests" => distinct(
                calls(true).flat_map(|call| &call.pull_requests).chain(&session.pull_requests),
            ),
            _ => Vec::new(),
        }
    }
}
