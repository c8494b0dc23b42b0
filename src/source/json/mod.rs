//! A JSON reader that decodes only the values that are asked for.
//!
//! The conversation makes up about 1% of the bytes in a coding agent's transcript, so most values
//! are never needed. [`Cursor`] checks a record's structure in one pass, jumps over strings with
//! SIMD, and returns undecoded [`Json`] values. A field of an unexpected type reads as absent, so
//! the rest of its record is still usable. A property test checks that this reader agrees with
//! serde_json.

mod cursor;

use std::borrow::Cow;
use std::fmt;

use memchr::memchr;
use serde::Deserializer as _;

pub use self::cursor::{Cursor, Parsed};

/// One well-formed value, not yet decoded. The default stands for an absent field.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    /// The value's JSON text, with the quotes if it is a string. It is empty for an absent field.
    raw: &'a [u8],
    /// If this is false, a string is known to contain no backslash.
    may_have_escapes: bool,
}

impl<'a> Json<'a> {
    /// Returns the JSON document that `text` holds, or an absent value if `text` is not valid JSON.
    pub fn parse(text: &'a [u8]) -> Self {
        let mut cursor = Cursor::new(text);
        match cursor.value() {
            Ok(value) if cursor.peek() == 0 => value,
            _ => Self::default(),
        }
    }

    /// Tells whether the value is neither absent nor `null`.
    pub fn is_present(self) -> bool {
        !matches!(self.raw, b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.raw == b"true"
    }

    pub fn is_object(self) -> bool {
        self.raw.starts_with(b"{")
    }

    pub fn is_string(self) -> bool {
        self.raw.starts_with(b"\"")
    }

    pub fn is_array(self) -> bool {
        self.raw.starts_with(b"[")
    }

    /// Tells whether the value is a string that begins with `start`. Nothing is decoded, so `start`
    /// must be a text that JSON does not escape.
    pub fn starts_with(self, start: &str) -> bool {
        self.raw.strip_prefix(b"\"").is_some_and(|text| text.starts_with(start.as_bytes()))
    }

    /// Returns the value as a non-negative integer. `"120"` and `120.0` are accepted as well as
    /// `120`, since a program that rewrote the file may have spelt the number that way.
    pub fn number(self) -> Option<u64> {
        let number = match self.raw {
            [b'"', quoted @ .., b'"'] => quoted,
            bare => bare,
        };
        str::from_utf8(number.strip_suffix(b".0").unwrap_or(number)).ok()?.parse().ok()
    }

    /// Returns the value as it stands in the file, for a search that need not decode it.
    pub fn raw(self) -> &'a [u8] {
        self.raw
    }

    /// Returns a string's bytes with its escapes undone, for comparing and hashing. Any other value
    /// gives an empty result.
    #[inline]
    pub fn bytes(self) -> Cow<'a, [u8]> {
        let [b'"', inner @ .., b'"'] = self.raw else { return Cow::Borrowed(b"") };
        if self.may_have_escapes { self.unescaped(inner) } else { Cow::Borrowed(inner) }
    }

    /// Undoes the escapes in `inner`, this string's bytes between its quotes. If an escape is
    /// invalid, `inner` is returned as it is.
    fn unescaped(self, inner: &'a [u8]) -> Cow<'a, [u8]> {
        if memchr(b'\\', inner).is_none() {
            return Cow::Borrowed(inner);
        }
        if let Some(text) = without_common_escapes(inner) {
            return Cow::Owned(text);
        }
        // Decoding to bytes accepts a lone surrogate or bad UTF-8, which a `String` would refuse.
        let decoded =
            serde_json::Deserializer::from_slice(self.raw).deserialize_bytes(StringBytesVisitor);
        decoded.map_or(Cow::Borrowed(inner), Cow::Owned)
    }

    /// Returns a string's text, with U+FFFD for any damaged bytes. Any other value gives an empty
    /// result.
    pub fn string(self) -> String {
        // Most of the fields that are asked for are absent.
        if !self.is_string() {
            return String::new();
        }
        String::from_utf8(self.bytes().into_owned()).unwrap_or_else(|error| {
            // A lone surrogate decodes to three invalid bytes and so to three U+FFFD, although only
            // one character was lost.
            String::from_utf8_lossy(error.as_bytes())
                .replace("\u{fffd}\u{fffd}\u{fffd}", "\u{fffd}")
        })
    }

    /// Works like [`Self::string`], but borrows where nothing needs decoding.
    pub fn as_str(self) -> Cow<'a, str> {
        if let [b'"', inner @ .., b'"'] = self.raw
            && memchr(b'\\', inner).is_none()
            && let Ok(text) = str::from_utf8(inner)
        {
            return Cow::Borrowed(text);
        }
        Cow::Owned(self.string())
    }

    /// Returns a string's text, or `None` if the text is blank or the value is not a string.
    pub fn text(self) -> Option<String> {
        let text = self.string();
        if text.trim().is_empty() { None } else { Some(text) }
    }

    /// Tells whether the value is a string with the text `word`. A value that is not a string is
    /// treated as the empty string.
    pub fn is(self, word: &str) -> bool {
        *self.bytes() == *word.as_bytes()
    }

    /// Returns an object's values for `keys`, in the same order and found in one pass. A missing
    /// key gives an absent value.
    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        Cursor::new(self.raw).pick(keys).unwrap_or([Self::default(); N])
    }

    /// Returns an object's value for `key`, or an absent value.
    pub fn get(self, key: &str) -> Self {
        let [value] = self.pick([key]);
        value
    }

    /// Returns the text under the first of `keys` whose value is a string that is not blank.
    pub fn first_text(self, keys: &[&str]) -> Option<String> {
        keys.iter().find_map(|key| self.get(key).text())
    }

    /// Returns the elements of an array. Any other value has none.
    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        let _ = Cursor::new(self.raw).array(|cursor| {
            items.push(cursor.value()?);
            Ok(())
        });
        items
    }

    /// Returns the keys and values of an object. Any other value has none.
    pub fn entries(self) -> Vec<(String, Self)> {
        let mut entries = Vec::new();
        let _ = Cursor::new(self.raw).object(|key, cursor| {
            entries.push((String::from_utf8_lossy(key).into_owned(), cursor.value()?));
            Ok(())
        });
        entries
    }

    /// Returns the text of a message's content. That is either a string, or a list such as
    /// `[{"text": "a"}, {"text": "b"}]`, whose non-blank texts are joined with newlines.
    pub fn prose(self) -> String {
        if !self.is_array() {
            return self.string();
        }
        let texts: Vec<_> = self.items().iter().filter_map(|b| b.get("text").text()).collect();
        texts.join("\n")
    }
}

/// Undoes the escapes of line ends, tabs, quotes and backslashes, in less than half of serde_json's
/// time. Returns `None` if the text has any other escape.
fn without_common_escapes(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some(backslash) = memchr(b'\\', rest) {
        text.extend_from_slice(&rest[..backslash]);
        rest = &rest[backslash..];
        // Escapes come in runs, such as a line end and the next line's tabs.
        while let [b'\\', letter, after @ ..] = rest {
            text.push(match letter {
                b'n' => b'\n',
                b't' => b'\t',
                b'r' => b'\r',
                b'"' | b'\\' => *letter,
                _ => return None,
            });
            rest = after;
        }
        if rest == b"\\" {
            return None;
        }
    }
    text.extend_from_slice(rest);
    Some(text)
}

/// Makes serde_json decode a string to bytes, without checking that they are UTF-8.
struct StringBytesVisitor;

impl serde::de::Visitor<'_> for StringBytesVisitor {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests;
