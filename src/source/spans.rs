//! Finds and removes `<tag>…</tag>` spans in a message. A client, which is a coding agent's own
//! program, wraps the text that it adds to a message in such tags.

use std::borrow::Cow;

use regex::{Captures, Regex};

/// The tags of the spans that a client may insert anywhere in a message. `sessnote-recall` holds
/// the summary of earlier sessions that sessnote itself gives to the model.
const INJECTED_TAGS: [&str; 2] = ["system-reminder", "sessnote-recall"];
/// At most this many `<tag id=…>` spans are removed, because each takes a scan of the whole text.
const MAX_SPANS_WITH_ID: usize = 64;

/// The closing backtick of inline code is looked for within this many bytes.
const MAX_INLINE_CODE_BYTES: usize = 2048;

/// Returns the text between the first `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// Returns a message, trimmed and without the spans of `INJECTED_TAGS`. A span inside Markdown
/// code is kept.
pub fn without_injected(text: &str) -> String {
    let mut kept = Cow::Borrowed(text);
    if text.contains('<') {
        for tag in INJECTED_TAGS {
            if text.contains(tag) {
                kept = Cow::Owned(without_tag(&kept, tag));
            }
        }
    }
    kept.trim().to_owned()
}

/// Returns a text without its `<tag>…</tag>` spans. The opening tag may have an id, as in
/// `<tag id="1">`, and the closing tag may repeat that id.
pub fn without_tag(text: &str, tag: &str) -> String {
    let plain_closing = format!("</{tag}>");
    let mut kept = text.to_owned();
    for after_equals in text.split(&format!("<{tag} id=")).skip(1).take(MAX_SPANS_WITH_ID) {
        let Some((id, _)) = after_equals.split_once('>') else { continue };
        let own_closing = format!("</{tag} id={id}>");
        let closing = if text.contains(&own_closing) { &own_closing } else { &plain_closing };
        kept = strip(&kept, &format!("<{tag} id={id}>"), closing);
    }
    strip(&kept, &format!("<{tag}>"), &plain_closing)
}

/// Compiles a regex that is a constant of this program. Panics if the regex is invalid.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests use every pattern")
}

/// Replaces each match of `pattern` that is outside Markdown code with what `replacement` returns
/// for it. A match for which `replacement` returns `None` is left as it is.
pub fn replace_outside_code(
    text: &str,
    pattern: &Regex,
    replacement: impl Fn(&Captures<'_>) -> Option<String>,
) -> String {
    let mut code = CodeState::default();
    let mut scanned = 0;
    let replaced = pattern.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        code.advance(&text[scanned..whole.start()]);
        scanned = whole.end();
        let new = if code.in_fence || code.in_inline_code { None } else { replacement(found) };
        new.unwrap_or_else(|| whole.as_str().to_owned())
    });
    replaced.into_owned()
}

/// Removes each span from `open` to `close`, both included. A span is kept if its opening tag is
/// only mentioned in a sentence. It is also kept inside Markdown code, provided that a later
/// backtick or fence could close that code.
fn strip(text: &str, open: &str, close: &str) -> String {
    let last_fence = text.rfind("```").max(text.rfind("~~~"));
    let mut kept = String::new();
    let mut code = CodeState::default();
    let mut scanned = 0;
    let mut end = 0;
    while let Some(distance) = text[scanned..].find(open) {
        let start = scanned + distance;
        if end <= start {
            let Some(length) = text[start..].find(close) else { break };
            end = start + length + close.len();
        }
        code.advance(&text[scanned..start]);
        let after_open = start + open.len();
        let content = &text[after_open..end];
        // In `What is <tag> for? <tag>x</tag>`, the first tag is only mentioned: another opening
        // tag comes before the closing one. A client's span can contain its own opening tag too,
        // but then its content starts with a newline.
        let is_mentioned = !content.starts_with('\n') && content.contains(open);
        let is_quoted = (code.in_inline_code && has_backtick_in_line(&text[start..]))
            || (code.in_fence && last_fence >= Some(end));
        if is_mentioned || is_quoted {
            kept.push_str(&text[scanned..after_open]);
            scanned = after_open;
        } else {
            kept.push_str(&text[scanned..start]);
            scanned = end;
        }
    }
    kept + &text[scanned..]
}

/// Tells whether the first line of `text` has a backtick, which could close inline code. Only the
/// first `MAX_INLINE_CODE_BYTES` are searched.
fn has_backtick_in_line(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(MAX_INLINE_CODE_BYTES)];
    start.lines().next().is_some_and(|line| line.contains('`'))
}

/// Whether the text read so far ends inside a fenced code block, or inside inline code.
#[derive(Default)]
struct CodeState {
    in_fence: bool,
    in_inline_code: bool,
}

impl CodeState {
    /// Updates the state with the next piece of the text.
    fn advance(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            let start = line.trim_start();
            if start.starts_with("```") || start.starts_with("~~~") {
                self.in_fence = !self.in_fence;
            }
            let backtick_runs = line.split(|c| c != '`').filter(|run| !run.is_empty()).count();
            if line.ends_with('\n') {
                self.in_inline_code = false;
            } else if backtick_runs % 2 == 1 {
                self.in_inline_code = !self.in_inline_code;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Expands the tests' short tag name `r` to `system-reminder`.
    fn expand_tags(text: &str) -> String {
        text.replace("r>", "system-reminder>").replace("r id", "system-reminder id")
    }

    #[test]
    fn only_closed_spans_outside_code_are_dropped() {
        for (text, kept) in [
            ("<r>x</r>\nHello <r>y</r>there", "Hello there"),
            ("What is `<r>x</r>`?", "What is `<r>x</r>`?"),
            ("```\n<r>x</r>\n```", "```\n<r>x</r>\n```"),
            ("```\nopen fence\n<r>x</r>", "```\nopen fence"),
            ("a ` stray\n<r>`x`</r>", "a ` stray"),
            ("Is `<r>` a tag?\n<r>x</r>", "Is `<r>` a tag?"),
            ("What is <r> for? Keep it.\n<r>x</r>", "What is <r> for? Keep it."),
            ("Hi\n<r>\nA file names <r>.\n</r>", "Hi"),
            ("fix the ` char<r>x</r>", "fix the ` char"),
            ("never <r> closed", "never <r> closed"),
            ("<r id=\"1\">x</r></r id=\"1\">Hi<r id=\"2\">y</r id=\"2\">", "Hi"),
            ("Hi <r id=\"1\">x</r>", "Hi"),
        ] {
            assert_eq!(without_injected(&expand_tags(text)), expand_tags(kept));
        }
    }
}
