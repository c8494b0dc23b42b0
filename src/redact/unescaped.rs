//! Removes Markdown escapes from a note's text, and maps ranges of the result back to the note.

use std::ops::Range;

/// An invisible character. Notes insert it to break up syntax that a backslash cannot escape.
const WORD_JOINER: char = '\u{2060}';

/// A Markdown source without its escaping backslashes, word joiners and carriage returns.
pub struct Unescaped {
    text: String,
    /// One entry for each byte that was dropped from the source: the offset in `text` where the
    /// byte would have been. The entries ascend.
    dropped: Vec<usize>,
}

impl Unescaped {
    pub fn new(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let mut dropped = Vec::new();
        let mut chars = source.chars().peekable();
        while let Some(c) = chars.next() {
            if c == '\\'
                && let Some(escaped) = chars.next_if(char::is_ascii_punctuation)
            {
                dropped.push(text.len());
                text.push(escaped);
            } else if c == WORD_JOINER || c == '\r' {
                dropped.extend(std::iter::repeat_n(text.len(), c.len_utf8()));
            } else {
                text.push(c);
            }
        }
        Self { text, dropped }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Converts a byte range in the unescaped text to the range in the source. The result includes
    /// the backslash that escapes its first character, but not one that escapes the character after
    /// its end.
    pub fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        self.source_offset(range.start)..self.source_offset(range.end)
    }

    fn source_offset(&self, offset: usize) -> usize {
        offset + self.dropped.partition_point(|&position| position < offset)
    }
}
