//! The words of a search, and where they are in a text.

use std::cmp::Reverse;
use std::ops::Range;

use anyhow::{Context, Result};
use regex::bytes::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::note::escape::JOINER;
use crate::text;

const SNIPPET_BEFORE: usize = 60;
pub const SNIPPET_LENGTH: usize = 200;

pub struct Terms(Vec<Regex>);

impl Terms {
    pub fn new(words: &[String]) -> Result<Self> {
        let terms =
            words.iter().flat_map(|word| split_terms(word)).filter(|term| !term.trim().is_empty());
        let compiled = terms.map(|term| Regex::new(&pattern(term))).collect::<Result<_, _>>();
        compiled.map(Self).context("the search is too long; use fewer words")
    }

    pub fn are_in(&self, text: impl AsRef<[u8]>) -> bool {
        self.0.iter().all(|term| term.is_match(text.as_ref()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn first_in(&self, text: &str) -> Option<usize> {
        Some(self.0.first()?.find(text.as_bytes())?.start())
    }

    /// In order of their start.
    pub fn highlights(&self, snippet: &str) -> Vec<Range<usize>> {
        let found = self.0.iter().flat_map(|term| term.find_iter(snippet.as_bytes()));
        let mut ranges: Vec<_> = found.map(|found| found.range()).collect();
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    /// The stretch of text that shows the most of the words.
    pub fn snippet(&self, source: &str) -> String {
        let around = |at| excerpt(source, at);
        let starts = self
            .0
            .iter()
            .flat_map(|term| term.find_iter(source.as_bytes()).take(20))
            .map(|found| found.start());
        let shown =
            |at: &usize| self.0.iter().filter(|term| term.is_match(around(*at).as_bytes())).count();
        around(starts.min_by_key(|at| (Reverse(shown(at)), *at)).unwrap_or(0))
    }
}

/// The text from the start of the line that holds `at`, or from a few words before it.
fn excerpt(source: &str, at: usize) -> String {
    let line = source[..at].rfind('\n').map_or(0, |newline| newline + 1);
    let Some((cut, _)) = source[line..at].char_indices().rev().nth(SNIPPET_BEFORE) else {
        return text::shorten(&source[line..], SNIPPET_LENGTH);
    };
    let start = line + cut + source[line + cut..at].find(' ').unwrap_or(0);
    format!("…{}", text::shorten(&source[start..], SNIPPET_LENGTH))
}

/// An argument is one phrase, unless it has quotes of its own or a Japanese space.
fn split_terms(argument: &str) -> Vec<&str> {
    let parts: Vec<&str> = argument.split('"').collect();
    let has_quotes = parts.len() >= 3 && parts.len() % 2 == 1;
    if !has_quotes {
        return argument.split('\u{3000}').collect();
    }
    parts
        .iter()
        .enumerate()
        .flat_map(
            |(index, part)| {
                if index % 2 == 1 { vec![*part] } else { part.split_whitespace().collect() }
            },
        )
        .collect()
}

/// Matches a term in any case, through our escapes, and across a line end, bold or code.
fn pattern(term: &str) -> String {
    let mut pattern = String::from("(?i)");
    for (index, c) in text::one_line(term).nfc().enumerate() {
        match c {
            ' ' => pattern.push_str(r"[*`]*\s[\s>*`]*"),
            _ if index > 0 && c.is_ascii_punctuation() => {
                pattern.extend([&format!(r"[\\{JOINER}]{{0,3}}"), &*regex::escape(&c.to_string())])
            }
            _ => pattern.push_str(&regex::escape(&c.to_string())),
        }
    }
    pattern
}
