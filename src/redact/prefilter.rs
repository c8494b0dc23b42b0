//! Finds a few hundred literals in one pass over a text, ignoring ASCII case.
//!
//! The tables are built at compile time. sessnote runs after each turn of an agent and then has
//! only a few new kilobytes to search, so building an Aho-Corasick automaton at run time would cost
//! more than the search.
//!
//! A search has two steps. A table look-up with the four bytes at each position rules out nearly
//! all positions. At each remaining position, the text is compared with the literals in the bucket
//! for its first two bytes.

use std::ops::Range;

const MAX_LITERALS: usize = 512;
/// The width in bits of the hash of three bytes (a trigram).
const TRIGRAM_BITS: u32 = 15;
/// There is a bucket for each combination of the low five bits of a literal's first two bytes.
const BUCKETS: usize = 32 * 32;
/// An entry of `fourth_bytes` with all bits set, which lets any fourth byte pass. It is used for
/// literals of fewer than four bytes.
const ANY_BYTE: u8 = u8::MAX;

/// A set of literals to search for. Each has a `T`, which a search reports when it finds the
/// literal.
pub struct Prefilter<T> {
    /// Bit sets, indexed by the hash of a literal's first three bytes. The literal sets the [`bit`]
    /// for its fourth byte.
    fourth_bytes: [u8; 1 << TRIGRAM_BITS],
    /// For each bucket, the index in `literals` of the head of its linked list.
    buckets: [Option<u16>; BUCKETS],
    literals: [Option<Literal<T>>; MAX_LITERALS],
    /// How many of `literals` are in use.
    len: u16,
}

#[derive(Clone, Copy)]
struct Literal<T> {
    bytes: &'static [u8],
    /// What a search reports when it finds the literal.
    meaning: T,
    /// The index in `Prefilter::literals` of the bucket's next literal.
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

    /// Calls `report` with the meaning and byte range of each occurrence of a literal, from left to
    /// right. Occurrences may overlap.
    pub fn search(&self, text: &str, mut report: impl FnMut(T, Range<usize>)) {
        let text = text.as_bytes();
        for (start, &bytes) in text.array_windows::<4>().enumerate() {
            let fourth_bytes = self.fourth_bytes[hash(bytes)];
            if fourth_bytes != 0 && fourth_bytes & bit(bytes[3]) != 0 {
                self.search_at(text, start, &mut report);
            }
        }
        // The last three positions have too few bytes for the table look-up.
        for start in text.len().saturating_sub(3)..text.len() {
            self.search_at(text, start, &mut report);
        }
    }

    /// Reports the literals that occur at the offset `start`.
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
    // The multiplier of Fibonacci hashing: a prime close to 2^32 divided by the golden ratio.
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    let trigram = u32::from_le_bytes(bytes) & 0x00df_dfdf;
    (trigram.wrapping_mul(GOLDEN_RATIO) >> (u32::BITS - TRIGRAM_BITS)) as usize
}

/// Picks one of eight bits for a byte, the same for both cases of a letter.
const fn bit(byte: u8) -> u8 {
    1 << (byte % 8)
}

/// Returns the index of the bucket for a literal's first two bytes. It uses their lowest five bits,
/// which are the same for both cases of a letter.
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
