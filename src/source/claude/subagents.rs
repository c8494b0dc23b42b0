//! Reads what Claude Code's subagents did, and credits it to the tool call that started each
//! subagent.
//!
//! A subagent's records are in a file of its own or, with older versions of Claude Code, among the
//! session's records. Some versions write both.
//!
//! A step is one tool call of a subagent, with its result. Work is a step that changed a file, made
//! a commit or a pull request, or printed a credential. To credit a call with work is to add those
//! changes to the call. The session's events, such as its calls, are referred to by index.

use std::cmp::Reverse;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::fields::{RawRecord, RecordFields};
use super::result::ToolReader;
use super::tools;
use crate::session::{SessionId, Subject, Time, ToolCall};
use crate::source::builder::{CallId, Effect, SessionBuilder, ToolResult, ToolUse};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};
use crate::source::{Damage, Extras, payload, values};

const TRANSCRIPT_SUFFIX: &str = ".jsonl";
const DESCRIPTION_SUFFIX: &str = ".meta.json";

/// Returns the subagents' transcripts and `.meta.json` files in `<session id>/subagents/`, a folder
/// beside the session's transcript at `path`.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let Some(id) = jsonl::stem(path) else { return Vec::new() };
    let Ok(entries) = fs::read_dir(path.with_file_name(id).join("subagents")) else {
        return Vec::new();
    };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.retain(|file| {
        agent_id_in(file, TRANSCRIPT_SUFFIX).or(agent_id_in(file, DESCRIPTION_SUFFIX)).is_some()
    });
    files.sort();
    files
}

/// Returns the subagents' transcripts that lie beside the session's own file, where Claude Code 2.0
/// keeps them.
pub fn files_beside(path: &Path, builder: &SessionBuilder) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for (agent, _) in builder.subagents() {
        files.push(
            path.with_file_name(format!("agent-{}{TRANSCRIPT_SUFFIX}", SessionId::new(agent))),
        );
    }
    files.sort();
    files.dedup();
    files.retain(|file| file.is_file());
    files
}

/// Returns the id in a file name of the form `agent-<id><suffix>`, which may be followed by `.zst`.
fn agent_id_in<'a>(file: &'a Path, suffix: &str) -> Option<&'a str> {
    let name = file.file_name()?.to_str()?.strip_prefix("agent-")?;
    name.trim_end_matches(".zst").strip_suffix(suffix)
}

/// The subagents' tool calls and results that were read from a file, or from a part of one.
#[derive(Default)]
pub struct SubagentSteps {
    tools: ToolReader,
    calls: Vec<ToolUse>,
    results: Vec<(ToolResult, StepOrigin)>,
    /// The ids of the sessions that the main session was forked from. When a subagent's own file is
    /// read, records that have one of these session ids are skipped.
    copied_from: Vec<String>,
}

/// When a subagent's step happened, and which turn and call of the session it belongs to.
struct StepOrigin {
    time: Option<Time>,
    /// The hashed id of the session's turn in which the step happened.
    turn: Option<u64>,
    /// The session's call that started the subagent.
    parent_call: Option<CallId>,
}

impl SubagentSteps {
    /// Collects the results in `raw`, and the calls that have an effect to track, such as an edit.
    /// `outer` has the fields of the `progress` record that wraps `raw`, or the fields of `raw`
    /// itself if nothing wraps it.
    pub fn read(&mut self, raw: &RawRecord<'_>, outer: &RecordFields<'_>) {
        for block in &raw.blocks {
            if block.input.is_present() {
                let call = self.tools.read_call(block, outer.cwd);
                if !matches!(call.effect, Effect::None) {
                    self.calls.push(ToolUse { shown_as: None, ..call });
                }
            } else if block.call_id.is_present() {
                let origin = StepOrigin {
                    time: values::time(outer.timestamp),
                    turn: payload::turn_id(outer.prompt_id),
                    parent_call: CallId::read(outer.parent_call),
                };
                self.results.push((self.tools.read_result(block, raw, Extras::default()), origin));
            }
        }
    }

    /// Adds the steps of a later part of the file.
    pub fn extend(&mut self, mut later: Self) {
        for call in &mut later.calls {
            later.tools.fill_in_pending_edit(call);
        }
        self.calls.extend(later.calls);
        self.results.extend(later.results);
    }

