//! Remembers the values that were found once, because they are secrets wherever else they appear.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use percent_encoding::percent_decode_str;

use super::{Secret, mask};

/// Each value, with the kind that it was first found as.
pub type Values = BTreeMap<String, &'static str>;

/// A shorter value could be part of anything. The upper bound limits the cost of searching.
const LENGTHS: RangeInclusive<usize> = 8..=1024;

/// Adds the distinctive ones among a text's secrets to `values`.
pub fn collect(text: &str, secrets: &[Secret], values: &mut Values) {
    for secret in secrets.iter().filter(|secret| secret.is_distinctive) {
        let value = &text[secret.range.clone()];
        // A password from a URL is often repeated with its percent escapes decoded.
        for spelling in [value, &percent_decode_str(value).decode_utf8_lossy()] {
            if LENGTHS.contains(&spelling.len()) {
                values.entry(spelling.to_owned()).or_insert(secret.kind);
            }
        }
    }
}

#[derive(Default)]
pub struct KnownValues {
    /// Most sessions have no secret, and do not pay for a searcher.
    searcher: Option<AhoCorasick>,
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

    pub fn find(&self, text: &str) -> Vec<Secret> {
        let Some(searcher) = &self.searcher else { return Vec::new() };
        mask::search_between(text, |part| {
            let mut secrets = Vec::new();
            for found in searcher.find_iter(part) {
                let kind = self.kinds[found.pattern()];
                secrets.push(Secret { range: found.range(), kind, is_distinctive: true });
            }
            secrets
        })
    }
}
