//! Plays a session's rollouts in order into a [`Session`], showing each tool call once.

use foldhash::{HashMap, HashSet};

use super::output::Output;
use super::record::{Body, Record};
use super::tools::{AGENT, Call, SCRIPT};
use super::typed::Message;
use crate::session::{
    Command, Kind, Origin, Part, Question, Session, SessionId, Subject, Time, Tokens, ToolCall,
};
use crate::source::git::{Intent, Outcome, Repositories};

const GOAL: &str = "/goal";

#[derive(Default)]
pub struct Fold {
    session: Session,
    /// The folder of the current turn.
    cwd: String,
    repositories: Repositories,
    /// Calls that have no item yet. An item is the screen's record of a call, and replaces its
    /// line.
    open_calls: HashMap<String, OpenCall>,
    /// The script that is running.
    script: Option<String>,
    /// The call that started each command which is still running.
    processes: HashMap<u64, String>,
    /// The command that each call of `write_stdin` is for.
    polls: HashMap<String, u64>,
    /// The ids of the items shown, for a call that is recorded after its item.
    items: HashSet<String>,
    /// Each subagent, with the event that started it.
    threads: Vec<(SessionId, usize)>,
    last_prompt: usize,
    /// The latest goal, and whether it has been reached.
    goal: Option<(String, bool)>,
    /// How many events repeat a question in order to show its late answer.
    late_answers: usize,
    /// How many events were imported from another agent.
    pub imported: Option<usize>,
    /// What the running total stood at before this session, which for a fork is its parent's.
    inherited: Option<Tokens>,
}

struct OpenCall {
    event: usize,
    intent: Option<Box<Intent>>,
    /// What it has printed so far, if that may announce a commit or a pull request.
    output: String,
    question_ids: Vec<String>,
}

impl Fold {
    pub fn new(cwd: &str, repositories: Repositories) -> Self {
        Self { cwd: cwd.to_owned(), repositories, ..Self::default() }
    }

    /// Plays one file, whose records from the ordinal `live_until` on were rewound.
    pub fn file(&mut self, records: impl Iterator<Item = Record>, live_until: u64) {
        for record in records {
            let known = self.session.events.len();
            if !matches!(record.body, Body::Branch(_) | Body::Name(_)) {
                self.session.records.push(record.id);
            }
            self.record(record.body, record.time);
            for event in &mut self.session.events[known..] {
                event.rewound |= record.ordinal >= live_until;
            }
        }
    }

    /// The session, and each of its subagents with the event that started it.
    pub fn finish(mut self) -> (Session, Vec<(SessionId, usize)>) {
        let calls = self
            .session
            .events
            .iter()
            .filter(|e| matches!(e.kind, Kind::Tool(_) | Kind::Questions(_)));
        self.session.tool_calls = calls.count().saturating_sub(self.late_answers) as u64;
        (self.session, self.threads)
    }

    fn record(&mut self, body: Body, time: Option<Time>) {
        match body {
            Body::Said(kind) => self.said(kind, time),
            Body::Message(message) => self.message(*message, time),
            Body::Goal { objective, is_complete } => self.goal(objective, is_complete, time),
            Body::GoalTurn if matches!(self.session.last_kind(), Some(Kind::Prompt(..))) => {}
            Body::GoalTurn => self.said(Kind::Prompt(Origin::Schedule(GOAL.into()), vec![]), time),
            Body::Imported => self.imported = Some(self.session.events.len()),
            Body::Call(call) => self.call(*call, time),
            Body::Item(item) => self.item(*item, time),
            Body::Search(item) if self.script.is_some() => self.item(*item, time),
            Body::Search(_) => {}
            Body::Output(output) => self.output(*output),
            Body::Branch(branch) => self.session.add_branch(branch),
            Body::Name(name) => self.session.title = Some(name),
            Body::Report { task, text } => self.report(task, text),
            Body::RolledBack(turns) => self.roll_back(turns),
            Body::Turn { model, cwd } => {
                self.session.add_model(&model);
                cwd.iter().for_each(|cwd| self.cwd.clone_from(cwd));
                self.session.cwd = self.session.cwd.take().or_else(|| cwd.clone());
                let later_cwds = &mut self.session.later_cwds;
                let new = cwd.filter(|cwd| !later_cwds.contains(cwd));
                later_cwds.extend(new);
            }
            Body::Tokens { total, last } => {
                let inherited = self.inherited.get_or_insert(total.minus(last.unwrap_or(total)));
                self.session.tokens = total.minus(*inherited);
            }
        }
    }

