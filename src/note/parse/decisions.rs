//! The user's decisions: answers, verdicts on plans, and refusals with their reason.

use super::{Block, Exchange, Kind, blocks, plain_line};
use crate::note::labels::{self, Labels};
use crate::text;

const LONGEST: usize = 200;
/// "No" or "too slow" steers a turn, but explains nothing months later.
const WORDS_OF_A_REASON: usize = 3;

#[derive(Clone, PartialEq)]
pub enum Decision {
    Answered { question: String, answer: String },
    ApprovedPlan { name: String, reason: String },
    RejectedPlan { name: String, reason: String },
    Refused { what: String, reason: String },
}

impl<'a> Exchange<'a> {
    /// What was decided here. The prompt after it, among `exchanges`, is the reason for a refusal.
    pub fn decisions(&self, exchanges: &[Exchange<'_>]) -> Vec<Decision> {
        let next = exchanges.get(self.number);
        let all = blocks(self.prompt).chain(blocks(self.response));
        let mut decisions: Vec<_> = all.filter_map(Block::decision).collect();
        let refusal = self.closing_refusal().zip(next).and_then(|(block, next)| {
            let reason = Some(next.subject(LONGEST))
                .filter(|reason| text::has_content(reason, WORDS_OF_A_REASON))?;
            Some(match block.tool_lines().last() {
                Some(call) => Decision::Refused { what: plain(call.refused()?), reason },
                None => Decision::RejectedPlan { name: block.plan_name(LONGEST), reason },
            })
        });
        decisions.extend(refusal);
        decisions
    }

    /// The refused call or rejected plan that the response ends with.
    pub fn closing_refusal(&self) -> Option<Block<'a>> {
        // Refusing without words interrupts the turn, which leaves a mark.
        blocks(self.response).filter(|block| block.kind != Kind::Mark).last().filter(|block| {
            block.has_verdict(|labels| labels.plan_rejected)
                || block.tool_lines().last().is_some_and(|call| call.refused().is_some())
        })
    }
}

impl Block<'_> {
    fn decision(self) -> Option<Decision> {
        if self.has_verdict(|labels| labels.plan_approved) {
            let (name, reason) = (self.plan_name(LONGEST), self.plan_reason(LONGEST));
            return Some(Decision::ApprovedPlan { name, reason });
        }
        if self.kind != Kind::Question {
            return None;
        }
        let answer = self.lines().skip(1).map(str::trim).find(|line| !line.is_empty())?;
        let is_open = labels::ALL.iter().any(|labels| {
            answer
                .strip_prefix(['*', '_'])
                .is_some_and(|rest| rest.starts_with(labels.not_answered))
        });
        let chosen = answer.strip_prefix("**").and_then(|bold| bold.split("**").next());
        (!is_open).then(|| Decision::Answered {
            question: plain(self.title()),
            answer: plain(chosen.unwrap_or(answer)),
        })
    }
}

fn plain(markdown: &str) -> String {
    text::shorten(&plain_line(markdown), LONGEST)
}

impl Decision {
    /// One plain line.
    pub fn describe(&self, labels: &Labels) -> String {
        let named = |label: &str, name: &str| match name {
            "" => label.to_owned(),
            _ => format!("{label}: {name}"),
        };
        match self {
            Self::Answered { question, answer } => format!("{question} → {answer}"),
            Self::ApprovedPlan { reason, .. } => named(labels.plan_approved, reason),
            Self::RejectedPlan { name, reason } => {
                format!("{} → {reason}", named(labels.plan_rejected, name))
            }
            Self::Refused { what, reason } => {
                format!("{}: {what} → {reason}", labels.summary.refused)
            }
        }
    }
}
