//! Remembers the values that were recognised as secrets in one place, and finds their repeats in
//! other places.

use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use percent_encoding::percent_decode_str;

use super::{Secret, mask, value};

/// Maps each secret value to the kind that it was first found as, such as "password".
pub type Values = BTreeMap<String, &'static str>;

/// A value of fewer bytes is not remembered, because it would match ordinary text by chance.
pub const MIN_LEN: usize = 6;
/// A value of more bytes is not remembered, which limits the cost of searching.
const MAX_LEN: usize = 1024;
/// A value of fewer bytes is found only where it is a whole word.
const MIN_LEN_INSIDE_A_WORD: usize = 8;

/// Adds the `secrets` that were found in `text` to `values`. It takes only the distinctive ones:
/// those that cannot be mistaken for an ordinary word or identifier.
pub fn collect(text: &str, secrets: &[Secret], values: &mut Values) {
    for secret in secrets.iter().filter(|secret| secret.is_distinctive) {
        add(values, &text[secret.range.clone()], secret.kind);
    }
}

/// Adds `value` and its percent-decoded form to `values`, unless they are too short or too long.
pub fn add(values: &mut Values, value: &str, kind: &'static str) {
    // A password from a URL is often repeated with its percent escapes decoded.
    for spelling in [value, &percent_decode_str(value).decode_utf8_lossy()] {
        if (MIN_LEN..=MAX_LEN).contains(&spelling.len()) {
            values.entry(spelling.to_owned()).or_insert(kind);
        }
    }
}

/// Removes the values that occur in `name`, such as a project's name, so that the name is not
/// masked. A value that looks randomly generated is kept, since it is a secret even there.
pub fn spare(values: &mut Values, name: &str) {
    values.retain(|value, _| !name.contains(value) || value::is_random(value));
}

/// A searcher for a fixed set of secret values.
#[derive(Clone, Default)]
pub struct KnownValues {
    /// `None` if there are no values. Most sessions have none, and so skip building a searcher.
    searcher: Option<AhoCorasick>,
    /// The kind of each value, indexed by the searcher's pattern id.
    kinds: Vec<&'static str>,
}

impl KnownValues {
    pub fn new(values: Values) -> Self {
        if values.is_empty() {
            return Self::default();
        }
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(values.keys())
            .expect("the limit is 2 GB of values, which is more than a transcript may hold");
        Self { searcher: Some(searcher), kinds: values.into_values().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.searcher.is_none()
    }

    /// Finds the occurrences of the values in `text`, outside any existing `⟨redacted: …⟩` masks.
    /// Coincidental matches inside a longer word are skipped.
    pub fn find(&self, text: &str) -> Vec<Secret> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        mask::search_between(text, |part| {
            let mut secrets = Vec::new();
            for found in searcher.find_iter(part) {
                if is_chance_match(part, found.range()) {
                    continue;
                }
                let kind = self.kinds[found.pattern()];
                secrets.push(Secret { range: found.range(), kind, is_distinctive: true });
            }
            secrets
        })
    }
}

/// Tells whether the match at `range` is a coincidence. That takes two things: a letter or digit
/// touches the match, and the value is either short or a single word or number. An example is
/// `482913` inside `14829137`.
fn is_chance_match(text: &str, range: Range<usize>) -> bool {
    let is_inside_a_word = text[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric())
        || text[range.end..].starts_with(|c: char| c.is_ascii_alphanumeric());
    let value = &text[range];
    is_inside_a_word && (value.len() < MIN_LEN_INSIDE_A_WORD || value::words(value).count() == 1)
}
