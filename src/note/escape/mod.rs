//! Escapes conversation text so that it does not "act" in Obsidian. To act is to be read as a tag,
//! a link into the vault, an embed, a task, HTML or plugin code. Ordinary Markdown still renders.
//!
//! Each message is parsed on its own. The module `blocks` repairs its block structure, such as an
//! unclosed code fence. `prose` escapes what would act outside code, and `code` breaks up the few
//! things that act inside code too. Only what would act is changed, because Obsidian's search
//! matches a note's raw Markdown, where an added backslash can hide a match.

mod blocks;
mod code;
mod layout;
mod lookahead;
mod prose;
mod tabs;
mod undo;

use std::borrow::Cow;

use self::layout::Layout;
use self::prose::TextExtent;
pub use self::undo::{split_code_span, unescape};
use super::labels::{ASSISTANT_HEADING, USER_HEADING};
use crate::config::Style;
use crate::session::{SessionCommit, pull_request_number};
use crate::text;

/// U+2060 WORD JOINER is invisible. It breaks up syntax where Markdown has no escape, as in code.
pub const JOINER: char = '\u{2060}';

/// What becomes of a message's headings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Headings {
    /// The headings stay headings, but at level 3 or deeper, under the note's heading for each
    /// speaker.
    Demote,
    /// The headings become plain text. This suits a prompt, in which what looks like a heading is
    /// mostly a `#` comment in a pasted script.
    Escape,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Escaper {
    /// The vault uses the Dataview plugin, which reads `key:: value` as a field, and code that
    /// starts with `=` as a query.
    pub dataview: bool,
    /// The result goes into a blockquote, whose `> ` shifts the tab stops.
    pub quoted: bool,
}

impl Escaper {
    pub fn new(style: &Style) -> Self {
        Self { dataview: style.dataview, quoted: false }
    }

    /// Returns an escaper for text that goes into a blockquote or a callout.
    pub fn within_quote(self) -> Self {
        Self { quoted: true, ..self }
    }

    /// Escapes a whole message. No block in the result, such as a code fence, is left open. A
    /// message that is too long or too deeply nested to repair is returned as one code block.
    pub fn message(self, text: &str, headings: Headings) -> String {
        let text = text.trim();
        if is_plain(text) {
            return text.to_owned();
        }
        match blocks::repair(text, headings, self.quoted) {
            Some((text, layout)) => {
                let escaped = prose::escape(&text, &layout, TextExtent::Message, self.dataview);
                code::break_templates_and_markers(escaped)
            }
            None => self.fenced(text, "text"),
        }
    }

    /// Escapes text that will share a paragraph with other text, and puts it on one line. Its code
    /// spans still render as code, but its emphasis, Markdown links and HTML are shown literally.
    pub fn inline(self, text: &str) -> String {
        let mut text = text::one_line(text);
        // A final URL that was cut short goes into a code span, so that it does not become a broken
        // link. That is not done if the text has a backtick, which could pair with the new ones.
        let last_word = text.rfind(' ').map_or(0, |space| space + 1);
        if text.ends_with('…') && text[last_word..].contains("://") && !text.contains('`') {
            text.insert(last_word, '`');
            text.push('`');
        }
        // Text with no ASCII punctuation but these marks cannot act in the middle of a line.
        if text.bytes().all(|b| !b.is_ascii_punctuation() || b",.-'\"/?;+@".contains(&b)) {
            return text;
        }
        // A dummy word is put in front, and removed again below, so that the parser does not take
        // the start of the text for a heading, a list or other block syntax.
        let text = format!("x {text}");
        let mut escaped =
            prose::escape(&text, &Layout::of_line(&text), TextExtent::Fragment, self.dataview);
        code::break_templates_and_markers(escaped.split_off("x ".len()))
    }

    /// Formats a commit that is given as `<hash> <subject>`: the hash as code, and the subject as
    /// escaped text.
    pub fn commit(self, commit: &str) -> String {
        let (hash, subject) = SessionCommit::split_entry(commit);
        self.code_and_words(hash, subject)
    }

    /// Returns `code` as a code span, followed by the escaped `words`, as in `` `/model` opus ``.
    pub fn code_and_words(self, code: &str, words: &str) -> String {
        format!("{} {}", self.span(code), self.inline(words)).trim_end().to_owned()
    }

