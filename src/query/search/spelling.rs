//! Corrects a typo in a search term, by finding a similar word that the notes use more often.
//!
//! The vault (the folder of notes) serves as the dictionary. While the notes are scanned for a
//! term, the words that are a slip or two away from the term are collected too. The collecting
//! stops once the term itself has turned up in too many notes to be a typo.
//!
//! A slip is one letter added, dropped or changed, or two neighbouring letters swapped: `webhok` is
//! one slip away from `webhook`.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::fold::{self, Folded};
use super::terms::{Term, TermKind};

/// A term with fewer letters is not corrected, because it is one slip away from too many words.
const MIN_LETTERS: usize = 5;
/// A term with at least this many letters may be two slips away from its correction. A shorter term
/// may be only one slip away.
const MIN_LETTERS_FOR_TWO_SLIPS: usize = 9;
/// A piece of a word by which similar words are found has at most this many letters.
const MAX_PIECE_LETTERS: usize = 4;
/// A term that is in more notes than this is taken to be spelt correctly. A term in fewer notes may
/// still be a typo, since the same typo may have been made during a session.
const MAX_NOTES_WITH_A_TYPO: usize = 2;
/// A correction must be in at least this many times as many notes as the term that it corrects.
const MIN_NOTE_COUNT_RATIO: usize = 5;

/// Collects the possible corrections of one search term during a scan of the vault.
pub struct Speller {
    /// The text of the search term.
    word: String,
    /// The word's letters, as a [`byte_set`]. A letter of several bytes is represented by its last
    /// byte.
    letter_set: u64,
    /// The most slips that may separate the word from a correction.
    max_slips: usize,
    /// The most bytes by which a similar word's length can differ from the word's.
    max_len_difference: usize,
    /// Each finds letters that a similar word may start with. See [`heads_and_tail`].
    heads: Vec<Finder<'static>>,
    /// Finds the letters that a similar word ends with, unless it starts with one of the `heads`.
    tail: Finder<'static>,
    /// How many of the notes scanned so far have a match for the term.
    notes_with_word: AtomicUsize,
}

impl Speller {
    /// Returns `None` for a term that is never corrected: a phrase, a very common word, a short
    /// word, or a word with anything but letters of a script that uses spaces.
    pub fn for_term(term: &Term) -> Option<Self> {
        let word = &term.text;
        let letters: Vec<char> = word.chars().collect();
        let is_plain = letters.iter().all(|c| c.is_alphabetic() && fold::is_spaced_word_char(*c));
        let is_exact = term.kind == TermKind::Phrase || term.is_stop_word;
        if is_exact || !is_plain || letters.len() < MIN_LETTERS {
            return None;
        }
        let (heads, tail) = heads_and_tail(&letters);
        let max_slips = if letters.len() >= MIN_LETTERS_FOR_TWO_SLIPS { 2 } else { 1 };
        let widest_letter = letters.iter().map(|letter| letter.len_utf8()).max()?;
        let last_bytes = word.char_indices().map(|(at, c)| word.as_bytes()[at + c.len_utf8() - 1]);
        Some(Self {
            word: word.clone(),
            letter_set: byte_set(last_bytes),
            max_slips,
            // Each slip can add or drop a letter, and a plural adds an `s`.
            max_len_difference: max_slips * widest_letter + 1,
            heads: heads.iter().map(|head| Finder::new(head).into_owned()).collect(),
            tail: Finder::new(&tail).into_owned(),
            notes_with_word: AtomicUsize::new(0),
        })
    }

    pub fn record_note_with_word(&self) {
        self.notes_with_word.fetch_add(1, Ordering::Relaxed);
    }

