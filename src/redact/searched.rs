//! Remembers which texts an export found clean, so that the next need not search them again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::walk::Texts;
use crate::session::Event;

/// The result of searching the texts of a session's events, which are numbered from 1.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Searched {
    count: usize,
    /// A hash of the searched texts and the rules.
    digest: u64,
    /// The numbers of the texts that held a secret.
    pub(super) with_secrets: BTreeSet<usize>,
}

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

    pub(super) fn is_clean(&self, number: usize) -> bool {
        number <= self.count && !self.with_secrets.contains(&number)
    }
}
