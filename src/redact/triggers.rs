//! Finds the literals at which a secret may start.
//!
//! This is a table lookup on three bytes rather than an Aho-Corasick automaton, which costs more to
//! build than a typical session costs to scan, and then scans more slowly.

use std::ops::Range;

const BITS: u32 = 13;

pub struct Triggers<T> {
    /// For each hash of three bytes, whether some literal starts with such bytes.
    starts: Vec<bool>,
    /// Sorted by that hash.
    literals: Vec<(usize, &'static str, T)>,
}

fn hash(&[a, b, c]: &[u8; 3]) -> usize {
    (u32::from_le_bytes([a, b, c, 0]).wrapping_mul(0x9e37_79b1) >> (32 - BITS)) as usize
}

impl<T: Copy> Triggers<T> {
    /// Each literal has at least three bytes.
    pub fn new(literals: impl Iterator<Item = (&'static str, T)>) -> Self {
        let hashed = |(literal, value): (&'static str, T)| {
            (
                hash(literal.as_bytes().first_chunk().expect("a literal of three bytes")),
                literal,
                value,
            )
        };
        let mut literals: Vec<_> = literals.map(hashed).collect();
        literals.sort_by_key(|(hash, ..)| *hash);
        let mut starts = vec![false; 1 << BITS];
        literals.iter().for_each(|(hash, ..)| starts[*hash] = true);
        Self { starts, literals }
    }

    /// Calls `found` for every occurrence, in order.
    pub fn scan(&self, text: &str, mut found: impl FnMut(Range<usize>, T)) {
        let starts = &self.starts[..1 << BITS];
        for (at, hash) in text.as_bytes().array_windows().map(hash).enumerate() {
            if !starts[hash] {
                continue;
            }
            let bucket =
                &self.literals[self.literals.partition_point(|(other, ..)| *other < hash)..];
            for (_, literal, value) in bucket.iter().take_while(|(other, ..)| *other == hash) {
                if text.as_bytes()[at..].starts_with(literal.as_bytes()) {
                    found(at..at + literal.len(), *value);
                }
            }
        }
    }
}
