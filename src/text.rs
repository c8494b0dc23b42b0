//! Text as files and terminals need it: decoded, free of control codes, cut at a safe place.

use std::borrow::Cow;
use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

pub const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";

/// Reads two bytes as a UTF-16 code unit.
type ByteOrder = fn([u8; 2]) -> u16;

/// The byte order of UTF-16 text that has a byte-order mark or opens with an ASCII character.
pub fn utf16_order(bytes: &[u8]) -> Option<ByteOrder> {
    match bytes {
        [0xff, 0xfe, ..] | [1..0x80, 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..=255, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// Turns a file into UTF-8 without a byte-order mark. PowerShell and Notepad write the other forms.
pub fn to_utf8(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(order) = utf16_order(bytes) else {
        return Cow::Borrowed(bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes));
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(order).collect();
    let units = units.strip_prefix(&[0xfeff]).unwrap_or(&units);
    Cow::Owned(String::from_utf16_lossy(units).into_bytes())
}

/// Drops terminal escape sequences and control characters, turns every line end into `\n`, and
/// spells out the characters that would reorder the text.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !has_unprintable(text) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\x1b' => chars = after_escape_sequence(chars.as_str()).chars(),
            '\r' if chars.as_str().starts_with('\n') => {}
            '\r' => out.push('\n'),
            _ if reorders(c) => _ = write!(out, "⟨U+{:04X}⟩", u32::from(c)),
            _ if is_unprintable(c) => {}
            _ => out.push(c),
        }
    }
    Cow::Owned(out)
}

fn has_unprintable(text: &str) -> bool {
    // Without an early exit this loop is vectorised.
    let is_control = |b: u8| (b < 0x20) & (b != b'\n') & (b != b'\t') | (b == 0x7f);
    // The other unprintable characters all start with one of these bytes.
    let mut others = memchr::memchr3_iter(0xc2, 0xe2, 0xf3, text.as_bytes());
    text.bytes().fold(false, |any, b| any | is_control(b))
        || others.any(|at| text[at..].starts_with(is_unprintable))
}

fn reorders(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || reorders(c) || c == '\u{e0001}'
}

/// What follows the sequence whose ESC came just before `text`. An unfinished one costs no text.
fn after_escape_sequence(text: &str) -> &str {
    if let Some(csi) = text.strip_prefix('[') {
        let end = csi.trim_start_matches(|c| matches!(c, '0'..='?'));
        end.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(text)
    } else if let Some(osc) = text.strip_prefix(']') {
        let end = osc.trim_start_matches(|c: char| !c.is_control());
        end.strip_prefix('\x07').or(end.strip_prefix("\x1b\\")).unwrap_or(text)
    } else {
        text.strip_prefix("(B").unwrap_or(text)
    }
}

pub fn one_line(text: &str) -> String {
    join_words(text, usize::MAX)
}

fn join_words(text: &str, enough_bytes: usize) -> String {
    let mut line = String::with_capacity(text.len().min(enough_bytes));
    for word in text.split_whitespace() {
        if line.len() > enough_bytes {
            break;
        }
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// One line of at most `limit` characters and an ellipsis, cut between words where it can be.
pub fn shorten(text: &str, limit: usize) -> String {
    let line = join_words(text, limit * 4);
    let Some((end, _)) = line.char_indices().nth(limit) else { return line };
    let cut = cut_to_bytes(&line, end);
    let between_words = cut.rfind(' ').filter(|&space| space >= cut.len() * 2 / 3);
    format!("{}…", cut[..between_words.unwrap_or(cut.len())].trim_end_matches([' ', ',', ';', ':']))
}

/// The longest start of `text` that fits in `limit` bytes and ends between graphemes.
pub fn cut_to_bytes(text: &str, limit: usize) -> &str {
    if text.len() <= limit {
        return text;
    }
    let starts = text.grapheme_indices(true).map(|(start, _)| start);
    &text[..starts.take_while(|&start| start <= limit).last().unwrap_or(0)]
}

/// Whether `list`, which has a space between its words, holds this one in any ASCII case.
pub fn is_one_of(word: &str, list: &str) -> bool {
    list.as_bytes().split(|&b| b == b' ').any(|listed| word.as_bytes().eq_ignore_ascii_case(listed))
}

/// "1 line", "2 lines".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Quotes a word for a POSIX shell, unless it needs none.
pub fn shell_quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-+:@,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return Cow::Borrowed(word);
    }
    Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_codes_go_and_words_stay() {
        for (raw, clean) in [
            ("\x1b[1;31mred\x1b[0m", "red"),
            ("\x1b]8;;https://example.com\x07link\x1b]8;;\x1b\\", "link"),
            ("\x1b]never closed", "]never closed"),
            ("a\r\nb\rc\0", "a\nb\nc"),
            ("a\u{202e}b 👩\u{200d}💻", "a⟨U+202E⟩b 👩\u{200d}💻"),
        ] {
            assert_eq!(printable(raw), clean);
        }
    }

    #[test]
    fn shortening_respects_words_and_graphemes() {
        assert_eq!(shorten("one  two\nthree", 20), "one two three");
        assert_eq!(shorten("alpha beta, gamma delta", 14), "alpha beta…");
        assert_eq!(shorten("在庫一覧👩\u{200d}💻です", 5), "在庫一覧…");
    }
}
