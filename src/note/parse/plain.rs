//! A note's Markdown as it should read outside Obsidian.

use super::blocks::{Fence, split_callout};
use crate::note::escape::{JOINER, unescape};
use crate::text;

/// A gist ends with the first sentence that takes it past this many bytes.
const ENOUGH: usize = 80;

/// The line without its escapes, heading marks, bold marks and hard line break.
pub fn plain_line(line: &str) -> String {
    let line = line.trim_end().trim_end_matches('\\');
    unescape(&without_bold(heading(line).unwrap_or(line)))
}

/// Whole blocks without escapes or callout syntax. Code stays as it is, and a callout is indented.
pub fn plain_text(markdown: &str) -> String {
    indented_text(markdown, 0)
}

fn indented_text(markdown: &str, depth: usize) -> String {
    const DEEPEST: usize = 8;
    let (mut plain, mut fence) = (Vec::new(), Fence::default());
    let mut lines = markdown.lines().peekable();
    while let Some(line) = lines.next() {
        if fence.holds(line) {
            plain.push(line.replace(JOINER, ""));
        } else if let Some(title) =
            line.strip_prefix("> ").and_then(split_callout).filter(|_| depth < DEEPEST)
        {
            let content = std::iter::from_fn(|| lines.next_if(|line| line.starts_with('>')));
            let content: Vec<_> =
                content.map(|l| l[1..].strip_prefix(' ').unwrap_or(&l[1..])).collect();
            let content = indented_text(&content.join("\n"), depth + 1);
            plain.push(plain_line(title));
            plain.extend(
                content.trim().lines().map(|line| format!("  {line}").trim_end().to_owned()),
            );
        } else {
            let tool_line = line.strip_prefix("> ").filter(|l| super::ToolLine::parse(l).is_some());
            plain.push(plain_line(tool_line.unwrap_or(line)));
        }
    }
    plain.join("\n")
}

/// The lines that are neither code, nor a table, nor a rule.
pub(super) fn prose(markdown: &str) -> impl Iterator<Item = &str> {
    let mut fence = Fence::default();
    let lines = markdown.lines().filter(move |line| !fence.holds(line)).map(str::trim);
    lines.filter(|line| is_prose(line))
}

fn is_prose(line: &str) -> bool {
    !line.starts_with('|') && line.contains(char::is_alphanumeric)
}

/// The first sentences of a reply or a plan that say something, on one plain line.
pub fn gist(markdown: &str, limit: usize) -> String {
    let mut gist = String::new();
    let mut fence = Fence::default();
    for line in without_musing(markdown).lines() {
        let (is_code, line) = (fence.holds(line), line.trim());
        if (is_code || line.starts_with('|')) && gist.ends_with(':') {
            // The colon introduced code or a table, which is left out, so end the sentence here.
            gist.replace_range(gist.len() - 1.., ".");
        }
        if is_code || !is_prose(line) || heading(line).is_some() {
            continue;
        }
        let item = list_item(line);
        let line = without_links(&plain_line(item.unwrap_or(line).trim_start_matches("> ")));
        for (index, sentence) in text::sentences(&line).enumerate() {
            if gist.len() >= ENOUGH.max(limit * 2 / 5) && !gist.ends_with(':') {
                return shorten(&gist, limit);
            }
            // A question after a statement is only an offer to go on.
            let is_offer = gist.ends_with(['.', '。']) && sentence.ends_with(['?', '？']);
            if !is_offer && !text::is_narration(sentence) {
                let runs_on = index == 0 && !gist.ends_with(['.', ':', '!', '?', '。', ',']);
                let gap = if runs_on && item.is_some() { "; " } else { " " };
                gist.extend([
                    if gist.is_empty() || gist.ends_with('。') { "" } else { gap },
                    sentence,
                ]);
            }
        }
    }
    shorten(gist.trim_end_matches(':'), limit)
}

/// Some models open a reply by thinking aloud, between tags.
fn without_musing(reply: &str) -> &str {
    let musing = reply.strip_prefix("\\<thinking>");
    musing.and_then(|rest| rest.split_once("</thinking>")).map_or(reply, |(_, said)| said)
}

/// Closes a code span that the cut has left open.
fn shorten(line: &str, limit: usize) -> String {
    let short = text::shorten(line, limit);
    let is_open = short.ends_with('…') && !short.matches('`').count().is_multiple_of(2);
    if is_open { format!("{}`…", short.trim_end_matches('…')) } else { short }
}

/// A message's headings start at level 3.
pub(super) fn heading(line: &str) -> Option<&str> {
    line.strip_prefix("###")?.trim_start_matches('#').strip_prefix(' ')
}

fn list_item(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ");
    line.strip_prefix("- ").or(line.strip_prefix("* ")).or(numbered)
}

/// Keeps each link's label.
fn without_links(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("](http")
        && let Some((before, label)) = before.rsplit_once('[')
        && let Some((_, tail)) = after.split_once(')')
    {
        plain.extend([before, label]);
        rest = tail;
    }
    plain + rest
}

/// Only a pair that opens a word is bold, so `2**8` and `**/*.rs` stay.
fn without_bold(mut rest: &str) -> String {
    let mut plain = String::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once("**")
        && let Some((bold, tail)) = after.split_once("**")
    {
        plain.push_str(before);
        let opens_a_word = !before.ends_with(|c: char| c.is_ascii_graphic() && c != '(')
            && !bold.starts_with([' ', '/'])
            && !bold.ends_with(' ');
        plain.push_str(if opens_a_word { bold } else { "**" });
        rest = if opens_a_word { tail } else { after };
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

#[cfg(test)]
#[test]
fn a_gist_is_what_is_left_without_narration_headings_and_code() {
    let reply = "Perfect! Let me sum up:\n\n### Summary\n\n```\ncode\n```\n\nTwo fixes:\n\
                 - **lock** in [the docs](https://example.com)\n- retry\n";
    assert_eq!(gist(reply, 200), "Two fixes: lock in the docs; retry");
}
