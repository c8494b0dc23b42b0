//! A generated page that the user may write in anywhere: a project note.
//!
//! Its marker lists a short hash of each line that we wrote. Every other line is the user's, and
//! stays behind the line that it followed.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD as BASE64;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

const MARKER_START: &str = "<!-- sessnote-project v1 ";
const MARKER_END: &str = " -->";

type LineHash = [u8; 3];

pub struct Page<'a> {
    /// The user's text above our first line.
    top: String,
    /// Our lines, each with the user's text that follows it.
    lines: Vec<(&'a str, String)>,
    /// Everything after the marker.
    bottom: &'a str,
}

impl<'a> Page<'a> {
    /// A page that has only the parts which are written once and are the user's from then on.
    pub fn new(top: &str, bottom: &'a str) -> Self {
        Self { top: top.to_owned(), lines: Vec::new(), bottom }
    }

    /// `None` if the text has no marker of this version, and so is not ours to change.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (above, marker) = text.rsplit_once(MARKER_START)?;
        let (hashes, bottom) = marker.split_once(MARKER_END)?;
        let mut ours: HashMap<LineHash, usize> = HashMap::default();
        for hash in BASE64.decode(hashes).ok()?.as_chunks().0 {
            *ours.entry(*hash).or_default() += 1;
        }
        let mut page = Self::new("", bottom);
        for line in above.lines().filter(|line| !line.starts_with(MARKER_START)) {
            match ours.get_mut(&hash(line)).filter(|left| **left > 0 && !line.is_empty()) {
                Some(left) => {
                    *left -= 1;
                    page.lines.push((line, String::new()));
                }
                None => page
                    .lines
                    .last_mut()
                    .map_or(&mut page.top, |(_, after)| after)
                    .extend([line, "\n"]),
            }
        }
        Some(page)
    }

    /// All that the user wrote, or was given once to keep.
    pub fn users_text(&self) -> String {
        let between = self.lines.iter().map(|(_, after)| &**after);
        [&*self.top].into_iter().chain(between).chain([self.bottom]).collect()
    }

    /// The targets of the links in our lines.
    pub fn links(&self) -> impl Iterator<Item = &'a str> {
        self.lines.iter().filter_map(|(line, _)| split_link(line).map(|(_, target, _)| target))
    }

    /// The page with `generated` in place of our lines.
    pub fn render(&self, generated: &str) -> String {
        let lines: Vec<&str> = generated.lines().collect();
        let hashes: Vec<LineHash> = lines.iter().map(|line| hash(line)).collect();
        let places: HashMap<_, _> =
            lines.iter().enumerate().rev().map(|(at, line)| (subject(line), at)).collect();
        let mut additions = vec![String::new(); lines.len().max(1)];
        let mut place = 0;
        for (index, (line, after)) in self.lines.iter().enumerate() {
            let found = places.get(&subject(line)).copied();
            place = found.unwrap_or(place);
            if !after.trim().is_empty() {
                // An indented remark is about its line. Any other text at the end stays there.
                let is_closing = index + 1 == self.lines.len()
                    && !(found.is_some() && after.starts_with([' ', '\t']));
                let place = if is_closing { additions.len() - 1 } else { place };
                let is_in_fold = lines.get(place + 1).is_some_and(|next| next.starts_with('>'));
                for line in after.split_inclusive('\n') {
                    let quote = if is_in_fold && !line.starts_with('>') { "> " } else { "" };
                    additions[place].extend([quote, line]);
                }
            }
        }
        let mut text = self.top.clone();
        for (line, addition) in lines.iter().zip(&additions) {
            if !line.is_empty() || !text.ends_with("\n\n") {
                text.extend([line, "\n"]);
            }
            text.push_str(addition);
        }
        let written = lines.iter().zip(hashes).filter(|(line, _)| !line.is_empty());
        let hashes = BASE64.encode(written.flat_map(|(_, hash)| hash).collect::<Vec<u8>>());
        let gap = if text.ends_with("\n\n") { "" } else { "\n" };
        [&text, gap, MARKER_START, &hashes, MARKER_END, self.bottom].concat()
    }
}

/// The text before a line's link, the link's target, and the text from its alias on.
fn split_link(line: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = line.split_once("[[")?;
    let (target, after) = rest.split_once('|')?;
    Some((before, target, after))
}

/// What a line is about, which outlasts a new title, a new count and being folded.
fn subject(line: &str) -> (&str, &str) {
    let line = line.trim_end().trim_start_matches("> ");
    match split_link(line) {
        // A note's name ends in its session's id.
        Some((before, target, _)) => (before, target.rsplit(" (").next().unwrap_or(target)),
        None => (line.rsplit_once(" · ").map_or(line, |(start, _)| start), ""),
    }
}

/// Obsidian rewrites a link's target when the user renames a note, so that is left out.
fn hash(line: &str) -> LineHash {
    let line = line.trim_end();
    let stable = split_link(line)
        .map_or_else(|| line.to_owned(), |(before, _, after)| [before, after].concat());
    let [a, b, c, ..] = xxh3_64(stable.as_bytes()).to_be_bytes();
    [a, b, c]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_lines_stay_where_they_were() {
        let first = Page::new("top\n\n", "\nbottom\n").render("# T\n\n1 session\n\n- [[a|A]]");
        let edited = first
            .replace("- [[a|A]]\n", "- [[moved|A]]\n  - mine\n")
            .replace("1 session\n", "1 session\n\nAlso mine.\n");
        let second =
            Page::parse(&edited).unwrap().render("# T\n\n2 sessions\n\n- [[b|B]]\n- [[moved|A]]");
        let (above, _) = second.split_once("<!--").unwrap();
        assert_eq!(
            above,
            "top\n\n# T\n\nAlso mine.\n\n2 sessions\n\n- [[b|B]]\n- [[moved|A]]\n  - mine\n\n"
        );
        assert!(second.ends_with(" -->\nbottom\n"));
        assert_eq!(
            Page::parse(&second).unwrap().render("# T\n\n2 sessions\n\n- [[b|B]]\n- [[moved|A]]"),
            second
        );
    }

    #[test]
    fn a_remark_follows_its_session_to_a_new_title_and_into_a_fold() {
        let [a, b] = ["- day [[A (1)|A]]", "- day [[B (2)|B]]"];
        let first = Page::new("", "").render(&format!("{b}\n{a}\n\nEnd"));
        let edited = first.replace(b, &format!("{b}\n  - mine"));
        let later = format!("- day [[C (3)|C]]\n\n> Old\n> - day [[New (2)|New]]\n> {a}\n\nEnd");
        let second = Page::parse(&edited).unwrap().render(&later);
        assert!(second.contains("|New]]\n>   - mine\n> - day [[A"), "{second}");
        assert_eq!(Page::parse(&second).unwrap().render(&later), second);
    }
}
