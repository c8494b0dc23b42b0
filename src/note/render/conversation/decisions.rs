//! Questions with their answers, and plans with their verdicts.

use super::Conversation;
use crate::note::callout::callout;
use crate::note::escape::Headings;
use crate::note::labels::{PLAN_CALLOUT, QUESTION_CALLOUT};
use crate::note::render::title;
use crate::session::{Question, Verdict};

impl Conversation<'_> {
    pub(super) fn question(&self, Question { text, options, answer, remark }: &Question) -> String {
        let chosen = answer.as_deref().unwrap_or_default();
        let padded = format!(", {chosen}, ");
        let others = options.iter().filter(|option| !padded.contains(&format!(", {option}, ")));
        let others =
            others.map(|option| self.escaper.inline(option)).collect::<Vec<_>>().join(" · ");
        let mut body = match answer {
            None if others.is_empty() => format!("*{}*", self.labels.not_answered),
            None => format!("*{}*: {others}", self.labels.not_answered),
            Some(_) if chosen.trim().contains('\n') => {
                self.quoted().message(chosen, Headings::Escape)
            }
            Some(_) => format!("**{}**", self.escaper.inline(chosen)),
        };
        if answer.is_some() && !others.is_empty() {
            let separator = if body.contains('\n') { "\n\n" } else { ", " };
            body.extend([separator, self.labels.not_chosen, ": ", &others]);
        }
        if let Some(remark) = remark {
            body.extend(["\n\n", &self.quoted().message(remark, Headings::Escape)]);
        }
        callout(&format!("{QUESTION_CALLOUT}{}", self.escaper.inline(text)), &body)
    }

    pub(super) fn plan(&self, plan: &str, verdict: Verdict) -> String {
        let label = match verdict {
            Verdict::Proposed => self.labels.plan,
            Verdict::Approved => self.labels.plan_approved,
            Verdict::Rejected => self.labels.plan_rejected,
        };
        let (heading, body) = title::split_heading(plan);
        let name = heading
            .map(|heading| format!(": {}", self.escaper.inline(heading)))
            .unwrap_or_default();
        callout(
            &format!("{PLAN_CALLOUT}{label}{name}"),
            &self.quoted().message(body, Headings::Demote),
        )
    }
}
