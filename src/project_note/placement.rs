//! Merges the lines that the user wrote in a project note with its newly generated lines.
//!
//! A project note, or "page", lists the sessions of one project. A line is "ours" if sessnote
//! generated it, and a "remark" is a line that the user added. A line's "subject" is what it is
//! about, such as the session that it links to, and is used to match an old line with a new one. A
//! "fold" is a collapsed Obsidian callout, each line of which starts with `>`.

use foldhash::HashMap;

use super::line::{self, LineSubject, UsersLine, is_blank};
use super::page::PageLine;

/// A newly generated line, with the user's text that belongs to it.
struct Row<'a> {
    ours: &'a str,
    /// The user's edited version of the line, which is written instead of `ours`.
    edited: Option<&'a str>,
    /// The user's lines that follow this line.
    remarks: Vec<&'a str>,
}

/// The new page, while the user's lines are being placed in it.
struct PlacedLines<'a> {
    /// The user's lines that come before all rows.
    top: Vec<&'a str>,
    rows: Vec<Row<'a>>,
    /// The index of the row that the user's next lines will follow. `None` means that they go into
    /// `top`.
    current: Option<usize>,
    /// The indexes of the rows with each subject. The map is built on first use, because most pages
    /// have no remarks and never need it.
    by_subject: Option<HashMap<LineSubject, Vec<usize>>>,
}

/// Returns `generated` with the user's lines from the `old` page put back in.
pub fn merge(generated: &str, old: &[PageLine<'_>]) -> String {
    let rows = generated.lines().map(|ours| Row { ours, edited: None, remarks: Vec::new() });
    let mut rows =
        PlacedLines { top: Vec::new(), rows: rows.collect(), current: None, by_subject: None };

    let runs: Vec<_> = old.chunk_by(|a, b| !a.is_ours && !b.is_ours).collect();
    let last_remark =
        runs.iter().rposition(|run| run.iter().any(|it| !it.is_ours && !is_blank(it.text)));
    for (index, run) in runs.iter().enumerate().take(last_remark.unwrap_or(0) + 1) {
        if run[0].is_ours {
            rows.move_to(run[0].text);
        } else {
            rows.place(run, index + 1 == runs.len());
        }
    }
    rows.to_text(generated.len())
}

impl<'a> PlacedLines<'a> {
    /// Sets `current` to the row with the same subject as `old_line`, a generated line of the old
    /// page. If there is no such row, `current` stays, or becomes the first row if it was `None`.
    fn move_to(&mut self, old_line: &str) {
        let by_subject = self.by_subject.get_or_insert_with(|| index_by_subject(&self.rows));
        let candidates = by_subject.get(&line::subject(old_line)).map_or(&[][..], Vec::as_slice);
        // Several rows may match, as when two sessions list the same decision. The first match at
        // or after the current row is preferred.
        let below = candidates.iter().find(|&&row| Some(row) >= self.current);
        self.current = below.or(candidates.first()).copied().or(self.current).or(Some(0));
    }

    /// Places `run`, consecutive lines of the user's. A line that is an edited version of a
    /// generated line replaces that line, and the rest become remarks. `ends_the_page` means that
    /// no generated line followed the run on the old page.
    fn place(&mut self, run: &[PageLine<'a>], ends_the_page: bool) {
        let mut remarks = Vec::new();
        for line in run {
            match self.row_edited_as(line.text) {
                Some(row) => {
                    self.attach(std::mem::take(&mut remarks));
                    self.rows[row].edited = Some(line.text);
                    self.current = Some(row);
                }
                None => remarks.push(line.text),
            }
        }
        // At the end of the page, remarks that start with an indented or quoted line stay with the
        // line above them. Other remarks stay at the end.
        let is_indented = remarks.first().is_some_and(|first| first.starts_with([' ', '\t', '>']));
        if ends_the_page && !is_indented && self.current.is_some() {
            self.current = self.rows.len().checked_sub(1);
        }
        self.attach(remarks);
    }

    /// Returns the index of the first row of which `text` is an edited version, skipping rows that
    /// already have one.
    fn row_edited_as(&self, text: &str) -> Option<usize> {
        if is_blank(text) {
            return None;
        }
        let theirs = UsersLine::new(text);
        self.rows.iter().position(|row| row.edited.is_none() && theirs.stands_for(row.ours))
    }

    /// Adds remarks after the current row, unless they are all blank. If there is no current row,
    /// adds them to `top`.
    fn attach(&mut self, remarks: Vec<&'a str>) {
        let has_words = !remarks.iter().all(|line| is_blank(line));
        match self.current.and_then(|row| self.rows.get_mut(row)) {
            None => self.top.extend(remarks),
            Some(row) if has_words => row.remarks.extend(remarks),
            Some(_) => {}
        }
    }

    /// Joins all the lines. `generated_len` is the generated text's length in bytes, and is used
    /// only to reserve capacity.
    fn to_text(&self, generated_len: usize) -> String {
        // The extra quarter is for the user's lines, and for the comment that the caller appends.
        let mut text = String::with_capacity(generated_len + generated_len / 4);
        for line in &self.top {
            text.extend([line, "\n"]);
        }
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(edited) = row.edited {
                text.extend([&with_our_indent(row.ours, edited), "\n"]);
            } else if !row.ours.is_empty() || !text.ends_with("\n\n") {
                text.extend([row.ours, "\n"]);
            }
            let is_in_fold =
                self.rows.get(index + 1).is_some_and(|next| next.ours.starts_with('>'));
            for remark in row.remarks.iter().flat_map(|remark| remark.split('\n')) {
                let quote_mark = if is_in_fold && !remark.starts_with('>') { "> " } else { "" };
                text.extend([quote_mark, remark, "\n"]);
            }
        }
        text
    }
}

fn index_by_subject(rows: &[Row<'_>]) -> HashMap<LineSubject, Vec<usize>> {
    let mut by_subject: HashMap<LineSubject, Vec<usize>> = HashMap::default();
    for (index, row) in rows.iter().enumerate().filter(|(_, row)| !row.ours.is_empty()) {
        by_subject.entry(line::subject(row.ours)).or_default().push(index);
    }
    by_subject
}

/// Returns `theirs`, the user's version of a list item, with the bullet and indentation of `ours`.
/// Those change when the item moves into a fold or is nested under an earlier session. Unless both
/// are list items, `theirs` is returned unchanged.
fn with_our_indent(ours: &str, theirs: &str) -> String {
    let Some(our_words) = line::item(ours) else { return theirs.to_owned() };
    let Some(their_words) = line::item(theirs) else { return theirs.to_owned() };
    let bullet = &ours[..ours.len() - our_words.len()];
    let (first_line, further_lines) = their_words.split_once('\n').unwrap_or((their_words, ""));
    let mut item = format!("{bullet}{first_line}");
    for line in further_lines.lines() {
        item.extend(["\n", &bullet.replace('-', " "), line.trim_start_matches(['>', ' '])]);
    }
    item
}
