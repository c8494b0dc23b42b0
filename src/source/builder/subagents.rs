//! Credits a subagent's edits, commits and pull requests to the call that gave it the work.

use std::path::PathBuf;

use super::results::take_news;
use super::{Effect, SessionBuilder, ToolResult, ToolUse};
use crate::session::{Edit, Event, Kind, Status, Subject, Time, ToolCall};
use crate::source::jsonl;

impl SessionBuilder {
    /// Notes that the call at `event` started or continued a subagent.
    pub fn link_subagent(&mut self, subagent: String, event: usize) {
        self.subagents.push((subagent, event));
    }

    /// Returns each subagent's id, with the event of a call that started or continued it.
    pub fn subagents(&self) -> &[(String, usize)] {
        &self.subagents
    }

    /// Tells whether the session started a subagent that has no transcript among `files`. Every
    /// agent names such a transcript after the subagent's id.
    pub fn lacks_subagents(&self, files: &[PathBuf]) -> bool {
        let names: Vec<_> = files.iter().filter_map(|file| jsonl::stem(file)).collect();
        self.subagents.iter().any(|(id, _)| !names.iter().any(|name| name.contains(id.as_str())))
    }

    /// Remembers a subagent's call until its result comes. The call gets no event.
    pub fn subagent_call(&mut self, call: ToolUse) {
        if let Some(id) = call.id {
            self.subagent_calls.insert(id, call);
        }
    }

    /// Pairs a subagent's result with its call. Returns the call if it changed a file, made a
    /// commit or a pull request, or printed a credential.
    pub fn subagent_result(&mut self, result: ToolResult) -> Option<ToolCall> {
        let id = result.call?;
        let (tool, effect) = match self.subagent_calls.remove(&id) {
            Some(call) => call.into_tool(),
            None => (None, Effect::None),
        };
        let mut work = tool.unwrap_or_default();
        work.status = result.status;
        let mut changes = result.into_details().changes;
        if let Some(news) = take_news(&effect, work.status, &mut changes) {
            self.effects.apply_news(&mut work, news);
        } else {
            self.effects.apply(&mut work, Some(id), effect, changes);
        }
        let is_idle = work.changes().next().is_none()
            && work.credentials.is_empty()
            && work.commits.is_empty()
            && work.pull_requests.is_empty();
        if is_idle { None } else { Some(work) }
    }

    /// Returns the latest call that gave work to a subagent up to `time`, or else the first one.
    pub fn latest_call(
        &self,
        calls: impl IntoIterator<Item = usize>,
        time: Option<Time>,
    ) -> Option<usize> {
        let mut latest = None;
        for call in calls {
            if latest.is_none() || self.session.events[call].time <= time {
                latest = Some(call);
            }
        }
        latest
    }

    /// Adds the edits, commits and pull requests of `work`, a subagent's call at `time`, to the
    /// call at `event`.
    pub fn credit_subagent(&mut self, event: usize, work: ToolCall, time: Option<Time>) {
        let Kind::Tool(tool) = self.kind_mut(event) else { return };
        let own_edits = match work.subject {
            Subject::Edits(edits) if work.status == Status::Done => edits,
            _ => Vec::new(),
        };
        for edit in own_edits.into_iter().chain(work.side_effects) {
            tool.side_effects.push(Edit { time: edit.time.or(time), ..edit });
        }
        tool.credentials.extend(work.credentials);
        tool.commits.extend(work.commits);
        tool.pull_requests.extend(work.pull_requests);
    }

    pub fn set_report(&mut self, event: usize, report: String) {
        if let Kind::Tool(tool) = self.kind_mut(event) {
            tool.report = Some(report);
        }
    }

    /// Inserts a tool call after `event`, to stand for a subagent that no call started. This shifts
    /// the indexes of later events, so call it last, and from the last turn to the first.
    pub fn insert_after(&mut self, event: usize, line: ToolCall) {
        let Event { position, time, rewound, .. } = self.session.events[event];
        let line = Event { position, time, rewound, kind: Kind::tool(line) };
        self.session.events.insert(event + 1, line);
    }
}
