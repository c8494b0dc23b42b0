//! The callout for a plan that the agent proposed. Its title gives the verdict: whether the user
//! approved the plan, rejected it or has not decided.
//!
//! ```text
//! > [!abstract]- 📋 Plan, approved: Retry failed uploads
//! > ### Context
//! > …
//! ```

use super::Callout;
use crate::note::escape::{Escaper, Headings, unescape};
use crate::note::labels::{self, Labels, PLAN_CALLOUT};
use crate::session::Verdict;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanCallout {
    pub verdict: Verdict,
    /// The heading that the plan opens with. It is empty if the plan opens with none.
    pub heading: String,
    /// The rest of the plan, as Markdown that is already escaped.
    pub text: String,
}

impl PlanCallout {
    /// Makes the callout from `plan`, the unescaped Markdown that the agent wrote.
    pub fn new(plan: &str, verdict: Verdict, escaper: Escaper) -> Self {
        let (heading, rest) = split_plan_heading(plan);
        Self {
            verdict,
            heading: heading.unwrap_or_default().to_owned(),
            text: escaper.within_quote().message(rest, Headings::Demote),
        }
    }

    pub fn print(&self, escaper: Escaper, labels: &Labels) -> String {
        let mut title = label_of(self.verdict, labels).to_owned();
        if !self.heading.is_empty() {
            title.extend([": ", &escaper.inline(&self.heading)]);
        }
        Callout::new(PLAN_CALLOUT, &title, &self.text).print()
    }

    pub fn parse(block: &str) -> Option<Self> {
        let callout = Callout::parse(block, PLAN_CALLOUT)?;
        let heading = callout.title.split_once(": ").map_or("", |(_, heading)| heading);
        Some(Self {
            verdict: verdict_in(callout.title),
            heading: unescape(heading),
            text: callout.content.into_owned(),
        })
    }
}

fn label_of(verdict: Verdict, labels: &Labels) -> &'static str {
    match verdict {
        Verdict::Proposed => labels.plan,
        Verdict::Approved => labels.plan_approved,
        Verdict::Rejected => labels.plan_rejected,
    }
}

/// Reads the verdict from the callout's title, in any language.
fn verdict_in(title: &str) -> Verdict {
    for verdict in [Verdict::Approved, Verdict::Rejected] {
        if labels::ALL.iter().any(|labels| title.starts_with(label_of(verdict, labels))) {
            return verdict;
        }
    }
    Verdict::Proposed
}

/// Splits a plan's unescaped Markdown into the heading that it opens with, if any, and the rest.
pub fn split_plan_heading(plan: &str) -> (Option<&str>, &str) {
    let plan = plan.trim_start();
    let (first_line, rest) = plan.split_once('\n').unwrap_or((plan, ""));
    match first_line.trim_start_matches('#').strip_prefix(' ') {
        Some(heading) => (Some(heading.trim()), rest),
        None => (None, plan),
    }
}
