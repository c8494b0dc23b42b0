//! Fits text into the terminal's columns, where a wide character takes two.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::page::PreviewPage;
use crate::text;

/// One row of the screen: a piece of a page's line.
pub struct ScreenRow {
    pub line: usize,
    pub range: Range<usize>,
    /// A row that continues a line is indented as the line is.
    pub indent: usize,
}

pub fn rows(page: &PreviewPage, width: usize) -> Vec<ScreenRow> {
    let mut rows = Vec::new();
    for (line, page_line) in page.lines.iter().enumerate() {
        let text = &page_line.text;
        let leading_spaces = text.len() - text.trim_start_matches(' ').len();
        let mut indent = 0;
        let mut start = 0;
        loop {
            let end = start + row_len(&text[start..], width - indent);
            rows.push(ScreenRow { line, range: start..end, indent });
            start = text.len() - text[end..].trim_start_matches(' ').len();
            indent = leading_spaces.min(width / 2);
            if start == text.len() {
                break;
            }
        }
    }
    rows
}

/// Returns how many bytes fit on a row. The row ends between words if it can, and has at least one
/// character.
fn row_len(text: &str, width: usize) -> usize {
    let mut columns = 0;
    let mut last_break = 0;
    let mut has_word = false;
    for (at, grapheme) in text.grapheme_indices(true) {
        // Chinese and Japanese may break before any character.
        if has_word && (grapheme == " " || grapheme.width() > 1) {
            last_break = at;
        }
        has_word = has_word || grapheme != " ";
        columns += grapheme.width();
        if columns > width && at > 0 {
            return if last_break > 0 { last_break } else { at };
        }
    }
    text.len()
}

/// Returns a note's text on one safe line of exactly `width` columns, cut or padded as needed.
pub fn cell(text: &str, width: usize) -> String {
    let line = text::printable(text).replace(['\n', '\t'], " ");
    let mut cell = String::new();
    if line.width() <= width {
        cell = line;
    } else if width > 0 {
        let mut columns = 0;
        for grapheme in line.graphemes(true) {
            columns += grapheme.width();
            if columns >= width {
                break;
            }
            cell.push_str(grapheme);
        }
        cell.push('…');
    }
    let padding = width.saturating_sub(cell.width());
    cell + &" ".repeat(padding)
}
