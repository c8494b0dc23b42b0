//! What subagents changed. It goes on the line of the call that set them to work.
//!
//! Their records lie in files of their own or, for older clients, among the session's, and some
//! clients write both.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::fields::{Line, Top};
use super::result::{Changes, ToolReader};
use super::tools::{self, Effect};
use crate::session::{Event, Kind, SessionId, Status, Subject, Time, ToolCall};
use crate::source::git::Repositories;
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};
use crate::source::{Damage, Extras, payload, values};

/// The subagents' transcripts of the session at `path`, and their descriptions.
pub fn files(path: &Path) -> Vec<PathBuf> {
    let folder = jsonl::stem(path).map(|id| path.with_file_name(id).join("subagents"));
    let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
    let is_ours = |file: &PathBuf| agent_of(file, TRANSCRIPT).or(agent_of(file, META)).is_some();
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_ours).collect();
    files.sort();
    files
}

const TRANSCRIPT: &str = ".jsonl";
const META: &str = ".meta.json";

/// The id in `agent-<id><ending>`, compressed or not.
fn agent_of<'a>(file: &'a Path, ending: &str) -> Option<&'a str> {
    let name = file.file_name()?.to_str()?.strip_prefix("agent-")?;
    name.trim_end_matches(".zst").strip_suffix(ending)
}

/// The calls and results in one stretch of subagents' records.
#[derive(Default)]
pub struct Steps {
    tools: ToolReader,
    effects: Vec<(u64, Box<Effect>)>,
    results: Vec<Step>,
    /// Records of these sessions were copied along with a fork, and count for the original.
    copied_from: Vec<String>,
}

struct Step {
    call: u64,
    status: Status,
    changes: Option<Box<Changes>>,
    time: Option<Time>,
    /// The turn of the session in which it happened.
    turn: Option<u64>,
    /// The session's call that started the subagent.
    parent_call: Option<u64>,
}

impl Steps {
    /// `outer` is the record that carries `line`, or that line's own fields.
    pub fn read(&mut self, line: &Line<'_>, outer: &Top<'_>) {
        for block in &line.blocks {
            if block.input.is_present() {
                let call = self.tools.call(block, outer.cwd);
                self.effects.extend(call.id.zip(call.effect));
            } else if block.call_id.is_present() {
                let result = self.tools.result(block, line, Extras::default());
                self.results.extend(result.call_id.map(|call| Step {
                    call,
                    status: result.status,
                    changes: result.findings.map(|findings| Box::new(findings.changes)),
                    time: values::time(outer.timestamp),
                    turn: payload::turn_id(outer.prompt_id),
                    parent_call: tools::call_id(outer.parent_call),
                }));
            }
        }
    }

    pub fn extend(&mut self, later: Self) {
        self.effects.extend(later.effects);
        self.results.extend(later.results);
    }
}

impl Sink for Steps {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut line = Line::default();
        line.read(cursor)?;
        if !self.copied_from.iter().any(|id| line.top.session_id.is(id)) {
            self.read(&line, &line.top);
        }
        Ok(())
    }
}

/// What the client says of a subagent beside its transcript.
#[derive(Default)]
struct Meta {
    call: Option<u64>,
    parent: Option<String>,
    description: String,
}

impl Meta {
    fn read(file: &Path) -> Option<(&str, Self)> {
        let read = |meta: Json<'_>| {
            let [call, parent, description] =
                meta.pick(["toolUseId", "parentAgentId", "description"]);
            let description = description.string();
            Some(Self { call: tools::call_id(call), parent: parent.text(), description })
        };
        Some((agent_of(file, META)?, jsonl::find_map(file, read).ok()?.0?))
    }
}

/// What ties a subagent to a session's events, which are given by their index.
#[derive(Default)]
pub struct EventIndex {
    pub calls: HashMap<u64, usize>,
    /// The calls whose result names a subagent.
    pub agents: HashMap<String, Vec<usize>>,
    /// Each turn, with the number of events before it.
    pub turns: Vec<(u64, usize)>,
}

/// Work by a subagent that no call of the session started.
struct Unowned<'a> {
    turn: Range<usize>,
    meta: Option<&'a Meta>,
    work: ToolCall,
    time: Option<Time>,
}

/// Credits a session's events with its subagents' work.
pub struct Credit<'a> {
    pub events: &'a mut Vec<Event>,
    pub index: &'a EventIndex,
    pub repositories: &'a mut Repositories,
    pub copied_from: &'a [String],
}

