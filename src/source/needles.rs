//! Finds any of a set of strings, called needles, in a long text.

use aho_corasick::{
    AhoCorasick, AhoCorasickKind, Anchored, Input, Match, MatchKind, StartKind, packed,
};

/// How many bytes at the start of a needle are hashed. A needle must be at least this long.
const PREFIX_LEN: usize = 4;
const PREFIX_HASH_BITS: u32 = 16;

/// Finds the leftmost needle, and the longest of those that start there.
pub enum NeedleFinder {
    /// A SIMD searcher, which is the faster variant but takes only a few dozen needles.
    Few(packed::Searcher),
    /// An automaton for any number of needles. It is slow to run at every byte, so it runs only
    /// where the next bytes have the same hash as some needle's prefix.
    Many {
        /// For each possible hash, whether the prefix of some needle has that hash.
        is_prefix_hash: Box<[bool; 1 << PREFIX_HASH_BITS]>,
        automaton: AhoCorasick,
    },
}

impl NeedleFinder {
    /// Returns `None` if the automaton cannot be built, which happens only with gigabytes of
    /// needles.
    pub fn new(needles: &[String]) -> Option<Self> {
        let mut packed =
            packed::Config::new().match_kind(packed::MatchKind::LeftmostLongest).builder();
        if let Some(searcher) = packed.extend(needles).build() {
            return Some(Self::Few(searcher));
        }
        let mut is_prefix_hash = Box::new([false; _]);
        for prefix in needles.iter().filter_map(|needle| needle.as_bytes().first_chunk()) {
            is_prefix_hash[hash_of_prefix(*prefix)] = true;
        }
        // A contiguous NFA is quicker to build than a DFA.
        let automaton = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .start_kind(StartKind::Anchored)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(needles);
        Some(Self::Many { is_prefix_hash, automaton: automaton.ok()? })
    }

    pub fn find(&self, text: &[u8]) -> Option<Match> {
        let (is_prefix_hash, automaton) = match self {
            Self::Few(searcher) => return searcher.find(text),
            Self::Many { is_prefix_hash, automaton } => (is_prefix_hash, automaton),
        };
        for (start, prefix) in text.array_windows().enumerate() {
            if is_prefix_hash[hash_of_prefix(*prefix)]
                && let Some(found) =
                    automaton.find(Input::new(text).range(start..).anchored(Anchored::Yes))
            {
                return Some(found);
            }
        }
        None
    }
}

/// Returns a hash of [`PREFIX_HASH_BITS`] bits, by Fibonacci hashing.
fn hash_of_prefix(prefix: [u8; PREFIX_LEN]) -> usize {
    // The multiplier is a prime close to 2^32 divided by the golden ratio.
    const GOLDEN_RATIO: u32 = 0x9e37_79b1;
    let product = u32::from_le_bytes(prefix).wrapping_mul(GOLDEN_RATIO);
    (product >> (u32::BITS - PREFIX_HASH_BITS)) as usize
}

#[cfg(test)]
#[test]
fn the_leftmost_and_longest_needle_is_found_among_few_or_many() {
    for count in [3, 3000] {
        let mut needles = vec!["hunter2".to_owned(), "hunter2024".to_owned()];
        needles.extend((0..count).map(|number| format!("host-{number}")));
        let finder = NeedleFinder::new(&needles).unwrap();
        for (text, expected) in [
            ("hunt hunter2024 host-1", Some(5..15)),
            ("a host-2", Some(2..8)),
            ("hunter host-", None),
        ] {
            assert_eq!(finder.find(text.as_bytes()).map(|found| found.range()), expected);
        }
    }
}
