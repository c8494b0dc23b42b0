//! Builds a [`Session`] from the records that an agent's module, such as `source::codex`, reads.
//!
//! That module translates each record (one line of a transcript) into events, [`ToolUse`]s and
//! [`ToolResult`]s. The rest is the same for every agent, and is done here: pairing a result with
//! its call, crediting a call with (attaching to it) the edits and commits that it or its subagent
//! made, and marking rewinds (turns that the user undid).
//!
//! An event is referred to by its index in the session. A client is an agent's own program.

mod effects;
mod results;
mod rewinds;
mod subagents;
mod tool_use;

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use self::effects::Effects;
pub use self::rewinds::{Parent, TreeLink, abandoned};
pub use self::tool_use::*;
use super::shell::Repositories;
use crate::session::{Event, Kind, Origin, Part, RecordId, Session, Status, Time, ToolCall};

/// Stands in for a removed event until `finish` drops it, so that the other events keep their
/// indexes. An empty list of questions can serve for this because it has nothing to show.
const WITHDRAWN: Kind = Kind::Questions(Vec::new());

#[derive(Default)]
pub struct SessionBuilder {
    /// The session so far. An agent's module sets its properties, such as the title, directly.
    pub session: Session,
    /// Whether to take the session's branch from git's output, as in `[main 3f9a1c2] Subject`.
    pub takes_branch_from_commits: bool,
    /// The time of the current record.
    time: Option<Time>,
    /// Whether the current record lies in a turn that the user has rewound.
    is_rewound: bool,
    seen_records: HashSet<RecordId>,
    /// The session's own tool calls so far.
    calls: HashMap<CallId, KnownCall>,
    /// The calls of subagents that have no result yet. They have no event of their own.
    subagent_calls: HashMap<CallId, ToolUse>,
    /// Each subagent's id, with the event of a call that started or continued it.
    subagents: Vec<(String, usize)>,
    /// The state for crediting calls, such as which commands are still running.
    effects: Effects,
}

struct KnownCall {
    /// The call's event, or `None` if a note does not show the call.
    event: Option<usize>,
    /// What the call will have done if it succeeds. The call's first result takes this value and
    /// leaves `Effect::None`, so that it is applied only once.
    effect: Effect,
}

impl SessionBuilder {
    /// Sets the folder in which the session started, and whether that folder is in a git
    /// repository. They are needed to tell commits to the project from commits to a throwaway
    /// repository.
    pub fn start_in(&mut self, cwd: &str, is_repository: bool) {
        self.effects.repositories = Repositories::new(cwd, is_repository);
    }

    /// Remembers `id`, and tells whether it had been seen before. Clients write records again when
    /// they resume a session.
    pub fn is_repeat(&mut self, id: RecordId) -> bool {
        !self.seen_records.insert(id)
    }

    /// Returns an id made from the next record's position, for a record that has no id of its own.
    pub fn id_by_place(&self) -> RecordId {
        RecordId::of(&self.session.records.len().to_le_bytes())
    }

    /// Adds a record to the session. The events that are pushed next belong to it and get its time.
    pub fn start_record(&mut self, id: RecordId, time: Option<Time>) {
        self.session.records.push(id);
        self.time = time;
    }

    pub fn events(&self) -> &[Event] {
        &self.session.events
    }

    pub fn kind_mut(&mut self, event: usize) -> &mut Kind {
        &mut self.session.events[event].kind
    }

    /// Appends an event and returns its index.
    pub fn push(&mut self, kind: Kind) -> usize {
        let event = self.session.push(self.time, kind);
        self.session.events[event].rewound = self.is_rewound;
        event
    }

    /// Appends, as a prompt, what the user typed when refusing a call. Nothing is appended if the
    /// last event is a prompt with the same words, because refusing parallel calls repeats the
    /// words in each result.
    pub fn push_feedback(&mut self, words: String) {
        if let Some(Kind::Prompt(_, parts)) = self.session.last_kind()
            && matches!(&parts[..], [Part::Text(last)] if *last == words)
        {
            return;
        }
        self.push(Kind::typed(vec![Part::Text(words)]));
    }

    /// Removes events that a later record has replaced. The other events keep their indexes.
    pub fn withdraw(&mut self, events: Range<usize>) {
        for event in &mut self.session.events[events] {
            event.kind = WITHDRAWN;
        }
    }

    /// Adds a tool call. Returns the index of its event, or `None` if a note does not show the
    /// call.
    pub fn call(&mut self, call: ToolUse) -> Option<usize> {
        self.session.tool_calls += 1;
        let event = call.shown_as.map(|kind| self.push(kind));
        if let Some(id) = call.id {
            self.calls.insert(id, KnownCall { event, effect: call.effect });
        }
        event
    }

    /// Returns the index of a call's event, or `None` if the call is unknown or has no event.
    pub fn event_of(&self, call: CallId) -> Option<usize> {
        self.calls.get(&call)?.event
    }

    /// Tells whether a call started a command that has not ended yet.
    pub fn is_running(&self, call: CallId) -> bool {
        self.effects.is_running(call)
    }

    /// Replaces a call's event with `finished`, the client's own record of the completed call.
    /// Later results of the call no longer change the event. Returns the call that was replaced, or
    /// `None` if the call is unknown or has no event.
    pub fn replace_call(&mut self, id: CallId, finished: Kind) -> Option<ToolUse> {
        let event = self.event_of(id)?;
        let effect = self.calls.remove(&id)?.effect;
        self.effects.stop_following(id);
        let shown_as = std::mem::replace(self.kind_mut(event), finished);
        Some(ToolUse { id: Some(id), shown_as: Some(shown_as), effect })
    }

    /// Credits `tool` with the edits, commits and pull requests that `effect` and `output` show.
    /// This is for a call that is recorded together with its output, and so has no separate result.
    pub fn credit_finished(&mut self, tool: &mut ToolCall, effect: Effect, output: String) {
        let exited_badly = tool.status == Status::Failed;
        let changes = Changes { output, exited_badly, ..Changes::default() };
        let branch = self.effects.apply(tool, None, effect, changes);
        self.record_commit_branch(branch);
    }

    /// Adds the branch that a commit was made on to the session, if `takes_branch_from_commits` is
    /// set.
    fn record_commit_branch(&mut self, branch: Option<String>) {
        if self.takes_branch_from_commits
            && let Some(branch) = branch
        {
            self.session.add_branch(branch);
        }
    }

    pub fn finish(self) -> Session {
        let mut session = self.session;
        session.events.retain(|event| !is_withdrawn(&event.kind));
        drop_repeated_schedules(&mut session);
        session
    }
}

fn is_withdrawn(kind: &Kind) -> bool {
    matches!(kind, Kind::Questions(questions) if questions.is_empty())
}

/// Removes from scheduled tasks' prompts each text that such a prompt has had before, since a task
/// sends the same prompt every time. Rewound prompts are ignored.
fn drop_repeated_schedules(session: &mut Session) {
    let mut seen = HashSet::default();
    for event in &mut session.events {
        if !event.rewound
            && let Kind::Prompt(Origin::Schedule(_), parts) = &mut event.kind
        {
            parts.retain(|part| match part {
                Part::Text(words) => seen.insert(words.clone()),
                _ => true,
            });
        }
    }
}
