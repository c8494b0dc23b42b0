//! What a session and a plan are called.

use crate::note::syntax::split_plan_heading;
use crate::session::{Event, Kind, Origin, Part, Session};
use crate::text::{self, element};

const LONGEST: usize = 60;

/// Branches that say nothing about the work done on them.
const DEFAULT_BRANCHES: &str = "main master trunk develop dev HEAD";

/// The session's own title, or else the first thing in it that says what it is about.
pub fn of(session: &Session) -> Option<String> {
    if let Some(title) = session.title.as_deref().map(str::trim).filter(|title| !title.is_empty()) {
        return Some(title.to_owned());
    }
    let live = session.events.iter().filter(|event| !event.rewound);
    let of_plan = |event: &Event| match &event.kind {
        Kind::Plan(plan) => opening(split_plan_heading(&plan.text).0?),
        _ => None,
    };
    let of_commit = |event: &Event| match &event.kind {
        Kind::Tool(call) => call.commits.iter().find_map(|commit| opening(&commit.subject)),
        _ => None,
    };
    let branch = || session.branches.iter().rfind(|name| !text::is_one_of(name, DEFAULT_BRANCHES));
    task(live.clone())
        .or_else(|| request(live.clone()))
        .or_else(|| live.clone().find_map(of_plan))
        .or_else(|| live.clone().find_map(of_commit))
        .or_else(|| opening(branch()?))
        .or_else(|| of_events(live))
        .or_else(|| of_events(session.events.iter()))
}

/// A title for these events, from the most informative of their prompts.
pub fn of_events<'a>(events: impl Iterator<Item = &'a Event> + Clone) -> Option<String> {
    let parts = |typed: bool| prompts(events.clone(), typed).flatten();
    request(events.clone())
        .or_else(|| parts(true).find_map(|part| words(part, opening)))
        .or_else(|| parts(false).find_map(|part| words(part, opening)))
        .or_else(|| parts(true).find_map(anything))
}

/// What a session that an agent or a schedule started was asked to do.
fn task<'a>(mut events: impl Iterator<Item = &'a Event>) -> Option<String> {
    let first = &events.find(|event| matches!(event.kind, Kind::Prompt(..)))?.kind;
    let Kind::Prompt(Origin::Agent(_) | Origin::Schedule(_), parts) = first else { return None };
    parts.iter().find_map(|part| words(part, opening))
}

/// The user's first prompt that says something.
fn request<'a>(events: impl Iterator<Item = &'a Event>) -> Option<String> {
    // "You are a…" opens many sessions alike, so it names none.
    let tells = |words: &String| text::has_content(words, 1) && !words.starts_with("You are a");
    let telling = |text: &str| paragraphs(text).find(tells);
    prompts(events, true).find_map(|parts| {
        let plan = parts.iter().rev().find_map(plan);
        plan.or_else(|| parts.iter().find_map(|part| words(part, telling)))
    })
}

fn prompts<'a>(
    events: impl Iterator<Item = &'a Event>,
    typed: bool,
) -> impl Iterator<Item = &'a Vec<Part>> {
    events.filter_map(move |event| match &event.kind {
        Kind::Prompt(_, parts) if event.kind.is_typed() == typed => Some(parts),
        _ => None,
    })
}

fn plan(part: &Part) -> Option<String> {
    let Part::Plan(plan) = part else { return None };
    split_plan_heading(plan).0.and_then(opening).or_else(|| opening(plan))
}

fn words(part: &Part, pick: impl Fn(&str) -> Option<String>) -> Option<String> {
    match part {
        Part::Text(text) => pick(text),
        Part::Command(command) => Some(format!("{} {}", command.name, pick(&command.arguments)?)),
        _ => None,
    }
}

fn anything(part: &Part) -> Option<String> {
    match part {
        Part::Command(command) => opening(&command.name),
        Part::Paste(text) | Part::Shell(text) => opening(text),
        Part::Text(text) => opening(element::Element::split(text)?.0.body),
        _ => None,
    }
}

fn opening(text: &str) -> Option<String> {
    paragraphs(text).next()
}

/// The start of each paragraph that has a word in it, less heading marks and image references.
///
/// Elements at the start are passed over, since a newer client may have put them there.
fn paragraphs(text: &str) -> impl Iterator<Item = String> {
    element::after_elements(text).split("\n\n").filter_map(|paragraph| {
        let rest = element::without_image_references(paragraph);
        let rest = rest.trim_start_matches('#').strip_prefix(' ').unwrap_or(rest);
        let rest = rest.split("\n```").next().unwrap_or(rest);
        rest.contains(char::is_alphanumeric).then(|| text::shorten(rest, LONGEST))
    })
}
