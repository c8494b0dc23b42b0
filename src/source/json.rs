//! A JSON reader that looks at little and skips fast.
//!
//! Conversation is about 1% of a transcript. [`Cursor`] checks a record's structure in one pass,
//! jumps over strings with SIMD, and hands out undecoded [`Json`] spans. Only a string that is
//! wanted gets decoded, by serde_json. A field of an unexpected type reads as absent, so it never
//! costs its record. A property test holds this reader equal to serde_json.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer as _;
use wide::u8x16;

const MAX_DEPTH: u32 = 256;
/// Strings are searched this many bytes at a time.
const BLOCK: usize = 32;

/// The bytes are not JSON, or nest deeper than [`MAX_DEPTH`].
#[derive(Debug)]
pub struct Malformed;

pub type Parsed<T = ()> = Result<T, Malformed>;

pub struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, depth: 0 }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// The next byte that is not white space, or 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                byte => return byte.copied().unwrap_or(0),
            }
        }
    }

    /// Calls `field` with each key; it must consume the value. Any other kind of value is skipped.
    #[inline]
    pub fn object(&mut self, mut field: impl FnMut(&[u8], &mut Self) -> Parsed) -> Parsed {
        if self.peek() != b'{' {
            return self.skip();
        }
        self.sequence(b'}', |cursor| {
            let key = cursor.key()?;
            field(&key.bytes(), cursor)
        })
    }

    /// Calls `item` at each element; it must consume it. Any other kind of value is skipped.
    #[inline]
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.peek() != b'[' {
            return self.skip();
        }
        self.sequence(b']', item)
    }

    /// The values of the named keys of the next object.
    #[inline]
    pub fn pick<const N: usize>(&mut self, keys: [&str; N]) -> Parsed<[Json<'a>; N]> {
        let mut values = [Json::default(); N];
        self.object(|key, cursor| {
            let value = cursor.value()?;
            if let Some(index) = keys.iter().position(|wanted| wanted.as_bytes() == key) {
                values[index] = value;
            }
            Ok(())
        })?;
        Ok(values)
    }

    #[inline]
    pub fn value(&mut self) -> Parsed<Json<'a>> {
        if self.peek() == b'"' {
            return self.string();
        }
        let start = self.at;
        self.skip()?;
        Ok(Json { raw: &self.bytes[start..self.at], may_have_escapes: false })
    }

    #[inline]
    pub fn skip(&mut self) -> Parsed {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'{' | b'[' => self.skip_container(),
            _ => self.skip_literal(),
        }
    }

    fn skip_container(&mut self) -> Parsed {
        if self.peek() == b'[' {
            return self.sequence(b']', Self::skip);
        }
        self.sequence(b'}', |cursor| {
            cursor.key()?;
            cursor.skip()
        })
    }

    #[inline]
    fn sequence(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        self.at += 1;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Malformed);
        }
        if self.peek() != close {
            loop {
                item(self)?;
                match self.peek() {
                    b',' => self.at += 1,
                    byte if byte == close => break,
                    _ => return Err(Malformed),
                }
            }
        }
        self.at += 1;
        self.depth -= 1;
        Ok(())
    }

    #[inline(always)]
    fn key(&mut self) -> Parsed<Json<'a>> {
        if self.peek() != b'"' {
            return Err(Malformed);
        }
        let key = self.string()?;
        if self.peek() != b':' {
            return Err(Malformed);
        }
        self.at += 1;
        Ok(key)
    }

    /// Most strings are short, so an inlined loop beats a call to `memchr` for each.
    #[inline(always)]
    fn string(&mut self) -> Parsed<Json<'a>> {
        let start = self.at;
        let mut at = start + 1;
        let mut may_have_escapes = false;
        while at < self.bytes.len() {
            let block = block_at(self.bytes, at);
            let mut quotes = mask(block, b'"');
            // Only for short strings, which are compared and hashed, is it worth knowing for sure.
            let backslashes = if at - start < 2 * BLOCK { mask(block, b'\\') } else { u32::MAX };
            while quotes != 0 {
                let offset = quotes.trailing_zeros();
                let end = at + offset as usize;
                if self.bytes[end - 1] != b'\\' || !is_escaped(self.bytes, end) {
                    self.at = end + 1;
                    may_have_escapes |= backslashes & ((1 << offset) - 1) != 0;
                    return Ok(Json { raw: &self.bytes[start..self.at], may_have_escapes });
                }
                quotes &= quotes - 1;
            }
            may_have_escapes |= backslashes != 0;
            at += BLOCK;
        }
        self.at = self.bytes.len();
        Err(Malformed)
    }

    fn skip_literal(&mut self) -> Parsed {
        let rest = &self.bytes[self.at..];
        let in_number = |b: &&u8| matches!(b, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E');
        self.at += match rest {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            [b'0'..=b'9' | b'-', ..] => rest.iter().take_while(in_number).count(),
            _ => return Err(Malformed),
        };
        Ok(())
    }
}

/// Whether an odd number of backslashes stands before `at`.
#[inline]
fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 1
}

#[inline(always)]
fn block_at(bytes: &[u8], at: usize) -> [u8; BLOCK] {
    let rest = &bytes[at..];
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// A bit for each place in the block that holds `byte`.
#[inline(always)]
fn mask(block: [u8; BLOCK], byte: u8) -> u32 {
    let half = |lanes: &[u8; 16]| u8x16::from(*lanes).simd_eq(u8x16::splat(byte)).to_bitmask();
    block.as_chunks().0.iter().rev().fold(0, |mask, lanes| mask << 16 | half(lanes))
}

/// One well-formed value, not yet decoded. The default stands for an absent field.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    raw: &'a [u8],
    may_have_escapes: bool,
}

