//! Finds the name of a plan that the agent proposed, and the reason that the plan gives for the
//! work.

use super::gist;
use crate::note::{PlanCallout, message_heading, plain_line, prose_lines};
use crate::text;

/// A plan says why it is needed under a heading that contains one of these strings.
const REASON_HEADINGS: &str =
    "context background problem motivation why goal summary overview cause 背景 目的 概要";

impl PlanCallout {
    /// Returns the plan's heading, or else its first line, shortened to `limit` characters. A
    /// leading "Plan: " is dropped.
    pub fn name(&self, limit: usize) -> String {
        let mut name = self.heading.clone();
        if name.is_empty() {
            let first_line = self.text.lines().find(|line| !line.trim().is_empty());
            name = plain_line(first_line.unwrap_or_default());
        }
        text::shorten(name.strip_prefix("Plan: ").unwrap_or(&name), limit)
    }

    /// Returns the start of the plan's explanation of why it is needed, or else the plan's name,
    /// shortened to `limit` characters.
    pub fn reason(&self, limit: usize) -> String {
        let mut lines = reason_section(&self.text);
        if lines.is_empty() {
            // With no section for it, the reason is the plan's opening text, up to the first list
            // or heading.
            lines = prose_lines(&self.text).take_while(|line| is_paragraph(line)).collect();
        }
        let reason = gist(&lines.join("\n"), limit);
        if reason.is_empty() { self.name(limit) } else { reason }
    }
}

/// Returns the lines of prose that follow a heading such as "Context", up to the first heading that
/// comes after some prose.
fn reason_section(plan: &str) -> Vec<&str> {
    let mut is_past_heading = false;
    let mut section = Vec::new();
    for line in prose_lines(plan) {
        match message_heading(line) {
            Some(_) if !section.is_empty() => break,
            Some(heading) => is_past_heading = is_past_heading || announces_reason(heading),
            None if is_past_heading => section.push(line),
            None => {}
        }
    }
    section
}

/// Tells whether a heading, such as "Context" or "Motivation", introduces the reason for a plan.
pub fn announces_reason(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    REASON_HEADINGS.split(' ').any(|word| heading.contains(word))
}

/// Tells whether a line starts as a sentence does, and not as a list item or a heading.
fn is_paragraph(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphabetic() || c == '`')
}
