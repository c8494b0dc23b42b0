//! `⟨redacted: kind⟩`, which stands where a secret stood.

use super::{Secret, window};

const OPEN: &str = "⟨redacted: ";
const CLOSE: &str = "⟩";
const LONGEST_KIND: usize = 32;

/// Overlapping secrets share one marker. The one that starts first names it, or else the one that
/// is listed first.
pub fn replace(text: &mut String, mut secrets: Vec<Secret>) {
    if secrets.is_empty() {
        return;
    }
    secrets.sort_by_key(|secret| secret.range.start);
    let (mut clean, mut copied) = (String::with_capacity(text.len()), 0);
    for Secret { range, kind, .. } in secrets {
        if range.start >= copied {
            clean.extend([&text[copied..range.start], OPEN, kind, CLOSE]);
        }
        copied = copied.max(range.end);
    }
    clean.push_str(&text[copied..]);
    *text = clean;
}

/// Searches each stretch between markers on its own, so that redacting again leaves them alone.
pub fn search_between(text: &str, search: impl Fn(&str) -> Vec<Secret>) -> Vec<Secret> {
    let markers = memchr::memmem::find_iter(text.as_bytes(), OPEN).filter_map(|start| {
        let (kind, _) = window(text, start + OPEN.len(), LONGEST_KIND).split_once(CLOSE)?;
        let is_kind = kind.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ');
        is_kind.then_some(start..start + OPEN.len() + kind.len() + CLOSE.len())
    });
    let (mut secrets, mut start) = (Vec::new(), 0);
    for marker in markers.chain(std::iter::once(text.len()..text.len())) {
        secrets.extend(search(&text[start..marker.start]).into_iter().map(|secret| Secret {
            range: start + secret.range.start..start + secret.range.end,
            ..secret
        }));
        start = marker.end;
    }
    secrets
}
