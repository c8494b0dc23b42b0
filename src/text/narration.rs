//! Recognises narration in an agent's reply: sentences such as "Let me look" or "Perfect!", which
//! give the reader no information.
//!
//! A sentence's "opening" is its first few words.

use super::{is_assent, is_one_of};

/// A sentence that opens like this only announces the next step. "Let me know" is an exception.
const ANNOUNCEMENTS: [&str; 9] = [
    "let me ",
    "let's ",
    "i'll ",
    "i will ",
    "i'm going to ",
    "i need to ",
    "i should ",
    "i'm now ",
    "time to ",
];
/// A short sentence that opens like this only shows understanding, or flatters the question.
const REACTIONS: [&str; 12] = [
    "i see the ",
    "i understand",
    "i think i see",
    "i think i understand",
    "i found the ",
    "got it",
    "good catch",
    "good point",
    "good question",
    "great question",
    "you're absolutely right",
    "you raise a ",
];
const MAX_REACTION_BYTES: usize = 40;
/// A line that opens like this, and ends in a colon, only points to the list below it.
const LIST_INTRODUCTIONS: [&str; 4] = ["here's ", "here is ", "here are ", "summary"];
/// These words may come before any of the openings above, as in "Okay, now let me look".
const LEAD_INS: &str = "actually also and but finally first good great next now ok okay so then";

/// A Japanese sentence that ends like this only announces the next step.
const JAPANESE_ANNOUNCEMENTS: [&str; 4] =
    ["してみます。", "ていきます。", "ましょう。", "確認します。"];
/// Only this many bytes at the start of a sentence are searched for an opening.
const MAX_OPENING_BYTES: usize = 64;

/// Guesses whether a sentence only exclaims ("Perfect!"), reacts ("Got it."), announces a step or
/// introduces a list.
pub fn is_narration(sentence: &str) -> bool {
    let start = &sentence[..sentence.floor_char_boundary(MAX_OPENING_BYTES)];
    let start = start.to_lowercase().replace('’', "'");
    let opening = without_lead_ins(&start);
    let ends_in_colon = sentence.ends_with(':');

    let announces = starts_with_any(opening, &ANNOUNCEMENTS) && !opening.starts_with("let me know");
    let starts_next_step =
        start.starts_with("now ") && (ends_in_colon || opening.starts_with("i have "));
    let introduces_list = ends_in_colon && starts_with_any(opening, &LIST_INTRODUCTIONS);
    let cheers = sentence.ends_with('!') && is_assent(sentence);
    // A colon, a dash or code marks real content, as in "I found the bug: a stale lock".
    let reacts = sentence.len() <= MAX_REACTION_BYTES
        && !sentence.contains([':', '`', '—', '-'])
        && (starts_with_any(&start, &REACTIONS) || starts_with_any(opening, &REACTIONS));
    announces
        || starts_next_step
        || introduces_list
        || cheers
        || reacts
        || JAPANESE_ANNOUNCEMENTS.iter().any(|ending| sentence.ends_with(ending))
}

fn without_lead_ins(sentence: &str) -> &str {
    let mut rest = sentence;
    while let Some((word, after)) = rest.split_once(' ')
        && is_one_of(word.trim_end_matches(','), LEAD_INS)
    {
        rest = after;
    }
    rest
}

fn starts_with_any(text: &str, openings: &[&str]) -> bool {
    openings.iter().any(|opening| text.starts_with(opening))
}

#[cfg(test)]
#[test]
fn narration_announces_or_cheers() {
    for sentence in ["Let me look.", "Now I’ll run it.", "Perfect!", "Now the tests:"] {
        assert!(is_narration(sentence), "{sentence}");
    }
    for sentence in ["Let me know if it fails.", "Now it retries twice.", "It was the lock!"] {
        assert!(!is_narration(sentence), "{sentence}");
    }
}
