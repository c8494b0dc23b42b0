//! Pairs a result with its call, and applies it to the tool line, the questions or the plan.
//!
//! A tool line is the line that shows a call in a note. A poll is a call that asks about a slow
//! command, which is a command that was still running when its own call returned.

use super::effects::CommandNews;
use super::{
    CallId, Changes, CommandState, Effect, ProcessId, ResultDetails, SessionBuilder, ToolResult,
};
use crate::session::{Kind, Plan, Question, Status, Subject, ToolCall, Verdict};

impl SessionBuilder {
    pub fn result(&mut self, result: ToolResult) {
        let call = result.call;
        let mut status = result.status;
        let mut details = result.into_details();
        let feedback = details.feedback.clone();

        let effect = self.take_effect(call);
        let is_poll = matches!(effect, Effect::Poll(_));
        if let Some(news) = take_news(&effect, status, &mut details.changes) {
            self.continue_command(news);
        }
        if is_poll && std::mem::take(&mut details.changes).exited_badly {
            // A bad exit code is the failure of the command, and not of the poll.
            status = Status::Done;
        }
        match call.and_then(|call| self.event_of(call)) {
            Some(event) => self.complete(event, call, effect, status, details),
            None => self.push_answers(details.answers),
        }
        if let Some(words) = feedback {
            self.push_feedback(words);
        }
    }

    fn take_effect(&mut self, call: Option<CallId>) -> Effect {
        match call.and_then(|call| self.calls.get_mut(&call)) {
            Some(known) => std::mem::take(&mut known.effect),
            None => Effect::None,
        }
    }

    /// Takes a notice that a slow command has ended, which does not say what it printed.
    pub fn command_ended(&mut self, process: ProcessId, state: CommandState) {
        self.continue_command(CommandNews { process, state: Some(state), output: None });
    }

    fn continue_command(&mut self, news: CommandNews) {
        if let Some(call) = self.effects.starter_of(news.process)
            && let Some(event) = self.event_of(call)
            && let Kind::Tool(tool) = &mut self.session.events[event].kind
        {
            let branch = self.effects.apply_news(tool, news);
            self.note_commit_on(branch);
        }
    }

    fn complete(
        &mut self,
        event: usize,
        call: Option<CallId>,
        effect: Effect,
        status: Status,
        mut details: ResultDetails,
    ) {
        if let Some(subagent) = details.subagent.take() {
            self.link_subagent(subagent, event);
        }
        match (&mut self.session.events[event].kind, effect) {
            (Kind::Tool(tool), effect) => {
                tool.status = status;
                if matches!(effect, Effect::Subagent) {
                    tool.report = details.report;
                }
                let branch = self.effects.apply(tool, call, effect, details.changes);
                self.note_commit_on(branch);
                self.push_answers(details.answers);
            }
            (Kind::Reply(_), Effect::Delivery(name)) if status != Status::Done => {
                self.push(undelivered(name, status));
            }
            (kind @ Kind::Questions(_), Effect::Delivery(name))
                if status == Status::Failed && details.answers.is_empty() =>
            {
                // The user never saw the questions.
                *kind = undelivered(name, status);
                self.advance_position(event);
            }
            (Kind::Questions(questions), _) => {
                for answered in details.answers {
                    record_answer(questions, answered);
                }
                self.advance_position(event);
            }
            (Kind::Plan(_), _) => self.decide_plan(event, status, details),
            _ => {}
        }
    }

    fn decide_plan(&mut self, event: usize, status: Status, details: ResultDetails) {
        let verdict = match details.verdict {
            Some(verdict) => verdict,
            None if status == Status::Done => Verdict::Approved,
            None if details.feedback.is_some() => Verdict::Rejected,
            // A refusal without feedback decides nothing: a client may also refuse the call when
            // the user approves the plan and clears the context.
            None => return,
        };
        self.advance_position(event);
        let Kind::Plan(plan) = self.kind_mut(event) else { return };
        match details.plan {
            Some(text) if plan.text.trim().is_empty() => *plan = Plan { text, verdict },
            Some(text) if text.trim() != plan.text.trim() => {
                self.push(Kind::Plan(Plan { text, verdict }));
            }
            _ => plan.verdict = verdict,
        }
    }

    /// Dates an event to the current record, so that an edited note appends the user's decision.
    fn advance_position(&mut self, event: usize) {
        self.session.events[event].position = self.session.records.len();
    }

    /// Shows answers whose questions have no event of their own.
    fn push_answers(&mut self, answers: Vec<Question>) {
        if !answers.is_empty() {
            self.push(Kind::Questions(answers));
        }
    }
}

/// Takes from a result the output and state of the slow command that its call asked about. Returns
/// `None` for any other call, and for a poll that itself failed.
pub(super) fn take_news(
    effect: &Effect,
    status: Status,
    changes: &mut Changes,
) -> Option<CommandNews> {
    let (process, state) = match *effect {
        Effect::Poll(process) if status == Status::Done || changes.exited_badly => {
            (process, Some(changes.state(status)))
        }
        Effect::ReadOutput(process) => (process, None),
        _ => return None,
    };
    Some(CommandNews { process, state, output: Some(std::mem::take(&mut changes.output)) })
}

fn undelivered(tool_name: String, status: Status) -> Kind {
    Kind::tool(ToolCall { status, ..ToolCall::new(tool_name, Subject::None) })
}

fn record_answer(questions: &mut Vec<Question>, answered: Question) {
    // Two questions may have the same words, and then each takes one answer.
    let asked = questions
        .iter_mut()
        .filter(|question| question.text == answered.text)
        .min_by_key(|question| question.answer.is_some());
    match asked {
        Some(question) => {
            question.answer = answered.answer;
            question.remark = answered.remark;
        }
        None => questions.push(answered),
    }
}
