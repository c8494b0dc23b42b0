//! Finds a few hundred literals in one pass over a text, ignoring ASCII case.
//!
//! The tables are built at compile time. Building an Aho-Corasick automaton instead would cost the
//! hook more than all of its searching, since a turn adds only a few kilobytes.
//!
//! A search has two steps. A table look-up with the four bytes at each position rules out nearly
//! all positions. At the others, the literals that share their first two bytes are compared.

use std::ops::Range;

const MAX_LITERALS: usize = 512;
const TRIGRAM_BITS: u32 = 15;
const BUCKETS: usize = 32 * 32;
const ANY_BYTE: u8 = u8::MAX;

pub struct Prefilter<T> {
    /// For the hash of any three bytes, this has a [`bit`] for each byte that follows them at the
    /// start of a literal.
    fourth_bytes: [u8; 1 << TRIGRAM_BITS],
    /// Each bucket is a linked list of `literals`, and this is the index of its first one.
    buckets: [Option<u16>; BUCKETS],
    literals: [Option<Literal<T>>; MAX_LITERALS],
    len: u16,
}

#[derive(Clone, Copy)]
struct Literal<T> {
    bytes: &'static [u8],
    meaning: T,
    next_in_bucket: Option<u16>,
}

impl<T: Copy> Prefilter<T> {
    pub const fn new() -> Self {
        Self { fourth_bytes: [0; _], buckets: [None; _], literals: [None; _], len: 0 }
    }

    /// Adds a literal of at least two bytes. A search reports it by its `meaning`.
    pub const fn insert(&mut self, literal: &'static str, meaning: T) {
        let bytes = literal.as_bytes();
        match *bytes {
            [first, second, third, fourth, ..] => {
                self.fourth_bytes[hash([first, second, third, 0])] |= bit(fourth);
            }
            [first, second, third] => self.fourth_bytes[hash([first, second, third, 0])] = ANY_BYTE,
            [first, second] => {
                let mut third = 0;
                while third <= u8::MAX as usize {
                    self.fourth_bytes[hash([first, second, third as u8, 0])] = ANY_BYTE;
                    third += 1;
                }
            }
            _ => panic!("a literal of one byte would be found everywhere"),
        }
        let next_in_bucket = self.buckets[bucket(bytes[0], bytes[1])].replace(self.len);
        self.literals[self.len as usize] = Some(Literal { bytes, meaning, next_in_bucket });
        self.len += 1;
    }

    /// Reports each occurrence with its range, in the order of their starts. They may overlap.
    pub fn search(&self, text: &str, mut report: impl FnMut(T, Range<usize>)) {
        let text = text.as_bytes();
        for (start, &bytes) in text.array_windows::<4>().enumerate() {
            let fourth_bytes = self.fourth_bytes[hash(bytes)];
            if fourth_bytes != 0 && fourth_bytes & bit(bytes[3]) != 0 {
                self.search_at(text, start, &mut report);
            }
        }
        for start in text.len().saturating_sub(3)..text.len() {
            self.search_at(text, start, &mut report);
        }
    }

    #[inline(never)]
    fn search_at(&self, text: &[u8], start: usize, report: &mut impl FnMut(T, Range<usize>)) {
        let rest = &text[start..];
        let &[first, second, ..] = rest else { return };
        let mut next = self.buckets[bucket(first, second)];
        while let Some(literal) = next.and_then(|index| self.literals[usize::from(index)].as_ref())
        {
            let len = literal.bytes.len();
            // The last byte tells most literals of a bucket apart, so it is compared first.
            if let Some(found) = rest.get(..len)
                && found[len - 1].eq_ignore_ascii_case(&literal.bytes[len - 1])
                && found.eq_ignore_ascii_case(literal.bytes)
            {
                report(literal.meaning, start..start + len);
            }
            next = literal.next_in_bucket;
        }
    }
}

/// Hashes the first three bytes. Clearing bit 5 of each gives both cases of a letter one hash.
const fn hash(bytes: [u8; 4]) -> usize {
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    let trigram = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (trigram.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - TRIGRAM_BITS)) as usize
}

/// Picks one of eight bits for a byte, the same for both cases of a letter.
const fn bit(byte: u8) -> u8 {
    1 << (byte % 8)
}

/// Both cases of a letter have the same lowest five bits, and so the same bucket.
const fn bucket(first: u8, second: u8) -> usize {
    (first % 32) as usize * 32 + (second % 32) as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_finds_what_a_plain_search_finds(text in "[pwasdPWS -鍵]{0,6}(pw|PASS|鍵| -p|[asdw]){0,8}") {
            let literals = ["pw", "pwd", "pass", "Passwd", " -p", "鍵"];
            let mut prefilter = Prefilter::new();
            let mut expected = Vec::new();
            for literal in literals {
                prefilter.insert(literal, literal);
                for (start, _) in text.to_ascii_lowercase().match_indices(&literal.to_lowercase()) {
                    expected.push((start, literal));
                }
            }
            let mut found = Vec::new();
            prefilter.search(&text, |literal, range| found.push((range.start, literal)));
            found.sort_unstable();
            expected.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
