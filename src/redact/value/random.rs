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
/// The same table, with a bit for each follower.
const FOLLOWER_BITS: [u32; 26] = follower_bits();

/// Whether a character is one that password rules ask for. Those that part words, such as `_` and
/// `-`, do not count.
pub fn is_symbol(c: char) -> bool {
    matches!(c, '!' | '@' | '#' | '$' | '%' | '^' | '&' | '*' | '+')
}

/// Scores a text. Words get about -0.5 a character, and random letters and digits about 1.5.
pub fn randomness(text: &str) -> isize {
    let has_lower_case = text.bytes().any(|byte| byte.is_ascii_lowercase());
    let pairs = text.as_bytes().array_windows();
    pairs.map(|&[first, second]| score_pair(first, second, has_lower_case)).sum()
}

fn score_pair(first: u8, second: u8, text_has_lower_case: bool) -> isize {
    match (first, second) {
        (b'a'..=b'z', b'A'..=b'Z') => 2,
        // Two capitals in a row are ordinary only in a text that is all capitals.
        (b'A'..=b'Z', b'A'..=b'Z') if text_has_lower_case && is_common_pair(first, second) => 1,
        (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') if is_common_pair(first, second) => {
            -1
        }
        (b'0'..=b'9', b'0'..=b'9') => 0,
        _ if is_separator(first.into()) || is_separator(second.into()) => 0,
        _ => 3,
    }
}

/// Both bytes must be letters.
fn is_common_pair(first: u8, second: u8) -> bool {
    let followers = FOLLOWER_BITS[usize::from(first.to_ascii_lowercase() - b'a')];
    followers & letter_bit(second) != 0
}

/// Both cases of a letter have the same lowest five bits.
const fn letter_bit(letter: u8) -> u32 {
    1 << (letter % 32)
}

/// This runs at compile time, where `for` loops are not available.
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

/// Tells whether the text, or a long part of it, was generated.
pub fn is_random(text: &str) -> bool {
    if text.split(is_separator).any(is_random_run) {
        return true;
    }
    // Short groups, as in a licence key, look much like abbreviations. So together they need a
    // high score, of 0.75 a character.
    text.len() >= 16 && randomness(text) * 4 >= text.len().cast_signed() * 3
}

fn is_random_run(run: &str) -> bool {
    match run.len() {
        ..10 => false,
        10..16 => randomness(run) >= 9,
        16.. => randomness(run) >= 6,
    }
}
