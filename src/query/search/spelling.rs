//! Finds the usual spelling of a word that the vault lacks.
//!
//! The vault is its own dictionary. While it is scanned for a word, the words that are a slip away
//! from that one are counted too, until the word has turned up in enough notes to be no typo.
//!
//! A slip is one letter added, dropped or changed, or two letters swapped: `webhok` is one slip
//! away from `webhook`.

use std::cmp::Reverse;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use memchr::memmem::Finder;

use super::fold::{self, Folded};
use super::terms::{Term, TermKind};

/// A shorter word is not corrected, because it is one slip away from too many others.
const SHORTEST_WORD: usize = 5;
/// A word of this length may have two slips.
const LONG_WORD: usize = 9;
/// A word that is in no more notes than this may be a typo that was also made at the time.
const MOST_NOTES_WITH_A_TYPO: usize = 2;
/// The usual spelling of such a word is in at least this many times as many notes.
const USUAL_RATIO: usize = 5;

/// Collects the possible corrections of one search term during a scan of the vault.
pub struct Speller {
    word: String,
    /// The word's letters, as a [`byte_set`]. A letter of several bytes is given by its last byte.
    letter_set: u64,
    most_slips: usize,
    /// The start and the end of the word. One slip cannot change both.
    head: Finder<'static>,
    tail: Finder<'static>,
    notes_with_word: AtomicUsize,
}

impl Speller {
    /// Returns `None` if the term is not a plain word that could be misspelt.
    pub fn of(term: &Term) -> Option<Self> {
        let word = &term.text;
        let letters: Vec<char> = word.chars().collect();
        let is_plain = letters.iter().all(|c| c.is_alphabetic() && fold::is_letter(*c));
        let is_exact = term.kind == TermKind::Phrase || term.is_stop_word;
        if is_exact || !is_plain || letters.len() < SHORTEST_WORD {
            return None;
        }
        let piece_len = ((letters.len() - 1) / 2).min(4);
        let head: String = letters[..piece_len].iter().collect();
        let tail: String = letters[letters.len() - piece_len..].iter().collect();
        let last_bytes = word.char_indices().map(|(at, c)| word.as_bytes()[at + c.len_utf8() - 1]);
        Some(Self {
            word: word.clone(),
            letter_set: byte_set(last_bytes),
            most_slips: if letters.len() >= LONG_WORD { 2 } else { 1 },
            head: Finder::new(&head).into_owned(),
            tail: Finder::new(&tail).into_owned(),
            notes_with_word: AtomicUsize::new(0),
        })
    }

    pub fn record_note_with_word(&self) {
        self.notes_with_word.fetch_add(1, Ordering::Relaxed);
    }

    /// Returns the words of a text that the term may be a typo for, each with its offsets in order.
    pub fn similar_words<'t>(&self, text: &'t Folded<'_>) -> HashMap<&'t str, Vec<usize>> {
        let mut words: HashMap<&str, Vec<usize>> = HashMap::default();
        if self.notes_with_word.load(Ordering::Relaxed) > MOST_NOTES_WITH_A_TYPO {
            return words;
        }
        let bytes = text.lower.as_bytes();
        for start in self.head.find_iter(bytes) {
            let after = &bytes[start..bytes.len().min(start + self.longest_similar())];
            if self.has_enough_letters(after) && text.is_boundary(start) {
                self.add_word_at(text, start, &mut words);
            }
        }
        for at in self.tail.find_iter(bytes) {
            let end = at + self.tail.needle().len();
            let before = &bytes[end.saturating_sub(self.longest_similar())..end];
            if self.has_enough_letters(before) && ends_word_or_plural(text, end) {
                let start = text.start_of_word(at);
                // A word that starts with the head has been added above.
                if !bytes[start..].starts_with(self.head.needle()) {
                    self.add_word_at(text, start, &mut words);
                }
            }
        }
        words.retain(|word, _| (1..=self.most_slips).contains(&self.slips_to(word)));
        words
    }

    /// Returns the nearest spelling, and among those the commonest. `notes_by_word` counts the
    /// notes that hold each of the [`Self::similar_words`].
    pub fn usual_spelling<'w>(&self, notes_by_word: &HashMap<&'w str, usize>) -> Option<&'w str> {
        let own_notes = self.notes_with_word.load(Ordering::Relaxed);
        if own_notes > MOST_NOTES_WITH_A_TYPO {
            return None;
        }
        let usual = notes_by_word.iter().filter(|(_, notes)| **notes >= own_notes * USUAL_RATIO);
        let best =
            usual.min_by_key(|(word, notes)| (self.slips_to(word), Reverse(**notes), **word));
        best.map(|(word, _)| *word)
    }

    pub fn is_in_no_note(&self) -> bool {
        self.notes_with_word.load(Ordering::Relaxed) == 0
    }

    /// Records the offset of the word that starts at `start`, unless its length is too far off.
    fn add_word_at<'t>(
        &self,
        text: &'t Folded<'_>,
        start: usize,
        words: &mut HashMap<&'t str, Vec<usize>>,
    ) {
        let word = &text.lower[start..text.end_of_word(start + 1)];
        if word.len().abs_diff(self.word.len()) > self.most_slips + 1 {
            return;
        }
        let offsets = words.entry(word).or_default();
        if offsets.last() != Some(&start) {
            offsets.push(start);
        }
    }

    /// Returns the most bytes that a similar word can have: one more for each slip and for a plural.
    fn longest_similar(&self) -> usize {
        self.word.len() + self.most_slips + 1
    }

    /// Tells whether a piece of text has the word's letters, less one for each slip. This rules out
    /// most places far more quickly than finding the word there and counting its slips.
    fn has_enough_letters(&self, piece: &[u8]) -> bool {
        let missing = self.letter_set & !byte_set(piece.iter().copied());
        missing.count_ones() as usize <= self.most_slips
    }

    /// Counts the slips between the term and another word. A plural's `s` is not counted.
    fn slips_to(&self, other: &str) -> usize {
        let slips = strsim::osa_distance(&self.word, other);
        match other.strip_suffix('s') {
            Some(singular) => slips.min(strsim::osa_distance(&self.word, singular)),
            None => slips,
        }
    }
}

/// Tells whether a word ends at this offset, or would do so without a plural's `s`.
fn ends_word_or_plural(text: &Folded<'_>, end: usize) -> bool {
    text.is_boundary(end) || (text.lower[end..].starts_with('s') && text.is_boundary(end + 1))
}

/// Returns a set with a bit for each of the bytes. Bytes that differ by 64 share a bit.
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
        Speller::of(&Term::word(word, TermKind::Word, 0)).unwrap()
    }

    #[test]
    fn a_slip_anywhere_in_the_word_is_found() {
        let text = Folded::new("The sendWebhooks call is no website.");
        for typo in ["ebhook", "ewbhook", "wehbook", "webhok", "webhoko", "webbhook"] {
            let similar: Vec<_> = speller(typo).similar_words(&text).into_keys().collect();
            assert_eq!(similar, ["webhooks"], "{typo}");
        }
        assert!(speller("wabhaak").similar_words(&text).is_empty());
    }

    #[test]
    fn a_word_that_the_vault_has_gives_way_only_to_a_much_commoner_one() {
        let speller = speller("grape");
        let few = HashMap::from_iter([("graph", 4), ("grace", 2)]);
        assert_eq!(speller.usual_spelling(&few), Some("graph"));
        speller.record_note_with_word();
        assert_eq!(speller.usual_spelling(&few), None);
        assert_eq!(speller.usual_spelling(&HashMap::from_iter([("graph", 5)])), Some("graph"));
    }
}
