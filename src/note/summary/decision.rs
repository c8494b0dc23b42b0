//! The user's decisions: answers, verdicts on plans, and refusals with their reason.
//!
//! An exchange is one prompt with the response to it. A specific word is one that says what a text
//! is about, such as "login" in "Fix the login tests".

use super::vocabulary::WordCounts;
use crate::note::escape::Escaper;
use crate::note::labels::{Labels, TOOL};
use crate::note::{Block, Body, Exchange, Step, ToolLine, blocks, plain_line};
use crate::session::{Status, Verdict};
use crate::text;

const LONGEST: usize = 200;
/// A shorter reason, such as "no" or "too slow", steers a turn but explains nothing months later.
const WORDS_OF_A_REASON: usize = 3;
/// A question with this many specific words makes even a bare "Yes" a real decision.
const WORDS_OF_A_QUESTION: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    Answered { question: String, answer: String, passed_over: Vec<String> },
    ApprovedPlan { name: String, reason: String },
    RejectedPlan { name: String, reason: String },
    Refused { what: String, reason: String },
}

impl Decision {
    /// Tells whether the decision only steered the session, as "More questions? → Next area" does.
    pub fn is_procedural(&self) -> bool {
        let Self::Answered { question, answer, .. } = self else { return false };
        WordCounts::of(answer).specific == 0
            && WordCounts::of(question).specific < WORDS_OF_A_QUESTION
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

fn labelled(label: &str, words: &str) -> String {
    if words.is_empty() { label.to_owned() } else { format!("{label}: {words}") }
}

impl Body<'_> {
    pub fn decisions(&self) -> Vec<Decision> {
        self.exchanges.iter().flat_map(|exchange| exchange.decisions(&self.exchanges)).collect()
    }
}

impl Exchange<'_> {
    /// Returns what was decided here. `all` are the note's exchanges, of which the next one gives
    /// the reason for a refusal.
    pub fn decisions(&self, all: &[Exchange<'_>]) -> Vec<Decision> {
        let both_turns = blocks(self.prompt).chain(blocks(self.response));
        let mut decisions: Vec<_> = both_turns.filter_map(decision_in).collect();
        if let Some(next) = all.get(self.number) {
            decisions.extend(self.explained_refusal(next));
        }
        decisions
    }

    fn explained_refusal(&self, next: &Exchange<'_>) -> Option<Decision> {
        let refused = self.closing_refusal()?;
        let reason = next.subject(LONGEST);
        if WordCounts::of(&reason).all_but_filler() < WORDS_OF_A_REASON {
            return None;
        }
        match refused {
            Step::Call(call) => Some(Decision::Refused { what: describe_call(call), reason }),
            Step::Plan(plan) => Some(Decision::RejectedPlan { name: plan.name(LONGEST), reason }),
            _ => None,
        }
    }
}

fn decision_in(block: Block<'_>) -> Option<Decision> {
    if let Some(plan) = block.plan().filter(|plan| plan.verdict == Verdict::Approved) {
        let name = plan.name(LONGEST);
        return Some(Decision::ApprovedPlan { name, reason: plan.reason(LONGEST) });
    }
    let asked = block.question()?;
    Some(Decision::Answered {
        question: text::shorten(&asked.question, LONGEST),
        answer: text::shorten(asked.answer?.lines().next()?, LONGEST),
        passed_over: asked.passed_over,
    })
}

/// Returns a call's line as plain text, without its emoji and its status. Where the call has a
/// description, that stands for its command.
fn describe_call(mut call: ToolLine<'_>) -> String {
    if !call.description.is_empty() {
        call.targets.clear();
    }
    let line = ToolLine { status: Status::Done, ..call }.print(Escaper::default());
    text::shorten(&plain_line(line.trim_start_matches(TOOL)), LONGEST)
}
