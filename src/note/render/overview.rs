//! Renders the overview above a conversation, which the note calls "At a glance".
//!
//! The overview says how the session ended, and lists its turns. A turn is one prompt with its
//! response. To fold items is to put them into a collapsed callout, which the reader can expand.

use super::Renderer;
use crate::note::escape;
use crate::note::labels::{OVERVIEW_CALLOUT, REFUSED};
use crate::note::syntax::{Callout, quote};
use crate::note::{Decision, TurnSummary};
use crate::text;

/// In a long list, the items after this many are folded, so that the overview fits on a screen.
const MAX_UNFOLDED_ITEMS: usize = 10;
/// Items are folded only if there are at least this many to fold, since fewer would save no room.
const MIN_FOLDED_ITEMS: usize = 3;
/// If a turn changed more files than this, its item gives their number and not their names.
const MAX_NAMED_FILES: usize = 2;
/// Below a turn's item, each question, answer, plan's name, refused call and commit is cut to this
/// many characters.
const MAX_DETAIL_CHARS: usize = 100;

impl Renderer<'_> {
    /// Returns the overview as a Markdown callout. `outcome` is one line on how the session ended.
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
        if items.len() >= MAX_UNFOLDED_ITEMS + MIN_FOLDED_ITEMS {
            folded = items.split_off(MAX_UNFOLDED_ITEMS);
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

    /// Renders a turn's item: its time, as a link to its heading, and what its prompt asked for.
    /// The turn's decisions and changes are nested below. `shows_day` adds the month and day to the
    /// time.
    fn list_item(&self, turn: &TurnSummary<'_>, shows_day: bool) -> String {
        let time = turn.exchange.time.format(if shows_day { "%m-%d %H:%M" } else { "%H:%M" });
        // These characters have a meaning of their own inside an Obsidian `[[link]]`.
        let heading = turn.exchange.heading.replace(['[', ']', '|', '#', '^'], " ");
        let link = escape::wikilink(&format!("#{heading}"), &time.to_string());
        let subject = self.escaper().inline(&turn.subject);
        let mut item = format!("- {link} {subject}").trim_end().to_owned();
        for decision in &turn.decisions {
            if let Some(line) = self.decision_line(decision, &turn.subject) {
                item.extend(["\n  - ", line.trim_end()]);
            }
        }
        if turn.has_changes() {
            item.extend(["\n  - ", self.changes_line(turn).trim_end()]);
        }
        item
    }

    /// Renders one decision of the user's: an answer to a question, a verdict on a plan, or a
    /// refusal of a tool call. `subject` is the text of the turn's own item.
    ///
    /// Text that the list already shows is left out. The reason for a refusal or a rejection is
    /// omitted, because it is the next turn's prompt. If an approved plan's name starts with
    /// `subject`, the plan's own statement of its purpose (`reason`) is shown instead. If that too
    /// is just the name, `None` is returned.
    fn decision_line(&self, decision: &Decision, subject: &str) -> Option<String> {
        let line = match decision {
            Decision::Answered { question, answer, .. } => {
                format!(
                    "❓ {} **{}**",
                    self.shorten_and_escape(question),
                    self.shorten_and_escape(answer)
                )
            }
            Decision::ApprovedPlan { name, .. } if name.is_empty() => {
                format!("📋 {}", self.labels.plan_approved)
            }
            Decision::ApprovedPlan { name, reason } => {
                if !name.starts_with(subject.trim_end_matches('…')) {
                    format!("📋 {}", self.shorten_and_escape(name))
                } else if reason != name {
                    format!("📋 {}", self.escaper().inline(reason))
                } else {
                    return None;
                }
            }
            Decision::RejectedPlan { name, .. } => {
                format!("{REFUSED} 📋 {}", self.shorten_and_escape(name))
            }
            Decision::Refused { what, .. } => {
                format!("{REFUSED} {}", self.shorten_and_escape(what))
            }
        };
        Some(line)
    }

    fn shorten_and_escape(&self, words: &str) -> String {
        self.escaper().inline(&text::shorten(words, MAX_DETAIL_CHARS))
    }

    /// Renders one line with the files that a turn changed, its commits and its pull requests.
    fn changes_line(&self, turn: &TurnSummary<'_>) -> String {
        let escaper = self.escaper();
        let mut changes = Vec::new();
        if turn.files.len() > MAX_NAMED_FILES {
            changes.push((self.labels.files)(turn.files.len()));
        } else if !turn.files.is_empty() {
            let files: Vec<_> = turn.files.iter().map(|file| escaper.span(file)).collect();
            changes.push(files.join(", "));
        }
        for commit in &turn.commits {
            changes.push(escaper.commit(&text::shorten(commit, MAX_DETAIL_CHARS)));
        }
        for url in &turn.pull_requests {
            changes.push(escaper.pull_request(url));
        }
        changes.join(" · ")
    }
}
