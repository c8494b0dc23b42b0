//! Gives the events of a Copilot log to the session builder, in order.
//!
//! The builder keeps the session's own list of events (prompts, replies, tool calls), and an event
//! index is a position in that list. A subagent's calls get no events. Their edits and commits are
//! added to the main agent's call that started the subagent.

use foldhash::HashMap;

use super::form::QuestionForm;
use super::record::{LogContent, LogEvent, WorkingContext};
use super::result::CopilotResult;
use super::tools::CopilotCall;
use crate::session::{Kind, Origin, Session, Subject, Time, Tokens};
use crate::source::builder::{CallId, Effect, SessionBuilder};
use crate::source::shell::ShellIntent;

#[derive(Default)]
pub struct CopilotTranslator {
    builder: SessionBuilder,
    /// Maps the id of a subagent, or of one of its calls, to the event index of the main agent's
    /// call that started the subagent.
    starting_events: HashMap<CallId, usize>,
    /// The questions of each `ask_user` call that has no result yet.
    forms: HashMap<CallId, QuestionForm>,
    /// How many events the session had just after the latest reply, if that reply ended its turn.
    events_at_end_of_turn: Option<usize>,
    /// The latest total in the log. It replaces the sum over single requests if it has more output
    /// tokens.
    total_tokens: Tokens,
}

impl CopilotTranslator {
    /// Adds a log event to the session, unless an event with the same id was added before.
    pub fn add_event(&mut self, event: LogEvent) {
        if event.id.is_some_and(|id| self.builder.is_repeat(id)) {
            return;
        }
        let id = event.id.unwrap_or_else(|| self.builder.id_by_place());
        self.builder.start_record(id, event.time);
        match (event.content, event.subagent) {
            (LogContent::Usage(tokens), _) => {
                self.builder.session.tokens = self.builder.session.tokens.plus(tokens);
            }
            (LogContent::Result(result), _) => self.apply_result(*result, event.time),
            (content, Some(subagent)) => self.add_subagent_event(content, subagent),
            (content, None) => self.add_main_agent_event(content),
        }
    }

    pub fn finish(self) -> Session {
        let mut session = self.builder.finish();
        if self.total_tokens.output > session.tokens.output {
            session.tokens = self.total_tokens;
        }
        session
    }

    /// Adds an event of the main agent, as opposed to a subagent.
    fn add_main_agent_event(&mut self, content: LogContent) {
        let session = &mut self.builder.session;
        match content {
            LogContent::Context(id, context) => {
                if let Some(id) = id
                    && session.id.as_str().is_empty()
                {
                    session.id = id;
                }
                self.apply_context(*context);
            }
            LogContent::ForkOf(original) => session.continues = Some(original),
            LogContent::Event(kind) => {
                self.builder.push(kind);
            }
            LogContent::Reply { text, model, ends_turn } => {
                session.add_model(&model);
                if !text.is_empty() {
                    self.builder.push(Kind::Reply(text));
                }
                let events = self.builder.events().len();
                self.events_at_end_of_turn = if ends_turn { Some(events) } else { None };
            }
            LogContent::Call(call) => self.add_call(*call),
            LogContent::PlanShown { call, text } => {
                if let Some(event) = self.builder.event_of(call)
                    && let Kind::Plan(plan) = self.builder.kind_mut(event)
                {
                    plan.text = text;
                }
            }
            LogContent::BackgroundEnded(work) => {
                // The notice that a background task has ended is shown only if it starts a new
                // turn, where it explains why a reply follows with no prompt.
                if self.events_at_end_of_turn == Some(session.events.len()) {
                    self.builder.push(Kind::Prompt(Origin::Background(work), Vec::new()));
                }
            }
            LogContent::TotalUsage(tokens) => self.total_tokens = tokens,
            LogContent::SubagentStarted { .. } | LogContent::Result(_) | LogContent::Usage(_) => {}
        }
    }

