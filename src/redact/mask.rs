//! Writes and recognises the mask, `⟨redacted: kind⟩`, which stands where a secret stood.
//!
//! The kind is a label such as "password" or "GitHub token".

use std::ops::Range;

use super::{Secret, window};

const OPEN: &str = "⟨redacted: ";
/// How a mask opens in a file name, which cannot hold a colon, and in a link to that file.
const OPEN_IN_FILE_NAME: &str = "⟨redacted ";
const CLOSE: &str = "⟩";
/// A mask's kind and its closing bracket together have at most this many bytes.
const MAX_KIND_LEN: usize = 32;

/// Replaces the secrets with masks, and returns the masks' kinds. Overlapping secrets share one
/// mask, with the kind of the secret that starts first. On a tie, the earlier in `secrets` wins.
pub fn replace(text: &mut String, mut secrets: Vec<Secret>) -> Vec<&'static str> {
    let mut kinds = Vec::new();
    if secrets.is_empty() {
        return kinds;
    }
    secrets.sort_by_key(|secret| secret.range.start);
    let mut masked = String::with_capacity(text.len());
    let mut position = 0;
    for Secret { range, kind, .. } in secrets {
        if range.start >= position {
            masked.extend([&text[position..range.start], OPEN, kind, CLOSE]);
            kinds.push(kind);
        }
        position = position.max(range.end);
    }
    masked.push_str(&text[position..]);
    *text = masked;
    kinds
}

/// Drops the colon from each mask in a text, for a file name or unquoted YAML.
pub fn without_colons(text: &str) -> String {
    text.replace(OPEN, OPEN_IN_FILE_NAME)
}

/// Drops the colon from each mask in the path of a link such as `[[folder/name|title]]`. The linked
/// file is renamed to have the mask without a colon, and the link has to match that name. Text
/// after `[[` counts as such a path only if it has a `/` and does not start with a space.
pub fn drop_colons_in_links(text: &mut String) {
    let mut pieces: Vec<String> = Vec::new();
    for (index, piece) in text.split("[[").enumerate() {
        let (target, rest) = piece.split_at(piece.find(['|', ']', '\n']).unwrap_or(0));
        let is_link = index > 0 && target.contains('/') && !target.starts_with(' ');
        pieces.push(if is_link { without_colons(target) + rest } else { piece.to_owned() });
    }
    *text = pieces.join("[[");
}

/// Calls `search` on each stretch of `text` between existing masks, so that no mask is ever masked
/// again. Returns the secrets that it finds, with their ranges in the whole text.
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

/// Returns the byte range of each mask in `text`.
fn find_all(text: &str) -> impl Iterator<Item = Range<usize>> {
    // This looks for the first byte of `⟨` alone. A search for the whole opening has a set-up cost,
    // which most texts are too short to repay.
    let starts = memchr::memchr_iter(OPEN.as_bytes()[0], text.as_bytes());
    starts.filter_map(|start| mask_at(text, start))
}

/// Returns the range of the mask that starts at `start`, if one does.
fn mask_at(text: &str, start: usize) -> Option<Range<usize>> {
    let open =
        [OPEN, OPEN_IN_FILE_NAME].into_iter().find(|open| text[start..].starts_with(open))?;
    let rest = &text[start + open.len()..];
    let (kind, _) = window(rest, 0, MAX_KIND_LEN).split_once(CLOSE)?;
    if !kind.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ' || c == '-') {
        return None;
    }
    Some(start..start + open.len() + kind.len() + CLOSE.len())
}
