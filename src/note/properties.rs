//! The properties that sessnote writes.

use foldhash::HashSet;

use super::frontmatter::Entry;
use super::{Renderer, paths, yaml};
use crate::session::{Agent, Event, Kind, Status, Subject, Time};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Time,
    Count,
    List,
    Dates,
}

/// In the order of a note, which is also the order of their hashes in its marker. Add at the end.
pub const KEYS: [(&str, Form); 19] = [
    ("title", Form::Text),
    ("session_id", Form::Text),
    ("agent", Form::Text),
    ("project", Form::Text),
    ("cwd", Form::Text),
    ("repository", Form::Text),
    ("git_branch", Form::Text),
    ("created", Form::Time),
    ("updated", Form::Time),
    ("tags", Form::List),
    ("days", Form::Dates),
    ("models", Form::List),
    ("prompts", Form::Count),
    ("tool_calls", Form::Count),
    ("tokens_in", Form::Count),
    ("tokens_out", Form::Count),
    ("files_changed", Form::List),
    ("commits", Form::List),
    ("pull_requests", Form::List),
];

/// Agents draft their plans in files, which are no change to the project.
const PLAN_FOLDERS: [&str; 2] = ["/.claude/plans/", "\\.claude\\plans\\"];

/// An entry with these values, which is empty if there are none.
pub fn entry(key: &str, form: Form, values: &[String]) -> Entry {
    let spelt = values.iter().map(|value| match form {
        Form::Text | Form::List => yaml::scalar(value),
        Form::Time | Form::Count => value.into(),
        Form::Dates if value.parse::<chrono::NaiveDate>().is_ok() => value.into(),
        Form::Dates => yaml::scalar(value),
    });
    let text = match form {
        _ if values.is_empty() => String::new(),
        Form::List | Form::Dates => {
            spelt.fold(format!("{key}:\n"), |text, value| text + "  - " + &value + "\n")
        }
        _ => spelt.map(|value| format!("{key}: {value}\n")).collect(),
    };
    Entry::new(key, text)
}

impl Renderer<'_> {
    /// A property's values. Those that come from single events come only from `events`.
    pub(super) fn values(&self, key: &str, events: &[&Event]) -> Vec<String> {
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
            "agent" => distinct((session.agent == Agent::Codex).then_some("codex")),
            "project" => distinct([&*self.project.name]),
            "cwd" => distinct([&*self.project.cwd]),
            "repository" => distinct(&self.project.repository),
            "git_branch" => distinct(&session.branch),
            "created" => time(session.started()),
            "updated" => time(session.updated()),
            "tags" => {
                let agent = if session.agent == Agent::Codex { "codex" } else { "claude-code" };
                distinct(
                    [agent, "session"]
                        .into_iter()
                        .chain(self.style.tags.iter().map(String::as_str)),
                )
            }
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
            "prompts" => {
                count(live().filter(|event| matches!(event.kind, Kind::Prompt(_))).count() as u64)
            }
            "tool_calls" => count(session.tool_calls),
            "tokens_in" => count(session.tokens.input),
            "tokens_out" => count(session.tokens.output),
            "files_changed" => {
                let edits =
                    calls(false).filter(|call| call.status == Status::Done).flat_map(|call| {
                        match &call.subject {
                            Subject::Edits(edits) => &edits[..],
                            _ => &[],
                        }
                    });
                let edits = edits
                    .filter(|edit| !PLAN_FOLDERS.iter().any(|folder| edit.path.contains(folder)));
                distinct(edits.map(|edit| paths::relative(&edit.path, &self.project)))
            }
            "commits" => distinct(
                calls(true)
                    .flat_map(|call| &call.commits)
                    .map(|c| format!("{} {}", c.hash, c.subject)),
            ),
            "pull_requests" => distinct(
                calls(true).flat_map(|call| &call.pull_request).chain(&session.pull_requests),
            ),
            _ => Vec::new(),
        }
    }
}

/// Each value once, in the order of first appearance, and none that is empty.
pub fn distinct(values: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut seen = HashSet::default();
    let mut kept = Vec::new();
    for value in values {
        let value = value.as_ref();
        if !value.is_empty() && !seen.contains(value) {
            seen.insert(value.to_owned());
            kept.push(value.to_owned());
        }
    }
    kept
}
