//! Picks the stretch of a passage that shows the most of the query's words.

use std::cmp::Reverse;
use std::ops::Range;

use super::fold::{Folded, Origins};
use super::terms::Term;
use crate::text;

/// The length of a snippet, in characters.
pub const LENGTH: usize = 200;
/// This many characters may come before the first match.
const LEAD: usize = 60;
const MOST_TRIED_PER_TERM: usize = 20;

#[derive(Default)]
pub struct Snippet {
    pub text: String,
    /// Where the words are, in order and without overlap.
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    pub fn of(source: &str, terms: &[Term]) -> Self {
        let source = text::printable(source);
        let folded = Folded::new(source.as_ref());
        let origins = Origins::of(&source);
        let mut starts = Vec::new();
        for term in terms.iter().filter(|term| !term.is_stop_word) {
            for found in term.pattern.find_all(&folded).iter().take(MOST_TRIED_PER_TERM) {
                starts.push(origins.range(&found.range).start);
            }
        }
        let best =
            starts.into_iter().max_by_key(|&at| (worth(&excerpt(&source, at), terms), Reverse(at)));
        let text = excerpt(&source, best.unwrap_or(0));
        Self { highlights: highlights(&text, terms), text }
    }
}

/// Returns where the terms are in a text, in order and without overlap.
pub fn highlights(text: &str, terms: &[Term]) -> Vec<Range<usize>> {
    let folded = Folded::new(text);
    let mut ranges = Vec::new();
    for term in terms.iter().filter(|term| !term.is_stop_word) {
        ranges.extend(term.pattern.find_all(&folded).into_iter().map(|found| found.range));
    }
    if ranges.is_empty() {
        return ranges;
    }
    ranges.sort_by_key(|range| range.start);

    let origins = Origins::of(text);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges.iter().map(|range| origins.range(range)) {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Scores an excerpt: two points for each term that it holds as a whole word, and one for each that
/// it holds only inside a longer word.
fn worth(excerpt: &str, terms: &[Term]) -> usize {
    let folded = Folded::new(excerpt);
    let mut points = 0;
    for term in terms.iter().filter(|term| !term.is_stop_word) {
        let matches = term.pattern.find_all(&folded);
        if matches.iter().any(|found| found.is_whole) {
            points += 2;
        } else if !matches.is_empty() {
            points += 1;
        }
    }
    points
}

/// Returns the text from the start of the line that holds `at`, or from a few words before it.
fn excerpt(source: &str, at: usize) -> String {
    let line = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let Some((cut, _)) = source[line..at].char_indices().rev().nth(LEAD) else {
        return text::shorten(&source[line..], LENGTH);
    };
    let earliest = line + cut;
    let start = earliest + source[earliest..at].find(' ').unwrap_or(0);
    format!("…{}", text::shorten(&source[start..], LENGTH))
}
