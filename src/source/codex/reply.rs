//! Removes from a model's reply the markup that only Codex's apps can render: citations, directives
//! such as `::git-push{branch=main}`, and XML elements at the end. Text in the markup that is meant
//! for the user is kept.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::source::spans;
use crate::text::element::Element;

/// When Codex imports another agent's session, it adds a reply with this text after the last turn.
pub const IMPORT_MARKER: &str = "<EXTERNAL SESSION IMPORTED>";

/// A regex for `key=value`. Group 1 is the key. The value is in group 2 if it has double quotes, in
/// group 3 if it has single quotes, and in group 4 if it has none.
const ATTRIBUTE: &str = r#"([a-zA-Z_-]+)=(?:"((?:[^"\\]|\\.)*)"|'([^'\n]*)'|([^ \n"'}]+))"#;

pub fn without_markup(text: &str) -> String {
    let mut text = spans::without_injected(text);
    if text.contains('\u{e200}') {
        text = without_citations(&text);
    }
    if may_have_directive(&text) {
        text = without_directives(&text);
    }
    without_trailing_elements(text.trim())
}

/// Removes citations. A citation is U+E200, a kind such as `cite` or `filecite`, one or more
/// sources that each follow a U+E202, and finally U+E201.
fn without_citations(text: &str) -> String {
    static CITATION: LazyLock<Regex> = LazyLock::new(|| {
        spans::pattern(r" ?\x{E200}[a-z]*cite\x{E202}[^\x{E200}\x{E201}\n]*\x{E201}")
    });
    CITATION.replace_all(text, "").into_owned()
}

/// Tells whether the text contains something like `:name{`. This quick test spares most replies the
/// cost of compiling the regex for directives.
fn may_have_directive(text: &str) -> bool {
    text.match_indices('{').any(|(at, _)| {
        let before = text[..at].trim_end_matches(|c: char| c.is_ascii_lowercase() || c == '-');
        before.len() < at && before.ends_with(':')
    })
}

/// Replaces each directive, `::name{key=value}`, with a list item of its text for the user. A
/// directive with no such text is removed, and a directive that is quoted as code stays.
fn without_directives(text: &str) -> String {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        spans::pattern(&format!(
            r"(?m)(?:^ *| )(?:::+[a-z][a-z-]*|:codex-[a-z-]+)\{{((?:{ATTRIBUTE}[ ,\n]*)*)\}}"
        ))
    });
    spans::replace_outside_code(text, &DIRECTIVE, directive_replacement)
}

/// Returns the text that replaces a directive, or `None` to leave the match unchanged.
fn directive_replacement(directive: &Captures<'_>) -> Option<String> {
    let attributes = &directive[1];
    // A match with empty braces and no hyphen may be a CSS rule, such as `::before{}`.
    if attributes.is_empty() && !directive[0].contains('-') {
        return None;
    }
    Some(list_item(attributes))
}

/// Formats a directive's title, file, texts and URL as a Markdown list item. Returns an empty
/// string if `attributes` has none of them.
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
    // Only one of the three groups after the key has matched, depending on the value's quotes.
    let value = pair.iter().skip(2).flatten().next()?;
    Some(value.as_str().replace("\\\"", "\""))
}

/// Removes the XML elements that can end a reply: `<oai-mem-citation>`, which lists sources, and
/// `<heartbeat>`, the result of a scheduled run. The heartbeat's message is for the user, so it is
/// kept unless the reply already contains it.
fn without_trailing_elements(mut text: &str) -> String {
    if let Some((before, _)) = trailing_element(text, "oai-mem-citation") {
        text = before;
    }
    let Some((before, heartbeat)) = trailing_element(text, "heartbeat") else {
        return text.trim().to_owned();
    };
    let message = heartbeat.field("message").filter(|message| !before.contains(message));
    format!("{}\n\n{}", before.trim(), message.unwrap_or_default()).trim().to_owned()
}

/// If `text` ends with an element that has this tag, returns the text before it and the element.
fn trailing_element<'a>(text: &'a str, tag: &str) -> Option<(&'a str, Element<'a>)> {
    let (before, element, after) = Element::find(text, tag)?;
    if after.trim().is_empty() { Some((before, element)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_removed_and_its_text_is_kept() {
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
            assert_eq!(without_markup(text), words);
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
            assert_eq!(without_markup(text), text);
        }
    }
}
