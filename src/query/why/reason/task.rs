//! Finds the request that began the work which an edit belongs to.
//!
//! An edit is a tool call that changed a file, and `file` is always the path of that file. The
//! timeline lists the messages and other edits around it. A request is a plan, or a prompt that
//! asks for work. A follow-up is a request that needs the earlier ones to be understood. A chore is
//! a routine prompt such as "commit and push".
//!
//! The prompt just before an edit is often "yes" or "fix 2 and 3". So the search goes back from it,
//! one request at a time, for as long as each request continues the one before. The requests that
//! it passes form a chain.

use super::timeline::{Happening, Prompt, Timeline};
use super::vocabulary::Keywords;
use crate::note::summary::Intent;
use crate::path;

/// A chain has at most this many requests. An earlier one is seldom still what the work is about.
const MOST_REQUESTS: usize = 7;
/// The search passes at most this many earlier requests that led to edits, because the topic
/// drifts. A plan is exempt from this limit.
const MOST_ROUNDS_OF_EDITS: usize = 2;
/// When `best_start` compares prompts by their number of keywords, more than this many give no
/// advantage. The earliest prompt with at least this many therefore wins.
const ENOUGH_KEYWORDS: usize = 4;
/// A prompt with at least this many keywords counts as long in `shares_topic`.
const KEYWORDS_OF_A_LONG_PROMPT: usize = 10;

/// The prompts and plans that led to an edit, as indices in the timeline.
pub struct Requests {
    /// The request that began the work, and then those that continued it. The last entry may
    /// instead be the prompt of the edit's turn, even if that is no request.
    pub chain: Vec<usize>,
    /// If the work began with a plan, this prompt asked for the plan.
    pub before_plan: Option<usize>,
}

pub fn requests_behind(timeline: &Timeline, file: &str) -> Requests {
    let mut chain = chain_before(timeline, timeline.edit_position, file);
    let mut before_plan = None;
    if let Some(&first) = chain.first()
        && is_plan(timeline, first)
    {
        before_plan = request_for_plan(timeline, first, file);
    }
    // The prompt of the edit's turn is added if no request was found, or if it is a chore that came
    // after the last request. "Commit it" leads to an edit when a pre-commit hook demands a fix.
    if let Some((index, prompt)) = timeline.opening_prompt()
        && chain.last().is_none_or(|&last| last < index && prompt.intent == Intent::Chore)
    {
        chain.push(index);
    }
    Requests { chain, before_plan }
}

/// Returns the index of the prompt that asked for the plan at index `plan`. If the plan was
/// rewritten with no edit in between, this is the prompt that asked for its first version.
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

/// Returns the chain of requests that leads up to the index `end`, the earliest first. The search
/// stops at a plan. Requests before the one that `best_start` picks are dropped.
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
            if is_too_far || !continues_work(timeline, index, later, &between, file) {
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

/// Returns the position in `chain` of the request to show as the start of the work. That is 0
/// unless the chain begins with a follow-up. It is then the prompt with the most keywords, so that
/// one such as "can you try again?" is skipped.
fn best_start(timeline: &Timeline, chain: &[usize]) -> usize {
    // A request with no prompt before it in the timeline is taken to open the session, so it is the
    // start however short it is.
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

/// Tells whether an entry of the timeline is a request. A prompt that the user typed while the
/// agent was at work never is.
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
    /// One of the edits changed the same file as the edit that is being explained.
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

/// Tells whether the request at index `later` belongs to the same piece of work as the one at
/// `earlier`. `between` says what happened between the two.
fn continues_work(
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

/// Tells whether two prompts share a keyword. If both are long they must share two, as one may be
/// chance.
fn shares_topic(earlier: &Prompt, later: &Prompt) -> bool {
    let earlier = Keywords::of(&earlier.words);
    let later = Keywords::of(&later.words);
    let are_long = earlier.len().min(later.len()) >= KEYWORDS_OF_A_LONG_PROMPT;
    earlier.count_shared(&later) > usize::from(are_long)
}

/// Tells whether a prompt is only a slash command without arguments, which a note puts in
/// backticks.
fn is_bare_command(prompt: &Prompt) -> bool {
    prompt.words.starts_with("`/") && !prompt.words.contains(' ')
}
