//! Reads out of an exchange why its work was done.

use std::ops::RangeInclusive;
use std::sync::Arc;

use chrono::NaiveDateTime;

use super::{Evidence, Finding, Why};
use crate::git::Commit;
use crate::note::{Decision, Exchange, Key, SessionNote, labels};
use crate::query::{Citation, Turn, find};
use crate::session::Agent;
use crate::text;

const LONGEST: usize = 300;
/// A request with fewer informative words, such as "yes, fix it", depends on the one before.
const WORDS_OF_A_REQUEST: usize = 2;

pub struct Reason {
    pub session: Citation,
    /// `None` if the note no longer shows the exchange.
    pub turn: Option<Turn>,
    pub time: NaiveDateTime,
    pub evidence: Evidence,
    /// The lines that it explains, where lines were asked about.
    pub lines: Vec<RangeInclusive<usize>>,
    pub commit: Option<Arc<Commit>>,
    /// The prompt, or the stated context of the plan that it handed over.
    pub request: String,
    /// The prompt before a request that says little by itself, or the one that led to its plan.
    pub earlier_request: Option<String>,
    /// The session that wrote that plan.
    pub planned_in: Option<Citation>,
    pub decisions: Vec<String>,
    pub reply: String,
}

impl Why<'_> {
    pub(super) fn explain(&self, finding: Finding) -> Reason {
        let Finding { note, turn, evidence, file, is_rewound, lines, commit, .. } = finding;
        let body = note.body();
        let mut reason = Reason {
            session: Citation::of(&note),
            turn: None,
            time: note.created(),
            evidence,
            lines,
            commit,
            request: body.opening_request(LONGEST),
            earlier_request: None,
            planned_in: None,
            decisions: Vec::new(),
            reply: String::new(),
        };
        let Some(exchanges @ [.., exchange]) = turn.and_then(|turn| body.exchanges.get(..turn))
        else {
            return reason;
        };
        (reason.turn, reason.time) = (Some(Turn::of(exchange)), exchange.time);
        if let Some(request) =
            is_rewound.then(|| exchange.rewound_request(&file, LONGEST)).flatten()
        {
            return Reason { request, ..reason };
        }
        reason.request = exchange.request(LONGEST);
        reason.reply = exchange.account_of(&file, LONGEST).unwrap_or_default();

        let asked = match evidence {
            Evidence::PullRequest => up_to_first_edit(exchanges, find::agent_of(&note.front)),
            _ => exchanges,
        };
        let thread = &exchanges[start_of_thread(asked)..];
        reason.earlier_request = (thread.len() > 1).then(|| thread[0].request(LONGEST));
        let mut decisions = Vec::new();
        if let Some(planner) = thread[0].handed_over_plan().and_then(|_| self.continued_by(&note)) {
            let planning = planner.body();
            reason.earlier_request.get_or_insert_with(|| planning.opening_request(LONGEST));
            reason.planned_in = Some(Citation::of(&planner));
            decisions = planning.decisions();
            decisions.retain(|decision| matches!(decision, Decision::Answered { .. }));
        }
        decisions.extend(thread.iter().flat_map(|it| it.decisions(&body.exchanges)));
        let is_news = |decision: &&Decision| match decision {
            Decision::ApprovedPlan { reason: context, .. } => {
                let start = context.trim_end_matches(['…', '`']);
                ![Some(&reason.request), reason.earlier_request.as_ref()]
                    .into_iter()
                    .flatten()
                    .any(|shown| shown.starts_with(start))
            }
            _ => true,
        };
        let labels = labels::of(self.settings.style.language);
        reason.decisions = decisions.iter().filter(is_news).map(|d| d.describe(labels)).collect();
        reason
    }

    fn continued_by(&self, note: &SessionNote) -> Option<Arc<SessionNote>> {
        self.tracer.notes().get(note.front.text(Key::Continues)?)
    }
}

/// "Open a pull request" is no reason. That lies where its work began, after any earlier one.
fn up_to_first_edit<'a, 'n>(exchanges: &'a [Exchange<'n>], agent: &Agent) -> &'a [Exchange<'n>] {
    let opens_one = |it: &Exchange<'_>| it.tool_lines().iter().any(|l| !l.pull_requests.is_empty());
    let since_last = exchanges.iter().rev().skip(1).take_while(|it| !opens_one(it));
    let first = since_last.filter(|it| !it.files(agent).is_empty()).last();
    first.and_then(|first| exchanges.get(..first.number)).unwrap_or(exchanges)
}

/// The exchange whose request the last one carries on, after any assents and reasons for refusals.
fn start_of_thread(exchanges: &[Exchange<'_>]) -> usize {
    let opens = |index: &usize| {
        text::has_content(&exchanges[*index].request(LONGEST), WORDS_OF_A_REQUEST)
            && exchanges[..*index].last().is_none_or(|before| before.closing_refusal().is_none())
    };
    (0..exchanges.len()).rfind(opens).unwrap_or(exchanges.len().saturating_sub(2))
}
