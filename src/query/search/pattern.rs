//! Finds one word or phrase in a folded text, however it is hyphenated, escaped or inflected. A
//! folded text is in lower case and has no accents.
//!
//! Marks that join words are skipped, so the pattern `maxretry` matches `max_retry`, `max-retry`
//! and `maxRetry`.
//!
//! The needle is the letters that every match starts with. An anchor is a short piece of the
//! needle: the start or the end of its longest word. A fast substring search finds each anchor, and
//! the rest of the needle is then compared with the text on both sides of the anchor.
//!
//! The stem of an English word is what the stemmer reduces all its forms to: `retri` for `retry`
//! and `retries`. The root is the letters that all those forms start with: `retr`.

use std::ops::Range;

use memchr::memmem::Finder;
use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{self, Folded};
use crate::text;

/// These marks are skipped within a word of the text. The backslash is Markdown's escape.
const JOINERS: &[u8] = b"-_'\\";
/// These bytes are skipped within a phrase, so that a match can cross a line end or the Markdown
/// for bold, code or a quote.
const PHRASE_SEPARATORS: &[u8] = b"-_'\\ \t\r\n*`>";
/// At most this many bytes in a row are skipped between two letters of a match.
const MAX_SKIPPED_BYTES: usize = 16;
/// A root has at least this many bytes, since a shorter root would be found in too many other
/// words. For the same reason, a typed word that is shorter than this matches only as a whole word,
/// and only in the form that was typed.
const MIN_ROOT_BYTES: usize = 3;
/// An anchor cut from a word has at most this many bytes, rounded up to a whole character.
const MAX_ANCHOR_BYTES: usize = 4;

pub struct Pattern {
    /// What every match starts with: the root for an English word, and otherwise all of `letters`.
    needle: String,
    /// The whole word or phrase that was typed. A phrase loses its spaces and [`JOINERS`], unless
    /// it has no word in it.
    letters: String,
    /// The stem, if the pattern is an English word. A word of the text with the same stem is a
    /// match.
    stem: Option<String>,
    is_phrase: bool,
    /// Whether a part of a longer word is a match, as `log` is in `catalog`.
    matches_inside_words: bool,
    anchors: Vec<Anchor>,
}

/// A piece of the needle that a match is likely to hold with no hyphen or other mark inside it.
struct Anchor {
    finder: Finder<'static>,
    /// The byte offset of the piece in the needle.
    offset: usize,
}

pub struct Match {
    /// The match's bytes in the folded text.
    pub range: Range<usize>,
    /// Whether the match is a whole word or phrase, in any of its forms, and not a part of a longer
    /// word.
    pub is_whole: bool,
}

impl Pattern {
    /// Returns a pattern for one word in lower case. The pattern also matches the other forms of an
    /// English word, such as its plural. A word counts as English if it has only ASCII letters, and
    /// at least [`MIN_ROOT_BYTES`] of them.
    pub fn word(word: &str) -> Self {
        let is_english =
            word.len() >= MIN_ROOT_BYTES && word.bytes().all(|b| b.is_ascii_lowercase());
        let stem = if is_english { Some(stem(word)) } else { None };
        let needle = stem.as_ref().map_or(word, |stem| root(word, stem));
        Self {
            anchors: anchors(needle, 0),
            needle: needle.to_owned(),
            letters: word.to_owned(),
            stem,
            is_phrase: false,
            matches_inside_words: word.len() >= MIN_ROOT_BYTES && !text::is_common(word),
        }
    }