    /// Reads a subagent's own transcript, and counts the lines that had to be skipped. An
    /// unreadable file counts as one such line and is not an error, so the session still gets its
    /// note.
    fn of_file(file: &Path, copied_from: &[String]) -> (Self, Damage) {
        let mut steps = Self::default();
        match jsonl::read(file, || Self { copied_from: copied_from.to_vec(), ..Self::default() }) {
            Ok((parts, damage)) => {
                for part in parts {
                    steps.extend(part);
                }
                (steps, damage)
            }
            Err(_) => (steps, Damage { broken: 1, oversized: 0 }),
        }
    }
}

impl Sink for SubagentSteps {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut raw = RawRecord::default();
        raw.read(cursor)?;
        if !self.copied_from.iter().any(|id| raw.fields.session_id.is(id)) {
            self.read(&raw, &raw.fields);
        }
        Ok(())
    }
}

/// The contents of a subagent's `.meta.json` file.
struct SubagentDescription {
    /// The call that started the subagent.
    call: Option<CallId>,
    /// The id of the subagent that started this one, if the session itself did not.
    parent_agent: Option<String>,
    /// A short description of what the subagent was asked to do.
    task: String,
}

impl SubagentDescription {
    fn read(json: Json<'_>) -> Option<Self> {
        let [call, parent, task] = json.pick(["toolUseId", "parentAgentId", "description"]);
        Some(Self { call: CallId::read(call), parent_agent: parent.text(), task: task.string() })
    }
}

/// A turn's hashed id, and the index of its first event.
pub struct TurnStart {
    pub id: u64,
    pub event: usize,
}

/// Work that no call of the session could be credited with.
struct UnclaimedWork {
    /// The index of the first event of the turn in which the work happened.
    turn_start: usize,
    /// A short description of what the subagent was asked to do.
    task: Option<String>,
    work: ToolCall,
    time: Option<Time>,
}

/// Credits a session's calls with the work of its subagents.
pub struct SubagentCredit<'a> {
    builder: &'a mut SessionBuilder,
    turns: &'a [TurnStart],
    /// The event index of each call that starts a subagent, in order.
    subagent_starts: Vec<usize>,
    /// Each subagent's description, by the subagent's id.
    descriptions: HashMap<String, SubagentDescription>,
    /// The subagents' calls whose results have been handled. A step that is recorded twice counts
    /// once.
    seen_calls: HashSet<CallId>,
    unclaimed: Vec<UnclaimedWork>,
}

impl<'a> SubagentCredit<'a> {
    pub fn new(builder: &'a mut SessionBuilder, turns: &'a [TurnStart]) -> Self {
        let mut subagent_starts = Vec::new();
        for (index, event) in builder.events().iter().enumerate() {
            if tools::starts_subagent(&event.kind) {
                subagent_starts.push(index);
            }
        }
        Self {
            builder,
            turns,
            subagent_starts,
            descriptions: HashMap::default(),
            seen_calls: HashSet::default(),
            unclaimed: Vec::new(),
        }
    }

    /// Credits the work in the subagents' `files`, and then that in `inline`, the steps that were
    /// among the session's own records. If a step is in both, the file has more detail, so the
    /// files come first. Records in the files that belong to a session in `copied_from` are
    /// skipped. Returns the counts of unreadable lines.
    pub fn credit_all(
        mut self,
        files: &[PathBuf],
        inline: SubagentSteps,
        copied_from: &[String],
    ) -> Damage {
        let mut transcripts = Vec::new();
        for file in files {
            if let Some(agent) = agent_id_in(file, DESCRIPTION_SUFFIX)
                && let Ok((Some(description), _)) = jsonl::find_map(file, SubagentDescription::read)
            {
                self.descriptions.insert(agent.to_owned(), description);
            } else if agent_id_in(file, TRANSCRIPT_SUFFIX).is_some() {
                transcripts.push(file.as_path());
            }
        }
        let read = jsonl::map_files(&transcripts, |file| SubagentSteps::of_file(file, copied_from));
        let mut damage = Damage::default();
        for (file, (steps, more_damage)) in transcripts.iter().zip(read) {
            self.credit_agent(agent_id_in(file, TRANSCRIPT_SUFFIX).unwrap_or_default(), steps);
            damage.add(more_damage);
        }
        self.credit_agent("", inline);
        self.add_calls_for_unclaimed_work();
        damage
    }

