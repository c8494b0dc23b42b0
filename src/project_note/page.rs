//! A project note's file: our lines, among which the user may write anywhere.
//!
//! A line is ours only if the marker lists its hash. Every other line is the user's, and stays
//! behind the line that it followed. One of ours that they have edited takes that line's place.
//!
//! A project note, or page, lists the sessions of one project. The marker is the HTML comment that
//! ends the generated lines, which are called "ours". An entry is the list item for one session.

use foldhash::HashSet;

use super::line::{self, LineSubject, is_blank};
use super::marker::{self, END, Markers, PageMarker, START, WritingMachine};
use super::{layout, placement};
use crate::note::labels;

pub struct Page<'a> {
    markers: Markers,
    /// These are all the lines above the marker. A wrapped line counts as one.
    lines: Vec<PageLine<'a>>,
    /// This is everything after the marker.
    bottom: &'a str,
    /// The marker was lost, so some of our lines may pass for the user's.
    is_recovered: bool,
    /// `lines` are no longer what the file holds.
    is_altered: bool,
}

#[derive(Clone, Copy)]
pub struct PageLine<'a> {
    pub text: &'a str,
    pub is_ours: bool,
}

impl PageLine<'_> {
    fn is_entry_of(&self, session: &LineSubject) -> bool {
        line::entry_link(self.text).is_some_and(|target| line::session_of(target) == *session)
    }
}

impl<'a> Page<'a> {
    /// Returns a page that has only the parts which are written once and are the user's from then
    /// on.
    pub fn new(top: &'a str, bottom: &'a str) -> Self {
        let lines = top.lines().map(|text| PageLine { text, is_ours: false }).collect();
        Self::with_lines(lines, Markers::default(), bottom)
    }

    fn with_lines(lines: Vec<PageLine<'a>>, markers: Markers, bottom: &'a str) -> Self {
        Self { markers, lines, bottom, is_recovered: false, is_altered: false }
    }

