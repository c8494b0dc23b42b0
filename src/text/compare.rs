//! Normalises texts, so that a comparison ignores small differences between them.

use unicode_normalization::UnicodeNormalization;

/// Returns a name in lower case and in Unicode's NFC form. Two results are equal if the names
/// differ only in case or normal form, which macOS, Windows and Obsidian may ignore.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// Returns only the letters and digits of a text. Markdown escaping and formatting change only
/// punctuation and spaces, so a text gives the same result before and after them.
pub fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}