    fn said(&mut self, kind: Kind, time: Option<Time>) {
        if kind.is_typed() {
            // A command can outlast the message that is typed while it runs.
            let previous = std::mem::replace(&mut self.last_prompt, self.session.events.len());
            let is_running = |id: &String| self.processes.values().any(|call| call == id);
            self.open_calls.retain(|id, open| open.event >= previous || is_running(id));
        }
        self.session.push(time, kind);
    }

    fn message(&mut self, message: Message, time: Option<Time>) {
        let Message { origin, parts, mut answers } = message;
        if !answers.is_empty() {
            // The question moves down to its answer, since the reply follows from that.
            for answered in &mut answers {
                answered.options =
                    self.take_open_question(&answered.text).unwrap_or_default().options;
            }
            self.session.push(time, Kind::Questions(answers));
            self.late_answers += 1;
        }
        if origin != Origin::User || !parts.is_empty() {
            self.said(Kind::Prompt(origin, parts), time);
        }
    }

    fn take_open_question(&mut self, text: &str) -> Option<Question> {
        self.session.events.iter_mut().rev().find_map(|event| {
            let Kind::Questions(questions) = &mut event.kind else { return None };
            let at =
                questions.iter().position(|open| open.answer.is_none() && open.text == text)?;
            Some(questions.remove(at))
        })
    }

    /// What the user gives to `/goal` is recorded in no message.
    fn goal(&mut self, objective: String, is_complete: bool, time: Option<Time>) {
        let previous = self.goal.replace((objective.clone(), is_complete));
        let is_known = previous.is_some_and(|(known, was_complete)| {
            known == objective && (is_complete || !was_complete)
        });
        let is_shown = match self.session.last_kind() {
            Some(Kind::Tool(call)) => call.name == "create_goal",
            Some(Kind::Prompt(_, parts)) => {
                matches!(&parts[..], [Part::Text(words), ..] if words.contains(&objective))
            }
            _ => false,
        };
        if !is_known && !is_shown {
            let command = Command { name: GOAL.to_owned(), arguments: objective };
            self.said(Kind::typed(vec![Part::Command(command)]), time);
        }
    }

    fn call(&mut self, call: Call, time: Option<Time>) {
        let repeats_last_item = call.id.is_empty()
            && self.session.last_kind().is_some_and(|last| has_subject_of(last, &call));
        self.polls.extend(call.process.map(|process| (call.id.clone(), process)));
        if call.is_poll || self.items.contains(&call.id) || repeats_last_item {
            return;
        }
        let intent = call.intent(&self.cwd).map(Box::new);
        let (question_ids, questions): (Vec<_>, Vec<_>) = call.questions.into_iter().unzip();
        let kind = if questions.is_empty() {
            Kind::Tool(Box::new(call.tool))
        } else {
            Kind::Questions(questions)
        };
        let event = self.session.push(time, kind);
        self.script = call.is_script.then(|| call.id.clone());
        self.open_calls
            .insert(call.id, OpenCall { event, intent, output: String::new(), question_ids });
    }

