//! The cells below a heading such as "Password", in a Markdown, CSV or aligned table.

use std::ops::Range;

use super::name::Name;
use crate::redact::window;

const DELIMITERS: [&str; 5] = ["|", "│", "\t", ",", "  "];
const LONGEST_ROW: usize = 400;

/// The cells below `name`, for as long as the rows have as many cells as the heading's row.
pub fn below<'a>(text: &'a str, name: &Name) -> Option<impl Iterator<Item = Range<usize>> + 'a> {
    let before = &text
        [text.floor_char_boundary(name.range.start.saturating_sub(LONGEST_ROW))..name.range.start];
    let line_start = name.range.start - before.rsplit('\n').next()?.len();
    let mut next_row = line_start;
    let mut rows = std::iter::from_fn(move || {
        let rest = window(text, next_row, LONGEST_ROW);
        let len = rest.find('\n').or((next_row + rest.len() == text.len()).then_some(rest.len()))?;
        let row = next_row..next_row + len;
        next_row = text.len().min(row.end + 1);
        Some(row).filter(|row| !row.is_empty())
    });
    let headings = rows.next()?;
    let is_heading = |cell: Range<usize>| {
        // A word or two may come with it, as in "Initial password" or "Password (old)".
        let after = text.get(name.range.end..cell.end);
        cell.start <= name.range.start
            && after.is_some_and(|after| after.is_empty() || after.starts_with(" ("))
            && text[cell.clone()].chars().all(|c| c.is_alphanumeric() || " _-()".contains(c))
            && cell.len() <= name.range.len() + 16
    };
    let (delimiter, column, count) = DELIMITERS.into_iter().find_map(|delimiter| {
        let cells = cells(text, headings.clone(), delimiter);
        let column = cells.iter().cloned().position(is_heading)?;
        (cells.len() > 1).then_some((delimiter, column, cells.len()))
    })?;
    let is_rule = |row: &Range<usize>| !text[row.clone()].contains(char::is_alphanumeric);
    let rows = rows.filter(move |row| !is_rule(row)).map(move |row| cells(text, row, delimiter));
    Some(rows.take_while(move |cells| cells.len() == count).map(move |cells| cells[column].clone()))
}

/// Each cell of a row, less its padding and quotes.
fn cells(text: &str, row: Range<usize>, delimiter: &str) -> Vec<Range<usize>> {
    const PADDING: [char; 4] = [' ', '`', '"', '*'];
    let mut cells = Vec::new();
    let mut start = row.start;
    for cell in text[row].split(delimiter) {
        let content = cell.trim_matches(PADDING);
        let content_start = start + cell.len() - cell.trim_start_matches(PADDING).len();
        // In an aligned table, any number of spaces is one delimiter.
        if !(content.is_empty() && delimiter == "  ") {
            cells.push(content_start..content_start + content.len());
        }
        start += cell.len() + delimiter.len();
    }
    cells
}