    /// Credits the work in the steps of the subagent with the id `agent`, which is empty if
    /// unknown.
    fn credit_agent(&mut self, agent: &str, steps: SubagentSteps) {
        let root = self.top_level_ancestor(agent);
        let starting_calls = self.calls_that_started(&root);
        for call in steps.calls {
            self.builder.subagent_call(call);
        }
        for (result, origin) in steps.results {
            let Some(call) = result.call else { continue };
            // A subagent's records can start with a copy of the session's history. The calls in
            // that copy are the session's own, and are skipped.
            if self.builder.event_of(call).is_some() || !self.seen_calls.insert(call) {
                continue;
            }
            let Some(work) = self.builder.subagent_result(result) else { continue };
            if let Some(event) = self.delegating_call(&origin, &starting_calls) {
                self.builder.credit_subagent(event, work, origin.time);
            } else if let Some(turn_start) = self.events_of_turn(origin.turn).next() {
                let task = self.descriptions.get(&root).map(|it| it.task.clone());
                self.unclaimed.push(UnclaimedWork { turn_start, task, work, time: origin.time });
            }
        }
    }

    /// Follows the parents of the subagent `agent` up to the one that the session itself started,
    /// and returns that one's id. It is `agent` itself if `agent` has no parent.
    fn top_level_ancestor(&self, agent: &str) -> String {
        let mut root = agent;
        // The number of rounds is limited in case the parents form a cycle.
        for _ in 0..self.descriptions.len() {
            match self.descriptions.get(root).and_then(|it| it.parent_agent.as_deref()) {
                Some(parent) => root = parent,
                None => break,
            }
        }
        root.to_owned()
    }

    /// Returns the events of the calls that started or continued a subagent, in order.
    fn calls_that_started(&self, agent: &str) -> Vec<usize> {
        let linked = self.builder.subagents().iter().filter(|(id, _)| id == agent);
        let mut events: Vec<_> = linked.map(|(_, event)| *event).collect();
        if let Some(call) = self.descriptions.get(agent).and_then(|description| description.call) {
            events.extend(self.builder.event_of(call));
        }
        events.sort_unstable();
        events
    }

    /// Returns the indexes of a turn's events, or an empty range if the session has no such turn.
    fn events_of_turn(&self, id: Option<u64>) -> Range<usize> {
        let Some(index) = self.turns.iter().position(|turn| Some(turn.id) == id) else {
            return 0..0;
        };
        let end = self.turns.get(index + 1).map_or(self.builder.events().len(), |next| next.event);
        self.turns[index].event..end
    }

    /// Returns the event of the session's call to credit with a step. `starting_calls` are the
    /// events of the calls that started or continued the step's subagent.
    ///
    /// In order of preference, the result is the call that the step names, one of `starting_calls`
    /// in the step's turn, one of `starting_calls` in any turn, or a call in the step's turn that
    /// starts any subagent. Among several, the latest that is not after the step is preferred. If
    /// the step names no turn, the whole session counts as its turn.
    fn delegating_call(&self, origin: &StepOrigin, starting_calls: &[usize]) -> Option<usize> {
        let builder = &*self.builder;
        if let Some(event) = origin.parent_call.and_then(|call| builder.event_of(call)) {
            return Some(event);
        }
        let turn = match origin.turn {
            Some(_) => self.events_of_turn(origin.turn),
            None => 0..builder.events().len(),
        };
        let mut calls: Vec<_> =
            starting_calls.iter().copied().filter(|it| turn.contains(it)).collect();
        if calls.is_empty() {
            calls = starting_calls.to_vec();
        }
        if calls.is_empty() {
            calls = self.subagent_starts.iter().copied().filter(|it| turn.contains(it)).collect();
        }
        builder.latest_call(calls, origin.time)
    }

    /// Inserts one made-up `Agent` call into each turn that has unclaimed work, and credits that
    /// call with the work. Such work arises when the user runs a skill that is set to run in a
    /// subagent.
    fn add_calls_for_unclaimed_work(mut self) {
        // The last turn comes first, because an insertion shifts the indexes of later events.
        self.unclaimed.sort_by_key(|unclaimed| Reverse(unclaimed.turn_start));
        let mut turn_with_added_call = None;
        for UnclaimedWork { turn_start, task, work, time } in self.unclaimed {
            if turn_with_added_call != Some(turn_start) {
                let subject = task.map(Subject::Words).unwrap_or_default();
                self.builder.insert_after(turn_start, ToolCall::new("Agent", subject));
                turn_with_added_call = Some(turn_start);
            }
            self.builder.credit_subagent(turn_start + 1, work, time);
        }
    }
}
