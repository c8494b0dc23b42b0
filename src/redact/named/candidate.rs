//! Decides where the value after a name such as `password` may start, and where it then ends.
//!
//! Other code then judges whether the value is a secret, by its first `JUDGED_BYTES` bytes.

use std::ops::Range;

use crate::redact::value::JUDGED_BYTES;
use crate::redact::window;

/// A closing quote is looked for within this many bytes.
const MAX_QUOTED_LEN: usize = 4096;
/// The most bytes that the name and `=` of a parameter such as `ssl=true` may have.
const MAX_PARAMETER_NAME_LEN: usize = 32;
/// An unquoted value is read only up to `JUDGED_BYTES`, so one of this many bytes or more may have
/// been cut short. The margin of 8 allows for trailing punctuation that was trimmed.
const POSSIBLY_CUT_LEN: usize = JUDGED_BYTES - 8;

/// Some text that could be a value.
pub struct Candidate {
    /// The value's byte range, without quotes. For a very long unquoted value, it covers only the
    /// start.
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
            // A value may follow ` (`, as in "password (x)". A `(` with no space before it opens
            // the arguments of a call.
            '(' => before.ends_with(" (") && !is_punctuation,
            // A value may start with `(` after an operator, but after a word `(` opens a remark.
            ' ' if first == '(' => !before.trim_end().ends_with(char::is_alphanumeric),
            // A value follows `-` only as a shell variable's default, as in `${PASSWORD:-x}`.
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

    /// Returns the value's whole range, even where `range` was cut short. Finding the end of a very
    /// long value is slow, so call this only for a value that is known to be a secret.
    pub fn full_range(&self, text: &str) -> Range<usize> {
        if self.is_quoted || self.range.len() < POSSIBLY_CUT_LEN {
            return self.range.clone();
        }
        let start = self.range.start;
        start..start + unquoted_value(&text[start..]).len()
    }

    /// Tells whether no word, `:`, `,` or `(` follows the value on its line, within the next 8
    /// bytes. A value that may have been cut short counts as last.
    pub fn is_last_on_its_line(&self, text: &str) -> bool {
        if self.range.len() >= POSSIBLY_CUT_LEN {
            return true;
        }
        let rest = window(text, self.range.end, 8).lines().next().unwrap_or_default();
        !rest.contains(|c: char| c.is_alphanumeric() || matches!(c, ':' | ',' | '('))
    }
}

/// Tells whether a value of `min_len` bytes may begin at `start`, which must be above 0. This quick
/// test rules out most positions.
pub fn has_room_at(text: &[u8], start: usize, min_len: usize) -> bool {
    let Some([previous, value @ ..]) = text.get(start - 1..start + min_len) else { return false };
    if previous.is_ascii_alphanumeric() {
        return false;
    }
    // Only a quoted value can have spaces. Any byte that is not ASCII may belong to a quote such
    // as `“` or `「`.
    let may_be_quoted = matches!(previous, b'"' | b'\'' | b'`') || !previous.is_ascii();
    may_be_quoted || value.iter().all(u8::is_ascii_graphic)
}

/// Returns the text before the first `quote`, or `None` if the first line has no such quote.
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

/// Tells whether `c` is a quote, a backslash, or anything but a visible ASCII character.
pub fn ends_a_word(c: char) -> bool {
    !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`' | '\\')
}

/// Returns the value at the start of `text`, without any punctuation, closing XML tag or further
/// parameter (as in `x&ssl=true`) that follows it.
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

/// Tells whether the text starts with a name and `=`, as `ssl=true` does.
fn starts_with_parameter(text: &str) -> bool {
    let after_name = window(text, 0, MAX_PARAMETER_NAME_LEN)
        .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    text.starts_with(char::is_alphabetic) && after_name.starts_with('=')
}
