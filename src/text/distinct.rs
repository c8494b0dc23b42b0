//! Removes repeats from a list of texts.

use foldhash::HashSet;

/// Returns each value once, in the order of first appearance. Empty values are left out.
pub fn distinct(values: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut seen = HashSet::default();
    let mut kept = Vec::new();
    for value in values {
        let value = value.as_ref();
        if !value.is_empty() && !seen.contains(value) {
            seen.insert(value.to_owned());
            kept.push(value.to_owned());
        }
    }
    kept
}
