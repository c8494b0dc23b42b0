//! Plays the records in order into a [`Session`], and credits a subagent's work to its line.

use foldhash::{HashMap, HashSet};

use super::record::{Body, Context, Record};
use super::result::ToolResult;
use super::tools::{Call, Role};
use super::{asking, edits};
use crate::session::{Kind, Origin, RecordId, Session, Status, Subject, Time, Tokens, ToolCall};
use crate::source::git::{Intent, Outcome, Repositories};

pub fn fold(records: impl Iterator<Item = Record>) -> Session {
    let (mut fold, mut seen) = (Fold::default(), HashSet::default());
    records
        .filter(|record| record.id.is_none_or(|id| seen.insert(id)))
        .for_each(|record| fold.record(record));
    let Fold { mut session, total, .. } = fold;
    if total.output > session.tokens.output {
        session.tokens = total;
    }
    session
}

#[derive(Default)]
struct Fold {
    session: Session,
    time: Option<Time>,
    /// The event that shows each call and each subagent, by id.
    events: HashMap<String, usize>,
    /// The calls that await their result.
    open: HashMap<String, Open>,
    /// The latest command of each shell.
    shells: HashMap<String, (Line, Intent)>,
    repositories: Repositories,
    turn_ended: bool,
    total: Tokens,
}

struct Open {
    role: Role,
    line: Option<Line>,
    /// The call itself, if a subagent made it and so no event holds it.
    work: ToolCall,
}

/// Where a call's work is shown.
#[derive(Clone, Copy)]
struct Line {
    event: usize,
    /// The event is not the call itself, but the subagent that made it.
    is_delegated: bool,
}

impl Fold {
    fn record(&mut self, Record { id, time, subagent, body }: Record) {
        self.time = time;
        let by_place = || RecordId::of(&self.session.records.len().to_le_bytes());
        self.session.records.push(id.unwrap_or_else(by_place));
        match (body, subagent) {
            (Body::Usage(tokens), _) => self.session.tokens = self.session.tokens.plus(tokens),
            (Body::Result(result), _) => self.result(*result),
            (body, Some(subagent)) => self.delegated(body, subagent),
            (body, None) => self.own(body),
        }
    }

    fn own(&mut self, body: Body) {
        match body {
            Body::Context(id, context) => {
                if let Some(id) = id.filter(|_| self.session.id.as_str().is_empty()) {
                    self.session.id = id;
                }
                self.context(*context);
            }
            Body::ForkOf(original) => self.session.continues = Some(original),
            Body::Said(kind) => _ = self.push(kind),
            Body::Reply { text, model, ends_turn } => {
                self.session.add_model(&model);
                if !text.is_empty() {
                    self.push(Kind::Reply(text));
                }
                self.turn_ended = ends_turn;
            }
            Body::Call(call) => self.call(*call),
            Body::PlanShown { call, text } => {
                if let Some(Kind::Plan(plan)) = self.shown_as(&call) {
                    plan.text = text;
                }
            }
            // A notice is shown only where it opens a turn, to explain the reply that follows.
            Body::Notice(work) if self.turn_ended => {
                self.push(Kind::Prompt(Origin::Background(work), Vec::new()));
            }
            Body::TotalUsage(tokens) => self.total = tokens,
            Body::Notice(_) | Body::SubagentStarted { .. } | Body::Result(_) | Body::Usage(_) => {}
        }
    }

    /// Of a subagent's records, only its changes and its last words count.
    fn delegated(&mut self, body: Body, subagent: String) {
        match body {
            Body::SubagentStarted { call } => {
                let event = self.events.get(&call).copied();
                self.events.extend(event.map(|event| (subagent, event)));
            }
            Body::Call(call) => {
                let Some(&event) = self.events.get(&subagent) else { return };
                let work = match call.kind {
                    Some(Kind::Tool(tool)) => *tool,
                    _ => ToolCall::default(),
                };
                // A subagent's own subagents belong to the same line.
                self.events.insert(call.id.clone(), event);
                let line = Some(Line { event, is_delegated: true });
                self.open.insert(call.id, Open { role: call.role, line, work });
            }
            Body::Reply { text, ends_turn: true, .. } if !text.is_empty() => {
                if let Some(Kind::Tool(tool)) = self.shown_as(&subagent) {
                    tool.report = Some(text);
                }
            }
            _ => {}
        }
    }

