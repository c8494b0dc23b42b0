//! Obsidian's callouts, which are blockquotes that open with a type and a title.
//!
//! ```text
//! > [!note]- 📎 Pasted text, 30 lines
//! > The content
//! ```

use std::borrow::Cow;

/// A callout whose title and content are already escaped.
#[derive(Debug, PartialEq)]
pub struct Callout<'a> {
    /// The type, the fold mark and our emoji, such as `[!note]- 📎 `.
    pub opening: &'a str,
    pub title: &'a str,
    pub content: Cow<'a, str>,
}

impl<'a> Callout<'a> {
    pub fn new(opening: &'a str, title: &'a str, content: &'a str) -> Self {
        Self { opening, title, content: content.into() }
    }

    pub fn print(&self) -> String {
        let gap = if self.content.is_empty() {
            ""
        } else if can_follow_a_paragraph(&self.content) {
            "\n"
        } else {
            "\n\n"
        };
        quote(&[self.opening, self.title, gap, &self.content].concat())
    }

    /// Parses a callout that has this opening.
    pub fn parse(text: &'a str, opening: &'a str) -> Option<Self> {
        let title = unquote(text.lines().next()?).strip_prefix(opening.trim_end())?.trim();
        Some(Self { opening, title, content: content_of(text).into() })
    }
}

/// Tells whether the content needs no blank line after the title. A Markdown parser takes the title
/// for a paragraph, which a next line such as `---` would turn into a heading.
fn can_follow_a_paragraph(content: &str) -> bool {
    if content.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii()) {
        return true;
    }
    ["**", "1. ", "- ", "### ", "```"].iter().any(|start| {
        content.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
    })
}

/// Makes a blockquote of a text.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + text.len() / 16 + 2);
    for line in text.split('\n') {
        let mark = if line.is_empty() { ">" } else { "> " };
        quoted.extend([mark, line, "\n"]);
    }
    quoted.pop();
    quoted
}

/// Removes one quote mark from a line.
pub fn unquote(line: &str) -> &str {
    let line = line.strip_prefix('>').unwrap_or(line);
    line.strip_prefix(' ').unwrap_or(line)
}

/// Returns all that follows the type and the fold mark, if the unquoted line opens a callout.
pub fn title_in(line: &str) -> Option<&str> {
    let (_, title) = line.strip_prefix("[!")?.split_once(']')?;
    Some(title.trim_start_matches(['-', '+', ' ']))
}

/// Returns what stands below a callout's title, as Markdown of its own.
pub fn content_of(callout: &str) -> String {
    let lines = callout.lines().skip(1).map(unquote).skip_while(|line| line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}