impl<'a> Json<'a> {
    /// The JSON document that `text` holds, or an absent value.
    pub fn parse(text: &'a [u8]) -> Self {
        let mut cursor = Cursor::new(text);
        cursor.value().ok().filter(|_| cursor.peek() == 0).unwrap_or_default()
    }

    pub fn is_present(self) -> bool {
        !matches!(self.raw, b"" | b"null")
    }

    pub fn is_true(self) -> bool {
        self.raw == b"true"
    }

    pub fn is_object(self) -> bool {
        self.raw.starts_with(b"{")
    }

    pub fn number(self) -> Option<u64> {
        str::from_utf8(self.raw).ok()?.parse().ok()
    }

    /// The value as it stands in the file, for a search that need not decode it.
    pub fn raw(self) -> &'a [u8] {
        self.raw
    }

    /// A string's bytes with its escapes undone, for comparing and hashing. Otherwise empty.
    #[inline]
    pub fn bytes(self) -> Cow<'a, [u8]> {
        let [b'"', inner @ .., b'"'] = self.raw else { return Cow::Borrowed(b"") };
        if self.may_have_escapes { self.unescaped(inner) } else { Cow::Borrowed(inner) }
    }

    fn unescaped(self, inner: &'a [u8]) -> Cow<'a, [u8]> {
        if memchr::memchr(b'\\', inner).is_none() {
            return Cow::Borrowed(inner);
        }
        // Read as bytes, a lone surrogate or bad UTF-8 is no error.
        let decoded = serde_json::Deserializer::from_slice(self.raw).deserialize_bytes(Unescaped);
        decoded.map_or(Cow::Borrowed(inner), Cow::Owned)
    }

    /// A string's text, in which a damaged stretch costs one character. Otherwise empty.
    pub fn string(self) -> String {
        String::from_utf8(self.bytes().into_owned()).unwrap_or_else(|error| {
            let mut text = String::new();
            for chunk in error.as_bytes().utf8_chunks() {
                text.push_str(chunk.valid());
                if !chunk.invalid().is_empty() && !text.ends_with(char::REPLACEMENT_CHARACTER) {
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
            text
        })
    }

    /// A string's text, unless it is blank.
    pub fn text(self) -> Option<String> {
        Some(self.string()).filter(|text| !text.trim().is_empty())
    }

    /// How many lines a string has, counted without decoding it.
    pub fn line_count(self) -> usize {
        let [b'"', inner @ .., b'"'] = self.raw else { return 0 };
        let ends = memchr::memmem::find_iter(inner, r"\n").filter(|&at| !is_escaped(inner, at));
        let (count, end) = ends.fold((0, 0), |(count, _), at| (count + 1, at + 2));
        count + usize::from(end < inner.len())
    }

    pub fn is(self, word: &str) -> bool {
        *self.bytes() == *word.as_bytes()
    }

    pub fn pick<const N: usize>(self, keys: [&str; N]) -> [Self; N] {
        Cursor::new(self.raw).pick(keys).unwrap_or([Self::default(); N])
    }

    pub fn get(self, key: &str) -> Self {
        let [value] = self.pick([key]);
        value
    }

    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        let _ = Cursor::new(self.raw).array(|cursor| cursor.value().map(|item| items.push(item)));
        items
    }

    pub fn entries(self) -> Vec<(String, Self)> {
        let mut entries = Vec::new();
        let _ = Cursor::new(self.raw).object(|key, cursor| {
            entries.push((String::from_utf8_lossy(key).into_owned(), cursor.value()?));
            Ok(())
        });
        entries
    }

    /// The text of a string, or of a list of blocks that each have a `text`.
    pub fn prose(self) -> String {
        if !self.raw.starts_with(b"[") {
            return self.string();
        }
        let texts: Vec<_> = self.items().iter().filter_map(|b| b.get("text").text()).collect();
        texts.join("\n")
    }
}

struct Unescaped;

impl serde::de::Visitor<'_> for Unescaped {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;

    fn any_json() -> impl Strategy<Value = Value> {
        let text = || r#"[an"\\/{}\[\],: \n\té🙂]{0,90}"#;
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<bool>().prop_map(Value::from),
            any::<u64>().prop_map(Value::from),
            text().prop_map(Value::from),
        ];
        leaf.prop_recursive(4, 40, 5, move |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
                prop::collection::vec((text(), inner), 0..5).prop_map(Value::from_iter),
            ]
        })
    }

    fn rebuild(json: Json) -> Value {
        match json.raw()[0] {
            b'{' => json.entries().into_iter().map(|(key, value)| (key, rebuild(value))).collect(),
            b'[' => json.items().into_iter().map(rebuild).collect(),
            b'"' => {
                assert_eq!(json.line_count(), json.string().lines().count());
                json.string().into()
            }
            b't' | b'f' => json.is_true().into(),
            _ => json.number().into(),
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_reads_what_serde_json_reads_whatever_the_spacing(value in any_json()) {
            let escaped = value.to_string().replace('é', r"\u00e9").replace('🙂', r"\ud83d\ude42");
            for text in [value.to_string(), format!("{value:#}"), escaped] {
                prop_assert_eq!(&rebuild(Json::parse(text.as_bytes())), &value);
            }
        }

        #[test]
        fn a_cut_record_is_malformed(value in any_json(), cut: prop::sample::Index) {
            let text = serde_json::json!({ "record": value }).to_string().into_bytes();
            prop_assert!(Cursor::new(&text[..cut.index(text.len())]).skip().is_err());
        }
    }

    #[test]
    fn a_lone_surrogate_costs_one_character() {
        assert_eq!(Json::parse(br#""a\ud83d b""#).string(), "a\u{fffd} b");
    }
}
