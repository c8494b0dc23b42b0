//! Scores texts by BM25, with statistics that the scan of the vault gathers as it goes.

use chrono::NaiveDateTime;

use super::terms::{Match, Term};
use crate::text;

/// How fast repeats of a word stop counting, and how much a long text is held against them.
const SATURATION: f32 = 1.2;
const LENGTH_PENALTY: f32 = 0.75;
/// What a whole word is worth in a text of any length. No number of partial words reaches it.
const WHOLE_WORD: f32 = 0.3;
const PART_OF_A_WORD: f32 = 0.15;
/// The bonus for the newest session, and the days after which half of it is left.
const RECENCY_BONUS: f32 = 0.05;
const RECENCY_DAYS: f32 = 30.0;

/// How often one term is in a text. A match may count for more or less than one.
#[derive(Clone, Copy, Default)]
pub struct Count {
    whole: f32,
    inside: f32,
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
    pub fn add(&mut self, found: &Match, weight: f32) {
        *(if found.is_whole { &mut self.whole } else { &mut self.inside }) += weight;
    }

    fn is_present(self) -> bool {
        self.whole + self.inside > 0.0
    }

    /// `length` is the text's, as a multiple of the usual one.
    fn score(self, length: f32) -> f32 {
        let damping = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
        let saturated = |count: f32| count / (count + damping);
        if self.whole > 0.0 {
            WHOLE_WORD + saturated(self.whole)
        } else {
            PART_OF_A_WORD * saturated(self.inside)
        }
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

    pub fn add(&mut self, other: &Self) {
        for (count, other) in self.0.iter_mut().zip(&other.0) {
            count.whole += other.whole;
            count.inside += other.inside;
        }
    }
}

impl Ranker {
    /// `matching` has the tally of each note that holds any term, out of `notes` in all.
    pub fn new<'a>(
        terms: &[Term],
        matching: impl Iterator<Item = &'a Tally> + Clone,
        notes: usize,
        newest: NaiveDateTime,
    ) -> Self {
        let rarity = |(index, term): (usize, &Term)| {
            let holders = matching.clone().filter(|tally| tally.0[index].whole > 0.0).count();
            // A small vault cannot show that "the" is common.
            let weight = if text::is_common(&term.text) { 0.1 } else { 1.0 };
            weight * ((notes as f32 + 1.0) / (holders as f32 + 0.5)).ln()
        };
        Self { rarity: terms.iter().enumerate().map(rarity).collect(), newest }
    }

    /// `length` is the text's, as a multiple of the usual one for its kind.
    pub fn score(&self, tally: &Tally, length: f32) -> f32 {
        self.rarity.iter().zip(&tally.0).map(|(rarity, count)| rarity * count.score(length)).sum()
    }

    pub fn with_recency(&self, score: f32, updated: NaiveDateTime) -> f32 {
        let days = (self.newest - updated).as_seconds_f32() / 86_400.0;
        score * (1.0 + RECENCY_BONUS * RECENCY_DAYS / (RECENCY_DAYS + days.max(0.0)))
    }
}