    /// Returns the words of a text that the term may be a typo for, each with its byte offsets in
    /// order. A word is found only if it starts with `head` or ends with `tail`, with or without a
    /// plural's `s`. Returns nothing once the term is known to be spelt correctly.
    pub fn similar_words<'t>(&self, text: &'t Folded<'_>) -> HashMap<&'t str, Vec<usize>> {
        let mut words: HashMap<&str, Vec<usize>> = HashMap::default();
        if self.notes_with_word.load(Ordering::Relaxed) > MAX_NOTES_WITH_A_TYPO {
            return words;
        }
        let bytes = text.lower.as_bytes();
        let max_len = self.word.len() + self.max_len_difference;
        for start in self.heads.iter().flat_map(|head| every_offset_of(head, bytes)) {
            let after = &bytes[start..bytes.len().min(start + max_len)];
            if self.has_enough_letters(after) && text.is_boundary(start) {
                self.add_word_at(text, start, &mut words);
            }
        }
        for at in every_offset_of(&self.tail, bytes) {
            let end = at + self.tail.needle().len();
            let before = &bytes[end.saturating_sub(max_len)..end];
            if self.has_enough_letters(before) && ends_word_or_plural(text, end) {
                let start = text.start_of_word(at);
                // A word that starts with a head has been added above.
                if !self.heads.iter().any(|head| bytes[start..].starts_with(head.needle())) {
                    self.add_word_at(text, start, &mut words);
                }
            }
        }
        words.retain(|word, _| (1..=self.max_slips).contains(&self.slips_to(word)));
        words
    }

    /// Returns the correction, or `None` if the term seems to be spelt correctly or no similar word
    /// is common enough. The word with the fewest slips wins, and a tie goes to the word in the
    /// most notes. `notes_by_word` counts the notes that hold each of the [`Self::similar_words`].
    pub fn usual_spelling<'w>(&self, notes_by_word: &HashMap<&'w str, usize>) -> Option<&'w str> {
        let notes_with_word = self.notes_with_word.load(Ordering::Relaxed);
        if notes_with_word > MAX_NOTES_WITH_A_TYPO {
            return None;
        }
        let usual = notes_by_word
            .iter()
            .filter(|(_, notes)| **notes >= notes_with_word * MIN_NOTE_COUNT_RATIO);
        let best =
            usual.min_by_key(|(word, notes)| (self.slips_to(word), Reverse(**notes), **word));
        best.map(|(word, _)| *word)
    }

    /// Tells whether no scanned note has a match for the term.
    pub fn is_in_no_note(&self) -> bool {
        self.notes_with_word.load(Ordering::Relaxed) == 0
    }

    /// Adds the word that starts at `start` to `words` with that offset, unless its length or its
    /// letters differ too much from the term's.
    fn add_word_at<'t>(
        &self,
        text: &'t Folded<'_>,
        start: usize,
        words: &mut HashMap<&'t str, Vec<usize>>,
    ) {
        let word = &text.lower[start..text.end_of_word(start + 1)];
        let has_similar_len = word.len().abs_diff(self.word.len()) <= self.max_len_difference;
        if !has_similar_len || !self.has_enough_letters(word.as_bytes()) {
            return;
        }
        let offsets = words.entry(word).or_default();
        if offsets.last() != Some(&start) {
            offsets.push(start);
        }
    }

    /// Tells whether a piece of text lacks at most one of the term's letters for each allowed slip.
    /// This rules out most places far more quickly than finding the word there and counting its
    /// slips.
    fn has_enough_letters(&self, piece: &[u8]) -> bool {
        let missing = self.letter_set & !byte_set(piece.iter().copied());
        missing.count_ones() as usize <= self.max_slips
    }

    /// Counts the slips between the term and another word. A final `s` of `other`, as in a plural,
    /// does not count as a slip.
    fn slips_to(&self, other: &str) -> usize {
        let slips = strsim::osa_distance(&self.word, other);
        match other.strip_suffix('s') {
            Some(singular) => slips.min(strsim::osa_distance(&self.word, singular)),
            None => slips,
        }
    }
}

