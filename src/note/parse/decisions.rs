//! The user's decisions: answers, verdicts on plans, and refusals with their reason.

use super::{Role, Turn, is_mark, tool_line};
use crate::note::escape::unescape;
use crate::note::labels::{self, PLAN_CALLOUT, QUESTION_CALLOUT, REFUSED};
use crate::text;

pub enum Decision {
    Answered { question: String, answer: String },
    ApprovedPlan { name: String },
    RejectedPlan { name: String, reason: String },
    Refused { what: String, reason: String },
}

/// The decisions in the turn at `index`. A refusal's reason is the turn after it.
pub fn decisions(turns: &[Turn<'_>], index: usize) -> Vec<Decision> {
    const LONGEST: usize = 200;
    let plain = |text: &str| text::shorten(&unescape(text), LONGEST);
    let mut decisions = Vec::new();
    // What the turn ends by refusing, if anything, and whether that is a plan.
    let mut refused = None;
    let text = turns[index].text;
    // Most turns hold no decision, and a batch reads every turn in the vault.
    let may_decide =
        [QUESTION_CALLOUT, PLAN_CALLOUT, REFUSED].iter().any(|mark| text.contains(mark));
    let mut lines = if may_decide { text } else { "" }.lines().map(str::trim_end);
    while let Some(line) = lines.next() {
        let Some(quoted) = line.strip_prefix('>').map(str::trim_start) else {
            // Refusing without words interrupts the turn, and the reason is the next prompt.
            refused = refused.filter(|_| line.is_empty() || is_mark(line));
            continue;
        };
        if let Some(question) = quoted.strip_prefix(QUESTION_CALLOUT) {
            let mut body = lines.clone().map_while(|line| line.strip_prefix('>')).map(str::trim);
            let answer = body.find(|line| !line.is_empty()).unwrap_or_default();
            let answer = answer
                .strip_prefix("**")
                .map_or(answer, |bold| bold.split("**").next().unwrap_or(bold));
            if !answer.is_empty()
                && !labels::ALL.iter().any(|l| answer.starts_with(&format!("*{}", l.not_answered)))
            {
                decisions
                    .push(Decision::Answered { question: plain(question), answer: plain(answer) });
            }
        } else if let Some(plan) = quoted.strip_prefix(PLAN_CALLOUT) {
            let (label, name) = plan.split_once(": ").unwrap_or((plan, ""));
            let mut body = lines
                .clone()
                .map_while(|line| line.strip_prefix('>'))
                .map(|line| line.trim_start_matches([' ', '#']));
            let name = plain(if name.is_empty() {
                body.find(|line| !line.is_empty()).unwrap_or_default()
            } else {
                name
            });
            if labels::ALL.iter().any(|l| label == l.plan_approved) {
                decisions.push(Decision::ApprovedPlan { name });
            } else if labels::ALL.iter().any(|l| label == l.plan_rejected) {
                refused = Some((name, true));
            }
        } else if let Some(call) = tool_line(line).and_then(|call| call.strip_suffix(REFUSED)) {
            refused = Some((plain(call), false));
        }
    }
    if let Some(((what, is_plan), next)) =
        refused.zip(turns.get(index + 1).filter(|next| next.role == Role::User))
    {
        let reason = next.words(LONGEST);
        decisions.push(if is_plan {
            Decision::RejectedPlan { name: what, reason }
        } else {
            Decision::Refused { what, reason }
        });
    }
    decisions
}

impl Decision {
    /// One plain line.
    pub fn describe(&self, labels: &labels::Labels) -> String {
        let named = |label: &str, name: &str| match name {
            "" => label.to_owned(),
            _ => format!("{label}: {name}"),
        };
        match self {
            Self::Answered { question, answer } => format!("{question} → {answer}"),
            Self::ApprovedPlan { name } => named(labels.plan_approved, name),
            Self::RejectedPlan { name, reason } => {
                format!("{} → {reason}", named(labels.plan_rejected, name))
            }
            Self::Refused { what, reason } => {
                format!("{}: {what} → {reason}", labels.summary.refused)
            }
        }
    }
}
