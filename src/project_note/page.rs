//! A project note's file: our lines, among which the user may write anywhere.
//!
//! A line is ours only if the marker lists its hash. Every other line is the user's, and stays
//! behind the line that it followed. One of ours that they have edited takes that line's place.

use foldhash::HashMap;

use super::line::{self, Subject, is_blank};
use super::marker::{END, Marker, Markers, START, Writer};

pub struct Page<'a> {
    markers: Markers,
    /// All above the marker, each with whether it is ours. A wrapped line counts as one.
    lines: Vec<(&'a str, bool)>,
    /// Everything after the marker.
    bottom: &'a str,
}

/// A line of the new page, and the user's lines after it.
struct Row<'a> {
    text: &'a str,
    edited: Option<&'a str>,
    remarks: Vec<&'a str>,
}

impl<'a> Page<'a> {
    /// A page that has only the parts which are written once and are the user's from then on.
    pub fn new(top: &'a str, bottom: &'a str) -> Self {
        let lines = top.lines().map(|line| (line, false)).collect();
        Self { markers: Markers::default(), lines, bottom }
    }

    /// `None` if the text has no marker that we can read, and so is not ours to change.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (mut markers, mut above, mut rest) = (Markers::default(), Vec::new(), text);
        while let Some((before, marker)) = rest.split_once(START) {
            let (marker, after) = marker.split_once(END)?;
            markers.add(marker)?;
            above.push(before);
            rest = after;
        }
        let lines = above.iter().flat_map(|text| split_lines(text, &markers)).collect();
        (!above.is_empty()).then_some(Self { markers, lines, bottom: rest })
    }

    pub fn writer(&self) -> Option<&Writer> {
        self.markers.writer.as_ref()
    }

    /// All that the user wrote, or was given once to keep.
    pub fn users_text(&self) -> String {
        let theirs = self.lines.iter().filter(|(_, is_ours)| !is_ours);
        theirs.flat_map(|(line, _)| [line, "\n"]).chain([self.bottom]).collect()
    }

    /// The targets of the links in its entries.
    pub fn links(&self) -> impl Iterator<Item = &'a str> {
        let entries = self.lines.iter().filter(|(line, _)| line::is_entry(line));
        entries.filter_map(|(line, _)| line::link(line))
    }

    /// Whether it already says what `text` does, in whatever spelling a formatter gave it.
    pub fn is_same_as(&self, text: &str) -> bool {
        let says = |page: &Page<'_>| {
            let lines = page.lines.iter().filter(|(line, _)| !is_blank(line));
            let said = lines.map(|(text, is_ours)| {
                (line::hash(text), line::link(text).map(str::to_owned), *is_ours)
            });
            said.collect::<Vec<_>>()
        };
        self.writer().is_some() && Page::parse(text).is_some_and(|new| says(&new) == says(self))
    }

    /// The page with `generated` in place of our lines.
    pub fn render(&self, generated: &str, writer: &Writer) -> String {
        let row = |text| Row { text, edited: None, remarks: Vec::new() };
        let mut rows: Vec<_> = generated.lines().map(row).collect();
        let top = self.place_users_lines(&mut rows);

        let mut text = String::new();
        top.iter().for_each(|line| text.extend([line, "\n"]));
        for (index, Row { text: ours, edited, remarks }) in rows.iter().enumerate() {
            if !ours.is_empty() || !text.ends_with("\n\n") {
                text.extend([
                    &*edited.map_or((*ours).into(), |theirs| respelt(ours, theirs)),
                    "\n",
                ]);
            }
            let is_in_fold = rows.get(index + 1).is_some_and(|next| next.text.starts_with('>'));
            for remark in remarks.iter().flat_map(|remark| remark.split('\n')) {
                let quote = if is_in_fold && !remark.starts_with('>') { "> " } else { "" };
                text.extend([quote, remark, "\n"]);
            }
        }
        let lines = rows.iter().filter(|row| !row.text.is_empty()).map(|row| line::hash(row.text));
        let gap = if text.ends_with("\n\n") { "" } else { "\n" };
        format!("{text}{gap}{}{}", Marker { writer, lines: lines.collect() }, self.bottom)
    }

    /// Gives each of the user's lines to a row, and returns those that stand above all rows.
    fn place_users_lines<'r>(&self, rows: &mut [Row<'r>]) -> Vec<&'r str>
    where
        'a: 'r,
    {
        let mut places: HashMap<Subject, Vec<usize>> = HashMap::default();
        for (at, row) in rows.iter().enumerate().filter(|(_, row)| !row.text.is_empty()) {
            places.entry(line::subject(row.text)).or_default().push(at);
        }
        let (mut top, mut place) = (Vec::new(), None);
        let mut lines = self.lines.iter().peekable();
        while let Some(&(text, is_ours)) = lines.next() {
            if is_ours {
                // Two sessions may have the same decision, so the nearest one below is meant.
                let found = places.get(&line::subject(text)).and_then(|all| {
                    all.iter().find(|at| Some(**at) >= place).or(all.first()).copied()
                });
                place = found.or(place).or(Some(0));
                continue;
            }
            let mut remarks = vec![text];
            remarks.extend(std::iter::from_fn(|| Some(lines.next_if(|(_, is_ours)| !is_ours)?.0)));
            let is_last = lines.peek().is_none();
            let mut pending = Vec::new();
            for remark in remarks {
                let is_free =
                    |row: &Row<'_>| row.edited.is_none() && line::stands_for(remark, row.text);
                let replaced = (!is_blank(remark)).then(|| rows.iter().position(is_free)).flatten();
                let Some(at) = replaced else {
                    pending.push(remark);
                    continue;
                };
                attach(std::mem::take(&mut pending), place, &mut top, rows);
                (rows[at].edited, place) = (Some(remark), Some(at));
            }
            // An indented remark is about its line. Any other text at the end stays there.
            let is_closing = is_last
                && place.is_some()
                && !pending.first().is_some_and(|l| l.starts_with([' ', '\t', '>']));
            attach(
                pending,
                if is_closing { rows.len().checked_sub(1) } else { place },
                &mut top,
                rows,
            );
        }
        top
    }
}

