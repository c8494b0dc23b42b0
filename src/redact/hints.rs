//! Finds the places in a text that may hold a secret, so that only those are examined.
//!
//! One quick pass, the prefilter, looks for two kinds of literal. A clue, such as `ghp_`, belongs
//! to a rule (a regular expression for one kind of secret), which is run only if one of its clues
//! is found. A keyword, such as `password`, may be part of a name that has a secret as its value.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Secret;
use super::named::{self, KEYWORDS, Name};
use super::prefilter::Prefilter;
use super::rules::{self, Capture, Clue};

/// What a literal in the prefilter stands for.
#[derive(Clone, Copy)]
enum Meaning {
    /// A rule's clue. `rule` is an index for `rules::get`, and `clue` an index into its `clues`.
    Clue { rule: u8, clue: u8 },
    /// A spelling of the keyword at this index in `KEYWORDS`.
    Keyword(u8),
}

static PREFILTER: Prefilter<Meaning> = build_prefilter();

/// Builds a prefilter of all clues and keywords. It runs at compile time, where `for` loops are not
/// available.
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
    /// The indexes of the rules that may match. The rules for tokens with a provider's prefix have
    /// the lowest indexes.
    rules: BTreeSet<usize>,
    /// The names that may have a secret as their value, such as `DB_PASSWORD`.
    pub names: Vec<Name>,
}

impl Hints {
    pub fn in_text(text: &str) -> Self {
        let mut hints = Self::default();
        PREFILTER.search(text, |meaning, range| match meaning {
            Meaning::Clue { rule, clue } => {
                hints.add_rule_if_it_may_match(text, range, rule.into(), clue.into());
            }
            Meaning::Keyword(index) => {
                hints.names.extend(Name::around(text, range, &KEYWORDS[usize::from(index)]));
            }
        });
        hints
    }

    /// Records that a rule may match, if the text around its clue allows that. `found` is where the
    /// clue's literal is in `text`.
    fn add_rule_if_it_may_match(
        &mut self,
        text: &str,
        found: Range<usize>,
        rule_index: usize,
        clue_index: usize,
    ) {
        if self.rules.contains(&rule_index) {
            return;
        }
        let rule = rules::get(rule_index);
        let clue = Clue::split(rule.clues[clue_index], found.len());
        if rule.may_match(clue, text, found.start) {
            self.rules.insert(rule_index);
        }
    }

    /// Finds the secrets in `text`, which must be the text that these hints came from.
    ///
    /// Tokens with a provider's prefix are listed first, then the matches of the other rules, then
    /// the values of `names`. The order matters: when two secrets start at the same byte, their
    /// mask is labelled with the kind of the one that is listed first.
    pub fn secrets(&self, text: &str) -> Vec<Secret> {
        let mut secrets = Vec::new();
        // The offsets of the secrets that a rule found by their surroundings, as in a URL.
        let mut rule_match_starts = BTreeSet::new();
        for &index in &self.rules {
            let found = rules::find(index, text);
            if rules::get(index).capture != Capture::Token {
                rule_match_starts.extend(found.iter().map(|secret| secret.range.start));
            }
            secrets.extend(found);
        }
        for secret in named::find(text, &self.names) {
            // A name's value is dropped if such a secret starts inside it, because the rule is more
            // exact. In `token:abc@host/path`, the secret is `abc` and not all that follows
            // `token:`.
            if rule_match_starts.range(secret.range.clone()).next().is_none() {
                secrets.push(secret);
            }
        }
        secrets
    }
}
