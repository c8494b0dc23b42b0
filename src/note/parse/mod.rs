//! Reads turns and decisions back out of a note's text, as the user has left it.

mod decisions;
mod plain;
mod session_note;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use memchr::memmem;

pub use self::decisions::{Decision, decisions};
pub use self::plain::plain_line;
pub use self::session_note::{SessionNote, time_of};
pub use super::document::first_turn;
use super::labels::{
    self, ASSISTANT_HEADING, FAILED, IMAGE, PLAN_CALLOUT, REFUSED, REWOUND_CALLOUT, TOOL,
    USER_HEADING,
};
use super::{marker, render};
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
    first_turn(body) < body.len() || has_marker(body)
}

pub fn has_marker(text: &str) -> bool {
    marker::find_all(text).next().is_some()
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
    line.starts_with("> - **") || line.starts_with(labels::INFO_CALLOUT)
}

fn tool_line(line: &str) -> Option<&str> {
    line.strip_prefix("> ")?.strip_prefix(TOOL).map(str::trim)
}

/// Whether a line is one of our own marks, or an image.
fn is_mark(line: &str) -> bool {
    let marks = |l: &&labels::Labels| {
        [l.compacted, l.interrupted, l.ran, l.api_error, IMAGE, labels::REWOUND]
    };
    let mut marks = labels::ALL.iter().flat_map(marks);
    line.starts_with("![[")
        || line.strip_prefix('*').is_some_and(|rest| marks.any(|mark| rest.starts_with(mark)))
}

impl Turn<'_> {
    /// The turn's own words as one plain line, less folds, tool lines and marks.
    pub fn words(&self, limit: usize) -> String {
        let mut words = String::new();
        for line in self.text.lines().map(str::trim_end) {
            if words.len() > limit * 4 {
                break;
            }
            match line.strip_prefix("> ").and_then(|rest| rest.strip_prefix(PLAN_CALLOUT)) {
                Some(plan) if self.role == Role::User => words
                    .extend([&plain_line(plan.split_once(": ").map_or("", |(_, name)| name)), " "]),
                _ if line.starts_with('>') || line.starts_with("```") || is_mark(line) => {}
                _ => words.extend([&plain_line(line), " "]),
            }
        }
        text::shorten(render::without_image_references(&words), limit)
    }

    /// What the turn says after its last tool call, which is its conclusion.
    pub fn conclusion(&self, limit: usize) -> String {
        let last_call = self.text.rfind(&format!("> {TOOL}")).unwrap_or(0);
        let conclusion = Turn { text: &self.text[last_call..], ..*self }.words(limit);
        if conclusion.is_empty() { self.words(limit) } else { conclusion }
    }

    /// Who speaks at an offset of the text. A rewound fold holds both speakers' words.
    pub fn speaker_at(&self, at: usize) -> Role {
        if self.role == Role::Annotation {
            return self.role;
        }
        let end = self.text[at..].find('\n').map_or(self.text.len(), |len| at + len);
        let quoted = self.text[..end].lines().rev().map_while(|line| line.strip_prefix('>'));
        let speaker = |line: &str| {
            let label = line.strip_prefix("**").and_then(|rest| Some(rest.split_once(":**")?.0));
            labels::ALL.iter().find_map(|labels| match label {
                Some(label) if label == labels.user => Some(Role::User),
                Some(label) if label == labels.assistant => Some(Role::Assistant),
                _ => line.starts_with(REWOUND_CALLOUT).then_some(Role::User),
            })
        };
        quoted.map(str::trim_start).find_map(speaker).unwrap_or(self.role)
    }

    /// Whether a line of one of these tools shows a successful change to this file.
    pub fn changes(&self, path: &str, edit_tools: &[&str]) -> bool {
        let span = format!("`{path}`");
        self.text.lines().filter_map(tool_line).any(|line| {
            let is_change = line.split('`').nth(1).is_some_and(|tool| edit_tools.contains(&tool));
            is_change && line.contains(&span) && !line.ends_with(FAILED) && !line.ends_with(REFUSED)
        })
    }
}

/// A `!` command often comes first, to show the model its output, and is not the request.
pub fn opening_request(turns: &[Turn<'_>], limit: usize) -> String {
    let requests =
        turns.iter().filter(|turn| turn.role == Role::User).map(|turn| turn.words(limit));
    let mut requests = requests.filter(|words| !words.is_empty());
    let request = requests.clone().find(|words| !words.starts_with("`! "));
    request.or_else(|| requests.next()).unwrap_or_default()
}

/// Whether a title is only the start of this request, in which a slash command is code.
pub fn is_made_from(title: &str, request: &str) -> bool {
    request.replace('`', "").starts_with(&title.trim_end_matches('…').replace('`', ""))
}

pub fn all_decisions(turns: &[Turn<'_>]) -> Vec<Decision> {
    (0..turns.len()).flat_map(|index| decisions(turns, index)).collect()
}
