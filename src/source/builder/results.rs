//! Pairs a tool's result with its call, and updates the call's event. That event is a plain tool
//! call, a reply, questions to the user or a plan. An `event` parameter is an index into the
//! session's events.
//!
//! A slow command is one that was still running when its own call returned. A poll is a later call
//! that asks about a slow command. Feedback is what the user typed when refusing a call.

use super::effects::CommandUpdate;
use super::{
    CallId, Changes, CommandState, Effect, ProcessId, ResultDetails, SessionBuilder, ToolResult,
};
use crate::session::{Kind, Plan, Question, Status, Subject, ToolCall, Verdict};

impl SessionBuilder {
    /// Applies a result to its call's event, and appends any feedback as a prompt.
    pub fn result(&mut self, result: ToolResult) {
        let call = result.call;
        let mut status = result.status;
        let mut details = result.into_details();
        let feedback = details.feedback.clone();

        let effect = self.take_effect(call);
        let is_poll = matches!(effect, Effect::Poll(_));
        if let Some(update) = take_command_update(&effect, status, &mut details.changes) {
            self.update_slow_command(update);
        }
        if is_poll && std::mem::take(&mut details.changes).exited_badly {
            // A bad exit code is the failure of the command, and not of the poll.
            status = Status::Done;
        }
        match call.and_then(|call| self.event_of(call)) {
            Some(event) => self.apply_to_event(event, call, effect, status, details),
            None => self.push_answers(details.answers),
        }
        if let Some(words) = feedback {
            self.push_feedback(words);
        }
    }

    /// Returns what `call` asked to do, such as an edit. Only the call's first result gets that:
    /// for later results this returns `Effect::None`.
    fn take_effect(&mut self, call: Option<CallId>) -> Effect {
        match call.and_then(|call| self.calls.get_mut(&call)) {
            Some(known) => std::mem::take(&mut known.effect),
            None => Effect::None,
        }
    }

    /// Records that a slow command has ended in `state`, where its output is not known.
    pub fn command_ended(&mut self, process: ProcessId, state: CommandState) {
        self.update_slow_command(CommandUpdate { process, state: Some(state), output: None });
    }

    /// Applies a slow command's new state and output to the call that started the command.
    fn update_slow_command(&mut self, update: CommandUpdate) {
        if let Some(call) = self.effects.starter_of(update.process)
            && let Some(event) = self.event_of(call)
            && let Kind::Tool(tool) = &mut self.session.events[event].kind
        {
            let branch = self.effects.apply_update(tool, update);
            self.record_commit_branch(branch);
        }
    }

    /// Updates `event` with a result. `call` is the id of the event's call, and is never `None`.
    fn apply_to_event(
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
                self.record_commit_branch(branch);
                self.push_answers(details.answers);
            }
            (Kind::Reply(_), Effect::Delivery(name)) if status != Status::Done => {
                self.push(undelivered_call(name, status));
            }
            (kind @ Kind::Questions(_), Effect::Delivery(name))
                if status == Status::Failed && details.answers.is_empty() =>
            {
                // The user never saw the questions.
                *kind = undelivered_call(name, status);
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

    /// Records whether the user approved the plan at `event`. If the result has a different text of
    /// the plan, as when the user edited it, that text is appended as a new plan with the verdict.
    /// If the plan at `event` is blank, the text fills it instead.
    fn decide_plan(&mut self, event: usize, status: Status, details: ResultDetails) {
        let verdict = match details.verdict {
            Some(verdict) => verdict,
            None if status == Status::Done => Verdict::Approved,
            None if details.feedback.is_some() => Verdict::Rejected,
            // A refusal without feedback decides nothing, because an agent may also record the call
            // as refused when the user approves the plan and clears the context.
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

    /// Makes an event count as coming from the current record. A note that the user has edited gets
    /// only events from records that it does not cover yet, so it would otherwise miss the answer
    /// or the verdict that this event has just received.
    fn advance_position(&mut self, event: usize) {
        self.session.events[event].position = self.session.records.len();
    }

    /// Appends `answers`, if there are any, as a new event. It is for questions that have no event
    /// yet.
    fn push_answers(&mut self, answers: Vec<Question>) {
        if !answers.is_empty() {
            self.push(Kind::Questions(answers));
        }
    }
}

/// If a call polled a slow command or read its output file, moves the output out of `changes` and
/// returns it, with the command's state if that is known. Returns `None` for any other call, and
/// for a poll that itself failed.
pub(super) fn take_command_update(
    effect: &Effect,
    status: Status,
    changes: &mut Changes,
) -> Option<CommandUpdate> {
    let (process, state) = match *effect {
        Effect::Poll(process) if status == Status::Done || changes.exited_badly => {
            (process, Some(changes.state(status)))
        }
        Effect::ReadOutput(process) => (process, None),
        _ => return None,
    };
    Some(CommandUpdate { process, state, output: Some(std::mem::take(&mut changes.output)) })
}

/// Returns a plain tool call that stands for a reply or questions that did not reach the user.
fn undelivered_call(tool_name: String, status: Status) -> Kind {
    Kind::tool(ToolCall { status, ..ToolCall::new(tool_name, Subject::None) })
}

/// Copies the answer and remark of `answered` to the question with the same text, or appends
/// `answered` if there is no such question.
fn record_answer(questions: &mut Vec<Question>, answered: Question) {
    // Two questions may have the same text, so one that is still unanswered is preferred.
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
