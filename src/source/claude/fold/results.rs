//! Applies a tool's result to the call, the questions or the plan that it belongs to.

use super::Fold;
use crate::session::{Kind, Plan, Question, Status, ToolCall, Verdict};
use crate::source::claude::result::{Findings, ToolResult};
use crate::source::claude::tools::{self, Effect};

impl Fold {
    pub(super) fn result(&mut self, mut result: ToolResult) {
        let findings = result.findings.take().map(|findings| *findings).unwrap_or_default();
        let feedback = findings.feedback.clone();
        match result.call_id.and_then(|id| self.index.calls.get(&id).copied()) {
            Some(event) => self.complete_call(event, &result, findings),
            None if findings.answers.is_empty() => {}
            None => _ = self.push(Kind::Questions(findings.answers)),
        }
        if let Some(words) = feedback {
            self.session.push_feedback(self.time, words);
        }
    }

    /// Takes the report of a subagent that ran in the background.
    pub(super) fn report(&mut self, call: u64, report: String) {
        if let Some(&event) = self.index.calls.get(&call)
            && let Kind::Tool(call) = &mut self.session.events[event].kind
            && tools::is_subagent(call)
        {
            call.report = Some(report);
        }
    }

    fn complete_call(&mut self, event: usize, result: &ToolResult, findings: Findings) {
        let effect = result.call_id.and_then(|id| self.effects.remove(&id)).map(|effect| *effect);
        if let Some(agent) = findings.agent {
            self.index.agents.entry(agent).or_default().push(event);
        }
        let position = self.session.records.len();
        let event = &mut self.session.events[event];
        match &mut event.kind {
            Kind::Tool(call) => {
                call.status = result.status;
                call.report = findings.report.filter(|_| tools::is_subagent(call));
                findings.changes.credit(call, effect, &mut self.repositories);
                if !findings.answers.is_empty() {
                    self.push(Kind::Questions(findings.answers));
                }
            }
            Kind::Reply(_) if result.status != Status::Done => {
                let Some(Effect::Delivery(name)) = effect else { return };
                let call = ToolCall { name, status: result.status, ..ToolCall::default() };
                self.push(Kind::Tool(Box::new(call)));
            }
            Kind::Questions(questions) => {
                // The decision is news to a note that was written while it was open.
                event.position = position;
                findings.answers.into_iter().for_each(|answered| answer(questions, answered));
            }
            Kind::Plan(plan) => {
                // The client also refuses a plan that the user approves with a cleared context.
                let verdict = match (result.status, findings.feedback) {
                    (Status::Done, _) => Verdict::Approved,
                    (_, Some(_)) => Verdict::Rejected,
                    (_, None) => return,
                };
                event.position = position;
                match findings.plan {
                    Some(text) if plan.text.trim().is_empty() => *plan = Plan { text, verdict },
                    Some(text) if text.trim() != plan.text.trim() => {
                        self.push(Kind::Plan(Plan { text, verdict }));
                    }
                    _ => plan.verdict = verdict,
                }
            }
            _ => {}
        }
    }
}

fn answer(questions: &mut Vec<Question>, answered: Question) {
    match questions.iter_mut().find(|question| question.text == answered.text) {
        Some(question) => (question.answer, question.remark) = (answered.answer, answered.remark),
        None => questions.push(answered),
    }
}