    fn push(&mut self, kind: Kind) -> usize {
        self.turn_ended = false;
        self.session.push(self.time, kind)
    }

    fn shown_as(&mut self, id: &str) -> Option<&mut Kind> {
        Some(&mut self.session.events[*self.events.get(id)?].kind)
    }

    fn context(&mut self, Context { cwd, branch, git }: Context) {
        let session = &mut self.session;
        if session.cwd.is_none() || session.cwd == cwd && session.git.checkout.is_none() {
            let is_repository = git.checkout.is_some();
            self.repositories =
                Repositories::new(cwd.as_deref().unwrap_or_default(), is_repository);
            (session.cwd, session.git) = (cwd, git);
        } else {
            session.later_cwds.extend(cwd);
        }
        branch.into_iter().for_each(|branch| session.add_branch(branch));
    }

    fn call(&mut self, Call { id, kind, role }: Call) {
        self.session.tool_calls += 1;
        let repeats_reply = |kind: &Kind| match (kind, self.session.last_kind()) {
            (Kind::Reply(summary), Some(Kind::Reply(reply))) => reply.contains(summary.trim()),
            _ => false,
        };
        let event = kind.filter(|kind| !repeats_reply(kind)).map(|kind| self.push(kind));
        self.events.extend(event.map(|event| (id.clone(), event)));
        let line = event.map(|event| Line { event, is_delegated: false });
        self.open.insert(id, Open { role, line, work: ToolCall::default() });
    }

    fn result(&mut self, mut result: ToolResult) {
        let Some(Open { role, line, work }) = self.open.remove(&result.call) else {
            return;
        };
        let is_command = matches!(role, Role::Command(_) | Role::Poll(_));
        if is_command && result.exited_badly {
            result.status = Status::Failed;
        }
        let feedback = result.feedback.take();
        match (role, line) {
            (Role::Poll(shell), _) => {
                let has_news = result.status == Status::Done || result.exited_badly;
                if let Some((line, intent)) = self.shells.get(&shell).filter(|_| has_news).cloned()
                {
                    self.complete_call(line, &intent, ToolCall::default(), result);
                }
            }
            (Role::Form(fields), Some(line)) => self.answered(line, &fields, result),
            (Role::Command(script), Some(line)) => {
                let cwd = self.session.later_cwds.last().or(self.session.cwd.as_ref());
                let intent =
                    Intent::of_command(&script, cwd.map_or("", |cwd| cwd)).unwrap_or_default();
                self.shells
                    .extend(result.shell.take().map(|shell| (shell, (line, intent.clone()))));
                self.complete_call(line, &intent, work, result);
            }
            (Role::Plain(intent), Some(line)) => self.complete_call(line, &intent, work, result),
            (_, None) => {}
        }
        if let Some(words) = feedback {
            self.session.push_feedback(self.time, words);
            self.turn_ended = false;
        }
    }

    fn complete_call(
        &mut self,
        line: Line,
        intent: &Intent,
        mut work: ToolCall,
        result: ToolResult,
    ) {
        let event = &mut self.session.events[line.event];
        let tool = match &mut event.kind {
            Kind::Tool(tool) => tool,
            Kind::Plan(plan) => {
                plan.verdict = result.verdict.unwrap_or(plan.verdict);
                return event.position = self.session.records.len();
            }
            _ => return,
        };
        work.status = result.status;
        let call = if line.is_delegated { &mut work } else { &mut **tool };
        call.status = result.status;
        if let (Subject::Edits(edits), Some(diff)) = (&mut call.subject, &result.diff)
            && let [edit] = &mut edits[..]
        {
            edits::correct(edit, diff);
        }
        let outcome =
            Outcome { output: &result.output, commit: None, is_running: result.is_running };
        self.repositories.credit(&mut work, intent, &outcome);
        tool.absorb(work, self.time);
    }

    fn answered(&mut self, line: Line, fields: &[asking::Field], result: ToolResult) {
        let event = &mut self.session.events[line.event];
        let Kind::Questions(questions) = &mut event.kind else { return };
        event.position = self.session.records.len();
        if let Some(response) = &result.answer {
            asking::answer(questions, fields, response);
        } else if result.status == Status::Failed {
            // The user never saw it.
            let failed =
                ToolCall { status: result.status, ..ToolCall::new("ask_user", Subject::None) };
            event.kind = Kind::Tool(Box::new(failed));
        }
    }
}
