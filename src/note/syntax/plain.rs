//! Turns a note's Markdown into plain text, for showing it outside Obsidian.

use super::Fence;
use super::callout::{title_in, unquote};
use crate::note::escape::{JOINER, unescape};
use crate::note::labels::TOOL;

/// Callouts that are nested deeper than this are treated as ordinary lines, which bounds the
/// recursion.
const MAX_CALLOUT_DEPTH: usize = 8;

/// Returns a line without its backslash escapes, the leading `#`s of a [`message_heading`], the
/// `**` of bold text, and a trailing `\`.
pub fn plain_line(line: &str) -> String {
    let line = line.trim_end().trim_end_matches('\\');
    let line = message_heading(line).unwrap_or(line);
    if line.contains("**") { unescape(&without_bold(line)) } else { unescape(line) }
}

/// Turns Markdown of any length into plain text, line by line as [`plain_line`] does. Code blocks
/// keep their text, and a callout becomes its title followed by its indented content.
pub fn plain_text(markdown: &str) -> String {
    plain_text_at_depth(markdown, 0)
}

/// Does the work of [`plain_text`]. `depth` is the number of callouts around `markdown`.
fn plain_text_at_depth(markdown: &str, depth: usize) -> String {
    let mut plain = Vec::new();
    let mut fence = Fence::default();
    let mut lines = markdown.lines().peekable();
    while let Some(line) = lines.next() {
        if fence.is_code(line) {
            plain.push(line.replace(JOINER, ""));
            continue;
        }
        let quoted = line.strip_prefix("> ");
        let Some(title) = quoted.and_then(title_in).filter(|_| depth < MAX_CALLOUT_DEPTH) else {
            let tool_line = quoted.filter(|quoted| quoted.starts_with(TOOL));
            plain.push(plain_line(tool_line.unwrap_or(line)));
            continue;
        };
        plain.push(plain_line(title));
        let mut content = Vec::new();
        while let Some(line) = lines.next_if(|line| line.starts_with('>')) {
            content.push(unquote(line));
        }
        for line in plain_text_at_depth(&content.join("\n"), depth + 1).trim().lines() {
            plain.push(format!("  {line}").trim_end().to_owned());
        }
    }
    plain.join("\n")
}

/// Returns the trimmed lines that have a letter or a digit, except those in code blocks and tables.
pub fn prose_lines(markdown: &str) -> impl Iterator<Item = &str> {
    let mut fence = Fence::default();
    let outside_code = markdown.lines().filter(move |line| !fence.is_code(line));
    outside_code.map(str::trim).filter(|line| is_prose(line))
}

/// Tells whether a trimmed line has a letter or a digit, and is not a row of a table.
pub fn is_prose(line: &str) -> bool {
    !line.starts_with('|') && line.contains(char::is_alphanumeric)
}

/// Returns the text of a heading of level 3 or deeper. In a note, the headings within a prompt or a
/// reply have those levels.
pub fn message_heading(line: &str) -> Option<&str> {
    line.strip_prefix("###")?.trim_start_matches('#').strip_prefix(' ')
}

/// Replaces each link to the web, or to a file by its absolute path, with its label.
pub fn without_links(line: &str) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((before, after)) = split_at_link_target(rest)
        && let Some((before, label)) = before.rsplit_once('[')
        && let Some((_, tail)) = after.split_once(')')
    {
        plain.extend([before, label]);
        rest = tail;
    }
    plain + rest
}

/// Splits a text at the `](` of its first link to the web or to an absolute path.
fn split_at_link_target(text: &str) -> Option<(&str, &str)> {
    let mut splits =
        text.match_indices("](").map(|(at, mark)| (&text[..at], &text[at + mark.len()..]));
    splits.find(|(_, target)| target.starts_with("http") || target.starts_with('/'))
}

/// Removes the `**` around bold text. A `**` opens bold text only if it is at the start of a word
/// and no `/` follows it, so `2**8` and `**/*.rs` stay.
fn without_bold(line: &str) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut rest = line;
    while let Some((before, after)) = rest.split_once("**")
        && let Some((bold, tail)) = after.split_once("**")
    {
        plain.push_str(before);
        let opens_a_word = !before.ends_with(|c: char| c.is_ascii_graphic() && c != '(')
            && !bold.starts_with([' ', '/'])
            && !bold.ends_with(' ');
        if opens_a_word {
            plain.push_str(bold);
            rest = tail;
        } else {
            plain.push_str("**");
            rest = after;
        }
    }
    plain + rest
}

#[cfg(test)]
#[test]
fn markup_goes_and_code_stays() {
    assert_eq!(plain_line(r"#### **Fixed** a **Vec\<T>** leak\"), "Fixed a Vec<T> leak");
    for line in ["2**8 or 2**9", "`**/*.rs` and `**/*.md`", "f(**a, **b)", "# a comment"] {
        assert_eq!(plain_line(line), line);
    }
}
