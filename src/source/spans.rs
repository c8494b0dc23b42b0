//! Finds the `<tag>…</tag>` spans that clients wrap their own text in.

use std::borrow::Cow;

use regex::{Captures, Regex};

/// Spans that can sit anywhere in a message. The second is our own recall digest.
const INJECTED: [&str; 2] = ["system-reminder", "sessnote-recall"];
/// Any more stay in the text, because each takes a search to its end.
const MOST_IDS: usize = 64;

/// How far a code span is followed in search of its end.
const LONGEST_SPAN: usize = 2048;

/// The text between the first `<tag>` and the last `</tag>`.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    Some(rest.rsplit_once(&format!("</{tag}>"))?.0)
}

/// A message less what the client put into it, trimmed. A span quoted as code is the writer's.
pub fn without_injected(text: &str) -> String {
    let mut kept = Cow::Borrowed(text);
    for tag in INJECTED.iter().filter(|tag| text.contains('<') && text.contains(*tag)) {
        let with_id = format!("<{tag} id=");
        let ids = text.split(&with_id).skip(1).filter_map(|rest| rest.split_once('>'));
        for id in ids.take(MOST_IDS).map(|(id, _)| format!(" id={id}")).chain([String::new()]) {
            let closing = Some(format!("</{tag}{id}>")).filter(|closing| text.contains(closing));
            let closing = closing.unwrap_or_else(|| format!("</{tag}>"));
            kept = Cow::Owned(strip(&kept, &format!("<{tag}{id}>"), &closing));
        }
    }
    kept.trim().to_owned()
}

/// Compiles a pattern that is written in the source.
pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the tests use every pattern")
}

/// Replaces each match that is not quoted as code. It stays if `replacement` gives `None`.
pub fn replace_outside_code(
    text: &str,
    pattern: &Regex,
    replacement: impl Fn(&Captures<'_>) -> Option<String>,
) -> String {
    let (mut code, mut at) = (CodeState::default(), 0);
    let replace = |found: &Captures<'_>| {
        let whole = found.get_match();
        code.advance(&text[at..whole.start()]);
        at = whole.end();
        let new = if code.in_fence || code.in_span { None } else { replacement(found) };
        new.unwrap_or_else(|| whole.as_str().to_owned())
    };
    pattern.replace_all(text, replace).into_owned()
}

fn strip(text: &str, open: &str, close: &str) -> String {
    let last_fence = text.rfind("```").max(text.rfind("~~~"));
    let mut kept = String::new();
    let mut code = CodeState::default();
    let (mut at, mut end) = (0, 0);
    while let Some(start) = text[at..].find(open).map(|found| at + found) {
        if end <= start {
            let Some(found) = text[start..].find(close) else { break };
            end = start + found + close.len();
        }
        code.advance(&text[at..start]);
        let rest = &text[start + open.len()..end];
        let line = || text[start..text.floor_char_boundary(start + LONGEST_SPAN)].lines().next();
        // The client puts a line end after a tag of its own that holds another.
        let is_unclosed = !rest.starts_with('\n') && rest.contains(open);
        let quoted = is_unclosed
            || (code.in_span && line().is_some_and(|line| line.contains('`')))
            || (code.in_fence && last_fence >= Some(end));
        let keep_to = if quoted { start + open.len() } else { start };
        kept.push_str(&text[at..keep_to]);
        at = if quoted { keep_to } else { end };
    }
    kept + &text[at..]
}

#[derive(Default)]
struct CodeState {
    in_fence: bool,
    in_span: bool,
}

impl CodeState {
    fn advance(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            let start = line.trim_start();
            self.in_fence ^= start.starts_with("```") || start.starts_with("~~~");
            let runs = line.split(|c| c != '`').filter(|run| !run.is_empty()).count();
            self.in_span = !line.ends_with('\n') && (self.in_span ^ (runs % 2 == 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            let spell = |text: &str| {
                text.replace("r>", "system-reminder>").replace("r id", "system-reminder id")
            };
            assert_eq!(without_injected(&spell(text)), spell(kept));
        }
    }
}