/// The user's spelling of an item moves with it, into a fold or a thread.
fn respelt(ours: &str, theirs: &str) -> String {
    let Some((our_words, words)) = line::item(ours).zip(line::item(theirs)) else {
        return theirs.to_owned();
    };
    let bullet = &ours[..ours.len() - our_words.len()];
    let (first, further) = words.split_once('\n').unwrap_or((words, ""));
    let indent = bullet.replace('-', " ");
    further.lines().fold(format!("{bullet}{first}"), |item, line| {
        format!("{item}\n{indent}{}", line.trim_start_matches(['>', ' ']))
    })
}

/// Each line with whether it is ours. A line of ours, or any list item, stays whole if wrapped.
fn split_lines<'a>(mut rest: &'a str, markers: &Markers) -> Vec<(&'a str, bool)> {
    let mut lines = Vec::new();
    while let Some(first) = rest.lines().next() {
        let ours = line::wrappings(rest).filter(|text| !is_blank(text) && markers.claims(text));
        let item = || line::wrappings(rest).take_while(|text| line::is_whole_item(text)).last();
        let ours = ours.last();
        let text = ours.or_else(item).unwrap_or(first);
        lines.push((text, ours.is_some()));
        rest = rest[text.len()..].split_once('\n').map_or("", |(_, after)| after);
    }
    lines
}

fn attach<'r>(
    remarks: Vec<&'r str>,
    place: Option<usize>,
    top: &mut Vec<&'r str>,
    rows: &mut [Row<'r>],
) {
    match place.and_then(|at| rows.get_mut(at)) {
        None => top.extend(remarks),
        Some(row) if !remarks.iter().all(|line| is_blank(line)) => row.remarks.extend(remarks),
        Some(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = "- 2026-07-03 [[A (1)|A]]";
    const B: &str = "- 2026-07-04 [[B (2)|B]]";

    /// Renders over `old`, checks that doing so again changes nothing, and cuts off the marker.
    fn refresh(old: &str, generated: &str) -> (String, String) {
        let writer = Writer { machine: "m".into(), seen: chrono::NaiveDate::default() };
        let page = Page::parse(old).unwrap_or(Page::new("top\n\n", "\nbottom\n"));
        let new = page.render(generated, &writer);
        assert_eq!(Page::parse(&new).unwrap().render(generated, &writer), new);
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
    fn a_merge_that_kept_both_versions_lists_each_session_once() {
        let (one, other) = (refresh("", A).1, refresh("", &format!("{B}\n{A}")).1);
        let merged = one.replace("\nbottom\n", "\n") + other.trim_start_matches("top\n");
        assert_eq!(refresh(&merged, &format!("{B}\n{A}")).0, format!("top\n\n{B}\n{A}\n\n"));
    }
}
