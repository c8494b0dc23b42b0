//! Recognises a line of a project note, which lists the sessions of one project, after the line was
//! changed by the user, by a Markdown formatter or by the renaming of a note that it links to.
//!
//! A line is "ours" if sessnote generated it. The "marker" is the HTML comment that stores the
//! hashes of those lines. An "entry" is the list item for one session, such as `- 2026-07-03
//! [[shop/Fix VAT (7c1e9a42)|Fix VAT]]`. In that link the "target" precedes the `|` and the "alias"
//! follows it. A "fold" is a collapsed callout, each line of which starts with `>`.

use xxhash_rust::xxh3::xxh3_64;

use crate::text;

/// A formatter is assumed to wrap a generated line into at most this many lines.
const MOST_WRAPPED_LINES: usize = 20;

pub type ShortLineHash = [u8; 6];

/// What a line is about. This stays the same when the line's title or count changes, or when the
/// line moves into a fold.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum LineSubject {
    /// The session that the line links to. Holds the end of the note's name after the last `(`,
    /// which is the session's short id and `)`, or the whole name if it has no `(`.
    Session(String),
    /// For a line without a link: its letters and digits in lower case, without the last `·` and
    /// the count that may follow it.
    Words(String),
}

/// A line that the user wrote, prepared for testing whether it is an edited version of one of ours.
pub struct UsersLine {
    /// The session, if the line has the shape of an entry.
    session: Option<LineSubject>,
    /// Whether the line is a list item.
    is_item: bool,
    is_heading: bool,
    /// The line's letters and digits, in lower case.
    letters: String,
}

/// Hashes a line, ignoring what a formatter may change: the bullet, white space, case, `\`, `>`,
/// and `_` versus `*`. The link's target is ignored too, since Obsidian changes it when a note is
/// renamed. Existing markers store these hashes, so the result must never change.
pub fn hash(line: &str) -> ShortLineHash {
    let line = item(line).unwrap_or(line);
    let (before, _, after) = split_link(line).unwrap_or((line, "", ""));
    let mut kept = String::with_capacity(before.len() + after.len());
    let mut has_non_ascii_capitals = false;
    for character in before.chars().chain(after.chars()) {
        match character {
            '\\' | '>' => {}
            '_' => kept.push('*'),
            _ if character.is_whitespace() => {}
            _ if character.is_ascii() || character == '·' => kept.push(character),
            _ => {
                has_non_ascii_capitals =
                    has_non_ascii_capitals || character.to_lowercase().ne([character]);
                kept.push(character);
            }
        }
    }
    // ASCII lowercasing is used where it is enough, because Unicode's is many times slower and a
    // project note may have thousands of lines.
    if has_non_ascii_capitals {
        kept = kept.to_lowercase();
    } else {
        kept.make_ascii_lowercase();
    }
    let [hash @ .., _, _] = xxh3_64(kept.as_bytes()).to_be_bytes();
    hash
}

/// Returns a line's hash as markers of the older format 1 store it. Three bytes can match by
/// chance, so `None` is returned unless the line looks generated: a list item that starts with a
/// digit, a `##` heading, or a line with ` · `.
pub fn hash_v1(line: &str) -> Option<[u8; 3]> {
    let line = line.trim_end();
    let is_dated = item(line).is_some_and(|item| item.starts_with(|c: char| c.is_ascii_digit()));
    if !is_dated && !line.starts_with("## ") && !line.contains(" · ") {
        return None;
    }
    let mut without_target = line.to_owned();
    if let Some((before, link)) = line.split_once("[[")
        && let Some((_, after)) = link.split_once('|')
    {
        without_target = [before, after].concat();
    }
    let [a, b, c, ..] = xxh3_64(without_target.as_bytes()).to_be_bytes();
    Some([a, b, c])
}

pub fn subject(line: &str) -> LineSubject {
    match link(line) {
        Some(target) => session_of(target),
        None => LineSubject::Words(letters(line.rsplit_once('·').map_or(line, |(start, _)| start))),
    }
}

/// Returns the subject of an entry whose link has this target.
pub fn session_of(target: &str) -> LineSubject {
    let name = target.rsplit('/').next().unwrap_or(target);
    LineSubject::Session(name.rsplit('(').next().unwrap_or(name).to_owned())
}

impl UsersLine {
    pub fn new(line: &str) -> Self {
        Self {
            session: entry_link(line).map(session_of),
            is_item: item(line).is_some(),
            is_heading: line.starts_with('#'),
            letters: letters(line),
        }
    }

