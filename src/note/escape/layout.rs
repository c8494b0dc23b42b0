//! Records where a message's Markdown code and links are, as byte offsets into the message. The
//! rest of the message is prose, which gets escaped.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Parser};

/// The Markdown parser can need 70 bytes of memory for each byte of text, so longer texts are not
/// given to it.
pub const MAX_PARSED_BYTES: usize = 2 << 20;

/// The parts of a message that are not plain prose, in order.
#[derive(Default)]
pub struct Layout {
    /// The code blocks, and the code spans that lie within one line. A span that crosses lines
    /// counts as prose.
    pub code: Vec<Code>,
    /// The simple links and images. Any other counts as prose, such as one that is very long, lies
    /// inside another link, or has white space in its destination.
    pub links: Vec<Link>,
}

/// A code span or a code block, with its backticks.
pub struct Code {
    pub range: Range<usize>,
    pub is_block: bool,
    /// The offset of the first character of a block's code that is not white space. It is `None`
    /// for a span, and for a blank block.
    pub content_start: Option<usize>,
}

/// A link of the form `[label](destination)`, or that part of an image, without the leading `!`.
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
    /// Finds the code spans of one line of prose. A line over `MAX_PARSED_BYTES` gives none.
    pub fn of_line(line: &str) -> Self {
        let mut layout = Self::default();
        if !line.contains('`') || line.len() > MAX_PARSED_BYTES {
            return layout;
        }
        // Links are hidden from the parser, because it would not see a backtick in a link's
        // destination as the start of code. Obsidian will see such a backtick as the start of code,
        // since the caller escapes all links in the line.
        let without_links = hide_html_and_definitions(line).replace('[', "(");
        for (event, range) in Parser::new(&without_links).into_offset_iter() {
            if matches!(event, Event::Code(_)) {
                layout.code.push(Code::span(range));
            }
        }
        layout
    }
}

/// Replaces `<` and `]:` with harmless text of the same length, so that the parser sees no HTML and
/// no link definition (`[label]: url`). Obsidian will see neither, since they get escaped later.
/// Every offset stays the same.
pub fn hide_html_and_definitions(text: &str) -> Cow<'_, str> {
    if !text.contains('<') && !text.contains("]:") {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace('<', ",").replace("]:", "];"))
}
