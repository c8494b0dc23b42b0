//! Removes from a reply the markup that Codex's apps render, and keeps the words in that markup.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::source::spans;
use crate::text::element::Element;

/// This reply ends the turns that were imported from another agent.
pub const IMPORT_MARKER: &str = "<EXTERNAL SESSION IMPORTED>";

/// `key=value`, with or without quotes.
const ATTRIBUTE: &str = r#"([a-zA-Z_-]+)=(?:"((?:[^"\\]|\\.)*)"|'([^'\n]*)'|([^ \n"'}]+))"#;

pub fn clean(text: &str) -> String {
    let mut text = spans::without_injected(text);
    if text.contains('\u{e200}') {
        text = without_citations(&text);
    }
    if has_directive(&text) {
        text = without_directives(&text);
    }
    without_closing_elements(text.trim())
}

/// A citation is U+E200, its kind, each source after U+E202, and U+E201.
fn without_citations(text: &str) -> String {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        spans::pattern(r" ?\x{E200}[a-z]*cite\x{E202}[^\x{E200}\x{E201}\n]*\x{E201}")
    });
    CITATION.replace_all(text, "").into_owned()
}

/// Tells whether `:name{` occurs. With this quick test, most replies need no regex to be compiled.
fn has_directive(text: &str) -> bool {
    text.match_indices('{').any(|(at, _)| {
        let before = text[..at].trim_end_matches(|c: char| c.is_ascii_lowercase() || c == '-');
        before.len() < at && before.ends_with(':')
    })
}

/// Replaces `::name{key=value}` with the words in it, if it has any.
fn without_directives(text: &str) -> String {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        spans::pattern(&format!(
            r"(?m)(?:^ *| )(?:::+[a-z][a-z-]*|:codex-[a-z-]+)\{{((?:{ATTRIBUTE}[ ,\n]*)*)\}}"
        ))
    });
    spans::replace_outside_code(text, &DIRECTIVE, directive_words)
}

fn directive_words(directive: &Captures<'_>) -> Option<String> {
    let attributes = &directive[1];
    // With nothing between its braces and no hyphen, it may be a CSS rule such as `::before{}`.
    if attributes.is_empty() && !directive[0].contains('-') {
        return None;
    }
    Some(list_item(attributes))
}

/// Returns the words of a review comment, a notice or a link, as a list item.
fn list_item(attributes: &str) -> String {
    let mut pieces = Vec::new();
    if let Some(title) = attribute(attributes, "title") {
        pieces.push(format!("**{title}**"));
    }
    if let Some(file) = attribute(attributes, "file") {
        pieces.push(match attribute(attributes, "start") {
            Some(line) => format!("`{file}:{line}`"),
            None => format!("`{file}`"),
        });
    }
    for key in ["body", "summary", "reason", "prompt", "url"] {
        pieces.extend(attribute(attributes, key));
    }
    if pieces.is_empty() { String::new() } else { format!("\n- {}", pieces.join(" ")) }
}

fn attribute(attributes: &str, key: &str) -> Option<String> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| spans::pattern(ATTRIBUTE));
    let pair = PAIR.captures_iter(attributes).find(|pair| &pair[1] == key)?;
    // The value is in whichever group stands for its kind of quotes.
    let value = pair.iter().skip(2).flatten().next()?;
    Some(value.as_str().replace("\\\"", "\""))
}

/// Removes the elements that can end a reply: a list of sources, and the `<heartbeat>` result of a
/// scheduled run. The heartbeat's message is for the user, so it is kept.
fn without_closing_elements(mut text: &str) -> String {
    if let Some((before, _)) = closing_element(text, "oai-mem-citation") {
        text = before;
    }
    let Some((before, verdict)) = closing_element(text, "heartbeat") else {
        return text.trim().to_owned();
    };
    let message = verdict.field("message").filter(|message| !before.contains(message));
    format!("{}\n\n{}", before.trim(), message.unwrap_or_default()).trim().to_owned()
}

/// Returns the element with this tag that ends a text, and the text before it.
fn closing_element<'a>(text: &'a str, tag: &str) -> Option<(&'a str, Element<'a>)> {
    let (before, element, after) = Element::find(text, tag)?;
    if after.trim().is_empty() { Some((before, element)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_words_stay() {
        for (text, words) in [
            ("Done.\n\n::git-stage{cwd=\"/a}\"}\n::git-push{cwd=/a branch='x'}", "Done."),
            ("Done. ::archive-thread{}", "Done."),
            (
                r#"::code-comment{title="Off by one" body="Say \"file=x\"." file="a.rs" start=3 end=4}"#,
                "- **Off by one** `a.rs:3` Say \"file=x\".",
            ),
            ("Yes \u{e200}cite\u{e202}turn0\u{e202}turn1\u{e201}, it is.", "Yes, it is."),
            ("<heartbeat decision=\"NOTIFY\" message=\"It passed.\"/>", "It passed."),
            ("It passed.\n<heartbeat><message>It passed.</message></heartbeat>", "It passed."),
        ] {
            assert_eq!(clean(text), words);
        }
    }

    #[test]
    fn code_that_looks_like_markup_stays() {
        for text in [
            "```\n::git-commit{cwd=\"/a\"}\n```",
            "Write ` ::git-commit{cwd=\"/a\"}` there.",
            "Use a::b{c=1}, or ::before{} and ::first-line{color:red}.",
            "A `<heartbeat>x</heartbeat>` keeps it alive.",
        ] {
            assert_eq!(clean(text), text);
        }
    }
}
