//! Makes a snippet: the short excerpt of a matching text that a search result shows. The excerpt is
//! chosen to hold as many of the terms (the words and phrases searched for) as possible.

use std::cmp::Reverse;
use std::ops::Range;

use super::fold::{Folded, OffsetMap};
use super::terms::Term;
use crate::text;

/// The most characters of the text that a snippet shows, not counting an `…` at either end.
pub const MAX_CHARS: usize = 200;
/// A snippet starts at most about this many characters before the match that it is built around.
const MAX_CHARS_BEFORE_MATCH: usize = 60;
/// Only this many matches of each term are tried as the place for the snippet.
const MAX_MATCHES_TRIED_PER_TERM: usize = 20;

#[derive(Default)]
pub struct Snippet {
    pub text: String,
    /// The byte ranges of `text` that match a term, in order and without overlap.
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// Tries excerpts of `source` around the terms' matches, and returns the one that scores
    /// highest, or the earliest of those that tie. Stop words, such as "the", are ignored. If no
    /// other term matches, it returns the start of `source`.
    pub fn from_passage(source: &str, terms: &[Term]) -> Self {
        let source = text::printable(source);
        let folded = Folded::new(source.as_ref());
        let offset_map = OffsetMap::new(&source);
        let mut starts = Vec::new();
        for term in terms.iter().filter(|term| !term.is_stop_word) {
            for found in term.pattern.find_all(&folded).iter().take(MAX_MATCHES_TRIED_PER_TERM) {
                starts.push(offset_map.original_range(&found.range).start);
            }
        }
        let best = starts
            .into_iter()
            .max_by_key(|&at| (score_excerpt(&excerpt(&source, at), terms), Reverse(at)));
        let text = excerpt(&source, best.unwrap_or(0));
        Self { highlights: highlights(&text, terms), text }
    }
}

/// Returns the byte ranges of a text that match a term, in order and without overlap. Stop words,
/// such as "the", are left out.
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

    let offset_map = OffsetMap::new(text);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for range in ranges.iter().map(|range| offset_map.original_range(range)) {
        match merged.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => merged.push(range),
        }
    }
    merged
}

/// Scores an excerpt: two points for each term that it holds as a whole word, and one for each that
/// it holds only inside a longer word. Stop words give no points.
fn score_excerpt(excerpt: &str, terms: &[Term]) -> usize {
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

/// Returns up to [`MAX_CHARS`] characters around the byte offset `at`, joined into one line. The
/// excerpt starts at the start of the line that holds `at`. If that is more than
/// [`MAX_CHARS_BEFORE_MATCH`] characters back, the excerpt starts with `…` at a word nearer to
/// `at`.
fn excerpt(source: &str, at: usize) -> String {
    let line_start = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let Some((cut, _)) = source[line_start..at].char_indices().rev().nth(MAX_CHARS_BEFORE_MATCH)
    else {
        return text::shorten(&source[line_start..], MAX_CHARS);
    };
    let earliest = line_start + cut;
    let start = earliest + source[earliest..at].find(' ').unwrap_or(0);
    format!("…{}", text::shorten(&source[start..], MAX_CHARS))
}
