//! Reads turns and decisions back out of a note's text, as the user has left it.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use memchr::memmem;

use super::escape::unescape;
use super::labels::{
    self, ASSISTANT_HEADING, FAILED, PLAN_CALLOUT, QUESTION_CALLOUT, REFUSED, TOOL, USER_HEADING,
};
use super::marker;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    /// What the user wrote above or below the conversation.
    Annotation,
}

#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub role: Role,
    /// When the latest User heading was, in the note's own zone.
    pub time: NaiveDateTime,
    pub text: &'a str,
}

pub enum Decision {
    Answered { question: String, answer: String },
    ApprovedPlan { name: String },
    RejectedPlan { name: String, reason: String },
    Refused { what: String, reason: String },
}

/// Splits the text below a note's properties. Headings show a date only when it has changed.
pub fn turns(body: &str, created: NaiveDateTime) -> Vec<Turn<'_>> {
    let (conversation, below) = match marker::find_all(body).last() {
        Some(found) => (&body[..found.range.start], &body[found.range.end..]),
        None => (body, ""),
    };
    let mut turns = Vec::new();
    let (mut role, mut time, mut start) = (Role::Annotation, created, 0);
    for at in memmem::find_iter(conversation.as_bytes(), "\n## ").map(|newline| newline + 1) {
        let heading = conversation[at..].split('\n').next().unwrap_or_default();
        let next_role = match heading {
            _ if heading.starts_with(USER_HEADING) => Role::User,
            _ if heading.starts_with(ASSISTANT_HEADING) => Role::Assistant,
            _ => continue,
        };
        turns.push(Turn { role, time, text: conversation[start..at].trim() });
        (role, start) = (next_role, at + heading.len());
        time = heading_time(heading, time.date()).unwrap_or(time);
    }
    turns.push(Turn { role, time, text: conversation[start..].trim() });
    turns.push(Turn { role: Role::Annotation, time, text: below.trim() });
    turns
}

pub fn has_turns(body: &str) -> bool {
    super::document::first_turn(body) < body.len() || marker::find_all(body).next().is_some()
}

fn heading_time(heading: &str, day: NaiveDate) -> Option<NaiveDateTime> {
    let mut words = heading.split_once(" · ")?.1.split_whitespace();
    let first = words.next()?;
    let (day, clock) =
        if first.len() == 10 { (first.parse().ok()?, words.next()?) } else { (day, first) };
    let (hour, minute) = clock.split_once(':')?;
    Some(day.and_time(NaiveTime::from_hms_opt(hour.parse().ok()?, minute.parse().ok()?, 0)?))
}

/// Whether a line above the conversation belongs to our info callout.
pub fn is_header_line(line: &str) -> bool {
    line.starts_with("> - **") || line.starts_with(super::header::CALLOUT_START)
}

fn tool_line(line: &str) -> Option<&str> {
    line.strip_prefix("> ")?.strip_prefix(TOOL).map(str::trim)
}

impl Turn<'_> {
    /// The turn's own words as one plain line, less folds, tool lines and marks.
    pub fn words(&self, limit: usize) -> String {
        let is_mark = |line: &str| {
            let marks = |l: &&labels::Labels| [l.compacted, l.interrupted, l.ran, l.api_error];
            line.strip_prefix('*').is_some_and(|rest| {
                labels::ALL.iter().flat_map(marks).any(|mark| rest.starts_with(mark))
            })
        };
        let mut words = String::new();
        for line in self.text.lines().map(str::trim_end) {
            if words.len() > limit * 4 {
                break;
            }
            match line.strip_prefix("> ").and_then(|rest| rest.strip_prefix(PLAN_CALLOUT)) {
                Some(plan) if self.role == Role::User => {
                    words.extend([plan.split_once(": ").map_or("", |(_, name)| name), " "])
                }
                _ if line.starts_with('>') || line.starts_with("```") || is_mark(line) => {}
                _ => words.extend([line.trim_start_matches("### "), " "]),
            }
        }
        text::shorten(&unescape(&words), limit)
    }

    /// What the turn says after its last tool call, which is its conclusion.
    pub fn conclusion(&self, limit: usize) -> String {
        let last_call = self.text.rfind(&format!("> {TOOL}")).unwrap_or(0);
        let conclusion = Turn { text: &self.text[last_call..], ..*self }.words(limit);
        if conclusion.is_empty() { self.words(limit) } else { conclusion }
    }

    /// Whether a tool line shows a successful change to this file.
    pub fn changes(&self, path: &str) -> bool {
        let span = format!("`{path}`");
        self.text.lines().filter_map(tool_line).any(|line| {
            let is_change = ["`Edit`", "`MultiEdit`", "`Write`", "`NotebookEdit`", "`Patch`"]
                .iter()
                .any(|tool| line.starts_with(tool));
            is_change && line.contains(&span) && !line.ends_with(FAILED) && !line.ends_with(REFUSED)
        })
    }
}

