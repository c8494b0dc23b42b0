//! Picks the stretch of a passage that shows the most of the words.

use std::cmp::Reverse;
use std::ops::Range;

use super::terms::{self, Haystack, Term};
use crate::text;

pub const LENGTH: usize = 200;
/// How many characters may come before the match.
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
        let haystack = Haystack::new(&source);
        let terms = terms::telling(terms);
        let starts =
            terms.iter().flat_map(|term| term.find_all(&haystack).take(MOST_TRIED_PER_TERM));
        let worth = |at: &usize| {
            let excerpt = excerpt(&source, *at);
            let excerpt = Haystack::new(&excerpt);
            let best =
                |term: &&Term| term.find_all(&excerpt).map(|m| 1 + u32::from(m.is_whole)).max();
            (terms.iter().filter_map(best).sum::<u32>(), Reverse(*at))
        };
        let start = starts.map(|found| found.range.start).max_by_key(worth);
        let text = excerpt(&source, start.unwrap_or(0));
        Self { highlights: highlights(&text, &terms), text }
    }
}

/// The text from the start of the line that holds `at`, or from a few words before it.
fn excerpt(source: &str, at: usize) -> String {
    let line = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let Some((cut, _)) = source[line..at].char_indices().rev().nth(LEAD) else {
        return text::shorten(&source[line..], LENGTH);
    };
    let start = line + cut + source[line + cut..at].find(' ').unwrap_or(0);
    format!("…{}", text::shorten(&source[start..], LENGTH))
}

fn highlights(snippet: &str, terms: &[&Term]) -> Vec<Range<usize>> {
    let haystack = Haystack::new(snippet);
    let found = terms.iter().flat_map(|term| term.find_all(&haystack));
    let mut ranges: Vec<_> = found.map(|found| found.range).collect();
    ranges.sort_by_key(|range| (range.start, Reverse(range.end)));
    ranges.dedup_by(|next, kept| next.start < kept.end);
    ranges
}
