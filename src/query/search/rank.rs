//! Scores texts by BM25, with statistics that the scan of the vault has gathered.

use super::fold;
use super::terms::{Term, TermKind};

/// A term's rarity is measured in stretches of this many bytes, about one turn each. Whole notes
/// would not do, since a long note holds nearly every word.
pub const STRETCH: usize = 2000;

/// BM25's `k1` and `b`: how soon repeats stop counting, and how much length is held against a text.
const SATURATION: f32 = 1.5;
const LENGTH_PENALTY: f32 = 0.85;
/// The weight of a stop word such as "the", and of a match inside another word.
const WEAK_MATCH: f32 = 0.1;
/// The weight of a part of an identifier, such as `retry` in `maxRetry`, relative to a typed word.
const PART: f32 = 0.5;
/// The bonus for a word that stands close to another word of the query.
const NEARNESS: f32 = 0.3;

/// How often one term is in a text. Each match adds its weight, which may be more than 1.
#[derive(Clone, Copy, Default)]
pub struct TermCount {
    pub whole: f32,
    /// These matches are inside longer words.
    pub inside: f32,
    /// These matches stand close to another term.
    pub near: f32,
}

/// A count for each term of the query.
#[derive(Clone)]
pub struct Counts(pub Vec<TermCount>);

pub struct Ranker {
    /// What each term is worth: the rarer, the more.
    weights: Vec<f32>,
    /// What a text would be worth that held everything that the query asks for.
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
    pub fn zero(terms: usize) -> Self {
        Self(vec![TermCount::default(); terms])
    }

    pub fn add(&mut self, other: &Self) {
        for (count, other) in self.0.iter_mut().zip(&other.0) {
            count.whole += other.whole;
            count.inside += other.inside;
            count.near += other.near;
        }
    }

    /// Tells whether the text holds any term that is no stop word.
    pub fn has_any(&self, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).any(|(term, count)| count.is_present() && !term.is_stop_word)
    }

    /// Tells whether the text holds a typed word or phrase, or a synonym of it. Its parts are not
    /// enough.
    pub fn has_typed(&self, typed: &Term, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).any(|(term, count)| {
            term.origin == typed.origin && term.kind != TermKind::Part && count.is_present()
        })
    }
}

impl Ranker {
    /// `stretches` says for each term how many of the vault's stretches hold it.
    pub fn new(terms: &[Term], stretches: &[usize], total_bytes: usize) -> Self {
        let total_stretches = total_bytes.div_ceil(STRETCH) as f32;
        let mut weights = Vec::new();
        let mut full_weight = 0.0;
        for (term, &stretches) in terms.iter().zip(stretches) {
            let rarity = (total_stretches / stretches.max(1) as f32).ln_1p();
            let weight = match term.kind {
                _ if term.is_stop_word => WEAK_MATCH,
                TermKind::Part => PART * rarity,
                _ => rarity,
            };
            weights.push(weight);
            if !term.is_stop_word && (stretches > 0 || is_missed_if_absent(term, terms)) {
                full_weight += weight;
            }
        }
        Self { weights, full_weight }
    }

    /// Scores a text. `length` is the text's length as a multiple of the usual one for its kind.
    pub fn score(&self, counts: &Counts, length: f32) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let mut score = 0.0;
        for (weight, count) in self.weights.iter().zip(&counts.0) {
            let presence = if count.whole > 0.0 {
                saturated(count.whole, damping)
            } else {
                WEAK_MATCH * saturated(count.inside, damping)
            };
            score += weight * (presence + NEARNESS * saturated(count.near, damping));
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

fn saturated(count: f32, damping: f32) -> f32 {
    count / (count + damping)
}

/// Tells whether a term that no note holds should still lower the coverage of every text. A typo
/// should not, since its usual spelling replaces it. Nor should a pair of Chinese characters, which
/// may be no word at all.
fn is_missed_if_absent(term: &Term, terms: &[Term]) -> bool {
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
        Ranker::new(&terms, &[0, 5, 400], 1000 * STRETCH)
    }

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