    /// Applies a subagent's event. Only its start, its tool calls and its final report are used.
    fn add_subagent_event(&mut self, content: LogContent, subagent: CallId) {
        match content {
            LogContent::SubagentStarted { call } => {
                if let Some(event) = self.event_index_of(call) {
                    self.starting_events.insert(subagent, event);
                }
            }
            LogContent::Call(mut call) => {
                let Some(event) = self.event_index_of(subagent) else { return };
                self.set_shell_effect(&mut call);
                // The call's result, and the work of any nested subagent that the call starts, are
                // added to the same event.
                self.starting_events.insert(call.id, event);
                self.builder.subagent_call(call.tool_use);
            }
            LogContent::Reply { text, ends_turn: true, .. } if !text.is_empty() => {
                if let Some(event) = self.event_index_of(subagent) {
                    self.builder.set_report(event, text);
                }
            }
            _ => {}
        }
    }

    /// Returns the index of the event that shows a call, or that a subagent's work is added to.
    fn event_index_of(&self, id: CallId) -> Option<usize> {
        self.starting_events.get(&id).copied().or_else(|| self.builder.event_of(id))
    }

    /// Adds a branch and a working directory to the session. The first directory becomes the
    /// session's own, with its Git details. If that directory had no repository and comes again,
    /// its Git details are set anew.
    pub fn apply_context(&mut self, context: WorkingContext) {
        let WorkingContext { cwd, branch, git } = context;
        let session = &mut self.builder.session;
        if let Some(branch) = branch {
            session.add_branch(branch);
        }
        if cwd.is_none() {
            return;
        }
        let may_have_become_repository = session.cwd == cwd && session.git.checkout.is_none();
        if session.cwd.is_some() && !may_have_become_repository {
            session.later_cwds.extend(cwd);
            return;
        }
        if !session.later_cwds.is_empty() {
            // The session has come back, and the last entry must be the directory that it is in.
            session.later_cwds.extend(cwd.clone());
        }
        self.builder.start_in(cwd.as_deref().unwrap_or_default(), git.checkout.is_some());
        self.builder.session.cwd = cwd;
        self.builder.session.git = git;
    }

    /// Adds a call of the main agent.
    fn add_call(&mut self, mut call: CopilotCall) {
        self.set_shell_effect(&mut call);
        // A `task_complete` call is shown as a reply with its summary, unless the reply just before
        // it already contains that summary.
        if let Some(Kind::Reply(summary)) = &call.tool_use.shown_as
            && let Some(Kind::Reply(reply)) = self.builder.session.last_kind()
            && reply.contains(summary.trim())
        {
            call.tool_use.shown_as = None;
        }
        if let Some(form) = call.form {
            self.forms.insert(call.id, form);
        }
        self.builder.call(call.tool_use);
    }

    /// Sets a shell call's effect, such as making a commit, now that its working directory is
    /// known.
    fn set_shell_effect(&self, call: &mut CopilotCall) {
        if call.is_shell
            && let Some(Kind::Tool(tool)) = &call.tool_use.shown_as
            && let Subject::Code(command) | Subject::Described { command, .. } = &tool.subject
        {
            let session = &self.builder.session;
            let cwd = session.later_cwds.last().or(session.cwd.as_ref());
            let intent = ShellIntent::of_command(command, cwd.map_or("", String::as_str));
            call.tool_use.effect = Effect::command(intent);
        }
    }

    /// Applies a result to its call, which may be the main agent's or a subagent's.
    fn apply_result(&mut self, result: CopilotResult, time: Option<Time>) {
        let CopilotResult { call, mut result, response } = result;
        if let Some(&event) = self.starting_events.get(&call)
            && self.builder.event_of(call).is_none()
        {
            let feedback = result.details_mut().feedback.take();
            if let Some(work) = self.builder.subagent_result(result) {
                self.builder.credit_subagent(event, work, time);
            }
            if let Some(words) = feedback {
                self.builder.push_feedback(words);
            }
            return;
        }
        if let Some(form) = self.forms.remove(&call)
            && let Some(response) = response
        {
            result.details_mut().answers = form.answers(&response);
        }
        self.builder.result(result);
    }
}
