//! Removes Markdown escapes from a note's text, and maps ranges of the result back to the note.

use std::ops::Range;

/// Notes use this invisible character where Markdown has no escape.
const WORD_JOINER: char = '\u{2060}';

pub struct Unescaped {
    text: String,
    /// For each byte that was dropped, this has the offset in `text` of what followed it.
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

    /// The result includes the backslash of the range's first character, but not the backslash of
    /// the character that follows the range.
    pub fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        self.source_offset(range.start)..self.source_offset(range.end)
    }

    fn source_offset(&self, offset: usize) -> usize {
        offset + self.dropped.partition_point(|&position| position < offset)
    }
}
