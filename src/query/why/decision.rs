//! Describes a decision together with the options that the user turned down.
//!
//! A decision is the user's answer to a question of the agent, approval or rejection of a plan, or
//! refusal of a tool call.

use crate::note::Decision;
use crate::note::labels::ENGLISH;

/// Returns the decision on one line, as in "Which store? → Redis (not: files; SQLite)".
///
/// Returns `None` for an answer that says nothing about the code, such as "More questions? → Next
/// area". It also returns `None` for an approved plan, which `why` already shows as the request
/// behind the code.
pub fn describe(decision: &Decision) -> Option<String> {
    if decision.is_procedural() {
        return None;
    }
    let words = decision.describe(&ENGLISH);
    match decision {
        Decision::ApprovedPlan { .. } => None,
        Decision::Answered { passed_over, .. } if !passed_over.is_empty() => {
            Some(format!("{words} (not: {})", passed_over.join("; ")))
        }
        _ => Some(words),
    }
}