    /// Returns a pattern for several words in a row, with any punctuation, such as `vec<t>` or
    /// `max_retry`. `longest_word` is the longest word in the phrase, or is empty if the phrase is
    /// only punctuation.
    pub fn phrase(phrase: &str, longest_word: &str) -> Self {
        let mut letters = phrase.replace(|c: char| c.is_whitespace() || is_joiner(c), "");
        if longest_word.is_empty() {
            // In a phrase of nothing but marks, such as `->`, every mark matters.
            letters = phrase.to_owned();
        }
        let anchors = match letters.find(longest_word) {
            Some(offset) if !longest_word.is_empty() => anchors(longest_word, offset),
            _ => vec![Anchor::new(&letters, 0)],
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

    /// Tests quickly whether the text holds an anchor. If it holds none, the text has no match.
    pub fn may_be_in(&self, text: &Folded<'_>) -> bool {
        self.anchors.iter().any(|anchor| anchor.finder.find(text.lower.as_bytes()).is_some())
    }

    pub fn is_in(&self, text: &Folded<'_>) -> bool {
        !self.find_all(text).is_empty()
    }

    /// Lines up byte `offset` of the needle with byte `at` of the text, and compares the two in
    /// both directions. Returns the range of the text that spells the needle, or `None` if they
    /// differ.
    fn needle_around(&self, text: &[u8], at: usize, offset: usize) -> Option<Range<usize>> {
        let (head, tail) = self.needle.as_bytes().split_at(offset);
        let (before, after) = text.split_at(at);
        let len_before = self.matched_len(head.iter().rev(), before.iter().rev())?;
        let len_after = self.matched_len(tail.iter(), after.iter())?;
        Some(at - len_before..at + len_after)
    }

    /// Returns how many bytes at the start of `text` spell `wanted`, counting the marks that are
    /// skipped between the letters. Returns `None` if `text` does not start with `wanted`.
    fn matched_len<'a>(
        &self,
        wanted: impl Iterator<Item = &'a u8>,
        mut text: impl Iterator<Item = &'a u8>,
    ) -> Option<usize> {
        let skippable = if self.is_phrase { PHRASE_SEPARATORS } else { JOINERS };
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
                    || skipped == MAX_SKIPPED_BYTES
                {
                    return None;
                }
                skipped += 1;
            }
            len += skipped + 1;
        }
        Some(len)
    }

    /// Turns the needle's occurrence at `found` into a match of a whole word or of a part of a
    /// longer word. Returns `None` if it is neither, as when the root `retr` is found in
    /// `retrieve`. A part of a longer word also gives `None` unless `matches_inside_words` is set.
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
        // A single word matches inside a longer word only if no mark was skipped: `log` does not
        // match `lo-g` in `hello-git`.
        if !self.is_phrase && range.len() > self.letters.len() {
            return None;
        }
        Some(Match { range, is_whole: false })
    }

    /// Returns the range of the word that starts with the root at `found`, if that word has the
    /// same stem as the pattern's word.
    fn other_form(&self, text: &Folded<'_>, found: &Range<usize>) -> Option<Range<usize>> {
        /// A word with more bytes than this after the root is not taken for another form.
        const MAX_ENDING_BYTES: usize = 10;
        let own_stem = self.stem.as_ref()?;
        let end = text.end_of_word(found.end);
        let ending = &text.lower[found.end..end];
        if ending.len() > MAX_ENDING_BYTES || stem(&[&self.needle, ending].concat()) != *own_stem {
            return None;
        }
        Some(found.start..end)
    }
}

impl Anchor {
    fn new(piece: &str, offset: usize) -> Self {
        Self { finder: Finder::new(piece).into_owned(), offset }
    }
}

/// Returns the anchors for a word that starts at byte `offset` of the needle. They are the word's
/// start and its end. The two share at most one letter, as `ema` and `ail` do in `email`, so one
/// hyphen in the text cannot split both. A very short word, or a word of a script without spaces,
/// is its own only anchor.
fn anchors(word: &str, offset: usize) -> Vec<Anchor> {
    if word.len() <= MIN_ROOT_BYTES || word.contains(fold::is_spaceless) {
        return vec![Anchor::new(word, offset)];
    }
    let head_end = word.ceil_char_boundary((word.len() / 2 + 1).min(MAX_ANCHOR_BYTES));
    let tail_len = word.len().div_ceil(2).min(MAX_ANCHOR_BYTES);
    let tail_start = word.floor_char_boundary(word.len() - tail_len);
    vec![
        Anchor::new(&word[..head_end], offset),
        Anchor::new(&word[tail_start..], offset + tail_start),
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
    // Some forms lack a stem's final `e` or `i`: `caching` lacks the `e`, and `retry` the `i`.
    let stem = stem.strip_suffix(['e', 'i']).unwrap_or(stem);
    let shared = word.bytes().zip(stem.bytes()).take_while(|(a, b)| a == b).count();
    &word[..shared.max(MIN_ROOT_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the matches, separated by spaces. A match inside a longer word is put in brackets.
    fn describe_matches(pattern: &Pattern, text: &str) -> String {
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
            assert_eq!(describe_matches(&Pattern::word(word), text), expected, "{word}");
        }
    }

    #[test]
    fn a_phrase_crosses_markup_but_no_other_word() {
        let pattern = Pattern::phrase("max retry", "retry");
        assert_eq!(
            describe_matches(&pattern, "maxRetry, max **retry**, max one retry"),
            "maxRetry max **retry"
        );
        assert_eq!(
            describe_matches(&Pattern::phrase("vec<t>", "vec"), "Vec\\<T> Vec T"),
            "Vec\\<T>"
        );
        assert_eq!(describe_matches(&Pattern::phrase("->", ""), "a -> b > c"), "->");
    }
}
