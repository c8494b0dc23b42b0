//! Walks over JSON text, checking its structure and leaving the values undecoded.

use wide::u8x16;

use super::Json;

/// Deeper nesting is refused, so that the recursion cannot overflow the stack.
const MAX_DEPTH: u32 = 256;
/// Strings are searched this many bytes at a time.
const BLOCK_LEN: usize = 32;

/// The bytes are not JSON, or nest deeper than [`MAX_DEPTH`].
#[derive(Debug)]
pub struct Malformed;

pub type Parsed<T = ()> = Result<T, Malformed>;

/// A position in JSON text. Reading or skipping a value moves the cursor past that value.
pub struct Cursor<'a> {
    bytes: &'a [u8],
    /// The offset of the next byte to read.
    at: usize,
    /// How many arrays and objects are open.
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0, depth: 0 }
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    /// Skips white space, and returns the next byte without consuming it. Returns 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.bytes.get(self.at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => self.at += 1,
                byte => return byte.copied().unwrap_or(0),
            }
        }
    }

    /// Reads an object, and calls `field` with each key and with the cursor at that key's value.
    /// `field` must consume the value. If the next value is not an object, it is skipped.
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

    /// Reads an array, and calls `item` with the cursor at each element. `item` must consume the
    /// element. If the next value is not an array, it is skipped.
    #[inline]
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        if self.peek() != b'[' {
            return self.skip();
        }
        self.sequence(b']', item)
    }

    /// Reads an object, and returns its values for `keys` in the same order. A missing key gives an
    /// absent value, which is `Json::default()`. Anything but an object is skipped, and has no
    /// keys.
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

    /// Consumes the next value, and returns it undecoded.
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

    /// Calls `item` at each member of the array or object that starts here and ends with `close`.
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

    /// Consumes an object's key and the colon after it, and returns the key.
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

    /// Consumes the string that starts here, and returns it with its quotes. Most strings are short
    /// and have no escapes, so the first two blocks are searched inline. Any other string is left
    /// to `find_closing_quote`.
    #[inline(always)]
    fn string(&mut self) -> Parsed<Json<'a>> {
        let start = self.at;
        for at in [start + 1, start + 1 + BLOCK_LEN] {
            let block = block_at(self.bytes, at);
            let quotes = mask(block, b'"');
            let backslashes = mask(block, b'\\');
            // Whichever comes first in the block has the fewer trailing zeros in its mask.
            if quotes.trailing_zeros() < backslashes.trailing_zeros() {
                self.at = at + quotes.trailing_zeros() as usize + 1;
                return Ok(Json { raw: &self.bytes[start..self.at], may_have_escapes: false });
            }
            if backslashes != 0 || at + BLOCK_LEN >= self.bytes.len() {
                break;
            }
        }
        let Some(end) = find_closing_quote(self.bytes, start + 1) else {
            self.at = self.bytes.len();
            return Err(Malformed);
        };
        self.at = end + 1;
        Ok(Json { raw: &self.bytes[start..self.at], may_have_escapes: true })
    }

    fn skip_literal(&mut self) -> Parsed {
        let rest = &self.bytes[self.at..];
        self.at += match rest {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => 4,
            [b'f', b'a', b'l', b's', b'e', ..] => 5,
            // Python writes these for numbers that JSON cannot hold.
            [b'N', ..] if rest.starts_with(b"NaN") => 3,
            [b'I', ..] if rest.starts_with(b"Infinity") => 8,
            [b'-', b'I', ..] if rest.starts_with(b"-Infinity") => 9,
            [b'0'..=b'9' | b'-', ..] => rest.iter().take_while(|byte| is_in_number(**byte)).count(),
            _ => return Err(Malformed),
        };
        Ok(())
    }
}

fn is_in_number(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E')
}

/// Returns the offset of the first quote from `from` on that is not escaped.
///
/// Source code is full of `\"`, and a branch for each would be slow. So a quote that follows just
/// one backslash is ruled out with bit masks, and only the remaining quotes are examined.
fn find_closing_quote(bytes: &[u8], from: usize) -> Option<usize> {
    let mut earlier_backslashes = 0;
    for at in (from..bytes.len()).step_by(BLOCK_LEN) {
        let block = block_at(bytes, at);
        // The low half of this mask is for the previous block, and the high half for this one.
        let backslashes = u64::from(mask(block, b'\\')) << BLOCK_LEN | earlier_backslashes;
        earlier_backslashes = backslashes >> BLOCK_LEN;
        let after_one_backslash = (backslashes << 1) & !(backslashes << 2);
        let mut quotes = mask(block, b'"') & !((after_one_backslash >> BLOCK_LEN) as u32);
        while quotes != 0 {
            let quote = at + quotes.trailing_zeros() as usize;
            if !is_escaped(bytes, quote) {
                return Some(quote);
            }
            // This quote is escaped, so clear its bit and try the next.
            quotes &= quotes - 1;
        }
    }
    None
}

/// Tells whether an odd number of backslashes stands directly before `at`.
#[inline]
fn is_escaped(bytes: &[u8], at: usize) -> bool {
    bytes[..at].iter().rev().take_while(|&&b| b == b'\\').count() % 2 == 1
}

/// Returns the [`BLOCK_LEN`] bytes that start at `at`, padded with zeros if the input ends sooner.
#[inline(always)]
fn block_at(bytes: &[u8], at: usize) -> [u8; BLOCK_LEN] {
    let rest = &bytes[at..];
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; BLOCK_LEN];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// Returns a mask in which bit `i` is set if `block[i]` equals `byte`.
#[inline(always)]
fn mask(block: [u8; BLOCK_LEN], byte: u8) -> u32 {
    let mut mask = 0;
    for lanes in block.as_chunks::<16>().0.iter().rev() {
        mask = mask << 16 | u8x16::from(*lanes).simd_eq(u8x16::splat(byte)).to_bitmask();
    }
    mask
}