/// Returns the pieces by which similar words are found: a word that is one slip away from `letters`
/// starts with one of the heads, or ends with the tail. For `webhok` the heads are `web` and
/// `wehb`, and the tail is `hok`.
fn heads_and_tail(letters: &[char]) -> (Vec<String>, String) {
    let head_len = (letters.len() / 2).min(MAX_PIECE_LETTERS);
    let tail_start = head_len.max(letters.len() - MAX_PIECE_LETTERS);
    let mut heads = vec![String::from_iter(&letters[..head_len])];
    // Where the head and the tail touch, one swap changes both. So that swap gets a second head.
    if tail_start == head_len && letters[head_len - 1] != letters[head_len] {
        let mut swapped = letters[..=head_len].to_vec();
        swapped.swap(head_len - 1, head_len);
        heads.push(String::from_iter(swapped));
    }
    (heads, String::from_iter(&letters[tail_start..]))
}

/// Returns each offset of a piece in a text. Unlike `Finder::find_iter`, it includes overlapping
/// ones: `ses` occurs twice in `parsesession`, and only the second starts a word.
fn every_offset_of(piece: &Finder<'_>, text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(piece.find(text), |&at| Some(at + 1 + piece.find(&text[at + 1..])?))
}

/// Tells whether a word ends at this offset, or would do so without a plural's `s`.
fn ends_word_or_plural(text: &Folded<'_>, end: usize) -> bool {
    text.is_boundary(end) || (text.lower[end..].starts_with('s') && text.is_boundary(end + 1))
}

/// Returns a bit set in which bit `byte % 64` is set for each of the bytes.
fn byte_set(bytes: impl Iterator<Item = u8>) -> u64 {
    let mut set = 0;
    for byte in bytes {
        set |= 1 << (byte % 64);
    }
    set
}

#[cfg(test)]
mod tests {
    use super::*;

    fn speller(word: &str) -> Speller {
        Speller::for_term(&Term::word(word, TermKind::Word, 0)).unwrap()
    }

    #[test]
    fn a_slip_anywhere_in_the_word_is_found() {
        let text = Folded::new("The sendWebhooks call is no website.");
        for typo in ["ebhook", "ewbhook", "wehbook", "webhok", "webhoko", "webbhook"] {
            let similar: Vec<_> = speller(typo).similar_words(&text).into_keys().collect();
            assert_eq!(similar, ["webhooks"], "{typo}");
        }
        assert!(!speller("sesion").similar_words(&Folded::new("parseSession")).is_empty());
        assert!(speller("wabhaak").similar_words(&text).is_empty());
    }

    #[test]
    fn every_dropped_added_changed_or_swapped_letter_is_forgiven() {
        for word in ["commit", "session", "rollback", "idempotent", "конфигурация"] {
            let letters: Vec<char> = word.chars().collect();
            for at in 0..letters.len() {
                let mut typos = [(); 4].map(|()| letters.clone());
                typos[0].remove(at);
                typos[1].insert(at, 'x');
                typos[2][at] = 'x';
                typos[3].swap(at, at.saturating_sub(1));
                for typo in typos.map(String::from_iter).iter().filter(|typo| *typo != word) {
                    let text = Folded::new(format!("a {word} b"));
                    assert_eq!(
                        speller(typo).similar_words(&text).get(word),
                        Some(&vec![2]),
                        "{typo}"
                    );
                }
            }
        }
        assert!(!speller("конфгурция").similar_words(&Folded::new("конфигурация")).is_empty());
    }

    #[test]
    fn a_word_that_a_note_holds_is_corrected_only_to_a_much_commoner_word() {
        let speller = speller("grape");
        let few = HashMap::from_iter([("graph", 4), ("grace", 2)]);
        assert_eq!(speller.usual_spelling(&few), Some("graph"));
        speller.record_note_with_word();
        assert_eq!(speller.usual_spelling(&few), None);
        assert_eq!(speller.usual_spelling(&HashMap::from_iter([("graph", 5)])), Some("graph"));
    }
}
