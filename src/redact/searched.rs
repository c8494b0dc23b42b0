//! Caches where the secrets in a session's texts are. A session is exported to its note again after
//! each turn, and with this cache the next export searches only the new texts.
//!
//! A text is one string of the session, such as a prompt or a file's path. Texts are numbered from
//! 1, and those of the session's events come first. Only the events' texts are cached, because they
//! keep their numbers as the session grows.
//!
//! A word is a run of visible ASCII characters without quotes or backslashes. A suspect is a word,
//! or a piece of one, that looks like a secret but has no label such as `password=`. The word
//! `app:hunter2024@db` holds the suspect `hunter2024`. Suspects are looked up in the raw
//! transcript, where a tool's result may show them with a label.
//!
//! The cache never holds a secret's text.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::named::KEYWORDS;
use super::revealed::LookedUp;
use super::walk::Texts;
use super::{CUSTOM_KIND, Secret, rules};
use crate::session::Event;

/// What one export found in the texts of a session's events.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Searched {
    /// How many texts the events had. The cache covers the texts numbered 1 to `count`.
    count: usize,
    /// A hash of the redaction rules and of all those texts.
    digest: u64,
    /// The secrets of each text that has any, by the text's number.
    secrets: BTreeMap<usize, Vec<StoredSecret>>,
    /// The start and end offsets of the words that hold suspects, by the text's number. The offsets
    /// span the whole word, even if a suspect is only a piece of it. A word is left out if all its
    /// suspects were already found in earlier words of the session.
    suspects: BTreeMap<usize, Vec<(usize, usize)>>,
    /// The outcome of looking the suspects up in the raw transcript.
    pub(super) looked_up: LookedUp,
}

/// A secret's start offset, its end offset, its kind (such as "password"), and whether it is
/// distinctive, which means that its repeats elsewhere are masked too.
#[derive(Clone, Serialize, Deserialize)]
struct StoredSecret(usize, usize, String, bool);

impl Searched {
    /// Returns a new cache for `events`, with their count and hash but no results yet. Also returns
    /// the `earlier` cache if it is still valid: the rules are the same, and texts have only been
    /// appended since. The events are not changed.
    pub(super) fn start<'a>(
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

    /// Stores the secrets of the text with this `number`, if that is one of the events' texts.
    pub(super) fn remember_secrets(&mut self, number: usize, secrets: &[Secret]) {
        if number > self.count {
            return;
        }
        for Secret { range, kind, is_distinctive } in secrets {
            let stored = StoredSecret(range.start, range.end, (*kind).to_owned(), *is_distinctive);
            self.secrets.entry(number).or_default().push(stored);
        }
    }

    /// Stores the ranges of the `words` that hold suspects, if the text with this `number` is one
    /// of the events' texts.
    pub(super) fn remember_suspects(&mut self, number: usize, words: Vec<Range<usize>>) {
        if number <= self.count && !words.is_empty() {
            self.suspects.insert(number, words.iter().map(|word| (word.start, word.end)).collect());
        }
    }

    /// Returns the ranges of the words that hold suspects in the text with this `number`. Returns
    /// `None` if the cache cannot tell, so that the text has to be searched.
    pub(super) fn recall_suspects(&self, number: usize, text: &str) -> Option<Vec<Range<usize>>> {
        if number > self.count {
            return None;
        }
        let mut words = Vec::new();
        for &(start, end) in self.suspects.get(&number).into_iter().flatten() {
            // A damaged cache may point outside the text.
            text.get(start..end)?;
            words.push(start..end);
        }
        Some(words)
    }

    /// Returns the secrets in the text with this `number`. Returns `None` if the cache cannot tell,
    /// so that the text has to be searched.
    pub(super) fn recall_secrets(&self, number: usize, text: &str) -> Option<Vec<Secret>> {
        if number > self.count {
            return None;
        }
        let mut secrets = Vec::new();
        for StoredSecret(start, end, kind, is_distinctive) in
            self.secrets.get(&number).into_iter().flatten()
        {
            // A damaged cache may point outside the text.
            text.get(*start..*end)?;
            let kind = static_kind(kind)?;
            secrets.push(Secret { range: *start..*end, kind, is_distinctive: *is_distinctive });
        }
        Some(secrets)
    }
}

/// Returns the `'static` copy of a stored kind, such as "password". It is looked for among the
/// kinds of the keywords, of the rules and of the user's own patterns.
fn static_kind(name: &str) -> Option<&'static str> {
    let of_keywords = KEYWORDS.iter().map(|keyword| keyword.kind);
    let of_rules = rules::all().map(|rule| rule.kind);
    of_keywords.chain(of_rules).chain([CUSTOM_KIND]).find(|&kind| kind == name)
}
