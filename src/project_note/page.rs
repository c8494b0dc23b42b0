//! Parses and updates a project note, or "page", which lists the sessions of one project. The user
//! may write anywhere among its generated lines.
//!
//! The "marker" is an HTML comment after the generated lines, which holds a hash of each of them. A
//! line is "ours" if sessnote generated it, which is normally known because the marker lists its
//! hash. Every other line is the user's, and an update keeps it after the line that it followed. If
//! the user has edited a generated line, the edited version is kept instead of the generated one.
//!
//! An "entry" is the list item for one session, and a "remark" is what the user wrote in or below
//! an entry. A "formatter" is a tool such as Prettier, which may wrap lines or change their markup.

use foldhash::HashSet;

use super::line::{self, LineSubject, is_blank};
use super::marker::{self, END, Markers, PageMarker, START, WritingMachine};
use super::{layout, placement};
use crate::note::labels;

pub struct Page<'a> {
    /// What the page's marker says. A merge of two versions of the file can leave several markers.
    markers: Markers,
    /// All the lines above the last marker. A generated line or a list item that a formatter has
    /// wrapped counts as one line.
    lines: Vec<PageLine<'a>>,
    /// All the text after the last marker.
    bottom: &'a str,
    /// Whether the page was read by [`Self::recover`]. Some generated lines may then be wrongly
    /// marked as the user's.
    is_recovered: bool,
    /// Whether `lines` were changed after the file was read.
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
    /// Returns a page with no generated lines yet. `top` and `bottom` go above and below those
    /// lines, and are treated as the user's text.
    pub fn new(top: &'a str, bottom: &'a str) -> Self {
        let lines = top.lines().map(|text| PageLine { text, is_ours: false }).collect();
        Self::with_lines(lines, Markers::default(), bottom)
    }

    fn with_lines(lines: Vec<PageLine<'a>>, markers: Markers, bottom: &'a str) -> Self {
        Self { markers, lines, bottom, is_recovered: false, is_altered: false }
    }

    /// Parses a page. Returns `None` if the text has no marker, or one that is damaged or in a
    /// later format.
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

    /// Parses a page whose marker was deleted or damaged. Only the lines that state a count of
    /// sessions and have no link are marked as ours here. [`Self::update`] later adds those that
    /// equal a newly generated line.
    ///
    /// The text must have both a count line and an entry. Otherwise it is taken for a note of the
    /// user's own, and `None` is returned. `None` is also returned for a marker in a later format,
    /// and for a damaged marker that shares its line with other text or lies in `bottom`.
    pub fn recover(text: &'a str) -> Option<Self> {
        if marker::is_of_later_format(text) {
            return None;
        }
        // Without a marker, `bottom` starts at the heading, in any language, of the table of
        // sessions that is embedded below the list. With no such heading, it starts at the end of
        // the text.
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

    /// Returns the machine that keeps the page up to date, if the marker names one.
    pub fn writer(&self) -> Option<&WritingMachine> {
        self.markers.writer.as_ref().filter(|writer| **writer != WritingMachine::nobody())
    }

    pub fn lines(&self) -> &[PageLine<'a>] {
        &self.lines
    }

    /// Returns the page's text without our lines and the marker.
    pub fn users_text(&self) -> String {
        let theirs = self.lines.iter().filter(|line| !line.is_ours);
        theirs.flat_map(|line| [line.text, "\n"]).chain([self.bottom]).collect()
    }

    /// Returns the link target of each entry.
    pub fn links(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter_map(|line| line::entry_link(line.text))
    }

    /// Marks a session's entry as ours even if the user has edited it, so that the next update
    /// removes the entry if the session is gone.
    pub fn claim_entry(&mut self, session: &LineSubject) {
        let mut lines = Vec::new();
        for &line in &self.lines {
            if line.is_ours || !line.is_entry_of(session) {
                lines.push(line);
                continue;
            }
            self.is_altered = true;
            match line.text.split_once('\n') {
                // Only the first line is marked. The further lines look like the rest of a wrapped
                // entry, but may be a remark.
                Some((entry, below)) => {
                    lines.push(PageLine { text: entry, is_ours: true });
                    lines.push(PageLine { text: below, is_ours: false });
                }
                None => lines.push(PageLine { text: line.text, is_ours: true }),
            }
        }
        self.lines = lines;
    }

    /// Removes a session's entry, and the lines that [`Self::lines_below_entry`] returns for it.
    pub fn remove_entry_with_remarks(&mut self, session: &LineSubject) {
        if let Some(start) = self.lines.iter().position(|line| line.is_entry_of(session)) {
            let below = self.lines_below_entry(start).len();
            self.lines.drain(start..=start + below);
            self.is_altered = true;
        }
    }

    /// Returns the lines that are indented below the entry at `index`, up to the next entry. They
    /// are the user's remarks and the generated list of the session's decisions.
    pub fn lines_below_entry(&self, index: usize) -> &[PageLine<'a>] {
        let rest = &self.lines[index + 1..];
        let end = rest
            .iter()
            .position(|it| !line::is_indented(it.text) || line::entry_link(it.text).is_some());
        &rest[..end.unwrap_or(rest.len())]
    }

    /// Inserts an entry and its remarks, which come from another page, before the first line that
    /// is ours, or at the end if none is. [`Self::update`] later moves them to the session's place
    /// in the list.
    pub fn insert_lines(&mut self, lines: Vec<PageLine<'a>>) {
        let at = self.lines.iter().position(|line| line.is_ours).unwrap_or(self.lines.len());
        self.lines.splice(at..at, lines);
        self.is_altered = true;
    }

    /// Returns the page's text with `generated` in place of our lines, and a new marker that names
    /// `writer`. Returns `None` if the lines would stay the same apart from formatting, unless the
    /// old marker names another machine. A later date in `writer` does not count as a change.
    pub fn update(&mut self, generated: &str, writer: &WritingMachine) -> Option<String> {
        let hashes: Vec<_> =
            generated.lines().filter(|it| !it.is_empty()).map(line::hash).collect();
        if self.is_recovered {
            self.mark_as_ours(&hashes);
        }
        let changes_hands = self.writer().is_some_and(|old| old.machine != writer.machine);
        let may_be_same = !self.is_altered
            && !changes_hands
            && hashes.iter().all(|hash| self.markers.lists(hash));
        let mut text = placement::merge(generated, &self.lines);
        if !text.ends_with("\n\n") {
            text.push('\n');
        }
        text.push_str(&PageMarker { writer, lines: hashes }.to_string());
        text.push_str(self.bottom);
        if may_be_same
            && Page::parse(&text)
                .is_some_and(|new| new.comparable_lines() == self.comparable_lines())
        {
            return None;
        }
        Some(text)
    }

    fn mark_as_ours(&mut self, hashes: &[line::ShortLineHash]) {
        let hashes: HashSet<_> = hashes.iter().collect();
        for line in &mut self.lines {
            line.is_ours = line.is_ours || hashes.contains(&line::hash(line.text));
        }
    }

    /// Returns, for each line that is not blank, its hash, its link target and whether it is ours.
    /// A formatter changes none of these.
    fn comparable_lines(&self) -> Vec<(line::ShortLineHash, Option<&'a str>, bool)> {
        let lines = self.lines.iter().filter(|line| !is_blank(line.text));
        lines.map(|it| (line::hash(it.text), line::link(it.text), it.is_ours)).collect()
    }

    /// Returns the page's text after applying `clean`, which removes secrets. The new marker has
    /// the hashes of our lines as cleaned. Returns `None` if `clean` changes nothing.
    pub fn rewrite(&self, mut clean: impl FnMut(&str) -> String) -> Option<String> {
        let mut text = String::new();
        let mut hashes = Vec::new();
        let mut is_changed = false;
        // Consecutive lines of the user's are cleaned together, since a secret may span several
        // lines.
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
        // A marker in format 1 names no writing machine, but the new marker needs one.
        let nobody = WritingMachine::nobody();
        let marker = PageMarker { writer: self.writer().unwrap_or(&nobody), lines: hashes };
        Some(format!("{text}{marker}{bottom}"))
    }
}

/// Tells whether a line that starts with a marker has no text after the marker. A marker that has
/// lost its `-->` is taken to fill the line.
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

    /// Updates the page `old` with `generated`, and checks that a second update changes nothing.
    /// Returns the text above the marker, and the whole text.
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
