//! Scores texts by BM25, with statistics that the scan of the vault gathers as it goes.

use chrono::NaiveDateTime;

use super::terms::Term;
use crate::text;

/// How fast repeats of a word stop counting, and how much a long text is held against them.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.85;
/// What a whole word is worth in a text of any length. No number of partial words reaches it.
const WHOLE_WORD: f32 = 0.15;
const PART_OF_A_WORD: f32 = 0.1;
/// The bonus for two words that stand next to each other in the order of the search.
const PAIR: f32 = 0.35;
/// Rarity is judged by stretches of this many bytes, since a long note holds nearly every word.
const STRETCH: f32 = 1000.0;
/// A word's repeats in a note cluster: n of them lie in about n to this power of its stretches.
const CLUSTERING: f32 = 0.6;
/// The bonus for the newest session, and the days after which half of it is left.
const RECENCY_BONUS: f32 = 0.05;
const RECENCY_DAYS: f32 = 30.0;

/// How often one term is in a text. A match may count for more or less than one.
#[derive(Clone, Copy, Default)]
pub struct Count {
    whole: f32,
    inside: f32,
    /// Straight after the term before it.
    paired: f32,
}

/// A count for each term.
#[derive(Clone)]
pub struct Tally(Vec<Count>);

pub struct Ranker {
    /// For each term: the rarer, the higher.
    rarity: Vec<f32>,
    newest: NaiveDateTime,
}

impl Count {
    pub fn add(&mut self, is_whole: bool, weight: f32) {
        *(if is_whole { &mut self.whole } else { &mut self.inside }) += weight;
    }

    fn is_present(self) -> bool {
        self.whole + self.inside > 0.0
    }

    pub fn add_pair(&mut self, weight: f32) {
        self.paired += weight;
    }
}

impl Tally {
    pub fn of(terms: &[Term], count: impl FnMut(&Term) -> Count) -> Self {
        Self(terms.iter().map(count).collect())
    }

    pub fn is_empty(&self) -> bool {
        !self.0.iter().any(|count| count.is_present())
    }

    pub fn has_all(&self, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).all(|(term, count)| !term.is_required || count.is_present())
    }

    /// Whether it has more than the likes of "the" or "so".
    pub fn has_uncommon(&self, terms: &[Term]) -> bool {
        terms.iter().zip(&self.0).any(|(term, n)| n.is_present() && !text::is_common(&term.text))
    }

    pub fn add(&mut self, other: &Self) {
        for (count, other) in self.0.iter_mut().zip(&other.0) {
            count.whole += other.whole;
            count.inside += other.inside;
            count.paired += other.paired;
        }
    }
}

impl Ranker {
    /// `matching` has the tally of each note that holds any term, out of `bytes` of notes in all.
    pub fn new<'a>(
        terms: &[Term],
        matching: impl Iterator<Item = &'a Tally> + Clone,
        bytes: usize,
        newest: NaiveDateTime,
    ) -> Self {
        let rarity = |(index, term): (usize, &Term)| {
            let holders: f32 =
                matching.clone().map(|tally| tally.0[index].whole.powf(CLUSTERING)).sum();
            // A small vault cannot show that "the" is common.
            let weight = if text::is_common(&term.text) { 0.1 } else { 1.0 };
            weight * (bytes as f32 / STRETCH / (holders + 0.5)).ln_1p()
        };
        Self { rarity: terms.iter().enumerate().map(rarity).collect(), newest }
    }

    /// `length` is the text's, as a multiple of the usual one for its kind.
    pub fn score(&self, tally: &Tally, length: f32) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let saturated = |count: f32| count / (count + damping);
        let of_word = |(rarity, count): (&f32, &Count)| match count.whole > 0.0 {
            true => rarity * (WHOLE_WORD + saturated(count.whole)),
            false => rarity * PART_OF_A_WORD * saturated(count.inside),
        };
        let of_pair = |(rarities, count): (&[f32], &Count)| {
            PAIR * (rarities[0] * rarities[1]).sqrt() * saturated(count.paired)
        };
        let pairs = self.rarity.windows(2).zip(tally.0.iter().skip(1)).map(of_pair);
        self.rarity.iter().zip(&tally.0).map(of_word).chain(pairs).sum()
    }

    pub fn with_recency(&self, score: f32, updated: NaiveDateTime) -> f32 {
        let days = (self.newest - updated).as_seconds_f32() / 86_400.0;
        score * (1.0 + RECENCY_BONUS * RECENCY_DAYS / (RECENCY_DAYS + days.max(0.0)))
    }
}