    /// Makes a link such as `[#12](url)` to a pull request. If the URL has no number, is not HTTPS
    /// or has unusual characters, it is returned as escaped text instead.
    pub fn pull_request(self, url: &str) -> String {
        let is_plain = url.starts_with("https://")
            && url.bytes().all(|b| b.is_ascii_alphanumeric() || b":/._-".contains(&b));
        match pull_request_number(url).filter(|_| is_plain) {
            Some(number) => format!("[#{number}]({url})"),
            None => self.inline(url),
        }
    }

    /// Makes a code span, on one line. Blank text gives an empty string.
    pub fn span(self, text: &str) -> String {
        let text = if text.contains('\n') {
            Cow::Owned(text::one_line(text))
        } else {
            Cow::Borrowed(text.trim())
        };
        if text.is_empty() {
            return String::new();
        }
        // Most spans are paths and names, in which nothing needs escaping.
        if !self.dataview && memchr::memchr3(b'`', b'<', b'$', text.as_bytes()).is_none() {
            return ["`", &text, "`"].concat();
        }
        let ticks = "`".repeat(longest_run_of_backticks(&text) + 1);
        let pad = if text.starts_with('`') || text.ends_with('`') { " " } else { "" };
        let mut span = String::with_capacity(text.len() + 2);
        code::push_span(
            &mut span,
            &[&ticks, pad, &text, pad, &ticks].concat(),
            self.dataview,
            true,
        );
        code::break_templates_and_markers(span)
    }

    /// Makes a code block, whose fence is longer than any run of backticks in the text.
    pub fn fenced(self, text: &str, language: &str) -> String {
        let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
        let mut block = format!("{fence}{language}\n");
        let content_start = text.len() - text.trim_start().len();
        code::push_block(&mut block, text, Some(content_start), self.dataview);
        code::break_templates_and_markers(format!("{block}\n{fence}"))
    }
}

/// Makes the link `[[target|alias]]`. Backslash escapes do not work inside such a link, so each
/// character of `alias` that could act there is replaced by a space. If that leaves a blank alias,
/// the link is `[[target]]`.
pub fn wikilink(target: &str, alias: &str) -> String {
    let alias = text::one_line(&alias.replace(['[', ']', '|', '<', '>', '%', '$', '`', '\\'], " "));
    if alias.is_empty() { format!("[[{target}]]") } else { format!("[[{target}|{alias}]]") }
}

/// Tells whether a quick scan shows that nothing in a text can act, so that it needs no parsing.
fn is_plain(text: &str) -> bool {
    // `fold` is used in place of `any`, because the compiler vectorises a loop that has no early
    // exit.
    let has_special_byte = text.bytes().fold(false, |found, byte| found | needs_the_parser(byte));
    // `::` may be a Dataview field. A line that ends in a hyphen may be a `---`, which makes a
    // heading of the line above it.
    !has_special_byte
        && !text.contains("::")
        && !text.lines().any(|line| line.trim_end().ends_with('-'))
}

fn needs_the_parser(byte: u8) -> bool {
    matches!(
        byte,
        b'`' | b'~' | b'<' | b'>' | b'[' | b'#' | b'$' | b'%' | b'=' | b'^' | b'&' | b'\t'
    )
}

/// Returns the offset at which the line that holds `at` starts.
fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |newline| newline + 1)
}

/// Tells whether a byte can be part of what precedes a line's first word: indentation, the `>` of a
/// quote, or a list marker such as `-` or `1.`.
fn is_container_mark(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'>' | b'-' | b'*' | b'+' | b'.' | b')' | b'0'..=b'9')
}

fn longest_run_of_backticks(text: &str) -> usize {
    if !text.contains('`') {
        return 0;
    }
    text.as_bytes().split(|&b| b != b'`').map(<[u8]>::len).max().unwrap_or(0)
}

/// Tells whether a heading with this text would be mistaken for one of the note's own headings that
/// name the speaker, such as `## 🧑 User`.
fn names_a_speaker(text: &str) -> bool {
    [USER_HEADING, ASSISTANT_HEADING]
        .iter()
        .any(|heading| text.starts_with(heading.trim_start_matches(['#', ' '])))
}

#[cfg(test)]
mod tests;