impl Credit<'_> {
    /// `inline` are the steps that were found in the transcript at `path` itself.
    pub fn all(mut self, path: &Path, inline: Steps) -> Damage {
        let files = files(path);
        let metas: HashMap<_, _> = files.iter().filter_map(|file| Meta::read(file)).collect();
        let (mut agents, damage) = self.read_transcripts(path, &files);
        // Last, because a subagent's own file tells more of the same call.
        agents.push((String::new(), inline));

        let mut seen = HashSet::default();
        let mut unowned = Vec::new();
        for (agent, steps) in agents {
            let root = root_of(&agent, &metas);
            let meta = metas.get(root);
            let mut starters = self.index.agents.get(root).cloned().unwrap_or_default();
            starters.extend(meta.and_then(|meta| self.index.calls.get(&meta.call?)));
            starters.sort_unstable();
            let mut effects: HashMap<_, _> = steps.effects.into_iter().collect();
            for mut step in steps.results {
                // A subagent can start from a copy of the session's own history.
                let is_new = !self.index.calls.contains_key(&step.call) && seen.insert(step.call);
                let effect = effects.remove(&step.call).map(|effect| *effect);
                let Some(work) = is_new.then(|| self.work(&mut step, effect)).flatten() else {
                    continue;
                };
                match self.owner(&step, &starters) {
                    Some(event) => add_work(&mut self.events[event].kind, work, step.time),
                    None => {
                        let entry = |turn| Unowned { turn, meta, work, time: step.time };
                        unowned.extend(self.turn(&step).map(entry));
                    }
                }
            }
        }
        self.add_lines(unowned);
        damage
    }

    fn read_transcripts(&self, path: &Path, files: &[PathBuf]) -> (Vec<(String, Steps)>, Damage) {
        // Claude Code 2.0 keeps them beside the sessions.
        let ids = self.index.agents.keys().map(|id| SessionId::new(id));
        let mut beside: Vec<_> = ids
            .map(|id| path.with_file_name(format!("agent-{id}{TRANSCRIPT}")))
            .filter(|file| file.is_file())
            .collect();
        beside.sort();
        let transcripts = files.iter().chain(&beside);
        let transcripts: Vec<_> =
            transcripts.filter_map(|file| Some((agent_of(file, TRANSCRIPT)?, file))).collect();
        if transcripts.is_empty() {
            return Default::default();
        }
        let copied_from = self.copied_from;
        let read = |(agent, file): (&str, &PathBuf)| {
            let new = || Steps { copied_from: copied_from.to_vec(), ..Steps::default() };
            // An unreadable subagent file counts as damage, and does not cost the session its note.
            let unreadable = |_| (Vec::new(), Damage { broken: 1, oversized: 0 });
            let (parts, damage) = jsonl::read(file, new).unwrap_or_else(unreadable);
            let mut steps = Steps::default();
            parts.into_iter().for_each(|part| steps.extend(part));
            ((agent.to_owned(), steps), damage)
        };
        let (agents, damages): (_, Vec<_>) = transcripts.into_par_iter().map(read).unzip();
        let mut damage = Damage::default();
        damages.into_iter().for_each(|more| damage.add(more));
        (agents, damage)
    }

    /// A step as a call of its own, if it changed anything.
    fn work(&mut self, step: &mut Step, effect: Option<Effect>) -> Option<ToolCall> {
        let mut call = ToolCall { status: step.status, ..ToolCall::default() };
        step.changes.take().map(|changes| *changes).unwrap_or_default().credit(
            &mut call,
            effect,
            self.repositories,
        );
        let is_idle = call.changes().next().is_none()
            && call.commits.is_empty()
            && call.pull_requests.is_empty();
        (!is_idle).then_some(call)
    }

    /// The events of the turn that a step belongs to.
    fn turn(&self, step: &Step) -> Option<Range<usize>> {
        let turns = &self.index.turns;
        let at = turns.iter().position(|(turn, _)| Some(*turn) == step.turn)?;
        Some(turns[at].1..turns.get(at + 1).map_or(self.events.len(), |(_, end)| *end))
    }

    /// The call that caused a step: of those that started or continued its agent, the latest.
    fn owner(&self, step: &Step, starters: &[usize]) -> Option<usize> {
        if let Some(&event) = step.parent_call.and_then(|call| self.index.calls.get(&call)) {
            return Some(event);
        }
        let turn = if step.turn.is_some() { self.turn(step) } else { Some(0..self.events.len()) };
        let turn = turn.unwrap_or_default();
        let latest = |calls: &mut dyn Iterator<Item = usize>| {
            calls.reduce(|best, call| if self.events[call].time <= step.time { call } else { best })
        };
        let starts_agents = |&event: &usize| matches!(&self.events[event].kind, Kind::Tool(call) if tools::is_subagent(call));
        latest(&mut starters.iter().copied().filter(|event| turn.contains(event)))
            .or_else(|| latest(&mut starters.iter().copied()))
            .or_else(|| latest(&mut turn.clone().filter(starts_agents)))
    }

    /// Gives a line to each subagent that no call started, as when the user runs a forked skill.
    fn add_lines(&mut self, mut unowned: Vec<Unowned<'_>>) {
        unowned.retain(|entry| !entry.turn.is_empty());
        // From the end, so that a new line moves no turn that is still to come.
        unowned.sort_by_key(|entry| std::cmp::Reverse(entry.turn.start));
        let mut latest = None;
        for Unowned { turn, meta, work, time } in unowned {
            if latest.replace(turn.start) != Some(turn.start) {
                let subject = meta.map(|meta| Subject::Words(meta.description.clone()));
                let line = ToolCall::new("Agent", subject.unwrap_or_default());
                let Event { position, time, rewound, .. } = self.events[turn.start];
                let kind = Kind::Tool(Box::new(line));
                self.events.insert(turn.start + 1, Event { position, time, rewound, kind });
            }
            add_work(&mut self.events[turn.start + 1].kind, work, time);
        }
    }
}

/// The subagent that the session itself started, of which this one may be a descendant.
fn root_of<'a>(agent: &'a str, metas: &'a HashMap<&str, Meta>) -> &'a str {
    let parent = |agent: &&str| metas.get(*agent)?.parent.as_deref();
    std::iter::successors(Some(agent), parent).take(metas.len() + 1).last().unwrap_or(agent)
}

fn add_work(line: &mut Kind, work: ToolCall, time: Option<Time>) {
    if let Kind::Tool(call) = line {
        call.absorb(work, time);
    }
}
