//! What a plan's callout says: its verdict, its name and why it is needed.

use super::plain::{heading, prose};
use super::{Block, Kind, gist, plain_line};
use crate::note::labels::{self, Labels};
use crate::text;

/// The headings under which a plan says why it is needed.
const REASON_HEADINGS: [&str; 11] = [
    "context",
    "background",
    "problem",
    "motivation",
    "why",
    "goal",
    "summary",
    "overview",
    "背景",
    "目的",
    "概要",
];

impl Block<'_> {
    pub(super) fn has_verdict(&self, label: fn(&Labels) -> &'static str) -> bool {
        self.kind == Kind::Plan
            && labels::ALL.iter().any(|labels| self.title().starts_with(label(labels)))
    }

    /// A plan's heading, or else its first line.
    pub(super) fn plan_name(&self, limit: usize) -> String {
        let name = self.title().split_once(": ").map(|(_, name)| name);
        let name = name.or_else(|| self.lines().skip(1).find(|line| !line.trim().is_empty()));
        let name = plain_line(name.unwrap_or_default());
        text::shorten(name.strip_prefix("Plan: ").unwrap_or(&name), limit)
    }

    /// The reason that a plan states, or else its name.
    pub(super) fn plan_reason(self, limit: usize) -> String {
        let content = self.content();
        let gives_reason = |line: &&str| {
            let heading = heading(line).unwrap_or_default().to_lowercase();
            REASON_HEADINGS.iter().any(|word| heading.contains(word))
        };
        let is_text = |line: &&str| heading(line).is_none();
        let section = prose(&content).skip_while(|line| !gives_reason(line)).skip(1);
        let mut reason: Vec<_> =
            section.skip_while(|line| !is_text(line)).take_while(is_text).collect();
        if reason.is_empty() {
            // An opening paragraph is a reason too, but a list of steps is not.
            let is_paragraph =
                |line: &&str| line.starts_with(|c: char| c.is_alphabetic() || c == '`');
            reason = prose(&content).take_while(is_paragraph).collect();
        }
        let reason = gist(&reason.join("\n"), limit);
        if reason.is_empty() { self.plan_name(limit) } else { reason }
    }
}
