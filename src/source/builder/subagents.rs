//! Credits a subagent's edits, commits and pull requests to the session's tool call that started or
//! continued the subagent. To credit them is to store them in that call's [`ToolCall`].
//!
//! An `event` is an index into the session's events.

use std::path::PathBuf;

use super::results::take_command_update;
use super::{Effect, SessionBuilder, ToolResult, ToolUse};
use crate::session::{Edit, Event, Kind, Status, Subject, Time, ToolCall};
use crate::source::jsonl;

impl SessionBuilder {
    /// Records that the call at `event` started or continued the subagent with the id `subagent`.
    pub fn link_subagent(&mut self, subagent: String, event: usize) {
        self.subagents.push((subagent, event));
    }

    /// Returns each subagent's id, with the event of a call that started or continued it.
    pub fn subagents(&self) -> &[(String, usize)] {
        &self.subagents
    }

    /// Tells whether the session started a subagent that has no transcript among `files`. Every
    /// supported agent puts the subagent's id in the name of such a transcript.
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
        if let Some(update) = take_command_update(&effect, work.status, &mut changes) {
            self.effects.apply_update(&mut work, update);
        } else {
            self.effects.apply(&mut work, Some(id), effect, changes);
        }
        let has_nothing_to_credit = work.changes().next().is_none()
            && work.credentials.is_empty()
            && work.commits.is_empty()
            && work.pull_requests.is_empty();
        if has_nothing_to_credit { None } else { Some(work) }
    }

    /// Returns the last of `calls` that was made no later than `time`, or the first if all are
    /// later. `calls` are event indexes, in order. An unknown time counts as earlier than any
    /// other.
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

    /// Adds the edits, commits, pull requests and printed credentials of `work` to the call at
    /// `event`. `work` is a call that a subagent made at `time`.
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

    /// Stores a subagent's final message in the call at `event`.
    pub fn set_report(&mut self, event: usize, report: String) {
        if let Kind::Tool(tool) = self.kind_mut(event) {
            tool.report = Some(report);
        }
    }

    /// Inserts a made-up tool call after `event`, to stand for a subagent that no real call
    /// started. This shifts the indexes of later events. So use it only after all records have been
    /// added, and make several insertions from the last to the first.
    pub fn insert_after(&mut self, event: usize, call: ToolCall) {
        let Event { position, time, rewound, .. } = self.session.events[event];
        let inserted = Event { position, time, rewound, kind: Kind::tool(call) };
        self.session.events.insert(event + 1, inserted);
    }
}
