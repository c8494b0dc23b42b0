//! Measures how much two texts are about the same thing, by the rare words that they share.

use std::collections::BTreeSet;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::text;

/// Words that nearly all code, and nearly all talk about code, has.
const CODE_WORDS: &str = "\
    add code const def err error export false file fix func function import make need new nil \
    none null pub return self string true update use var";

/// A word of fewer bytes gives no keyword. Such words are mostly loop variables and abbreviations.
const SHORTEST_WORD: usize = 3;

/// The words that say what a text is about, as stems in lower case.
///
/// The set is ordered so that floating-point sums over it give the same result in every run.
#[derive(Clone, Default)]
pub struct Keywords(BTreeSet<String>);

impl Keywords {
    /// Returns a text's keywords. An identifier counts whole and in parts: `retryLimit` also gives
    /// `retry` and `limit`.
    pub fn of(text: &str) -> Self {
        let mut keywords = Self::default();
        for word in text.split(|c: char| !is_word_character(c)) {
            keywords.add_word(word);
            for part in identifier_parts(word) {
                keywords.add_word(part);
            }
        }
        keywords.add_character_pairs(text);
        keywords
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub fn count_shared(&self, other: &Self) -> usize {
        self.shared(other).count()
    }

    fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        self.0.intersection(&other.0)
    }

    /// Adds a word's stem. It skips a word that is too short, does not start with a letter, or is
    /// too common to tell a topic.
    fn add_word(&mut self, word: &str) {
        if word.len() < SHORTEST_WORD || !word.starts_with(char::is_alphabetic) {
            return;
        }
        let word = word.to_lowercase();
        if text::is_common(&word) || text::is_assent(&word) || text::is_one_of(&word, CODE_WORDS) {
            return;
        }
        let stemmer = Stemmer::create(Algorithm::English);
        self.0.insert(stemmer.stem(&word).into_owned());
    }

    /// Adds each pair of neighbouring Han or katakana characters as a keyword, since Japanese and
    /// Chinese have no spaces between words. Hiragana is left out, because it mostly spells
    /// grammar.
    fn add_character_pairs(&mut self, text: &str) {
        for run in text.split(|c: char| !is_han_or_katakana(c)) {
            for (first, second) in run.chars().zip(run.chars().skip(1)) {
                self.0.insert(String::from_iter([first, second]));
            }
        }
    }
}

/// How rare each keyword is among a set of sentences.
pub struct Rarity {
    /// How many sentences have each keyword.
    sentences_with_word: HashMap<String, usize>,
    /// How many sentences there are, plus the 20 that the count starts at.
    sentences: usize,
}

impl Rarity {
    pub fn among<'a>(sentences: impl Iterator<Item = &'a Keywords>) -> Self {
        // The count starts at 20, so that a word of a very short session does not look common.
        let mut rarity = Self { sentences_with_word: HashMap::default(), sentences: 20 };
        for keywords in sentences {
            rarity.sentences += 1;
            for word in &keywords.0 {
                *rarity.sentences_with_word.entry(word.clone()).or_default() += 1;
            }
        }
        rarity
    }

    /// Returns how much a text has in common with a topic. No shared word gives 0, one rare word
    /// about 0.6, and three about 1.2. A long topic shares words by chance, so the result is
    /// divided by a factor that grows with it: about 1.7 for a topic of 40 keywords.
    pub fn overlap(&self, text: &Keywords, topic: &Keywords) -> f32 {
        let shared: f32 = text.shared(topic).map(|word| self.weight(word)).sum();
        let topic_size = topic.len() as f32 / 40.0;
        shared.ln_1p() / (1.0 + topic_size.ln_1p())
    }

    /// Returns 1 for a word that at most one sentence has, and less the more sentences have it.
    fn weight(&self, word: &str) -> f32 {
        let with_word = self.sentences_with_word.get(word).copied().unwrap_or(1);
        let sentences = self.sentences as f32;
        (sentences / with_word as f32).ln_1p() / sentences.ln_1p()
    }
}

fn is_word_character(c: char) -> bool {
    // This range holds the Japanese and Chinese scripts and their punctuation.
    let is_written_without_spaces = matches!(c, '\u{3000}'..='\u{9fff}');
    (c.is_alphanumeric() || c == '_') && !is_written_without_spaces
}

fn is_han_or_katakana(c: char) -> bool {
    matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー' | '\u{3400}'..='\u{9fff}')
}

/// Splits at underscores and before a capital that follows a small letter. It returns nothing for a
/// word with only one part.
fn identifier_parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut previous = ' ';
    for (at, c) in word.char_indices() {
        if previous == '_' || (previous.is_lowercase() && c.is_uppercase()) {
            parts.push(word[start..at].trim_end_matches('_'));
            start = at;
        }
        previous = c;
    }
    if start > 0 {
        parts.push(&word[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shared(a: &str, b: &str) -> usize {
        Keywords::of(a).count_shared(&Keywords::of(b))
    }

    #[test]
    fn keywords_match_across_naming_styles_and_word_endings() {
        assert_eq!(shared("maxRetries = 3", "It retried too often."), 1);
        assert_eq!(shared("DELIVERY_KEY", "deliveryKey"), 2);
        assert_eq!(shared("return the new error", "The new code returns nothing"), 0);
    }

    #[test]
    fn japanese_and_chinese_need_no_spaces() {
        assert_eq!(shared("在庫を直して", "これは在庫のせいです"), 1);
        assert_eq!(shared("因为缓存过期", "清除缓存"), 1);
        assert_eq!(shared("retryLimitを増やす", "retry"), 1);
    }

    #[test]
    fn a_rare_word_counts_for_more_than_a_common_one() {
        let mut sentences = vec![Keywords::of("webhook"); 30];
        sentences.push(Keywords::of("idempotency"));
        let rarity = Rarity::among(sentences.iter());
        let topic = Keywords::of("webhook idempotency");
        let common = rarity.overlap(&Keywords::of("webhook"), &topic);
        let rare = rarity.overlap(&Keywords::of("idempotency"), &topic);
        assert!(rare > 2.0 * common, "{rare} against {common}");
    }
}
