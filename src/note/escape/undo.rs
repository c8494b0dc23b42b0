//! Undoes the escapes in a note's text, for parsing it or for showing it outside Obsidian.
//!
//! Escaping adds a backslash before punctuation, or the invisible character [`JOINER`] where a
//! backslash would not work, as in code.

use std::borrow::Cow;

use super::JOINER;

/// Removes a line's backslash escapes outside code spans, and every [`JOINER`].
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = memchr::memchr2(b'\\', b'`', rest.as_bytes()) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let copy_len = if rest.starts_with('`') {
            // A code span is copied whole, because a backslash in it is not an escape.
            code_span_len(rest).unwrap_or(leading_backticks(rest))
        } else {
            if rest[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
                rest = &rest[1..];
            }
            1
        };
        plain.push_str(&rest[..copy_len]);
        rest = &rest[copy_len..];
    }
    plain.push_str(rest);
    if !plain.is_ascii() {
        plain.retain(|c| c != JOINER);
    }
    plain
}

/// If `text` starts with a code span, returns the span's content, without joiners or outer spaces,
/// and the text after the span.
pub fn split_code_span(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let len = code_span_len(text)?;
    let ticks = leading_backticks(text);
    let code = text[ticks..len - ticks].trim_matches(' ');
    if code.is_ascii() || !code.contains(JOINER) {
        return Some((code.into(), &text[len..]));
    }
    Some((code.replace(JOINER, "").into(), &text[len..]))
}

/// Returns the length in bytes, backticks included, of the code span that `text` starts with, if
/// any. A span ends at the next run of exactly as many backticks as opened it.
fn code_span_len(text: &str) -> Option<usize> {
    let opening = leading_backticks(text);
    if opening == 0 {
        return None;
    }
    let mut at = opening;
    loop {
        at += memchr::memchr(b'`', &text.as_bytes()[at..])?;
        let run = leading_backticks(&text[at..]);
        at += run;
        if run == opening {
            return Some(at);
        }
    }
}

fn leading_backticks(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b'`').count()
}
