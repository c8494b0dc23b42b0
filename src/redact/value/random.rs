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

/// What password rules ask for, as opposed to what separates the words of a name.
pub fn is_symbol(c: char) -> bool {
    matches!(c, '!' | '@' | '#' | '$' | '%' | '^' | '&' | '*' | '+')
}

/// Words score about -0.5 a character, and random letters and digits about 1.5.
pub fn randomness(text: &str) -> isize {
    let has_lower_case = text.contains(|c: char| c.is_ascii_lowercase());
    let is_common = |a: u8, b: u8| {
        let followers = FOLLOWERS[usize::from(a.to_ascii_lowercase() - b'a')];
        followers.as_bytes().contains(&b.to_ascii_lowercase())
    };
    let is_separator = |b: u8| !b.is_ascii_alphanumeric() && !is_symbol(b.into());
    let score = |&[a, b]: &[u8; 2]| match (a, b) {
        (b'a'..=b'z', b'A'..=b'Z') => 2,
        (b'A'..=b'Z', b'A'..=b'Z') if has_lower_case && is_common(a, b) => 1,
        (b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z' | b'A'..=b'Z') if is_common(a, b) => -1,
        (b'0'..=b'9', b'0'..=b'9') => 0,
        _ if is_separator(a) || is_separator(b) => 0,
        _ => 3,
    };
    text.as_bytes().array_windows().map(score).sum()
}

/// Whether the text, or a long part of it, was generated.
pub fn is_random(text: &str) -> bool {
    let is_random_run =
        |run: &str| run.len() >= 10 && randomness(run) >= if run.len() < 16 { 9 } else { 6 };
    // Short groups, as in a licence key, need more evidence: abbreviations look much the same.
    text.split(|c: char| !c.is_ascii_alphanumeric() && !is_symbol(c)).any(is_random_run)
        || (text.len() >= 16 && randomness(text) * 4 >= text.len().cast_signed() * 3)
}
