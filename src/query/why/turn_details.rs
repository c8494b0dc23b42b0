//! Collects the request, the decisions and the reply of a turn for the JSON output of `why`.
//!
//! A turn, or exchange, is one prompt with its response. A plan is handed over when one session
//! writes it and a later one is started with it.

use super::{Explanation, LONGEST_REQUEST};
use crate::note::labels::Labels;
use crate::note::summary::Intent;
use crate::note::{Arrival, Decision, Exchange, Key};

#[derive(Default)]
pub struct TurnDetails {
    /// The prompt that opened the turn, or the stated context of the plan that it handed over.
    pub request: String,
    /// The prompt before a request that says little by itself, or the one that led to its plan.
    pub earlier_request: Option<String>,
    /// The id of the session that wrote that plan.
    pub planned_in: Option<String>,
    pub decisions: Vec<String>,
    /// What the assistant said about the file, or else in closing.
    pub reply: String,
}

impl TurnDetails {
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

    /// A plan that was handed over is both a request and a decision, and is given only once.
    fn has_as_request(&self, decision: &Decision) -> bool {
        let Decision::ApprovedPlan { reason, .. } = decision else { return false };
        let start = reason.trim_end_matches(['…', '`']);
        self.request.starts_with(start)
            || self.earlier_request.as_ref().is_some_and(|earlier| earlier.starts_with(start))
    }
}

/// Returns the index of the exchange whose request the last exchange continues. Prompts such as
/// "yes", and the user's reasons for refusing a call, are skipped.
fn start_of_thread(exchanges: &[Exchange<'_>]) -> usize {
    let start = exchanges.iter().rposition(opens_thread);
    start.unwrap_or(exchanges.len().saturating_sub(2))
}

fn opens_thread(exchange: &Exchange<'_>) -> bool {
    exchange.intent() == Intent::Request && exchange.arrival() != Arrival::AfterRefusal
}
