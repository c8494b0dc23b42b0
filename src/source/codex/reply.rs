//! A reply without the markup that is there for Codex's apps to draw. Its words stay.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::source::spans;
use crate::text::element::Element;

/// Ends the turns that were imported from another agent.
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

/// A quick test that spares most replies the compiling of a pattern.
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
    let words = |directive: &Captures<'_>| {
        // With nothing between its braces, it may be a CSS rule.
        (!directive[1].is_empty() || directive[0].contains('-')).then(|| words_in(&directive[1]))
    };
    spans::replace_outside_code(text, &DIRECTIVE, words)
}

/// A review comment, a notice or a link, as a list item.
fn words_in(attributes: &str) -> String {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| spans::pattern(ATTRIBUTE));
    let value = |key: &str| {
        let pair = PAIR.captures_iter(attributes).find(|pair| &pair[1] == key)?;
        Some(pair.iter().skip(2).flatten().next()?.as_str().replace("\\\"", "\""))
    };
    let line = value("start").map(|line| format!(":{line}")).unwrap_or_default();
    let pieces = [
        value("title").map(|title| format!("**{title}**")),
        value("file").map(|file| format!("`{file}{line}`")),
        value("body"),
        value("summary"),
        value("reason"),
        value("prompt"),
        value("url"),
    ];
    let pieces: Vec<_> = pieces.into_iter().flatten().collect();
    if pieces.is_empty() { String::new() } else { format!("\n- {}", pieces.join(" ")) }
}

/// A reply can end in a heartbeat's verdict, whose message is for the user, or in a list of sources.
fn without_closing_elements(text: &str) -> String {
    let closing =
        |text, tag| Element::find(text, tag).filter(|(.., after)| after.trim().is_empty());
    let text = closing(text, "oai-mem-citation").map_or(text, |(before, ..)| before);
    let Some((before, verdict, _)) = closing(text, "heartbeat") else {
        return text.trim().to_owned();
    };
    let message = verdict.field("message").filter(|message| !before.contains(message));
    format!("{}\n\n{}", before.trim(), message.unwrap_or_default()).trim().to_owned()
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
