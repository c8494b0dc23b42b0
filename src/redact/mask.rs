//! Writes and recognises the mask, `⟨redacted: kind⟩`, which stands where a secret stood.

use std::ops::Range;

use super::{Secret, window};

const OPEN: &str = "⟨redacted: ";
const CLOSE: &str = "⟩";
const MAX_KIND_LEN: usize = 32;

/// Replaces the secrets with masks. Overlapping secrets share one mask, which gets the kind of the
/// one that starts first, or else of the one that is listed first.
pub fn replace(text: &mut String, mut secrets: Vec<Secret>) {
    if secrets.is_empty() {
        return;
    }
    secrets.sort_by_key(|secret| secret.range.start);
    let mut masked = String::with_capacity(text.len());
    let mut position = 0;
    for Secret { range, kind, .. } in secrets {
        if range.start >= position {
            masked.extend([&text[position..range.start], OPEN, kind, CLOSE]);
        }
        position = position.max(range.end);
    }
    masked.push_str(&text[position..]);
    *text = masked;
}

/// Searches each stretch between masks on its own, so that redacting again leaves the masks alone.
pub fn search_between(text: &str, search: impl Fn(&str) -> Vec<Secret>) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let mut start = 0;
    let end_of_text = text.len()..text.len();
    for mask in find_all(text).chain([end_of_text]) {
        for secret in search(&text[start..mask.start]) {
            secrets.push(secret.moved_by(start));
        }
        start = mask.end;
    }
    secrets
}

fn find_all(text: &str) -> impl Iterator<Item = Range<usize>> {
    // Most texts are short, and looking for one byte needs no set-up.
    let starts = memchr::memchr_iter(OPEN.as_bytes()[0], text.as_bytes());
    starts.filter_map(|start| mask_at(text, start))
}

fn mask_at(text: &str, start: usize) -> Option<Range<usize>> {
    let rest = text[start..].strip_prefix(OPEN)?;
    let (kind, _) = window(rest, 0, MAX_KIND_LEN).split_once(CLOSE)?;
    if !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ') {
        return None;
    }
    Some(start..start + OPEN.len() + kind.len() + CLOSE.len())
}
