//! Undoes the escapes in a note's text, for parsing it or for showing it outside Obsidian.

use std::borrow::Cow;

use super::JOINER;

/// Removes the backslashes and invisible characters that escaping added to a line.
pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = memchr::memchr2(b'\\', b'`', rest.as_bytes()) {
        plain.push_str(&rest[..at]);
        rest = &rest[at..];
        let kept = if rest.starts_with('`') {
            // A backslash within a code span is no escape.
            code_span_len(rest).unwrap_or(leading_backticks(rest))
        } else {
            if rest[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
                rest = &rest[1..];
            }
            1
        };
        plain.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    plain.push_str(rest);
    if !plain.is_ascii() {
        plain.retain(|c| c != JOINER);
    }
    plain
}

/// Splits a text that starts with a code span into the span's content and the rest.
pub fn split_code_span(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let len = code_span_len(text)?;
    let ticks = leading_backticks(text);
    let code = text[ticks..len - ticks].trim_matches(' ');
    if code.is_ascii() || !code.contains(JOINER) {
        return Some((code.into(), &text[len..]));
    }
    Some((code.replace(JOINER, "").into(), &text[len..]))
}

/// Returns the length of the code span that a text starts with. As many backticks close a span as
/// opened it.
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
