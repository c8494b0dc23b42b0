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
    /// What comes before the title: the type, a `-` if the callout starts collapsed, and any
    /// emoji. An example is `[!note]- 📎 `.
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

    /// Parses a callout. Returns `None` unless its first line starts with `opening`.
    pub fn parse(text: &'a str, opening: &'a str) -> Option<Self> {
        let title = unquote(text.lines().next()?).strip_prefix(opening.trim_end())?.trim();
        Some(Self { opening, title, content: content_of(text).into() })
    }
}

/// Tells whether the content starts in a way that is known to be safe directly below the title,
/// with no blank line between. A Markdown parser reads the title as a paragraph, and a next line
/// such as `---` would turn that paragraph into a heading.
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

/// Removes one leading `>` from a line, and the space after it.
pub fn unquote(line: &str) -> &str {
    let line = line.strip_prefix('>').unwrap_or(line);
    line.strip_prefix(' ').unwrap_or(line)
}

/// Returns the title, including any emoji, if the line opens a callout. The line must already be
/// without its `>`. `[!note]- Pasted text` gives `Pasted text`.
pub fn title_in(line: &str) -> Option<&str> {
    let (_, title) = line.strip_prefix("[!")?.split_once(']')?;
    Some(title.trim_start_matches(['-', '+', ' ']))
}

/// Returns the lines below a callout's title, each without its leading `>`. Empty lines at the
/// start are skipped.
pub fn content_of(callout: &str) -> String {
    let lines = callout.lines().skip(1).map(unquote).skip_while(|line| line.is_empty());
    lines.collect::<Vec<_>>().join("\n")
}
