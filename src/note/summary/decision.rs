//! Finds the user's decisions in a note: answers to the agent's questions, approved plans, rejected
//! plans and refused tool calls. The last two count only if the user gave a reason.
//!
//! An exchange is one prompt with the response to it. A specific word is one that says what a text
//! is about, such as "login" in "Fix the login tests".

use super::vocabulary::WordCounts;
use crate::note::escape::Escaper;
use crate::note::labels::{Labels, TOOL};
use crate::note::{Block, Body, Exchange, Step, ToolLine, blocks, plain_line};
use crate::session::{Status, Verdict};
use crate::text;

/// A question, an answer, a name or a reason is shortened to this many characters.
const MAX_CHARS: usize = 200;
/// A rejection or a refusal counts as a decision only if its reason has this many words, besides
/// very common ones. A reason such as "no" or "too slow" explains nothing months later.
const MIN_REASON_WORDS: usize = 3;
/// If a question has this many specific words, even a bare "Yes" to it is worth reporting.
const MIN_QUESTION_WORDS: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// The user answered a question. `passed_over` has the options that they did not choose.
    Answered { question: String, answer: String, passed_over: Vec<String> },
    /// The user approved a plan. `reason` is what the plan itself says about why it is needed.
    ApprovedPlan { name: String, reason: String },
    /// The user rejected a plan. `reason` is the start of their next prompt.
    RejectedPlan { name: String, reason: String },
    /// The user refused the tool call that `what` describes. `reason` is the start of their next
    /// prompt.
    Refused { what: String, reason: String },
}

impl Decision {
    /// Tells whether the decision is an answer that says nothing about the work itself, such as
    /// "Yes" to "Shall I continue?".
    pub fn is_procedural(&self) -> bool {
        let Self::Answered { question, answer, .. } = self else { return false };
        WordCounts::of(answer).specific == 0
            && WordCounts::of(question).specific < MIN_QUESTION_WORDS
    }

    /// Describes the decision on one plain line.
    pub fn describe(&self, labels: &Labels) -> String {
        match self {
            Self::Answered { question, answer, .. } => format!("{question} → {answer}"),
            Self::ApprovedPlan { reason, .. } => labelled(labels.plan_approved, reason),
            Self::RejectedPlan { name, reason } => {
                format!("{} → {reason}", labelled(labels.plan_rejected, name))
            }
            Self::Refused { what, reason } => {
                format!("{}: {what} → {reason}", labels.summary.refused)
            }
        }
    }
}

/// Returns `label: words`, or only the label if there are no words.
fn labelled(label: &str, words: &str) -> String {
    if words.is_empty() { label.to_owned() } else { format!("{label}: {words}") }
}

impl Body<'_> {
    pub fn decisions(&self) -> Vec<Decision> {
        self.exchanges.iter().flat_map(|exchange| exchange.decisions(&self.exchanges)).collect()
    }
}

impl Exchange<'_> {
    /// Returns what was decided in this exchange. `all_exchanges` are those of the whole note. They
    /// are needed because the reason for a refusal is in the next prompt.
    pub fn decisions(&self, all_exchanges: &[Exchange<'_>]) -> Vec<Decision> {
        let both_turns = blocks(self.prompt).chain(blocks(self.response));
        let mut decisions: Vec<_> = both_turns.filter_map(decision_in).collect();
        // `number` counts from 1, so as an index it gives the next exchange.
        if let Some(next) = all_exchanges.get(self.number) {
            decisions.extend(self.explained_refusal(next));
        }
        decisions
    }

    /// Returns the refusal or rejection that ends this exchange, if the prompt of `next` gives a
    /// reason for it.
    fn explained_refusal(&self, next: &Exchange<'_>) -> Option<Decision> {
        let refused = self.closing_refusal()?;
        let reason = next.subject(MAX_CHARS);
        if WordCounts::of(&reason).all_but_filler() < MIN_REASON_WORDS {
            return None;
        }
        match refused {
            Step::Call(call) => Some(Decision::Refused { what: describe_call(call), reason }),
            Step::Plan(plan) => Some(Decision::RejectedPlan { name: plan.name(MAX_CHARS), reason }),
            _ => None,
        }
    }
}

/// Returns the decision in a block of a note, if the block is an approved plan or an answered
/// question.
fn decision_in(block: Block<'_>) -> Option<Decision> {
    if let Some(plan) = block.plan().filter(|plan| plan.verdict == Verdict::Approved) {
        let name = plan.name(MAX_CHARS);
        return Some(Decision::ApprovedPlan { name, reason: plan.reason(MAX_CHARS) });
    }
    let asked = block.question()?;
    Some(Decision::Answered {
        question: text::shorten(&asked.question, MAX_CHARS),
        answer: text::shorten(asked.answer?.lines().next()?, MAX_CHARS),
        passed_over: asked.passed_over,
    })
}

/// Returns a tool call's line as plain text, without its emoji and its status. If the call has a
/// description, its command is left out.
fn describe_call(mut call: ToolLine<'_>) -> String {
    if !call.description.is_empty() {
        call.targets.clear();
    }
    let line = ToolLine { status: Status::Done, ..call }.print(Escaper::default());
    text::shorten(&plain_line(line.trim_start_matches(TOOL)), MAX_CHARS)
}
