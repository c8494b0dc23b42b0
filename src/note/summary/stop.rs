//! Finds what a session stopped on, if it ended before its work was done.
//!
//! An exchange is one prompt with the response to it, and a step is one message, tool call or event
//! in an exchange. A chore is a prompt that asks only for routine, such as "commit" or `/exit`.

use super::intent::Intent;
use crate::note::labels::Labels;
use crate::note::{
    Exchange, MarkLine, Message, Step, Voice, plain_line, prose_lines, without_links,
};
use crate::session::{Status, Verdict};
use crate::text;

/// A question, a plan's name or a request is shortened to this many characters.
const MAX_DETAIL_CHARS: usize = 100;
/// A question with one of these phrases is only a courtesy, and does not count as unanswered.
const COURTESIES: [&str; 6] =
    ["anything else", "what else", "can i help", "what's next", "like to work on", "他に"];

/// What an unfinished session stopped on.
pub(super) enum Stop {
    /// The agent asked this question, and got no answer.
    Question(String),
    /// The agent proposed the plan of this name, and the user did not approve it.
    Plan(String),
    /// The user interrupted the agent or refused a tool call. The text is the request that the
    /// agent was working on. It is empty if the prompt makes no sense by itself, like "yes",
    /// "continue" or "no, the other one".
    Interruption(String),
    /// A request to the model failed.
    ApiError,
}

impl Stop {
    /// Returns what a session with these exchanges stopped on, or `None` if it ended normally.
    pub fn at_end_of(exchanges: &[Exchange<'_>]) -> Option<Self> {
        for exchange in exchanges.iter().rev() {
            let mut steps = exchange.steps();
            steps.retain(|step| !is_housekeeping(step));
            let last = match steps.as_slice() {
                // When the user takes a plan to a new session, the transcript records an
                // interruption. So an interruption right after an unapproved plan is reported as a
                // stop on the plan.
                [.., plan @ Step::Plan(proposed), Step::Mark(MarkLine::Interrupted)]
                    if proposed.verdict != Verdict::Approved =>
                {
                    plan
                }
                // A chore that got no response, such as `/exit`, is skipped. The exchange before it
                // tells how the session ended.
                [.., Step::Message(Message { voice: Voice::User, .. })]
                    if exchange.intent() == Intent::Chore =>
                {
                    continue;
                }
                [.., last] => last,
                [] => continue,
            };
            return Self::from_last_step(last, exchange);
        }
        None
    }

    /// Returns the stop that `last`, the last step of `exchange`, amounts to, if any.
    fn from_last_step(last: &Step<'_>, exchange: &Exchange<'_>) -> Option<Self> {
        match last {
            Step::Mark(MarkLine::Interrupted) => Some(Self::interruption_of(exchange)),
            Step::Mark(MarkLine::ApiError(_)) => Some(Self::ApiError),
            Step::Call(call) if matches!(call.status, Status::Refused | Status::Interrupted) => {
                Some(Self::interruption_of(exchange))
            }
            Step::Plan(plan) if plan.verdict != Verdict::Approved => {
                Some(Self::Plan(plan.name(MAX_DETAIL_CHARS)))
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

    fn interruption_of(exchange: &Exchange<'_>) -> Self {
        match exchange.intent() {
            Intent::Request | Intent::Chore => {
                Self::Interruption(exchange.subject(MAX_DETAIL_CHARS))
            }
            _ => Self::Interruption(String::new()),
        }
    }

    /// Returns `result`, the line that says what the session achieved, with the stop added to it.
    /// An example is "Added the cart — Stopped on a question: Which store?".
    pub fn describe_after(&self, result: &str, labels: &Labels) -> String {
        let (label, detail) = match self {
            Self::Question(question) => (labels.stopped_on_question, question.as_str()),
            Self::Plan(name) => (labels.stopped_on_plan, name.as_str()),
            Self::Interruption(request) => (labels.stopped_by_interruption, request.as_str()),
            Self::ApiError => (labels.stopped_by_error, ""),
        };
        // If `result` already ends with the detail, such as the question, it is removed there so
        // that it is not shown twice.
        let result = result.strip_suffix(detail).unwrap_or(result).trim_end();
        let gap = if result.is_empty() { "" } else { " — " };
        if detail.is_empty() {
            return format!("{result}{gap}{label}");
        }
        format!("{result}{gap}{label}: {}", text::shorten(detail, MAX_DETAIL_CHARS))
    }
}

/// Tells whether a step says nothing about how a turn ended: a rewind, a compaction of the context,
/// or a slash command.
fn is_housekeeping(step: &Step<'_>) -> bool {
    matches!(
        step,
        Step::Rewound(_)
            | Step::Mark(MarkLine::Compacted | MarkLine::Rewound | MarkLine::Command(_))
    )
}

/// Returns the last question in the last line of a reply's prose, unless it is only a courtesy.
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