    fn item(&mut self, mut item: Call, time: Option<Time>) {
        if let Some(intent) = item.intent(&self.cwd) {
            let outcome = Outcome { output: &item.output, ..Outcome::default() };
            let branch = self.repositories.credit(&mut item.tool, &intent, &outcome);
            branch.into_iter().for_each(|branch| self.session.add_branch(branch));
        }
        // A slow command's item arrives during a later call, so match by subject before assuming
        // that it belongs to the running script.
        let has_subject =
            |open: &OpenCall| has_subject_of(&self.session.events[open.event].kind, &item);
        let same_subject = self
            .open_calls
            .iter()
            .filter(|(_, open)| has_subject(open))
            .max_by_key(|(_, open)| open.event);
        let known = [Some(&item.id), same_subject.map(|(id, _)| id)];
        let known =
            known.into_iter().flatten().find(|id| self.open_calls.contains_key(*id)).cloned();
        let kind = Kind::Tool(Box::new(item.tool));
        let event = match known.and_then(|id| self.open_calls.remove(&id)) {
            Some(open) => {
                self.session.events[open.event].kind = kind;
                open.event
            }
            None => self.record_script_action(kind, time),
        };
        self.threads.extend(item.thread.zip(Some(event)));
        if !item.id.is_empty() {
            self.items.insert(item.id);
        }
    }

    /// Shows a script's first action on the script's line. If that line stood for another action,
    /// it is added again after this one.
    fn record_script_action(&mut self, action: Kind, time: Option<Time>) -> usize {
        let Some((id, open)) = self.script.as_ref().and_then(|id| self.open_calls.remove_entry(id))
        else {
            return self.session.push(time, action);
        };
        let place = open.event;
        let line = &mut self.session.events[open.event].kind;
        let own = std::mem::replace(line, action);
        if let (Kind::Tool(script), Kind::Tool(action)) = (&own, line)
            && script.name != SCRIPT
            && script.name != action.name
        {
            let event = self.session.push(time, own);
            self.open_calls.insert(id, OpenCall { event, ..open });
        }
        place
    }

    fn output(&mut self, output: Output) {
        self.script.take_if(|script| *script == output.call_id);
        // What a slow command goes on to print belongs to the call that started it.
        let starter = self.polls.remove(&output.call_id).and_then(|n| self.processes.remove(&n));
        let call_id = starter.unwrap_or(output.call_id);
        self.processes.extend(output.process.map(|process| (process, call_id.clone())));
        let Some(open) = self.open_calls.get_mut(&call_id) else { return };
        self.threads.extend(output.thread.zip(Some(open.event)));
        let event = &mut self.session.events[open.event];
        match &mut event.kind {
            Kind::Tool(tool) => {
                tool.status = output.status;
                let Some(intent) = &open.intent else { return };
                open.output.extend([&output.text, "\n"]);
                let is_running = output.process.is_some();
                let outcome = Outcome { output: &open.output, commit: None, is_running };
                let branch = self.repositories.credit(tool, intent, &outcome);
                branch.into_iter().for_each(|branch| self.session.add_branch(branch));
            }
            Kind::Questions(questions) => {
                event.position = self.session.records.len();
                for (id, answer) in output.answers {
                    let at = open.question_ids.iter().position(|known| *known == id);
                    if let Some(question) = at.and_then(|at| questions.get_mut(at)) {
                        question.answer = Some(answer);
                    }
                }
            }
            _ => {}
        }
    }

    fn report(&mut self, task: String, text: String) {
        let subject = Subject::Words(task);
        let is_its_line = |tool: &ToolCall| tool.name == AGENT && tool.subject == subject;
        for event in self.session.events.iter_mut().rev() {
            if let Kind::Tool(tool) = &mut event.kind
                && is_its_line(tool)
            {
                return tool.report = Some(text);
            }
        }
    }

    fn roll_back(&mut self, mut turns: u64) {
        for event in self.session.events.iter_mut().rev().filter(|event| !event.rewound) {
            if turns == 0 {
                return;
            }
            event.rewound = true;
            turns -= u64::from(event.kind.is_typed());
        }
    }
}

fn has_subject_of(kind: &Kind, call: &Call) -> bool {
    matches!(kind, Kind::Tool(tool) if tool.subject == call.tool.subject)
}
