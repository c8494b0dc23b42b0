//! Finds one word or phrase in a folded text, however it is hyphenated, escaped or inflected.
//!
//! A pattern is its letters without the marks that join words, so `max_retry`, `max-retry` and
//! `maxRetry` all match `maxretry`. A fast search finds the start or the end of its longest word,
//! and the other letters are then compared on both sides.
//!
//! A folded text is in lower case and has no accents. The needle is the letters that every match
//! starts with, and an anchor is a piece of the needle that the fast search looks for.

use std::ops::Range;

use memchr::memmem::Finder;
use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{self, Folded};
use crate::text;

/// These marks may stand within a word. The backslash is Markdown's escape.
const JOINERS: &[u8] = b"-_'\\";
/// These may stand between the words of a phrase, which can cross a line end, bold, code or a
/// quote.
const GAPS: &[u8] = b"-_'\\ \t\r\n*`>";
const LONGEST_GAP: usize = 16;
/// A shorter root would be found in too many other words.
const SHORTEST_ROOT: usize = 3;
const LONGEST_ANCHOR: usize = 4;

pub struct Pattern {
    /// What every match starts with: the letters, or for an English word its root.
    needle: String,
    /// The letters as they were typed.
    letters: String,
    /// What the forms of an English word have in common.
    stem: Option<String>,
    is_phrase: bool,
    matches_inside_words: bool,
    anchors: Vec<NeedlePiece>,
}

/// A piece of the needle that a match is likely to hold unbroken.
struct NeedlePiece {
    finder: Finder<'static>,
    /// The offset of the piece in the needle.
    offset: usize,
}

pub struct Match {
    pub range: Range<usize>,
    /// The match is the word or one of its forms, and not a part of another word.
    pub is_whole: bool,
}

impl Pattern {
    /// Returns a pattern for one word in lower case, which also matches the word's other forms.
    pub fn word(word: &str) -> Self {
        let is_english =
            word.len() >= SHORTEST_ROOT && word.bytes().all(|b| b.is_ascii_lowercase());
        let stem = if is_english { Some(stem(word)) } else { None };
        let needle = stem.as_ref().map_or(word, |stem| root(word, stem));
        Self {
            anchors: anchors(needle, 0),
            needle: needle.to_owned(),
            letters: word.to_owned(),
            stem,
            is_phrase: false,
            matches_inside_words: word.len() >= SHORTEST_ROOT && !text::is_common(word),
        }
    }

    /// Returns a pattern for several words in a row, with any punctuation, such as `Vec<T>` or
    /// `maxRetry`. `longest_word` is the longest of them.
    pub fn phrase(phrase: &str, longest_word: &str) -> Self {
        let mut letters = phrase.replace(|c: char| c.is_whitespace() || is_joiner(c), "");
        if longest_word.is_empty() {
            // In a phrase of nothing but marks, such as `->`, every mark matters.
            letters = phrase.to_owned();
        }
        let anchors = match letters.find(longest_word) {
            Some(offset) if !longest_word.is_empty() => anchors(longest_word, offset),
            _ => vec![NeedlePiece::new(&letters, 0)],
        };
        Self {
            needle: letters.clone(),
            letters,
            stem: None,
            is_phrase: true,
            matches_inside_words: !text::is_common(phrase),
            anchors,
        }
    }

    pub fn whole_words_only(self) -> Self {
        Self { matches_inside_words: false, ..self }
    }

