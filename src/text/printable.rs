//! Removes the control codes that a terminal or an editor would obey instead of showing.

use std::borrow::Cow;

/// Turns `\r\n` and a lone `\r` into `\n`. Drops the common terminal escape sequences, and all
/// other control characters except `\n` and `\t`. A character that overrides the text's direction
/// becomes its visible code point, such as `⟨U+202E⟩`.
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
            _ if is_bidi_control(c) => out.push_str(&format!("⟨U+{:04X}⟩", u32::from(c))),
            _ if is_unprintable(c) => {}
            _ => out.push(c),
        }
    }
    Cow::Owned(out)
}

fn has_unprintable(text: &str) -> bool {
    // This uses `fold` and not `any`, because a loop without an early exit is vectorised.
    if text.bytes().fold(false, |found, byte| found | is_ascii_control(byte)) {
        return true;
    }
    // In UTF-8, every unprintable character outside ASCII starts with one of these bytes.
    let mut others = memchr::memchr3_iter(0xc2, 0xe2, 0xf3, text.as_bytes());
    others.any(|at| text[at..].starts_with(is_unprintable))
}

/// Tells whether a byte is an ASCII control character other than `\n` and `\t`.
fn is_ascii_control(byte: u8) -> bool {
    ((byte < 0x20) & (byte != b'\n') & (byte != b'\t')) | (byte == 0x7f)
}

/// Tells whether a character starts or ends a stretch of text whose direction is overridden.
fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_unprintable(c: char) -> bool {
    // U+E0001 is the invisible LANGUAGE TAG character.
    (c.is_control() && c != '\n' && c != '\t') || is_bidi_control(c) || c == '\u{e0001}'
}

/// Returns what follows an escape sequence. `text` starts just after the sequence's ESC. If the
/// sequence is unfinished or unknown, all of `text` is returned.
fn after_escape_sequence(text: &str) -> &str {
    if let Some(csi) = text.strip_prefix('[') {
        // A CSI sequence, such as a colour, has parameter bytes and then one final byte.
        let end = csi.trim_start_matches(|c| matches!(c, '0'..='?'));
        end.strip_prefix(|c| matches!(c, '@'..='~')).unwrap_or(text)
    } else if let Some(osc) = text.strip_prefix(']') {
        // An OSC sequence, such as a link or a window title, ends in BEL or in ESC and a backslash.
        let end = osc.trim_start_matches(|c: char| !c.is_control());
        end.strip_prefix('\x07').or(end.strip_prefix("\x1b\\")).unwrap_or(text)
    } else {
        // `ESC ( B` selects the ASCII character set, and is often part of a colour reset.
        text.strip_prefix("(B").unwrap_or(text)
    }
}

#[cfg(test)]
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
