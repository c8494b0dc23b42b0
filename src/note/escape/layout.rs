//! Records where a message's code and links are. The text between them is prose, and gets escaped.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser};

/// The Markdown parser can need 70 bytes of memory for each byte of text, so longer texts are not
/// given to it.
pub const LONGEST_PARSED: usize = 2 << 20;

/// The parts of a message that are not plain prose, in order.
#[derive(Default)]
pub struct Layout {
    pub code: Vec<Code>,
    pub links: Vec<Link>,
}

/// A code span or a code block, with its backticks.
pub struct Code {
    pub range: Range<usize>,
    pub is_block: bool,
    /// The offset of a block's first visible character.
    pub content_start: Option<usize>,
}

/// A link of the form `[label](destination)`.
pub struct Link {
    pub range: Range<usize>,
    /// The offset of `](`.
    pub label_end: usize,
}

impl Code {
    pub fn span(range: Range<usize>) -> Self {
        Self { range, is_block: false, content_start: None }
    }
}

impl Layout {
    /// Finds the code spans of one line of prose.
    pub fn of_line(line: &str) -> Self {
        let mut layout = Self::default();
        if !line.contains('`') || line.len() > LONGEST_PARSED {
            return layout;
        }
        // Links are hidden from the parser. A destination could swallow a backtick, and links in a
        // single line are escaped anyway.
        let without_links = hide_html_and_definitions(line).replace('[', "(");
        for (event, range) in Parser::new(&without_links).into_offset_iter() {
            if matches!(event, Event::Code(_)) {
                layout.code.push(Code::span(range));
            }
        }
        layout
    }
}

/// Hides HTML and link definitions from the parser, as escaping will hide them from Obsidian. Every
/// offset stays the same.
pub fn hide_html_and_definitions(text: &str) -> Cow<'_, str> {
    if !text.contains('<') && !text.contains("]:") {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace('<', ",").replace("]:", "];"))
}
