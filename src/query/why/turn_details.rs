//! Collects the request, the decisions and the reply of a turn for the JSON output of `why`.
//!
//! A turn, or exchange, is one prompt with its response. A thread is a request with the later turns
//! that only continue it, such as "yes". A decision is the user's answer to a question, a plan or a
//! tool call. A plan is handed over when one session writes it and a later session is started with
//! it.

use super::{Explanation, LONGEST_REQUEST};
use crate::note::labels::Labels;
use crate::note::summary::Intent;
use crate::note::{Arrival, Decision, Exchange, Key};

/// What was asked, decided and answered in one turn.
#[derive(Default)]
pub struct TurnDetails {
    /// The prompt that opened the turn. If the prompt hands over a plan, this is the reason that
    /// the plan states.
    pub request: String,
    /// The request that began the thread, if an earlier turn made it. Otherwise, for a plan that
    /// was handed over, this is the first request of the session that wrote the plan.
    pub earlier_request: Option<String>,
    /// The id of the session that wrote the plan, if the thread began with one that was handed
    /// over.
    pub planned_in: Option<String>,
    /// The decisions of the thread up to this turn. If `planned_in` is set, the list starts with
    /// the questions that were answered in that session.
    pub decisions: Vec<String>,
    /// What the assistant said about the changed file, or else at the end of the turn.
    pub reply: String,
}

impl TurnDetails {
    /// Reads the details of an explanation's turn. `labels` gives the wording of the decisions.
    /// Only `request` is set if the note no longer shows the turn, or the user rewound it.
    pub fn of(explanation: &Explanation, labels: &Labels) -> Self {
        let finding = &explanation.finding;
        let body = finding.note.body();
        let Some(exchange) = finding.turn.and_then(|turn| body.exchange(turn)) else {
            return Self { request: body.opening_request(LONGEST_REQUEST), ..Self::default() };
        };
        if finding.is_rewound
            && let Some(request) = exchange.rewound_request(&finding.file, LONGEST_REQUEST)
        {
            return Self { request, ..Self::default() };
        }
        let mut details = Self {
            request: exchange.request(LONGEST_REQUEST),
            reply: exchange.account_of(&finding.file, LONGEST_REQUEST).unwrap_or_default(),
            ..Self::default()
        };

        let so_far = &body.exchanges[..exchange.number];
        let thread = &so_far[start_of_thread(so_far)..];
        let first = thread.first().unwrap_or(exchange);
        if first.number < exchange.number {
            details.earlier_request = Some(first.request(LONGEST_REQUEST));
        }
        let mut decisions = Vec::new();
        if let Some(planner) = &explanation.planner
            && first.handed_over_plan().is_some()
        {
            let planning = planner.body();
            details.earlier_request.get_or_insert(planning.opening_request(LONGEST_REQUEST));
            details.planned_in = Some(planner.property(Key::SessionId).to_owned());
            decisions = planning.decisions();
            decisions.retain(|decision| matches!(decision, Decision::Answered { .. }));
        }
        for exchange in thread {
            decisions.extend(exchange.decisions(&body.exchanges));
        }
        decisions.retain(|decision| !details.has_as_request(decision));
        details.decisions = decisions.iter().map(|decision| decision.describe(labels)).collect();
        details
    }

    /// Tells whether `decision` is the approval of a plan whose stated reason is already the start
    /// of `request` or `earlier_request`. Such a decision is not listed again.
    fn has_as_request(&self, decision: &Decision) -> bool {
        let Decision::ApprovedPlan { reason, .. } = decision else { return false };
        // A shortened reason ends in an ellipsis, and perhaps in the backtick that closes a code
        // span.
        let start = reason.trim_end_matches(['…', '`']);
        self.request.starts_with(start)
            || self.earlier_request.as_ref().is_some_and(|earlier| earlier.starts_with(start))
    }
}

/// Returns the index of the last exchange that opens a thread. If none does, it returns that of the
/// second to last exchange, or 0.
fn start_of_thread(exchanges: &[Exchange<'_>]) -> usize {
    let start = exchanges.iter().rposition(opens_thread);
    start.unwrap_or(exchanges.len().saturating_sub(2))
}

/// Tells whether a prompt asks for new work. "Yes" does not, nor does the user's reason for
/// refusing a tool call.
fn opens_thread(exchange: &Exchange<'_>) -> bool {
    exchange.intent() == Intent::Request && exchange.arrival() != Arrival::AfterRefusal
}
