//! The overview above a conversation.

use chrono::NaiveDate;

use super::Renderer;
use crate::note::callout::{callout, quote};
use crate::note::escape;
use crate::note::labels::{GLANCE_CALLOUT, REFUSED};
use crate::note::parse::{Decision, Overview, Summary};
use crate::text;

/// The rest of a longer list is folded, so that the overview stays within a screen.
const MOST_OPEN: usize = 10;
const MOST_NAMED_FILES: usize = 2;
const LONGEST_DETAIL: usize = 100;

impl Renderer<'_> {
    pub(in crate::note) fn glance(&self, overview: &Overview<'_>) -> String {
        let (labels, summaries) = (self.labels, &overview.summaries);
        let mut day = summaries.first().map(|first| first.exchange.time.date());
        let entries: Vec<_> =
            summaries.iter().map(|summary| self.entry(summary, &mut day)).collect();
        // A fold around an entry or two would save no room.
        let open = if entries.len() > MOST_OPEN + 2 { MOST_OPEN } else { entries.len() };
        let (open, folded) = entries.split_at(open);
        let ended = overview.outcome.as_ref();
        let parts = [
            ended.map(|words| format!("**{}:** {}", labels.ended, self.escaper().inline(words))),
            (!open.is_empty()).then(|| open.join("\n")),
            (!folded.is_empty()).then(|| {
                let title = (labels.more_turns)(folded.len());
                quote(&format!("[!summary]- {title}\n{}", folded.join("\n")))
            }),
        ];
        let body = parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        callout(&format!("{GLANCE_CALLOUT}{}", labels.glance), &body)
    }

    /// `day` is that of the entry before, since only a new one is shown.
    fn entry(&self, summary: &Summary<'_>, day: &mut Option<NaiveDate>) -> String {
        let Summary { exchange, subject, decisions, .. } = summary;
        let is_same_day = day.replace(exchange.time.date()) == Some(exchange.time.date());
        let time = exchange.time.format(if is_same_day { "%H:%M" } else { "%m-%d %H:%M" });
        let heading = exchange.heading.replace(['[', ']', '|', '#', '^'], " ");
        let link = escape::wikilink(&format!("#{heading}"), &time.to_string());
        let mut entry =
            format!("- {link} {}", self.escaper().inline(subject)).trim_end().to_owned();
        let details = decisions.iter().filter_map(|decision| self.decision(decision, subject));
        for detail in details.chain(self.changes(summary)) {
            entry.extend(["\n  - ", detail.trim_end()]);
        }
        entry
    }

    /// Leaves out what the list already shows: a refusal's reason is the next entry, and a
    /// handed-over plan's name is this one.
    fn decision(&self, decision: &Decision, subject: &str) -> Option<String> {
        let inline = |words: &str| self.escaper().inline(&text::shorten(words, LONGEST_DETAIL));
        Some(match decision {
            Decision::ApprovedPlan { name, .. } if name.is_empty() => {
                format!("📋 {}", self.labels.plan_approved)
            }
            Decision::Answered { question, answer } => {
                format!("❓ {} **{}**", inline(question), inline(answer))
            }
            Decision::ApprovedPlan { name, reason }
                if name.starts_with(subject.trim_end_matches('…')) =>
            {
                (reason != name).then(|| format!("📋 {}", self.escaper().inline(reason)))?
            }
            Decision::ApprovedPlan { name, .. } => format!("📋 {}", inline(name)),
            Decision::RejectedPlan { name, .. } => format!("{REFUSED} 📋 {}", inline(name)),
            Decision::Refused { what, .. } => format!("{REFUSED} {}", inline(what)),
        })
    }

    fn changes(
        &self,
        Summary { files, commits, pull_requests, .. }: &Summary<'_>,
    ) -> Option<String> {
        let escaper = self.escaper();
        let files = match files.len() {
            0 => None,
            1..=MOST_NAMED_FILES => {
                Some(files.iter().map(|file| escaper.span(file)).collect::<Vec<_>>().join(", "))
            }
            count => Some((self.labels.files)(count)),
        };
        let commits =
            commits.iter().map(|commit| escaper.commit(&text::shorten(commit, LONGEST_DETAIL)));
        let pull_requests = pull_requests.iter().map(|url| escaper.pull_request(url));
        let changes: Vec<_> = files.into_iter().chain(commits).chain(pull_requests).collect();
        (!changes.is_empty()).then(|| changes.join(" · "))
    }
}
