//! A note's text as it reads without Markdown escapes, and the way back to its source.

use std::ops::Range;

/// The invisible character that notes use where Markdown has no escape.
const WORD_JOINER: char = '\u{2060}';

pub struct Unescaped {
    text: String,
    /// For each byte that was dropped, the offset in `text` of what followed it.
    dropped: Vec<usize>,
}

impl Unescaped {
    pub fn new(source: &str) -> Self {
        let (mut text, mut dropped) = (String::with_capacity(source.len()), Vec::new());
        let mut chars = source.chars().peekable();
        while let Some(c) = chars.next() {
            let escaped = chars.next_if(|next| c == '\\' && next.is_ascii_punctuation());
            if escaped.is_some() || matches!(c, WORD_JOINER | '\r') {
                dropped.extend(std::iter::repeat_n(text.len(), c.len_utf8()));
                text.extend(escaped);
            } else {
                text.push(c);
            }
        }
        Self { text, dropped }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Includes the escape of the range's first character, but not that of the one after its last.
    pub fn source_range(&self, range: &Range<usize>) -> Range<usize> {
        let in_source = |offset| offset + self.dropped.partition_point(|&at| at < offset);
        in_source(range.start)..in_source(range.end)
    }
}
