//! Decides where a value may start, and where it then ends.

use std::ops::Range;

use crate::redact::value::JUDGED_BYTES;
use crate::redact::window;

const MAX_QUOTED_LEN: usize = 4096;
const MAX_PARAMETER_NAME_LEN: usize = 32;
/// An unquoted value of this length may go on beyond the bytes that were judged. The margin allows
/// for trailing punctuation that was trimmed.
const POSSIBLY_CUT_LEN: usize = JUDGED_BYTES - 8;

/// Some text that could be a value.
pub struct Candidate {
    /// For a very long unquoted value, this covers only its start.
    pub range: Range<usize>,
    is_quoted: bool,
}

impl Candidate {
    /// Returns the value that starts at `start`, if one can start there.
    pub fn at(text: &str, start: usize) -> Option<Self> {
        let (before, rest) = text.split_at_checked(start)?;
        let previous = before.chars().next_back()?;
        let first = rest.chars().next()?;
        if previous.is_ascii_alphanumeric() || ends_a_word(first) {
            return None;
        }
        if let Some(close) = closing_quote(previous)
            && let Some(value) = text_before_quote(window(text, start, MAX_QUOTED_LEN), close)
        {
            let len = value.trim_end_matches('\\').len();
            return Some(Self { range: start..start + len, is_quoted: true });
        }
        let is_punctuation =
            matches!(first, '=' | ':' | ',' | ';' | '*' | '|' | '>' | ')' | ']' | '}');
        let can_start = match previous {
            // `==` and `=>` are still the operator, and in `={x}` the value starts after the brace.
            '=' => !matches!(first, '=' | '>' | '{'),
            // A bracket after a space opens a remark, and any other opens a call.
            '(' => before.ends_with(" (") && !is_punctuation,
            ' ' if first == '(' => !before.trim_end().ends_with(char::is_alphanumeric),
            // A shell's default value follows `:-`.
            '-' => before.ends_with(":-"),
            ':' => !matches!(first, '=' | ':' | '-' | '*'),
            '{' | '[' | '>' | '|' | ',' | '*' => !is_punctuation,
            _ => ends_a_word(previous) && !is_punctuation,
        };
        if !can_start {
            return None;
        }
        let len = unquoted_value(window(text, start, JUDGED_BYTES)).len();
        Some(Self { range: start..start + len, is_quoted: false })
    }

    /// Returns the whole range to redact. It may be very long, so it is worked out only for a value
    /// that was judged a secret.
    pub fn full_range(&self, text: &str) -> Range<usize> {
        if self.is_quoted || self.range.len() < POSSIBLY_CUT_LEN {
            return self.range.clone();
        }
        let start = self.range.start;
        start..start + unquoted_value(&text[start..]).len()
    }

    pub fn is_last_on_its_line(&self, text: &str) -> bool {
        if self.range.len() >= POSSIBLY_CUT_LEN {
            return true;
        }
        let rest = window(text, self.range.end, 8).lines().next().unwrap_or_default();
        !rest.contains(|c: char| c.is_alphanumeric() || matches!(c, ':' | ',' | '('))
    }
}

/// Tells whether a value of `min_len` bytes may start here. This quick test rules out most
/// positions.
pub fn has_room_at(text: &[u8], start: usize, min_len: usize) -> bool {
    let Some([previous, value @ ..]) = text.get(start - 1..start + min_len) else { return false };
    if previous.is_ascii_alphanumeric() {
        return false;
    }
    // Only a quoted value can have spaces. Some quotes are not ASCII.
    let may_be_quoted = matches!(previous, b'"' | b'\'' | b'`') || !previous.is_ascii();
    may_be_quoted || value.iter().all(u8::is_ascii_graphic)
}

/// Returns the text before the first `quote`, if that is on the first line.
fn text_before_quote(text: &str, quote: char) -> Option<&str> {
    let first_byte = quote.encode_utf8(&mut [0; 4]).as_bytes()[0];
    let mut places = memchr::memchr2_iter(first_byte, b'\n', text.as_bytes());
    let end = places.find(|&at| text[at..].starts_with([quote, '\n']))?;
    if text[end..].starts_with(quote) { Some(&text[..end]) } else { None }
}

fn closing_quote(opening: char) -> Option<char> {
    match opening {
        '"' | '\'' | '`' => Some(opening),
        '“' => Some('”'),
        '‘' => Some('’'),
        '「' => Some('」'),
        '『' => Some('』'),
        _ => None,
    }
}

pub fn ends_a_word(c: char) -> bool {
    !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | '\\')
}

/// Returns the value that `text` opens with, without the punctuation, tag or parameter that follows
/// it.
fn unquoted_value(text: &str) -> &str {
    let mut word = text;
    for (index, c) in text.char_indices() {
        let is_end = match c {
            '&' | ';' | ',' => starts_with_parameter(&text[index + 1..]),
            '<' => text[index..].starts_with("</"),
            ']' => text[index..].starts_with("]]>"),
            _ => ends_a_word(c),
        };
        if is_end {
            word = &text[..index];
            break;
        }
    }
    // An ellipsis stays, because it shows that the value is a shortened example.
    if word.ends_with("...") {
        return word;
    }
    word.trim_end_matches([',', ';', '.', ':', '?', ')', '}', ']', '*', '|'])
}

/// Tells whether the text opens like `ssl=true`.
fn starts_with_parameter(text: &str) -> bool {
    let after_name = window(text, 0, MAX_PARAMETER_NAME_LEN)
        .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    text.starts_with(char::is_alphabetic) && after_name.starts_with('=')
}
