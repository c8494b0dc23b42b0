//! What an export found out about a session's texts, so that the next need not search them again.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::walk::Texts;
use crate::session::Event;

/// The texts of a session's events, numbered from 1.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Searched {
    count: usize,
    /// Of those texts, and of the rules that they were searched by.
    digest: u64,
    with_secrets: BTreeSet<usize>,
}

impl Searched {
    /// Gives `earlier` back only if these texts start with exactly its own, under the same rules.
    pub(super) fn of<'a>(
        events: &mut Vec<Event>,
        rules: u64,
        earlier: Option<&'a Self>,
    ) -> (Self, Option<&'a Self>) {
        let (mut texts, mut still_true) = (Self { digest: rules, ..Self::default() }, None);
        events.visit_texts(&mut |text, _| {
            texts.count += 1;
            texts.digest = xxh3_64_with_seed(text.as_bytes(), texts.digest);
            still_true = still_true.or(earlier.filter(|earlier| earlier.digest == texts.digest));
        });
        (texts, still_true)
    }

    pub(super) fn with_secrets(self, numbers: impl Iterator<Item = usize>) -> Self {
        Self { with_secrets: numbers.collect(), ..self }
    }

    pub(super) fn is_clean(&self, number: usize) -> bool {
        number <= self.count && !self.with_secrets.contains(&number)
    }
}
