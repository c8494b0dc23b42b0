//! Answers questions from the notes themselves, which outlive the transcripts and hold the user's
//! edits. There is no index.

mod blame;
pub mod find;
pub mod recall;
pub mod search;
pub mod why;

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A link that opens a note, or a vault, in Obsidian.
pub fn obsidian_url(path: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    format!("obsidian://open?path={}", utf8_percent_encode(&path.to_string_lossy(), RESERVED))
}
