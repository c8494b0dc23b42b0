//! Forms of a text in which small differences no longer show.

use unicode_normalization::UnicodeNormalization;

/// Ignores case and Unicode normal form, as macOS, Windows and Obsidian do when they compare names.
pub fn folded(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfc().flat_map(char::to_lowercase).collect()
    }
}

/// Keeps only the letters and digits, which survive escaping and formatting.
pub fn letters(text: &str) -> String {
    text.replace(|c: char| !c.is_alphanumeric(), "")
}
