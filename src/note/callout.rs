//! Blockquotes and callouts around text that is already escaped.

pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + text.len() / 16 + 2);
    for line in text.split('\n') {
        quoted.extend([if line.is_empty() { ">" } else { "> " }, line, "\n"]);
    }
    quoted.pop();
    quoted
}

/// `head` is the callout's type, fold mark and title.
pub fn callout(head: &str, body: &str) -> String {
    if body.is_empty() {
        return quote(head);
    }
    // To a Markdown parser the title is a paragraph, which a line such as `---` would change.
    let starts_safely = body.starts_with(|c: char| c.is_alphabetic() || !c.is_ascii())
        || ["**", "1. ", "- ", "### ", "```"].iter().any(|start| {
            body.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
        });
    quote(&[head, if starts_safely { "\n" } else { "\n\n" }, body].concat())
}
