//! Tells generated strings from words and identifiers, by how their characters follow each other.

/// For each letter from a to z, the letters that commonly follow it. These 300 of the 676 pairs
/// make up 98% of the pairs in a sample of Rust and Python source code.
#[rustfmt::skip]
const FOLLOWERS: [&str; 26] = [
    "bcdfgiklmnprstuvwxy", "aceilorsuy", "acehiklorstuy", "adeilorsuy", "abcdefgiklmnopqrstuvwxy",
    "aefilorstuy", "aeghilnorsu", "aeiortu", "abcdefgklmnoprstvxz", "e", "aeis", "adefilopstuvy",
    "abeilmopstu", "acdefgiklnopstuvy", "abcdefgiklmnoprstuvw", "aehiloprstuy", "u",
    "acdefgiklmnoprstuvwy", "acehiklmnoprstuwy", "acdefhilmoprstuwy", "abcdefgilmnoprst", "aeio",
    "aehinors", "aceipt", "einopst", "aei",
];
/// `FOLLOWERS` as bit sets, with the `letter_bit` of each following letter set.
const FOLLOWER_BITS: [u32; 26] = follower_bits();

/// Tells whether a character is one of the special characters that password policies ask for.
/// Characters that separate words, such as `_` and `-`, do not count.
pub fn is_symbol(c: char) -> bool {
    matches!(c, '!' | '@' | '#' | '$' | '%' | '^' | '&' | '*' | '+')
}

/// Scores how random a text looks, as the sum over each pair of adjacent bytes. Words score about
/// -0.5 per character, and random letters and digits about 1.5.
pub fn randomness(text: &str) -> isize {
    let has_lower_case = text.bytes().any(|byte| byte.is_ascii_lowercase());
    let pairs = text.as_bytes().array_windows();
    pairs.map(|&[first, second]| score_pair(first, second, has_lower_case)).sum()
}

/// Scores two adjacent bytes, from -1 for a pair that is common in words to 3 for a rare pair.
fn score_pair(first: u8, second: u8, text_has_lower_case: bool) -> isize {
    match (first, second) {
        (b'a'..=b'z', b'A'..=b'Z') => 2,
        // Two capitals in a row are ordinary only in a text without lower-case letters.
        (b'A'..=b'Z', b'A'..=b'Z') if text_has_lower_case && is_common_pair(first, second) => 1,
        (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') if is_common_pair(first, second) => {
            -1
        }
        (b'0'..=b'9', b'0'..=b'9') => 0,
        _ if is_separator(first.into()) || is_separator(second.into()) => 0,
        _ => 3,
    }
}

/// Tells whether `second` commonly follows `first` in words. Both must be ASCII letters.
fn is_common_pair(first: u8, second: u8) -> bool {
    let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers & letter_bit(second) != 0
}

/// Returns a letter's bit in a bit set. Both cases of a letter get the same bit.
const fn letter_bit(letter: u8) -> u32 {
    1 << (letter % 32)
}

/// Builds `FOLLOWER_BITS`. It runs at compile time, where `for` loops are not available.
const fn follower_bits() -> [u32; 26] {
    let mut bits = [0; 26];
    let mut index = 0;
    while index < bits.len() {
        let mut letters = FOLLOWERS[index].as_bytes();
        while let [letter, rest @ ..] = letters {
            bits[index] |= letter_bit(*letter);
            letters = rest;
        }
        index += 1;
    }
    bits
}

fn is_separator(c: char) -> bool {
    !c.is_ascii_alphanumeric() && !is_symbol(c)
}

/// Tells whether the text, or a long part of it, looks randomly generated.
pub fn is_random(text: &str) -> bool {
    if text.split(is_separator).any(is_random_run) {
        return true;
    }
    // A text of short groups, such as a licence key, is scored as a whole. Abbreviations look much
    // like such groups, so the score must be high: 0.75 per character.
    text.len() >= 16 && randomness(text) * 4 >= text.len().cast_signed() * 3
}

/// Tells whether a run of characters without separators looks random. A short run needs a higher
/// score than a long one, and a run of fewer than 10 bytes never counts.
fn is_random_run(run: &str) -> bool {
    match run.len() {
        ..10 => false,
        10..16 => randomness(run) >= 9,
        16.. => randomness(run) >= 6,
    }
}
