//! Turns the tabs that indent a message's lines into spaces, before the message goes into a block
//! quote. The quote's `> ` would shift the tab stops, and so change how the message's Markdown
//! nests.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::layout::hide_html_and_definitions;
use super::{is_container_mark, line_start};

/// The spaces from one tab stop to the next.
const TAB: &str = "    ";

/// Turns the tabs before each line's first word into spaces, except in the code of a fenced block
/// whose opening fence starts its line.
pub fn expand_indentation(text: &str) -> String {
    let mut fences = top_level_fences(text).into_iter().peekable();
    let mut expanded = String::with_capacity(text.len());
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        while fences.next_if(|fence| fence.end <= offset).is_some() {}
        let indent_len = line.bytes().take_while(|&byte| is_container_mark(byte)).count();
        let (indent, rest) = line.split_at(indent_len);
        let is_in_fence = fences.peek().is_some_and(|fence| fence.start < offset);
        // Code keeps its tabs, except on a line that looks like a closing fence. Whether such a
        // line closes the block depends on the width of its indentation.
        if is_in_fence && !rest.starts_with(['`', '~']) {
            expanded.push_str(indent);
        } else {
            push_with_spaces(&mut expanded, indent);
        }
        expanded.push_str(rest);
        offset += line.len();
    }
    expanded
}

/// Returns the byte ranges of the fenced code blocks that start at the beginning of a line.
fn top_level_fences(text: &str) -> Vec<Range<usize>> {
    let mut fences = Vec::new();
    for (event, range) in Parser::new(&hide_html_and_definitions(text)).into_offset_iter() {
        let is_fence = matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        if is_fence && line_start(text, range.start) == range.start {
            fences.push(range);
        }
    }
    fences
}

/// Appends `indent`, the start of a line, with each tab replaced by spaces up to the next tab stop.
fn push_with_spaces(expanded: &mut String, indent: &str) {
    let start = expanded.len();
    for c in indent.chars() {
        if c == '\t' {
            let column = expanded.len() - start;
            expanded.push_str(&TAB[column % TAB.len()..]);
        } else {
            expanded.push(c);
        }
    }
}