    /// Returns `None` if the text has no marker that we can read.
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut markers = Markers::default();
        let mut parts_above = Vec::new();
        let mut rest = text;
        while let Some(start) = memchr::memmem::find(rest.as_bytes(), START.as_bytes()) {
            let (marker, after) = rest[start + START.len()..].split_once(END)?;
            markers.add(marker)?;
            parts_above.push(&rest[..start]);
            rest = after;
        }
        if parts_above.is_empty() {
            return None;
        }
        let lines = parts_above.iter().flat_map(|part| split_lines(part, &markers)).collect();
        Some(Self::with_lines(lines, markers, rest))
    }

    /// Reads a page whose marker was deleted or damaged. Only the lines that we would write again,
    /// and the counts, are taken for ours. Returns `None` if it lacks our totals and our list, and
    /// so is the user's own.
    pub fn recover(text: &'a str) -> Option<Self> {
        if marker::is_of_later_format(text) {
            return None;
        }
        let mut headings =
            labels::ALL.iter().map(|it| format!("\n\n## {}\n", it.summary.live_table));
        let table = headings.find_map(|heading| text.find(&heading));
        let (above, bottom) = text.split_at(table.unwrap_or(text.trim_end().len()));

        let mut lines = split_lines(above, &Markers::default());
        lines.retain(|line| !(line.text.starts_with(START) && is_only_a_marker(line.text)));
        for line in &mut lines {
            line.is_ours = layout::is_count_line(line.text) && line::link(line.text).is_none();
        }
        let page =
            Self { is_recovered: true, ..Self::with_lines(lines, Markers::default(), bottom) };
        let has_marker_left =
            page.lines.iter().any(|line| line.text.contains(START)) || bottom.contains(START);
        let has_our_shape =
            page.lines.iter().any(|line| line.is_ours) && page.links().next().is_some();
        if has_our_shape && !has_marker_left { Some(page) } else { None }
    }

    pub fn writer(&self) -> Option<&WritingMachine> {
        self.markers.writer.as_ref()
    }

    pub fn lines(&self) -> &[PageLine<'a>] {
        &self.lines
    }

    /// Returns all that the user wrote, or was given once to keep.
    pub fn users_text(&self) -> String {
        let theirs = self.lines.iter().filter(|line| !line.is_ours);
        theirs.flat_map(|line| [line.text, "\n"]).chain([self.bottom]).collect()
    }

    /// Returns the targets of the links in its entries.
    pub fn links(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter_map(|line| line::entry_link(line.text))
    }

    /// Treats a session's entry as ours even if it is edited, so that it is removed with the
    /// session.
    pub fn claim_entry(&mut self, session: &LineSubject) {
        let mut lines = Vec::new();
        for &line in &self.lines {
            if line.is_ours || !line.is_entry_of(session) {
                lines.push(line);
                continue;
            }
            self.is_altered = true;
            match line.text.split_once('\n') {
                // What looks like the rest of a wrapped entry may be a remark of the user's.
                Some((entry, below)) => {
                    lines.push(PageLine { text: entry, is_ours: true });
                    lines.push(PageLine { text: below, is_ours: false });
                }
                None => lines.push(PageLine { text: line.text, is_ours: true }),
            }
        }
        self.lines = lines;
    }

    /// Removes a session's entry, and the lines that are indented below it.
    pub fn remove_entry_with_remarks(&mut self, session: &LineSubject) {
        if let Some(start) = self.lines.iter().position(|line| line.is_entry_of(session)) {
            let below = self.lines_below_entry(start).len();
            self.lines.drain(start..=start + below);
            self.is_altered = true;
        }
    }

    /// Returns the decisions and the remarks that belong to the entry at this index.
    pub fn lines_below_entry(&self, index: usize) -> &[PageLine<'a>] {
        let rest = &self.lines[index + 1..];
        let end = rest
            .iter()
            .position(|it| !line::is_indented(it.text) || line::entry_link(it.text).is_some());
        &rest[..end.unwrap_or(rest.len())]
    }

    /// Adds an entry from another page. [`Self::update`] takes it to its place.
    pub fn insert_lines(&mut self, lines: Vec<PageLine<'a>>) {
        let at = self.lines.iter().position(|line| line.is_ours).unwrap_or(self.lines.len());
        self.lines.splice(at..at, lines);
        self.is_altered = true;
    }

    /// Returns the page with `generated` in place of our lines. Returns `None` if it already says
    /// the same, in whatever spelling a formatter gave it.
    pub fn update(&mut self, generated: &str, writer: &WritingMachine) -> Option<String> {
        let hashes: Vec<_> =
            generated.lines().filter(|it| !it.is_empty()).map(line::hash).collect();
        if self.is_recovered {
            self.claim(&hashes);
        }
        let may_be_same = !self.is_altered && hashes.iter().all(|hash| self.markers.lists(hash));
        let mut text = placement::merge(generated, &self.lines);
        if !text.ends_with("\n\n") {
            text.push('\n');
        }
        text.push_str(&PageMarker { writer, lines: hashes }.to_string());
        text.push_str(self.bottom);
        if may_be_same && Page::parse(&text).is_some_and(|new| new.meaning() == self.meaning()) {
            return None;
        }
        Some(text)
    }

    fn claim(&mut self, hashes: &[line::ShortLineHash]) {
        let hashes: HashSet<_> = hashes.iter().collect();
        for line in &mut self.lines {
            line.is_ours = line.is_ours || hashes.contains(&line::hash(line.text));
        }
    }

    /// Returns each line in a form that ignores how a formatter has spelt it.
    fn meaning(&self) -> Vec<(line::ShortLineHash, Option<&'a str>, bool)> {
        let lines = self.lines.iter().filter(|line| !is_blank(line.text));
        lines.map(|it| (line::hash(it.text), line::link(it.text), it.is_ours)).collect()
    }

    /// Returns the page after `clean`, with a marker that fits our changed lines. Returns `None` if
    /// nothing changes.
    pub fn rewrite(&self, mut clean: impl FnMut(&str) -> String) -> Option<String> {
        let mut text = String::new();
        let mut hashes = Vec::new();
        let mut is_changed = false;
        // The user's lines are cleaned in runs, since a secret may span several.
        for run in self.lines.chunk_by(|a, b| !a.is_ours && !b.is_ours) {
            let original = run.iter().map(|line| line.text).collect::<Vec<_>>().join("\n");
            let cleaned = clean(&original);
            is_changed = is_changed || cleaned != original;
            if run[0].is_ours {
                hashes.push(line::hash(&cleaned));
            }
            text.extend([&cleaned, "\n"]);
        }
        let bottom = clean(self.bottom);
        if !is_changed && bottom == self.bottom {
            return None;
        }
        // Format v1 names no writing machine. The placeholder is dated 1970, so that a real machine
        // can take over from it.
        let nobody =
            WritingMachine { machine: "none".to_owned(), seen: chrono::NaiveDate::default() };
        let marker = PageMarker { writer: self.writer().unwrap_or(&nobody), lines: hashes };
        Some(format!("{text}{marker}{bottom}"))
    }
}

