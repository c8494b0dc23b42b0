//! Describes a decision together with the options that the user turned down.

use crate::note::Decision;
use crate::note::labels::ENGLISH;

/// Returns the choice with the options that were turned down. It returns `None` for an answer
/// that only steered the session, and for an approved plan, which is shown as the task.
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