    /// Returns the matches in order.
    pub fn find_all(&self, text: &Folded<'_>) -> Vec<Match> {
        let mut ranges = Vec::new();
        for anchor in &self.anchors {
            for at in anchor.finder.find_iter(text.lower.as_bytes()) {
                ranges.extend(self.needle_around(text.lower.as_bytes(), at, anchor.offset));
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        ranges.into_iter().filter_map(|range| self.classify(text, range)).collect()
    }

    /// Tests quickly for an anchor. If this is false, the text has no match.
    pub fn may_be_in(&self, text: &Folded<'_>) -> bool {
        self.anchors.iter().any(|anchor| anchor.finder.find(text.lower.as_bytes()).is_some())
    }

    pub fn is_in(&self, text: &Folded<'_>) -> bool {
        !self.find_all(text).is_empty()
    }

    /// Returns where the needle is, if its byte at `offset` is the text's byte at `at`.
    fn needle_around(&self, text: &[u8], at: usize, offset: usize) -> Option<Range<usize>> {
        let (head, tail) = self.needle.as_bytes().split_at(offset);
        let (before, after) = text.split_at(at);
        let len_before = self.matched_len(head.iter().rev(), before.iter().rev())?;
        let len_after = self.matched_len(tail.iter(), after.iter())?;
        Some(at - len_before..at + len_after)
    }

    /// Returns how many bytes of `text` it takes to spell `wanted`.
    fn matched_len<'a>(
        &self,
        wanted: impl Iterator<Item = &'a u8>,
        mut text: impl Iterator<Item = &'a u8>,
    ) -> Option<usize> {
        let skippable = if self.is_phrase { GAPS } else { JOINERS };
        let mut len = 0;
        for wanted_byte in wanted {
            let mut skipped = 0;
            loop {
                let byte = text.next()?;
                if byte == wanted_byte {
                    break;
                }
                if byte.is_ascii_alphanumeric()
                    || !skippable.contains(byte)
                    || skipped == LONGEST_GAP
                {
                    return None;
                }
                skipped += 1;
            }
            len += skipped + 1;
        }
        Some(len)
    }

    /// Decides whether the needle at `found` is the word, a part of another word, or neither.
    fn classify(&self, text: &Folded<'_>, found: Range<usize>) -> Option<Match> {
        let start = found.start;
        let rest_as_typed = &self.letters.as_bytes()[self.needle.len()..];
        let following = &text.lower.as_bytes()[found.end..];
        let as_typed = self.matched_len(rest_as_typed.iter(), following.iter());
        let as_typed = as_typed.map(|len| start..found.end + len);

        if text.is_boundary(start) {
            if let Some(range) = as_typed.clone().filter(|range| text.is_boundary(range.end)) {
                return Some(Match { range, is_whole: true });
            }
            if let Some(range) = self.other_form(text, &found) {
                return Some(Match { range, is_whole: true });
            }
        }
        let range = as_typed.filter(|_| self.matches_inside_words)?;
        // Letters that only meet across a hyphen, as `log` does in `hello-git`, are no match.
        if !self.is_phrase && range.len() > self.letters.len() {
            return None;
        }
        Some(Match { range, is_whole: false })
    }

    /// Returns the word that starts with the root at `found`, if it has our stem.
    fn other_form(&self, text: &Folded<'_>, found: &Range<usize>) -> Option<Range<usize>> {
        const LONGEST_ENDING: usize = 10;
        let own_stem = self.stem.as_ref()?;
        let end = text.end_of_word(found.end);
        let ending = &text.lower[found.end..end];
        if ending.len() > LONGEST_ENDING || stem(&[&self.needle, ending].concat()) != *own_stem {
            return None;
        }
        Some(found.start..end)
    }
}

impl NeedlePiece {
    fn new(piece: &str, offset: usize) -> Self {
        Self { finder: Finder::new(piece).into_owned(), offset }
    }
}

/// Returns the start and the end of a word, since one hyphen cannot break both. The two may share a
/// letter, as `com` and `mit` do in `comit`, because a hyphen only ever stands between letters.
fn anchors(word: &str, offset: usize) -> Vec<NeedlePiece> {
    if word.len() <= SHORTEST_ROOT || word.contains(fold::is_spaceless) {
        return vec![NeedlePiece::new(word, offset)];
    }
    let head_end = word.ceil_char_boundary((word.len() / 2 + 1).min(LONGEST_ANCHOR));
    let tail_len = word.len().div_ceil(2).min(LONGEST_ANCHOR);
    let tail_start = word.floor_char_boundary(word.len() - tail_len);
    vec![
        NeedlePiece::new(&word[..head_end], offset),
        NeedlePiece::new(&word[tail_start..], offset + tail_start),
    ]
}

fn is_joiner(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| JOINERS.contains(&byte))
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Returns the letters that every form starts with: `retr` for `retries`, and `cach` for `cache`.
fn root<'a>(word: &'a str, stem: &str) -> &'a str {
    let stem = stem.strip_suffix(['e', 'i']).unwrap_or(stem);
    let shared = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
    &word[..shared.max(SHORTEST_ROOT)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns each match, with a part of a word in brackets.
    fn found(pattern: &Pattern, text: &str) -> String {
        let text = Folded::new(text);
        let mut words = Vec::new();
        for found in pattern.find_all(&text) {
            let word = &text.cased[found.range];
            words.push(if found.is_whole { word.to_owned() } else { format!("[{word}]") });
        }
        words.join(" ")
    }

    #[test]
    fn a_word_matches_its_forms_and_spellings() {
        for (word, text, expected) in [
            ("retries", "Retry, retried, retrieve", "Retry retried"),
            ("log", "logs in the catalog, hello-git", "logs [log]"),
            ("precommit", "pre-commit PreCommit pre commit", "pre-commit PreCommit"),
            ("email", "e-mail em-ail ema-il emai-l", "e-mail em-ail ema-il emai-l"),
            ("todo", "t-odo to-do tod-o", "t-odo to-do tod-o"),
            ("doesnt", "It doesn’t.", "doesn't"),
            ("retry", "maxRetryCount MAX\\_RETRY", "Retry RETRY"),
            ("the", "the other", "the"),
        ] {
            assert_eq!(found(&Pattern::word(word), text), expected, "{word}");
        }
    }

    #[test]
    fn a_phrase_crosses_markup_but_no_other_word() {
        let pattern = Pattern::phrase("max retry", "retry");
        assert_eq!(
            found(&pattern, "maxRetry, max **retry**, max one retry"),
            "maxRetry max **retry"
        );
        assert_eq!(found(&Pattern::phrase("vec<t>", "vec"), "Vec\\<T> Vec T"), "Vec\\<T>");
        assert_eq!(found(&Pattern::phrase("->", ""), "a -> b > c"), "->");
    }
}
