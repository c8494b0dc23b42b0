//! Finds where the user left off, in a session that stopped before its work was done.
//!
//! An exchange is one prompt with the response to it.

use super::intent::Intent;
use crate::note::labels::Labels;
use crate::note::{
    Exchange, MarkLine, Message, Step, Voice, plain_line, prose_lines, without_links,
};
use crate::session::{Status, Verdict};
use crate::text;

const LONGEST_DETAIL: usize = 100;
/// A question with one of these phrases is only a courtesy, and leaves nothing open.
const COURTESIES: [&str; 6] =
    ["anything else", "what else", "can i help", "what's next", "like to work on", "他に"];

pub(super) enum Stop {
    /// The agent asked this, and got no answer.
    Question(String),
    /// The agent proposed the plan of this name, and got no verdict.
    Plan(String),
    /// The user interrupted or refused the work on this request. The text is empty for a prompt
    /// such as "yes" or "continue".
    Interruption(String),
    ApiError,
}

impl Stop {
    /// Returns `None` if the last turn simply ended.
    pub fn of(exchanges: &[Exchange<'_>]) -> Option<Self> {
        for exchange in exchanges.iter().rev() {
            let mut steps = exchange.steps();
            steps.retain(|step| !is_housekeeping(step));
            let last = match steps.as_slice() {
                // Taking a plan to a new session is recorded as an interruption, so the plan is
                // reported instead.
                [.., plan @ Step::Plan(proposed), Step::Mark(MarkLine::Interrupted)]
                    if proposed.verdict != Verdict::Approved =>
                {
                    plan
                }
                // A prompt such as `/exit`, which got no response, answers nothing before it.
                [.., Step::Message(Message { voice: Voice::User, .. })]
                    if exchange.intent() == Intent::Chore =>
                {
                    continue;
                }
                [.., last] => last,
                [] => continue,
            };
            return Self::at(last, exchange);
        }
        None
    }

    fn at(last: &Step<'_>, exchange: &Exchange<'_>) -> Option<Self> {
        match last {
            Step::Mark(MarkLine::Interrupted) => Some(Self::interrupting(exchange)),
            Step::Mark(MarkLine::ApiError(_)) => Some(Self::ApiError),
            Step::Call(call) if matches!(call.status, Status::Refused | Status::Interrupted) => {
                Some(Self::interrupting(exchange))
            }
            Step::Plan(plan) if plan.verdict != Verdict::Approved => {
                Some(Self::Plan(plan.name(LONGEST_DETAIL)))
            }
            Step::Question(asked) if asked.answer.is_none() => {
                Some(Self::Question(asked.question.clone()))
            }
            Step::Message(Message { voice: Voice::Assistant, text }) => {
                closing_question(text).map(Self::Question)
            }
            _ => None,
        }
    }

    fn interrupting(exchange: &Exchange<'_>) -> Self {
        match exchange.intent() {
            Intent::Request | Intent::Chore => Self::Interruption(exchange.subject(LONGEST_DETAIL)),
            _ => Self::Interruption(String::new()),
        }
    }

    /// Appends the stop to what came of the session before it.
    pub fn describe_after(&self, result: &str, labels: &Labels) -> String {
        let (label, detail) = match self {
            Self::Question(question) => (labels.stopped_on_question, question.as_str()),
            Self::Plan(name) => (labels.stopped_on_plan, name.as_str()),
            Self::Interruption(request) => (labels.stopped_by_interruption, request.as_str()),
            Self::ApiError => (labels.stopped_by_error, ""),
        };
        // A reply that is only a question is also the result, and must not stand twice.
        let result = result.strip_suffix(detail).unwrap_or(result).trim_end();
        let gap = if result.is_empty() { "" } else { " — " };
        if detail.is_empty() {
            return format!("{result}{gap}{label}");
        }
        format!("{result}{gap}{label}: {}", text::shorten(detail, LONGEST_DETAIL))
    }
}

/// Tells whether a step can follow the end of a turn without changing how that ended.
fn is_housekeeping(step: &Step<'_>) -> bool {
    matches!(
        step,
        Step::Rewound(_)
            | Step::Mark(MarkLine::Compacted | MarkLine::Rewound | MarkLine::Command(_))
    )
}

/// Returns the last question in the last line of a reply.
fn closing_question(reply: &str) -> Option<String> {
    let line = without_links(&plain_line(prose_lines(reply).last()?));
    let question =
        text::sentences(&line).filter(|sentence| sentence.ends_with(['?', '？'])).last()?;
    let lower_case = question.to_lowercase();
    if COURTESIES.iter().any(|courtesy| lower_case.contains(courtesy)) {
        return None;
    }
    Some(question.trim_start_matches("- ").to_owned())
}
