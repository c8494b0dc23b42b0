//! Finds the places in a text that may hold a secret, so that only those are examined.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Secret;
use super::named::{self, KEYWORDS, Name};
use super::prefilter::Prefilter;
use super::rules::{self, Capture, Clue};

/// What a literal of the prefilter stands for, as indexes into the tables.
#[derive(Clone, Copy)]
enum Meaning {
    Clue { rule: u8, clue: u8 },
    Keyword(u8),
}

static PREFILTER: Prefilter<Meaning> = build_prefilter();

/// This runs at compile time, where `for` loops are not available.
const fn build_prefilter() -> Prefilter<Meaning> {
    let mut prefilter = Prefilter::new();
    let mut rule = 0;
    while (rule as usize) < rules::COUNT {
        let clues = rules::get(rule as usize).clues;
        let mut clue = 0;
        while (clue as usize) < clues.len() {
            let literal = Clue::parse(clues[clue as usize]).literal;
            prefilter.insert(literal, Meaning::Clue { rule, clue });
            clue += 1;
        }
        rule += 1;
    }
    let mut keyword = 0;
    while (keyword as usize) < KEYWORDS.len() {
        let mut spellings = KEYWORDS[keyword as usize].spellings;
        while let [spelling, rest @ ..] = spellings {
            prefilter.insert(spelling, Meaning::Keyword(keyword));
            spellings = rest;
        }
        keyword += 1;
    }
    prefilter
}

/// What the prefilter found in a text.
#[derive(Default)]
pub struct Hints {
    /// The indexes of the rules that may match.
    rules: BTreeSet<usize>,
    pub names: Vec<Name>,
}

impl Hints {
    pub fn in_text(text: &str) -> Self {
        let mut hints = Self::default();
        PREFILTER.search(text, |meaning, range| match meaning {
            Meaning::Clue { rule, clue } => {
                hints.add_clue(text, range, rule.into(), clue.into());
            }
            Meaning::Keyword(index) => {
                hints.names.extend(Name::around(text, range, &KEYWORDS[usize::from(index)]));
            }
        });
        hints
    }

    fn add_clue(&mut self, text: &str, found: Range<usize>, rule_index: usize, clue_index: usize) {
        if self.rules.contains(&rule_index) {
            return;
        }
        let rule = rules::get(rule_index);
        let clue = Clue::split(rule.clues[clue_index], found.len());
        if rule.may_match(clue, text, found.start) {
            self.rules.insert(rule_index);
        }
    }

    /// The secrets in the text that these hints are from. Providers' tokens come first, then the
    /// matches of other rules and then named values, because the first of two names the kind.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        let mut starts_of_places = BTreeSet::new();
        for &index in &self.rules {
            let found = rules::find(index, text);
            if rules::get(index).capture != Capture::Token {
                starts_of_places.extend(found.iter().map(|secret| secret.range.start));
            }
            secrets.extend(found);
        }
        for secret in named::find(text, &self.names) {
            // A rule knows better where a value ends: in `token:abc@host/path`, the host is public.
            if starts_of_places.range(secret.range.clone()).next().is_none() {
                secrets.push(secret);
            }
        }
        secrets
    }
}
