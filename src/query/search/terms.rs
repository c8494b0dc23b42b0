//! The words of a search, and where they are in a text.

use std::ops::Range;

use anyhow::{Context, Result};
use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

use crate::note::escape::JOINER;
use crate::text;

/// A shorter root would be found in too many other words.
const SHORTEST_ROOT: usize = 3;

pub struct Term {
    /// In lower case.
    pub text: String,
    /// It was typed as it is, rather than being a part of a phrase.
    pub is_required: bool,
    /// What its forms have in common, if it is an English word.
    stem: Option<String>,
    /// Finds the start of each form, in text whose ASCII letters are in lower case.
    pattern: Regex,
}

pub struct Match {
    pub range: Range<usize>,
    /// The word or one of its forms, and not a part of another word.
    pub is_whole: bool,
}

/// A text made ready for searching.
pub struct Haystack<'a> {
    pub text: &'a str,
    /// Plain letters are found much faster than letters of either case, at the same offsets.
    lower: String,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, lower: text.to_ascii_lowercase() }
    }

    /// Whether a word starts or ends here. The humps of `camelCase` count, and so does every
    /// character of a script that has no spaces.
    fn is_boundary(&self, at: usize) -> bool {
        let (before, after) = self.text.split_at(at);
        let mut after = after.chars();
        let (Some(last), Some(next)) = (before.chars().next_back(), after.next()) else {
            return true;
        };
        let is_letter = |c: char| (c.is_alphanumeric() || is_accent(c)) && !is_spaceless(c);
        let is_hump = next.is_uppercase()
            && (!last.is_uppercase() || after.next().is_some_and(char::is_lowercase));
        !is_letter(last) || !is_letter(next) || is_hump
    }

    fn end_of_word(&self, from: usize) -> usize {
        let offsets = self.text[from..].char_indices().map(|(offset, _)| from + offset);
        offsets.into_iter().find(|at| self.is_boundary(*at)).unwrap_or(self.text.len())
    }
}

/// Each word or phrase, and then the words within the phrases, which make partial matches.
pub fn parse(arguments: &[String]) -> Result<Vec<Term>> {
    let typed: Vec<_> = arguments.iter().flat_map(|argument| split_argument(argument)).collect();
    let parts = typed.iter().flat_map(|phrase| words_of(phrase)).map(|word| (word, false));
    let mut terms: Vec<Term> = Vec::new();
    for (words, is_required) in typed.iter().map(|words| (*words, true)).chain(parts) {
        let text: String = text::one_line(words).to_lowercase().nfc().collect();
        if !text.is_empty() && terms.iter().all(|term| term.text != text) {
            terms.push(Term::new(text, is_required)?);
        }
    }
    Ok(terms)
}

/// The terms less the likes of "the" or "so", unless there are no others.
pub fn telling(terms: &[Term]) -> Vec<&Term> {
    let telling: Vec<_> = terms.iter().filter(|term| !text::is_common(&term.text)).collect();
    if telling.is_empty() { terms.iter().collect() } else { telling }
}

impl Term {
    fn new(text: String, is_required: bool) -> Result<Self> {
        let is_english =
            text.len() >= SHORTEST_ROOT && text.bytes().all(|b| b.is_ascii_lowercase());
        let stem = is_english.then(|| stem(&text));
        let pattern = match (&stem, pull_request_number(&text)) {
            (Some(stem), _) => root(&text, stem).to_owned(),
            (_, Some(number)) => format!(r"(?:#|/pull/|/merge_requests/){number}(?-u:\b)"),
            _ => pattern(&text),
        };
        let pattern = Regex::new(&pattern).context("the search is too long; use fewer words")?;
        Ok(Self { text, is_required, stem, pattern })
    }

    pub fn find_all(&self, haystack: &Haystack<'_>) -> impl Iterator<Item = Match> {
        self.pattern
            .find_iter(&haystack.lower)
            .filter_map(|found| self.judge(haystack, found.range()))
    }