    /// Tells whether this line is an edited version of the generated line `ours`. The two must be
    /// of the same kind: list item, heading or other text. If `ours` has a link, this line must be
    /// an entry for the same session. If `ours` has none, this line must have the same letters and
    /// digits, to which a list item may add more at the end.
    pub fn stands_for(&self, ours: &str) -> bool {
        if self.is_item != item(ours).is_some() || self.is_heading != ours.starts_with('#') {
            return false;
        }
        if let Some(target) = link(ours) {
            return self.session.as_ref().is_some_and(|session| *session == session_of(target));
        }
        let our_letters = letters(ours);
        let is_added_to = self.is_item && self.letters.starts_with(&our_letters);
        !our_letters.is_empty() && (self.letters == our_letters || is_added_to)
    }
}

/// Returns the first line of a text, then its first two lines, and so on, for as long as those
/// lines together could be one line that a formatter has wrapped.
pub fn wrappings(text: &str) -> Vec<&str> {
    let mut wrappings = Vec::new();
    let mut end = 0;
    for line in text::whole_lines(text).take(MOST_WRAPPED_LINES) {
        let starts_a_block = is_blank(line) || item(line).is_some() || line.starts_with('#');
        if end > 0 && (starts_a_block || is_blank(&text[..end])) {
            break;
        }
        end += line.len();
        wrappings.push(text[..end].trim_end_matches(['\r', '\n']));
    }
    wrappings
}

/// Tells whether `lines` start with a list item, and all further lines are indented.
pub fn is_whole_item(lines: &str) -> bool {
    item(lines).is_some() && lines.lines().skip(1).all(is_indented)
}

/// Tells whether a line is indented by at least two spaces or by a tab, after any `>` of a fold.
pub fn is_indented(line: &str) -> bool {
    let unquoted = line.trim_start_matches('>');
    unquoted.starts_with("  ") || unquoted.trim_start_matches(' ').starts_with('\t')
}

/// Removes one leading `>`, and the space after it.
pub fn without_quote_mark(line: &str) -> &str {
    line.strip_prefix("> ").or(line.strip_prefix('>')).unwrap_or(line)
}

/// Tells whether a line has only white space and `>`. A formatter puts a bare `>` under a callout's
/// title.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c == '>' || c.is_whitespace())
}

/// Returns the target of the line's link, if the line is an entry: a list item with a date and then
/// a link. Any text with exactly eight digits and no letter counts as the date, so it may have
/// markup such as `==`. A leading checkbox is allowed too.
pub fn entry_link(line: &str) -> Option<&str> {
    const DIGITS_IN_A_DATE: usize = 8;
    let (before, target, _) = split_link(item(line)?)?;
    let before = before.trim_start_matches("[x]");
    let digits = before.bytes().filter(u8::is_ascii_digit).count();
    if digits == DIGITS_IN_A_DATE && !before.contains(char::is_alphabetic) {
        Some(target)
    } else {
        None
    }
}

/// Returns the target of the line's first `[[target|alias]]` link.
pub fn link(line: &str) -> Option<&str> {
    split_link(line).map(|(_, target, _)| target)
}

/// Returns the text after a list item's bullet, or `None` if the line is not a list item. The item
/// may be indented or in a fold.
pub fn item(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(['>', ' ', '\t']).strip_prefix(['-', '*', '+'])?;
    rest.strip_prefix([' ', '\t']).map(str::trim_start)
}

/// Splits a line at its first link into the text before `[[`, the target, and the text after the
/// `|`. Returns `None` if there is no link with an alias, or the first `[[` is in a code span.
fn split_link(line: &str) -> Option<(&str, &str, &str)> {
    let start =
        memchr::memchr_iter(b'[', line.as_bytes()).find(|&at| line[at..].starts_with("[["))?;
    let before = &line[..start];
    let rest = &line[start + 2..];
    let is_in_code =
        before.contains('`') && before.replace("\\`", "").matches('`').count() % 2 == 1;
    if is_in_code {
        return None;
    }
    let (target, after) = rest.split_once('|')?;
    Some((before, target, after))
}

/// Returns only a text's letters and digits, in lower case.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_hash_is_the_one_that_markers_have_stored(line in "[aZ_>\\\\ ·→ÉΣİǅ在\u{3000}]{0,12}") {
            let kept = line.replace(|c: char| c.is_whitespace() || c == '\\' || c == '>', "");
            let stored = xxh3_64(kept.to_lowercase().replace('_', "*").as_bytes()).to_be_bytes();
            proptest::prop_assert_eq!(&hash(&line), &stored[..6]);
        }
    }

    #[test]
    fn an_escaped_backtick_hides_no_link() {
        let line = r"- 2026-07-03 Use \`\`\` → yes · [[A (1)|A]]";
        assert_eq!(link(line), Some("A (1)"));
        assert_eq!(hash_v1(line), hash_v1(&line.replace("A (1)", "B (1)")));
        assert_eq!(link("- 2026-07-03 `[[x|y]]`"), None);
    }
}
