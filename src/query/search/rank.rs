//! Scores texts by BM25, with statistics from a scan of all the notes.
//!
//! A term is a word or a phrase that is searched for. Each word that the user typed is a term. It
//! may also yield further terms: its parts (`max` and `retry` for `maxRetry`) and its synonyms
//! (such as the correction of a typo). A stop word is a term that is too common to matter, such as
//! "the".

use super::fold;
use super::terms::{Term, TermKind};

/// To measure a term's rarity, the notes are cut into chunks of this many bytes, about the size of
/// one prompt with its response. The fewer chunks hold the term, the rarer it is. Counting whole
/// notes would not do, since a long note holds nearly every word.
pub const CHUNK_BYTES: usize = 2000;

/// BM25's `k1`. The lower it is, the sooner repeats of a term stop raising the score.
const SATURATION: f32 = 1.5;
/// BM25's `b`. The higher it is, the more a long text's score is lowered.
const LENGTH_PENALTY: f32 = 0.85;
/// The weight of a stop word. It is also the factor by which a term's score is multiplied if the
/// text holds the term only inside longer words.
const WEAK_MATCH_WEIGHT: f32 = 0.1;
/// The weight of a part of an identifier, such as `retry` in `maxRetry`, relative to a typed word.
const PART_WEIGHT: f32 = 0.5;
/// The weight of the bonus for a term that stands close to another term of the query.
const NEARNESS_WEIGHT: f32 = 0.3;

/// How often one term occurs in a text. The counts are weighted: a match in a title, for example,
/// adds more than 1.
#[derive(Clone, Copy, Default)]
pub struct TermCount {
    /// The matches that are whole words.
    pub whole: f32,
    /// The matches that are inside longer words.
    pub inside: f32,
    /// How often a whole-word match stands close to the previous or the next whole-word match, and
    /// that match is of another term. Each side counts, so this can exceed `whole`. Stop words are
    /// ignored.
    pub near: f32,
}

/// A count for each term of the query, in the order of the terms.
#[derive(Clone)]
pub struct Counts(pub Vec<TermCount>);

pub struct Ranker {
    /// The weight of each term, in the order of the terms. A rarer term weighs more.
    weights: Vec<f32>,
    /// The weight at which [`Self::coverage`] reaches 1. It is the sum of all the terms' weights,
    /// except those of stop words and of some terms that no note holds.
    full_weight: f32,
}

impl TermCount {
    pub fn add_match(&mut self, is_whole: bool, weight: f32) {
        if is_whole {
            self.whole += weight;
        } else {
            self.inside += weight;
        }
    }

    pub fn is_present(self) -> bool {
        self.whole + self.inside > 0.0
    }
}

impl Counts {
    pub fn zero(term_count: usize) -> Self {
        Self(vec![TermCount::default(); term_count])
    }

    pub fn add(&mut self, other: &Self) {
        for (count, other) in self.0.iter_mut().zip(&other.0) {
            count.whole += other.whole;
            count.inside += other.inside;
            count.near += other.near;
        }
    }

    /// Tells whether the counted text holds any term that is not a stop word.
    pub fn has_any_but_stop_words(&self, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).any(|(term, count)| count.is_present() && !term.is_stop_word)
    }

    /// Tells whether the counted text holds `typed`, which is a word or phrase that the user typed,
    /// or a synonym of it. Holding only its parts is not enough. `terms` are all the query's terms.
    pub fn has_typed(&self, typed: &Term, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).any(|(term, count)| {
            term.origin == typed.origin && term.kind != TermKind::Part && count.is_present()
        })
    }
}

impl Ranker {
    /// `chunks_per_term` says for each term how many chunks of [`CHUNK_BYTES`] bytes hold it.
    /// `total_bytes` is the size of all the notes together.
    pub fn new(terms: &[Term], chunks_per_term: &[usize], total_bytes: usize) -> Self {
        let total_chunks = total_bytes.div_ceil(CHUNK_BYTES) as f32;
        let mut weights = Vec::new();
        let mut full_weight = 0.0;
        for (term, &chunks_with_term) in terms.iter().zip(chunks_per_term) {
            let rarity = (total_chunks / chunks_with_term.max(1) as f32).ln_1p();
            let weight = match term.kind {
                _ if term.is_stop_word => WEAK_MATCH_WEIGHT,
                TermKind::Part => PART_WEIGHT * rarity,
                _ => rarity,
            };
            weights.push(weight);
            if !term.is_stop_word
                && (chunks_with_term > 0 || lowers_coverage_if_in_no_note(term, terms))
            {
                full_weight += weight;
            }
        }
        Self { weights, full_weight }
    }