fn is_only_a_marker(line: &str) -> bool {
    line.split_once(END).is_none_or(|(_, after)| after.trim().is_empty())
}

/// Splits a text into lines. A line of ours, or any list item, stays whole if a formatter has
/// wrapped it.
fn split_lines<'a>(mut rest: &'a str, markers: &Markers) -> Vec<PageLine<'a>> {
    let mut lines = Vec::new();
    while !rest.is_empty() {
        let wrappings = line::wrappings(rest);
        let ours = wrappings.iter().rfind(|text| !is_blank(text) && markers.claims(text));
        let whole_item =
            wrappings.iter().skip(1).take_while(|text| line::is_whole_item(text)).last();
        let Some(text) = ours.or(whole_item).or(wrappings.first()) else { break };
        lines.push(PageLine { text, is_ours: ours.is_some() });
        rest = rest[text.len()..].split_once('\n').map_or("", |(_, after)| after);
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = "- 2026-07-03 [[A (1)|A]]";
    const B: &str = "- 2026-07-04 [[B (2)|B]]";

    /// Renders over `old`, checks that doing so again changes nothing, and cuts off the marker.
    fn refresh(old: &str, generated: &str) -> (String, String) {
        let writer = WritingMachine { machine: "m".into(), seen: chrono::NaiveDate::default() };
        let mut page = Page::parse(old).unwrap_or(Page::new("top\n\n", "\nbottom\n"));
        let new = page.update(generated, &writer).unwrap_or(old.to_owned());
        assert_eq!(Page::parse(&new).unwrap().update(generated, &writer), None);
        (new.split_once("<!--").unwrap().0.to_owned(), new)
    }

    #[test]
    fn the_users_lines_stay_where_they_were() {
        let (_, first) = refresh("", &format!("1 session\n\n## S\n\n{A}"));
        let edited =
            first.replace(A, &format!("{A}\n  - mine")).replace("## S\n", "## S\n\nAlso mine.\n");
        let (second, whole) = refresh(&edited, &format!("2 sessions\n\n## S\n\n{B}\n{A}"));
        assert_eq!(
            second,
            format!("top\n\n2 sessions\n\n## S\n\nAlso mine.\n\n{B}\n{A}\n  - mine\n\n")
        );
        assert!(whole.ends_with(" -->\nbottom\n"));
    }

    #[test]
    fn a_remark_follows_its_session_to_a_new_title_and_into_a_fold() {
        let (_, first) = refresh("", &format!("{B}\n{A}\n\nEnd"));
        let later = format!(
            "- 2026-07-05 [[C (3)|C]]\n\n> Old\n> - 2026-07-04 [[New (2)|New]]\n> {A}\n\nEnd"
        );
        let (second, _) = refresh(&first.replace(B, &format!("{B}\n  - mine")), &later);
        assert!(second.contains("|New]]\n>   - mine\n> - 2026-07-03 [[A"), "{second}");
    }

    #[test]
    fn an_edited_line_takes_the_place_of_ours() {
        let (_, first) = refresh("", &format!("## S\n\n{A}\n  - Round? → Half even"));
        let marked = "- ==2026-07-03 [[A (1)|A]]== read this";
        let edited = first.replace(A, marked).replace("Half even", "Half even, for now");
        let (second, _) = refresh(&edited, &format!("## S\n\n{B}\n{A}\n  - Round? → Half even"));
        assert_eq!(
            second,
            format!("top\n\n## S\n\n{B}\n{marked}\n  - Round? → Half even, for now\n\n")
        );
    }

    #[test]
    fn a_rewritten_line_is_still_ours() {
        let (_, first) = refresh("", &format!("{A} · hunter2"));
        let cleaned = Page::parse(&first).unwrap().rewrite(|text| text.replace("hunter2", "x"));
        assert_eq!(refresh(&cleaned.unwrap(), B).0, format!("top\n\n{B}\n\n"));
        assert_eq!(Page::parse(&first).unwrap().rewrite(str::to_owned), None);
    }

    #[test]
    fn a_merge_that_kept_both_versions_lists_each_session_once() {
        let one = refresh("", A).1;
        let other = refresh("", &format!("{B}\n{A}")).1;
        let merged = one.replace("\nbottom\n", "\n") + other.trim_start_matches("top\n");
        assert_eq!(refresh(&merged, &format!("{B}\n{A}")).0, format!("top\n\n{B}\n{A}\n\n"));
    }
}
