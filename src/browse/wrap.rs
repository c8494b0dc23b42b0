//! Fits text into the terminal's columns, where a wide character takes two.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::page::PreviewPage;
use crate::text;

/// One row of the screen. A line of text that is too long for the screen takes several rows.
pub struct ScreenRow {
    /// The index of the row's line in `PreviewPage::lines`.
    pub line_index: usize,
    /// The bytes of that line's text that are on this row.
    pub range: Range<usize>,
    /// How many spaces to draw before the text. A line's first row has 0. Its later rows repeat the
    /// line's own indentation, up to half the screen's width.
    pub indent: usize,
}

/// Wraps every line of a page into rows for a screen that is `width` columns wide.
pub fn rows(page: &PreviewPage, width: usize) -> Vec<ScreenRow> {
    let mut rows = Vec::new();
    for (line_index, page_line) in page.lines.iter().enumerate() {
        let text = &page_line.text;
        let leading_spaces = text.len() - text.trim_start_matches(' ').len();
        let mut indent = 0;
        let mut start = 0;
        loop {
            let end = start + row_len(&text[start..], width - indent);
            rows.push(ScreenRow { line_index, range: start..end, indent });
            start = text.len() - text[end..].trim_start_matches(' ').len();
            indent = leading_spaces.min(width / 2);
            if start == text.len() {
                break;
            }
        }
    }
    rows
}

/// Returns how many bytes of `text` go on a row of `width` columns. The row ends between words if
/// it can. It takes the first character even if that is too wide.
fn row_len(text: &str, width: usize) -> usize {
    let mut columns = 0;
    let mut last_break = 0;
    let mut has_word = false;
    for (at, grapheme) in text.grapheme_indices(true) {
        // A row may end at a space, or before a wide character, since Chinese and Japanese put no
        // spaces between words.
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

/// Returns a text as one line of exactly `width` columns, without control characters. A longer text
/// is cut and ends in `…`, and a shorter text is padded with spaces.
pub fn fit_to_width(text: &str, width: usize) -> String {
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
