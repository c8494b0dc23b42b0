//! What a plan is called, and why it says that it is needed.

use super::gist;
use crate::note::{PlanCallout, message_heading, plain_line, prose_lines};
use crate::text;

/// A plan says why it is needed under a heading with one of these words.
const REASON_HEADINGS: &str =
    "context background problem motivation why goal summary overview cause 背景 目的 概要";

impl PlanCallout {
    /// Returns the plan's heading, or else its first line.
    pub fn name(&self, limit: usize) -> String {
        let mut name = self.heading.clone();
        if name.is_empty() {
            let first_line = self.text.lines().find(|line| !line.trim().is_empty());
            name = plain_line(first_line.unwrap_or_default());
        }
        text::shorten(name.strip_prefix("Plan: ").unwrap_or(&name), limit)
    }

    /// Returns the reason that the plan states, or else its name.
    pub fn reason(&self, limit: usize) -> String {
        let mut lines = reason_section(&self.text);
        if lines.is_empty() {
            // An opening paragraph is a reason too, but a list of steps is not.
            lines = prose_lines(&self.text).take_while(|line| is_paragraph(line)).collect();
        }
        let reason = gist(&lines.join("\n"), limit);
        if reason.is_empty() { self.name(limit) } else { reason }
    }
}

/// Returns the first lines of prose that follow a heading such as "Context".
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

/// Tells whether a plan says under this heading why it is needed.
pub fn announces_reason(heading: &str) -> bool {
    let heading = heading.to_lowercase();
    REASON_HEADINGS.split(' ').any(|word| heading.contains(word))
}

fn is_paragraph(line: &str) -> bool {
    line.starts_with(|c: char| c.is_alphabetic() || c == '`')
}
