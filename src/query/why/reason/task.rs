//! Finds the request that began the work which an edit belongs to.
//!
//! The prompt just before an edit is often "yes" or "fix 2 and 3". So the search goes back from
//! it, one request at a time, for as long as each one carries on from the one before.

use super::timeline::{Happening, Prompt, Timeline};
use super::vocabulary::Keywords;
use crate::note::summary::Intent;
use crate::path;

/// A request that lies further back is seldom still what the work is about.
const MOST_REQUESTS: usize = 7;
/// The search passes at most this many earlier requests that led to edits, because the topic
/// drifts.
const MOST_ROUNDS_OF_EDITS: usize = 2;
/// Of the follow-ups that have this many keywords, the earliest is the best.
const ENOUGH_KEYWORDS: usize = 4;
const KEYWORDS_OF_A_LONG_PROMPT: usize = 10;

/// The prompts and plans that led to an edit, as indices in the timeline.
pub struct Requests {
    /// The one that began the work, and then those that carried it on.
    pub chain: Vec<usize>,
    /// If the work began with a plan, this prompt asked for the plan.
    pub before_plan: Option<usize>,
}

pub fn requests_behind(timeline: &Timeline, file: &str) -> Requests {
    let mut chain = chain_before(timeline, timeline.edit, file);
    let mut before_plan = None;
    if let Some(&first) = chain.first()
        && is_plan(timeline, first)
    {
        before_plan = request_for_plan(timeline, first, file);
    }
    // "Commit it" is a chore, but if a hook then asked for this edit, it is what led here.
    if let Some((index, prompt)) = timeline.opening_prompt()
        && chain.last().is_none_or(|&last| last < index && prompt.intent == Intent::Chore)
    {
        chain.push(index);
    }
    Requests { chain, before_plan }
}

/// A plan may have been redrafted. The request then stands before its first draft.
fn request_for_plan(timeline: &Timeline, mut plan: usize, file: &str) -> Option<usize> {
    let mut earlier = chain_before(timeline, plan, file);
    while let Some(&draft) = earlier.first()
        && is_plan(timeline, draft)
        && !Interval::between(timeline, draft, plan, file).has_edits
    {
        plan = draft;
        earlier = chain_before(timeline, plan, file);
    }
    earlier.into_iter().find(|&index| !is_plan(timeline, index))
}

fn chain_before(timeline: &Timeline, end: usize, file: &str) -> Vec<usize> {
    let mut chain = Vec::new();
    let mut rounds_of_edits = 0;
    for index in (0..end).rev() {
        if !is_request(timeline.happening(index)) {
            continue;
        }
        if let Some(&later) = chain.last() {
            let between = Interval::between(timeline, index, later, file);
            rounds_of_edits += usize::from(between.has_edits);
            let is_too_far = rounds_of_edits > MOST_ROUNDS_OF_EDITS && !is_plan(timeline, index);
            if is_too_far || !carries_on(timeline, index, later, &between, file) {
                break;
            }
        }
        chain.push(index);
        if is_plan(timeline, index) || chain.len() == MOST_REQUESTS {
            break;
        }
    }
    chain.reverse();
    chain.split_off(best_start(timeline, &chain))
}

/// The search may end before it reaches a request that stands alone. The follow-up that says the
/// most then stands in for it, and not one such as "can you try again?".
fn best_start(timeline: &Timeline, chain: &[usize]) -> usize {
    // A short request that opens the session has nothing before it to lean on.
    let opens_session =
        chain.first().is_some_and(|&it| timeline.prompts_before(it).next().is_none());
    if opens_session {
        return 0;
    }
    let mut best = 0;
    let mut most_keywords = 0;
    for (place, &index) in chain.iter().enumerate() {
        let Happening::Prompt(prompt) = timeline.happening(index) else { return place };
        if place == 0 && prompt.intent == Intent::Request {
            return 0;
        }
        let keywords = Keywords::of(&prompt.words).len().min(ENOUGH_KEYWORDS);
        if keywords > most_keywords {
            best = place;
            most_keywords = keywords;
        }
    }
    best
}

fn is_plan(timeline: &Timeline, index: usize) -> bool {
    matches!(timeline.happening(index), Happening::Plan(_))
}

/// A remark that was typed while the agent worked never replaces the request.
fn is_request(happening: &Happening) -> bool {
    match happening {
        Happening::Plan(_) => true,
        Happening::Prompt(prompt) => {
            !prompt.is_mid_turn && matches!(prompt.intent, Intent::Request | Intent::FollowUp)
        }
        _ => false,
    }
}

/// What happened between two requests.
#[derive(Default)]
struct Interval {
    has_edits: bool,
    has_edit_to_file: bool,
    /// A chore such as "commit and push" followed the edits, and closed that piece of work.
    is_closed: bool,
}

impl Interval {
    fn between(timeline: &Timeline, earlier: usize, later: usize, file: &str) -> Self {
        let mut interval = Self::default();
        for moment in &timeline.moments()[earlier..later] {
            match &moment.happening {
                Happening::Prompt(prompt) if prompt.intent == Intent::Chore => {
                    interval.is_closed |= interval.has_edits;
                }
                Happening::Edit(files) => {
                    interval.has_edits = true;
                    interval.has_edit_to_file |= files.iter().any(|edited| edited == file);
                }
                _ => {}
            }
        }
        interval
    }
}

/// Tells whether the `later` request belongs to the same piece of work as the `earlier` one.
fn carries_on(
    timeline: &Timeline,
    earlier: usize,
    later: usize,
    between: &Interval,
    file: &str,
) -> bool {
    let Happening::Prompt(prompt) = timeline.happening(later) else { return false };
    if between.is_closed {
        return false;
    }
    if prompt.intent == Intent::FollowUp {
        return true;
    }
    match timeline.happening(earlier) {
        Happening::Plan(plan) => {
            let file_name = path::file_name(file);
            !between.has_edits || (!file_name.is_empty() && plan.markdown.contains(file_name))
        }
        Happening::Prompt(before) if between.has_edits => {
            between.has_edit_to_file && shares_topic(before, prompt)
        }
        // After a discussion, a bare command such as `/write-plan` acts on what was discussed.
        Happening::Prompt(before) => is_bare_command(prompt) || shares_topic(before, prompt),
        _ => false,
    }
}

/// Tells whether two prompts share a keyword. Long prompts must share two, as one may be chance.
fn shares_topic(earlier: &Prompt, later: &Prompt) -> bool {
    let earlier = Keywords::of(&earlier.words);
    let later = Keywords::of(&later.words);
    let are_long = earlier.len().min(later.len()) >= KEYWORDS_OF_A_LONG_PROMPT;
    earlier.count_shared(&later) > usize::from(are_long)
}

fn is_bare_command(prompt: &Prompt) -> bool {
    prompt.words.starts_with("`/") && !prompt.words.contains(' ')
}