    /// Scores a text. `relative_len` is the text's length divided by the typical length of such a
    /// text, so it is 1 for a note of average size.
    pub fn score(&self, counts: &Counts, relative_len: f32) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * relative_len);
        let mut score = 0.0;
        for (weight, count) in self.weights.iter().zip(&counts.0) {
            let presence = if count.whole > 0.0 {
                saturated(count.whole, damping)
            } else {
                WEAK_MATCH_WEIGHT * saturated(count.inside, damping)
            };
            score += weight * (presence + NEARNESS_WEIGHT * saturated(count.near, damping));
        }
        score
    }

    /// Returns how much of the query a text holds, from 0 to 1. Rare words count for more.
    pub fn coverage(&self, counts: &Counts) -> f32 {
        let present = self.weights.iter().zip(&counts.0).filter(|(_, count)| count.is_present());
        let weight: f32 = present.map(|(weight, _)| weight).sum();
        (weight / self.full_weight).min(1.0)
    }
}

/// Maps a count to a value from 0 towards 1, so that each repeat adds less than the one before. A
/// count equal to `damping` gives 0.5.
fn saturated(count: f32, damping: f32) -> f32 {
    count / (count + damping)
}

/// Tells whether a term that no note holds should still count in `Ranker::full_weight`, and so
/// lower the coverage of every text.
///
/// A typed word or phrase counts only if it yielded no other term. Otherwise its parts or its
/// corrected spelling stand in for it. A part counts unless it is in a script without spaces, where
/// a part is only a guess at a word, such as any two neighbouring Chinese characters. A synonym
/// never counts.
fn lowers_coverage_if_in_no_note(term: &Term, terms: &[Term]) -> bool {
    match term.kind {
        TermKind::Word | TermKind::Phrase => {
            terms.iter().filter(|other| other.origin == term.origin).count() == 1
        }
        TermKind::Part => !term.text.contains(fold::is_spaceless),
        TermKind::Synonym => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::search::terms;

    /// Returns a ranker for "the webhook timeout" in a vault where "timeout" is the commoner word.
    fn ranker() -> Ranker {
        let terms = terms::parse(&terms::split_line("the webhook timeout")).unwrap();
        Ranker::new(&terms, &[0, 5, 400], 1000 * CHUNK_BYTES)
    }

    /// Returns the counts of a text with this many whole-word matches of each of the three terms.
    fn counts(whole: [f32; 3]) -> Counts {
        Counts(whole.map(|whole| TermCount { whole, ..TermCount::default() }).into())
    }

    fn score(whole: [f32; 3]) -> f32 {
        ranker().score(&counts(whole), 1.0)
    }

    #[test]
    fn one_rare_word_outweighs_many_common_ones() {
        assert!(score([0.0, 1.0, 0.0]) > score([50.0, 0.0, 50.0]));
        assert!(score([0.0, 0.0, 1.0]) > score([50.0, 0.0, 0.0]));
    }

    #[test]
    fn repeats_add_less_and_less_and_a_long_text_needs_more_of_them() {
        let [once, twice, thrice] = [1.0, 2.0, 3.0].map(|times| score([0.0, times, 0.0]));
        assert!(twice > once && thrice - twice < twice - once);
        assert!(ranker().score(&counts([0.0, 1.0, 0.0]), 5.0) < once);
    }

    #[test]
    fn words_that_stand_together_score_higher_and_parts_of_words_lower() {
        let mut together = counts([0.0, 1.0, 1.0]);
        together.0[1].near = 1.0;
        assert!(ranker().score(&together, 1.0) > score([0.0, 1.0, 1.0]));
        let mut inside = counts([0.0; 3]);
        inside.0[1].inside = 50.0;
        assert!(ranker().score(&inside, 1.0) < score([0.0, 1.0, 0.0]));
    }

    #[test]
    fn coverage_follows_rarity() {
        assert_eq!(ranker().coverage(&counts([0.0, 1.0, 1.0])), 1.0);
        assert!(ranker().coverage(&counts([0.0, 1.0, 0.0])) > 0.75);
        assert!(ranker().coverage(&counts([9.0, 0.0, 9.0])) < 0.25);
    }
}
