//! Gives the log's events to the session builder, in order.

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
    /// Maps a subagent, or one of its calls, to the event of the session's call that started it.
    delegated_by: HashMap<CallId, usize>,
    /// The questions that await their answer.
    forms: HashMap<CallId, QuestionForm>,
    /// How many events there were when a reply last ended its turn.
    events_at_end_of_turn: Option<usize>,
    total_tokens: Tokens,
}

impl CopilotTranslator {
    pub fn record(&mut self, event: LogEvent) {
        if event.id.is_some_and(|id| self.builder.is_repeat(id)) {
            return;
        }
        let id = event.id.unwrap_or_else(|| self.builder.id_by_place());
        self.builder.start_record(id, event.time);
        match (event.content, event.subagent) {
            (LogContent::Usage(tokens), _) => {
                self.builder.session.tokens = self.builder.session.tokens.plus(tokens);
            }
            (LogContent::Result(result), _) => self.result(*result, event.time),
            (content, Some(subagent)) => self.subagent_event(content, subagent),
            (content, None) => self.own_event(content),
        }
    }

    pub fn finish(self) -> Session {
        let mut session = self.builder.finish();
        if self.total_tokens.output > session.tokens.output {
            session.tokens = self.total_tokens;
        }
        session
    }

    fn own_event(&mut self, content: LogContent) {
        let session = &mut self.builder.session;
        match content {
            LogContent::Context(id, context) => {
                if let Some(id) = id
                    && session.id.as_str().is_empty()
                {
                    session.id = id;
                }
                self.context(*context);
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
            LogContent::Call(call) => self.call(*call),
            LogContent::PlanShown { call, text } => {
                if let Some(event) = self.builder.event_of(call)
                    && let Kind::Plan(plan) = self.builder.kind_mut(event)
                {
                    plan.text = text;
                }
            }
            LogContent::BackgroundEnded(work) => {
                // The notice is shown only where it opens a turn, to explain the reply that
                // follows.
                if self.events_at_end_of_turn == Some(session.events.len()) {
                    self.builder.push(Kind::Prompt(Origin::Background(work), Vec::new()));
                }
            }
            LogContent::TotalUsage(tokens) => self.total_tokens = tokens,
            LogContent::SubagentStarted { .. } | LogContent::Result(_) | LogContent::Usage(_) => {}
        }
    }

    /// Handles a subagent's event. Only its tool calls and its final report are used.
    fn subagent_event(&mut self, content: LogContent, subagent: CallId) {
        match content {
            LogContent::SubagentStarted { call } => {
                if let Some(event) = self.line_of(call) {
                    self.delegated_by.insert(subagent, event);
                }
            }
            LogContent::Call(mut call) => {
                let Some(event) = self.line_of(subagent) else { return };
                self.read_command(&mut call);
                // If this call starts a further subagent, that one's work goes to the same event.
                self.delegated_by.insert(call.id, event);
                self.builder.subagent_call(call.tool_use);
            }
            LogContent::Reply { text, ends_turn: true, .. } if !text.is_empty() => {
                if let Some(event) = self.line_of(subagent) {
                    self.builder.set_report(event, text);
                }
            }
            _ => {}
        }
    }

    /// Returns the event that shows the work of a call or of a subagent.
    fn line_of(&self, id: CallId) -> Option<usize> {
        self.delegated_by.get(&id).copied().or_else(|| self.builder.event_of(id))
    }

    pub fn context(&mut self, context: WorkingContext) {
        let WorkingContext { cwd, branch, git } = context;
        let session = &mut self.builder.session;
        if let Some(branch) = branch {
            session.add_branch(branch);
        }
        if cwd.is_none() {
            return;
        }
        let became_repository = session.cwd == cwd && session.git.checkout.is_none();
        if session.cwd.is_some() && !became_repository {
            session.later_cwds.extend(cwd);
            return;
        }
        self.builder.start_in(cwd.as_deref().unwrap_or_default(), git.checkout.is_some());
        self.builder.session.cwd = cwd;
        self.builder.session.git = git;
    }

    fn call(&mut self, mut call: CopilotCall) {
        self.read_command(&mut call);
        // The summary of `task_complete` often repeats the reply before it.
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

    /// Works out what a shell command sets out to do, now that its folder is known.
    fn read_command(&self, call: &mut CopilotCall) {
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

    fn result(&mut self, result: CopilotResult, time: Option<Time>) {
        let CopilotResult { call, mut result, response } = result;
        if let Some(&event) = self.delegated_by.get(&call)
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