/// The decisions in the turn at `index`. A refusal's reason is the turn after it.
pub fn decisions(turns: &[Turn<'_>], index: usize) -> Vec<Decision> {
    const LONGEST: usize = 200;
    let plain = |text: &str| text::shorten(&unescape(text), LONGEST);
    let mut decisions = Vec::new();
    // What the turn ends by refusing, if anything, and whether that is a plan.
    let mut refused = None;
    let text = turns[index].text;
    // Most turns hold no decision, and a batch reads every turn in the vault.
    let may_decide =
        [QUESTION_CALLOUT, PLAN_CALLOUT, REFUSED].iter().any(|mark| text.contains(mark));
    let mut lines = if may_decide { text } else { "" }.lines().map(str::trim_end);
    while let Some(line) = lines.next() {
        let Some(quoted) = line.strip_prefix('>').map(str::trim_start) else {
            refused = refused.filter(|_| line.is_empty());
            continue;
        };
        if let Some(question) = quoted.strip_prefix(QUESTION_CALLOUT) {
            let mut body = lines.clone().map_while(|line| line.strip_prefix('>')).map(str::trim);
            let answer = body.find(|line| !line.is_empty()).unwrap_or_default();
            let answer = answer
                .strip_prefix("**")
                .map_or(answer, |bold| bold.split("**").next().unwrap_or(bold));
            if !answer.is_empty()
                && !labels::ALL.iter().any(|l| answer.starts_with(&format!("*{}", l.not_answered)))
            {
                decisions
                    .push(Decision::Answered { question: plain(question), answer: plain(answer) });
            }
        } else if let Some(plan) = quoted.strip_prefix(PLAN_CALLOUT) {
            let (label, name) = plan.split_once(": ").unwrap_or((plan, ""));
            let mut body = lines
                .clone()
                .map_while(|line| line.strip_prefix('>'))
                .map(|line| line.trim_start_matches([' ', '#']));
            let name = plain(if name.is_empty() {
                body.find(|line| !line.is_empty()).unwrap_or_default()
            } else {
                name
            });
            if labels::ALL.iter().any(|l| label == l.plan_approved) {
                decisions.push(Decision::ApprovedPlan { name });
            } else if labels::ALL.iter().any(|l| label == l.plan_rejected) {
                refused = Some((name, true));
            }
        } else if let Some(call) = tool_line(line).and_then(|call| call.strip_suffix(REFUSED)) {
            refused = Some((plain(call), false));
        }
    }
    if let Some(((what, is_plan), next)) =
        refused.zip(turns.get(index + 1).filter(|next| next.role == Role::User))
    {
        let reason = next.words(LONGEST);
        decisions.push(if is_plan {
            Decision::RejectedPlan { name: what, reason }
        } else {
            Decision::Refused { what, reason }
        });
    }
    decisions
}

impl Decision {
    /// One plain line.
    pub fn describe(&self, labels: &labels::Labels) -> String {
        match self {
            Self::Answered { question, answer } => format!("{question} → {answer}"),
            Self::ApprovedPlan { name } => format!("{}: {name}", labels.plan_approved),
            Self::RejectedPlan { name, reason } => {
                format!("{}: {name} → {reason}", labels.plan_rejected)
            }
            Self::Refused { what, reason } => {
                format!("{}: {what} → {reason}", labels.summary.refused)
            }
        }
    }
}
