//! Remembers what an export found in a session's texts, so that the next need not search again.
//!
//! It holds positions and hashes, and never a secret.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::named::KEYWORDS;
use super::revealed::LookedUp;
use super::walk::Texts;
use super::{CUSTOM_KIND, Secret, rules};
use crate::session::Event;

/// The result of searching the texts of a session's events, which are numbered from 1.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Searched {
    count: usize,
    /// A hash of the searched texts and the rules.
    digest: u64,
    /// The secrets of each text that has any, by the text's number.
    secrets: BTreeMap<usize, Vec<StoredSecret>>,
    /// The start and end of each word that could be an unlabelled secret, by its text's number.
    suspects: BTreeMap<usize, Vec<(usize, usize)>>,
    pub(super) looked_up: LookedUp,
}

/// A secret's start, its end, its kind, and whether it is distinctive.
#[derive(Clone, Serialize, Deserialize)]
struct StoredSecret(usize, usize, String, bool);

impl Searched {
    /// Counts and hashes the texts. The second result is `earlier`, if that still holds because
    /// the rules are the same and texts have only been added since.
    pub(super) fn of<'a>(
        events: &mut Vec<Event>,
        rules_digest: u64,
        earlier: Option<&'a Self>,
    ) -> (Self, Option<&'a Self>) {
        let mut searched = Self { digest: rules_digest, ..Self::default() };
        let mut still_valid = None;
        events.visit_texts(&mut |text, _| {
            searched.count += 1;
            searched.digest = xxh3_64_with_seed(text.as_bytes(), searched.digest);
            if earlier.is_some_and(|earlier| earlier.digest == searched.digest) {
                still_valid = earlier;
            }
        });
        (searched, still_valid)
    }

    pub(super) fn remember(&mut self, number: usize, secrets: &[Secret]) {
        if number > self.count {
            return;
        }
        for Secret { range, kind, is_distinctive } in secrets {
            let stored = StoredSecret(range.start, range.end, (*kind).to_owned(), *is_distinctive);
            self.secrets.entry(number).or_default().push(stored);
        }
    }

    pub(super) fn remember_suspects(&mut self, number: usize, words: Vec<Range<usize>>) {
        if number <= self.count && !words.is_empty() {
            self.suspects.insert(number, words.iter().map(|word| (word.start, word.end)).collect());
        }
    }

    /// Returns where a text's suspects are, or `None` if the whole text has to be searched.
    pub(super) fn recall_suspects(&self, number: usize, text: &str) -> Option<Vec<Range<usize>>> {
        if number > self.count {
            return None;
        }
        let mut words = Vec::new();
        for &(start, end) in self.suspects.get(&number).into_iter().flatten() {
            // A damaged record may point outside the text.
            text.get(start..end)?;
            words.push(start..end);
        }
        Some(words)
    }

    /// Returns the secrets of a text, or `None` if the text has to be searched.
    pub(super) fn recall(&self, number: usize, text: &str) -> Option<Vec<Secret>> {
        if number > self.count {
            return None;
        }
        let mut secrets = Vec::new();
        for StoredSecret(start, end, kind, is_distinctive) in
            self.secrets.get(&number).into_iter().flatten()
        {
            // A damaged record may point outside the text.
            text.get(*start..*end)?;
            let kind = built_in_kind(kind)?;
            secrets.push(Secret { range: *start..*end, kind, is_distinctive: *is_distinctive });
        }
        Some(secrets)
    }
}

fn built_in_kind(name: &str) -> Option<&'static str> {
    let of_keywords = KEYWORDS.iter().map(|keyword| keyword.kind);
    let of_rules = rules::all().map(|rule| rule.kind);
    of_keywords.chain(of_rules).chain([CUSTOM_KIND]).find(|&kind| kind == name)
}