    fn judge(&self, haystack: &Haystack<'_>, found: Range<usize>) -> Option<Match> {
        let (start, opens_word) = (found.start, haystack.is_boundary(found.start));
        let Some(own_stem) = &self.stem else {
            let is_whole = opens_word && haystack.is_boundary(found.end);
            return Some(Match { range: found, is_whole });
        };
        let as_typed = start..start + self.text.len();
        let is_as_typed = haystack.lower[start..].starts_with(&self.text);
        if opens_word && is_as_typed && haystack.is_boundary(as_typed.end) {
            return Some(Match { range: as_typed, is_whole: true });
        }
        let word = opens_word.then(|| start..haystack.end_of_word(found.end));
        match word.filter(|word| stem(&haystack.lower[word.clone()]) == *own_stem) {
            Some(form) => Some(Match { range: form, is_whole: true }),
            None => is_as_typed.then_some(Match { range: as_typed, is_whole: false }),
        }
    }
}

/// The number in `#255`.
pub fn pull_request_number(word: &str) -> Option<u64> {
    word.strip_prefix('#').filter(|digits| !digits.starts_with('+'))?.parse().ok()
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// The letters that every form starts with: `retr` for `retries`, and `cach` for `cache`.
fn root<'a>(word: &'a str, stem: &str) -> &'a str {
    let stem = stem.strip_suffix(['e', 'i']).unwrap_or(stem);
    let shared = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
    &word[..shared.max(SHORTEST_ROOT)]
}

/// Matches in any case and normal form, through our escapes, and across a line end, bold or code.
fn pattern(term: &str) -> String {
    let piece = |(at, c): (usize, char)| {
        let literal = regex::escape(&c.to_string());
        match c {
            ' ' => r"[*`]*\s[\s>*`]*".to_owned(),
            _ if at > 0 && c.is_ascii_punctuation() => format!(r"[\\{JOINER}]{{0,3}}{literal}"),
            _ if c.is_ascii() => literal,
            _ => format!("(?i:{literal}|{})", regex::escape(&c.nfd().collect::<String>())),
        }
    };
    term.char_indices().map(piece).collect()
}

/// An argument is one phrase, unless it has quotes of its own or a Japanese space.
fn split_argument(argument: &str) -> Vec<&str> {
    let parts: Vec<&str> = argument.split('"').collect();
    if parts.len() < 3 || parts.len().is_multiple_of(2) {
        return argument.split('\u{3000}').collect();
    }
    let phrases = parts.iter().skip(1).step_by(2).copied();
    parts.iter().step_by(2).flat_map(|loose| loose.split_whitespace()).chain(phrases).collect()
}

/// In Japanese, a run of kanji or of katakana is a word, and hiragana joins them.
fn words_of(phrase: &str) -> Vec<&str> {
    let script = |c: char| match c {
        '\u{3040}'..='\u{309f}' => None,
        '\u{30a0}'..='\u{30ff}' => Some("katakana"),
        _ if !c.is_alphanumeric() && !is_accent(c) => None,
        _ => Some(if is_spaceless(c) { "kanji" } else { "letters" }),
    };
    if pull_request_number(phrase).is_some() {
        return Vec::new();
    }
    let characters: Vec<_> = phrase.char_indices().collect();
    let runs = characters.chunk_by(|(_, a), (_, b)| script(*a) == script(*b));
    let word = |run: &[(usize, char)]| match run {
        [(start, first), .., (end, last)] if script(*first).is_some() => {
            Some(&phrase[*start..end + last.len_utf8()])
        }
        _ => None,
    };
    runs.filter_map(word).collect()
}

fn is_spaceless(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ff66}'..='\u{ff9f}')
}

fn is_accent(c: char) -> bool {
    !c.is_ascii() && unicode_normalization::char::is_combining_mark(c)
}
