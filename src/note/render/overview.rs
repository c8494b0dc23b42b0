//! Renders the overview above a conversation, which the note calls "At a glance".

use super::Renderer;
use crate::note::escape;
use crate::note::labels::{OVERVIEW_CALLOUT, REFUSED};
use crate::note::syntax::{Callout, quote};
use crate::note::{Decision, TurnSummary};
use crate::text;

/// The rest of a longer list is folded, so that the overview stays within a screen.
const MOST_OPEN_ITEMS: usize = 10;
/// A fold around fewer items would save no room.
const FEWEST_FOLDED_ITEMS: usize = 3;
const MOST_NAMED_FILES: usize = 2;
const LONGEST_DETAIL: usize = 100;

impl Renderer<'_> {
    pub(in crate::note) fn overview(
        &self,
        turns: &[TurnSummary<'_>],
        outcome: Option<&str>,
    ) -> String {
        let mut paragraphs = Vec::new();
        if let Some(outcome) = outcome {
            paragraphs.push(format!(
                "**{}:** {}",
                self.labels.ended,
                self.escaper().inline(outcome)
            ));
        }
        let mut items = self.list_items(turns);
        let mut folded = Vec::new();
        if items.len() >= MOST_OPEN_ITEMS + FEWEST_FOLDED_ITEMS {
            folded = items.split_off(MOST_OPEN_ITEMS);
        }
        if !items.is_empty() {
            paragraphs.push(items.join("\n"));
        }
        if !folded.is_empty() {
            let title = (self.labels.more_turns)(folded.len());
            paragraphs.push(quote(&format!("[!summary]- {title}\n{}", folded.join("\n"))));
        }
        Callout::new(OVERVIEW_CALLOUT, self.labels.overview, &paragraphs.join("\n\n")).print()
    }

    fn list_items(&self, turns: &[TurnSummary<'_>]) -> Vec<String> {
        let mut items = Vec::new();
        let mut previous_day = None;
        for turn in turns {
            let day = turn.exchange.time.date();
            let is_new_day = previous_day.is_some_and(|previous| previous != day);
            items.push(self.list_item(turn, is_new_day));
            previous_day = Some(day);
        }
        items
    }

    /// Renders a link to the turn and its subject, with its decisions and changes below them.
    fn list_item(&self, turn: &TurnSummary<'_>, shows_day: bool) -> String {
        let time = turn.exchange.time.format(if shows_day { "%m-%d %H:%M" } else { "%H:%M" });
        let heading = turn.exchange.heading.replace(['[', ']', '|', '#', '^'], " ");
        let link = escape::wikilink(&format!("#{heading}"), &time.to_string());
        let subject = self.escaper().inline(&turn.subject);
        let mut item = format!("- {link} {subject}").trim_end().to_owned();
        for decision in &turn.decisions {
            if let Some(line) = self.decision(decision, &turn.subject) {
                item.extend(["\n  - ", line.trim_end()]);
            }
        }
        if turn.has_changes() {
            item.extend(["\n  - ", self.changes(turn).trim_end()]);
        }
        item
    }

    /// Renders a decision, less what the list already shows: a refusal's reason is the next item,
    /// and the name of a plan that was handed over is this item's subject.
    fn decision(&self, decision: &Decision, subject: &str) -> Option<String> {
        let line = match decision {
            Decision::Answered { question, answer, .. } => {
                format!("❓ {} **{}**", self.detail(question), self.detail(answer))
            }
            Decision::ApprovedPlan { name, .. } if name.is_empty() => {
                format!("📋 {}", self.labels.plan_approved)
            }
            Decision::ApprovedPlan { name, reason } => {
                if !name.starts_with(subject.trim_end_matches('…')) {
                    format!("📋 {}", self.detail(name))
                } else if reason != name {
                    format!("📋 {}", self.escaper().inline(reason))
                } else {
                    return None;
                }
            }
            Decision::RejectedPlan { name, .. } => format!("{REFUSED} 📋 {}", self.detail(name)),
            Decision::Refused { what, .. } => format!("{REFUSED} {}", self.detail(what)),
        };
        Some(line)
    }

    fn detail(&self, words: &str) -> String {
        self.escaper().inline(&text::shorten(words, LONGEST_DETAIL))
    }

    fn changes(&self, turn: &TurnSummary<'_>) -> String {
        let escaper = self.escaper();
        let mut changes = Vec::new();
        if turn.files.len() > MOST_NAMED_FILES {
            changes.push((self.labels.files)(turn.files.len()));
        } else if !turn.files.is_empty() {
            let files: Vec<_> = turn.files.iter().map(|file| escaper.span(file)).collect();
            changes.push(files.join(", "));
        }
        for commit in &turn.commits {
            changes.push(escaper.commit(&text::shorten(commit, LONGEST_DETAIL)));
        }
        for url in &turn.pull_requests {
            changes.push(escaper.pull_request(url));
        }
        changes.join(" · ")
    }
}
