//! What a session and a plan are called.

use crate::session::{Event, Kind, Part, Session};
use crate::text;

const LONGEST: usize = 60;

/// The session's own title, or else its first real prompt, shortened.
pub fn of(session: &Session) -> Option<String> {
    if let Some(title) = session.title.as_deref().map(str::trim).filter(|title| !title.is_empty()) {
        return Some(title.to_owned());
    }
    of_events(session.events.iter().filter(|event| !event.rewound))
        .or_else(|| of_events(session.events.iter()))
}

pub fn of_events<'a>(events: impl Iterator<Item = &'a Event> + Clone) -> Option<String> {
    let prompts = events.filter_map(|event| match &event.kind {
        Kind::Prompt(_, parts) => Some(parts),
        _ => None,
    });
    let request = |parts: &Vec<Part>| {
        parts.iter().rev().find_map(plan).or_else(|| parts.iter().find_map(words))
    };
    prompts.clone().find_map(request).or_else(|| prompts.flatten().find_map(anything))
}

fn plan(part: &Part) -> Option<String> {
    let Part::Plan(plan) = part else { return None };
    split_heading(plan).0.and_then(opening).or_else(|| opening(plan))
}

fn words(part: &Part) -> Option<String> {
    match part {
        Part::Text(text) => opening(text),
        Part::Command(command) => {
            Some(format!("{} {}", command.name, opening(&command.arguments)?))
        }
        _ => None,
    }
}

fn anything(part: &Part) -> Option<String> {
    match part {
        Part::Command(command) => opening(&command.name),
        Part::Paste(text) | Part::Shell(text) => opening(text),
        _ => None,
    }
}

/// The first paragraph that has a word in it, less heading marks and image references.
fn opening(text: &str) -> Option<String> {
    text.split("\n\n").find_map(|paragraph| {
        let rest = without_image_references(paragraph);
        let rest = rest.trim_start_matches('#').strip_prefix(' ').unwrap_or(rest);
        let rest = rest.split("\n```").next().unwrap_or(rest);
        rest.contains(char::is_alphanumeric).then(|| text::shorten(rest, LONGEST))
    })
}

/// A client puts `[Image #1]` where the user pasted one.
pub fn without_image_references(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some((_, after)) = rest.strip_prefix("[Image #").and_then(|r| r.split_once(']')) {
        rest = after.trim_start();
    }
    rest
}

/// The heading that a plan opens with, if any, and the rest of it.
pub fn split_heading(plan: &str) -> (Option<&str>, &str) {
    let plan = plan.trim_start();
    let (first, rest) = plan.split_once('\n').unwrap_or((plan, ""));
    match first.trim_start_matches('#').strip_prefix(' ') {
        Some(heading) => (Some(heading.trim()), rest),
        None => (None, plan),
    }
}
