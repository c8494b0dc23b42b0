//! Reads the cells below a heading such as "Password", in a Markdown, CSV or aligned table.

use std::ops::Range;

use super::name::Name;
use crate::redact::window;

/// In a table that is aligned with spaces, two or more spaces separate the cells.
const SPACES: &str = "  ";
const DELIMITERS: [&str; 5] = ["|", "│", "\t", ",", SPACES];
/// The characters that are trimmed from both ends of a cell.
const PADDING: [char; 4] = [' ', '`', '"', '*'];
/// A line of more bytes than this, with its newline, is not taken for a table's row.
const MAX_ROW_LEN: usize = 400;
/// A heading may have this many bytes besides the secret's name, as "Initial password" has besides
/// "password".
const MAX_EXTRA_HEADING_LEN: usize = 16;

/// An iterator over the byte ranges of a column's cells. It ends at a line that is empty or too
/// long, or at a row whose number of cells differs from the heading row's.
pub struct Column<'a> {
    text: &'a str,
    next_row_start: usize,
    delimiter: &'static str,
    /// Which cell of each row is in the column, counted from 0.
    index: usize,
    cells_per_row: usize,
}

impl<'a> Column<'a> {
    /// Returns the column below `name`, a word such as "Password" in `text`, if that is a heading.
    pub fn below(text: &'a str, name: &Name) -> Option<Self> {
        let earliest = text.floor_char_boundary(name.range.start.saturating_sub(MAX_ROW_LEN));
        let line_end_before = text[earliest..name.range.start].rfind('\n');
        let row_start = line_end_before.map_or(earliest, |offset| earliest + offset + 1);
        let row = row_at(text, row_start)?;
        for delimiter in DELIMITERS {
            if !text[row.clone()].contains(delimiter) {
                continue;
            }
            let headings = cells(text, row.clone(), delimiter);
            if headings.len() > 1
                && let Some(index) = headings.iter().position(|cell| is_heading(text, cell, name))
            {
                let next_row_start = row.end + 1;
                let cells_per_row = headings.len();
                return Some(Self { text, next_row_start, delimiter, index, cells_per_row });
            }
        }
        None
    }
}

impl Iterator for Column<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let row = row_at(self.text, self.next_row_start)?;
            self.next_row_start = row.end + 1;
            // A row without letters or digits is a separator, such as `|---|---|`.
            if !self.text[row.clone()].contains(char::is_alphanumeric) {
                continue;
            }
            let cells = cells(self.text, row, self.delimiter);
            if cells.len() != self.cells_per_row {
                return None;
            }
            return cells.into_iter().nth(self.index);
        }
    }
}

/// Returns the range of the line at `start`, unless the line is empty or too long for a row.
fn row_at(text: &str, start: usize) -> Option<Range<usize>> {
    if start >= text.len() {
        return None;
    }
    let rest = window(text, start, MAX_ROW_LEN);
    match rest.find('\n') {
        Some(0) => None,
        Some(len) => Some(start..start + len),
        None if start + rest.len() == text.len() => Some(start..text.len()),
        None => None,
    }
}

/// Tells whether the cell holds the name and little else. Short words may come before the name, and
/// a remark in parentheses after it: "Initial password", "Password (old)".
fn is_heading(text: &str, cell: &Range<usize>, name: &Name) -> bool {
    let Some(after_name) = text.get(name.range.end..cell.end) else { return false };
    cell.start <= name.range.start
        && cell.len() <= name.range.len() + MAX_EXTRA_HEADING_LEN
        && (after_name.is_empty() || after_name.starts_with(" ("))
        && text[cell.clone()].chars().all(|c| c.is_alphanumeric() || " _-()".contains(c))
}

/// Splits a row into its cells, without their padding and quotes. Empty cells are dropped if the
/// delimiter is `SPACES`.
fn cells(text: &str, row: Range<usize>, delimiter: &str) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    let mut start = row.start;
    for cell in text[row].split(delimiter) {
        let content = cell.trim_matches(PADDING);
        let content_start = start + cell.len() - cell.trim_start_matches(PADDING).len();
        if !content.is_empty() || delimiter != SPACES {
            cells.push(content_start..content_start + content.len());
        }
        start += cell.len() + delimiter.len();
    }
    cells
}
