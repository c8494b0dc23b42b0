//! Recognises a line of a project note after a formatter, a rename or the user has been at it.

use xxhash_rust::xxh3::xxh3_64;

/// No line of ours is so long that a formatter would wrap it into more.
const MOST_WRAPPED_LINES: usize = 20;

pub type Hash = [u8; 6];

/// What a line is about. It outlasts a new title, a new count and being folded.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Subject {
    /// The session that it links to: the short id in the note's name, or else the whole name.
    Session(String),
    Words(String),
}

/// Leaves out what a formatter changes, and the target of a link, which Obsidian changes.
pub fn hash(line: &str) -> Hash {
    let line = item(line).unwrap_or(line);
    let (before, _, after) = split_link(line).unwrap_or((line, "", ""));
    let kept = before.chars().chain(after.chars());
    let kept: String = kept.filter(|c| !c.is_whitespace() && !matches!(c, '\\' | '>')).collect();
    let [hash @ .., _, _] = xxh3_64(kept.to_lowercase().replace('_', "*").as_bytes()).to_be_bytes();
    hash
}

/// Format v1's hash. It is short enough to collide, so the line must look like one of ours too.
pub fn hash_v1(line: &str) -> Option<[u8; 3]> {
    let line = line.trim_end();
    let without_target = || {
        let (before, link) = line.split_once("[[")?;
        Some([before, link.split_once('|')?.1].concat())
    };
    let stable = without_target().unwrap_or_else(|| line.to_owned());
    let [a, b, c, ..] = xxh3_64(stable.as_bytes()).to_be_bytes();
    let is_dated = item(line).is_some_and(|item| item.starts_with(|c: char| c.is_ascii_digit()));
    (is_dated || line.starts_with("## ") || line.contains(" · ")).then_some([a, b, c])
}

pub fn subject(line: &str) -> Subject {
    match link(line) {
        Some(target) => {
            let name = target.rsplit('/').next().unwrap_or(target);
            Subject::Session(name.rsplit('(').next().unwrap_or(name).to_owned())
        }
        None => Subject::Words(letters(line.rsplit_once('·').map_or(line, |(start, _)| start))),
    }
}

/// Whether the user's line is one of ours that they have highlighted, reworded or added to.
pub fn stands_for(theirs: &str, ours: &str) -> bool {
    if link(ours).is_some() {
        return is_entry(theirs) && subject(theirs) == subject(ours);
    }
    let is_same_kind = item(theirs).is_some() == item(ours).is_some()
        && theirs.starts_with('#') == ours.starts_with('#');
    let (theirs_said, ours_said) = (letters(theirs), letters(ours));
    let is_added_to = item(ours).is_some() && theirs_said.starts_with(&ours_said);
    is_same_kind && !ours_said.is_empty() && (theirs_said == ours_said || is_added_to)
}

/// The first line of a text, and then that with one more line each time, for as long as these could
/// be parts of one line that a formatter has wrapped.
pub fn wrappings(text: &str) -> impl Iterator<Item = &str> {
    let continues = |line: &str| !is_blank(line) && item(line).is_none() && !line.starts_with('#');
    let is_wrappable = text.lines().next().is_some_and(|first| !is_blank(first));
    let lines = text.split_inclusive('\n').take(MOST_WRAPPED_LINES).enumerate();
    let lines = lines.take_while(move |(n, line)| *n == 0 || (is_wrappable && continues(line)));
    lines.scan(0, |end, (_, line)| {
        *end += line.len();
        Some(text[..*end].trim_end_matches(['\r', '\n']))
    })
}

/// Whether this is one list item, with all its further lines indented below its bullet.
pub fn is_whole_item(lines: &str) -> bool {
    let is_indented = |line: &str| line.trim_start_matches('>').starts_with("  ");
    item(lines).is_some() && lines.lines().skip(1).all(is_indented)
}

/// Also the bare quote mark that a formatter puts under a callout's title.
pub fn is_blank(line: &str) -> bool {
    line.chars().all(|c| c == '>' || c.is_whitespace())
}

/// A list item with a date and then a link, whatever marks stand around them.
pub fn is_entry(line: &str) -> bool {
    let before_link = item(line).and_then(split_link).map(|(before, ..)| before);
    before_link.is_some_and(|before| {
        let before = letters(before.trim_start_matches("[x]"));
        before.len() == 8 && before.bytes().all(|b| b.is_ascii_digit())
    })
}

pub fn link(line: &str) -> Option<&str> {
    split_link(line).map(|(_, target, _)| target)
}

/// The text of a list item, with any of Markdown's bullets, in a fold or not.
pub fn item(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(['>', ' ', '\t']).strip_prefix(['-', '*', '+'])?;
    rest.strip_prefix([' ', '\t']).map(str::trim_start)
}

/// The text before a line's link, the link's target, and the text from its alias on.
fn split_link(line: &str) -> Option<(&str, &str, &str)> {
    let is_in_code = |before: &str| before.replace("\\`", "").matches('`').count() % 2 == 1;
    let (before, rest) = line.split_once("[[").filter(|(before, _)| !is_in_code(before))?;
    let (target, after) = rest.split_once('|')?;
    Some((before, target, after))
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_escaped_backtick_hides_no_link() {
        let line = |target| format!(r"- 2026-07-03 Use \`\`\` → yes · [[{target}|A]]");
        assert_eq!(link(&line("A (1)")), Some("A (1)"));
        assert_eq!(hash_v1(&line("A (1)")), hash_v1(&line("B (1)")));
        assert_eq!(link("- 2026-07-03 `[[x|y]]`"), None);
    }
}
