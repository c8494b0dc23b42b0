//! Separates what the user typed from the text that Codex's apps add to the same message.
//!
//! Such a message has up to three sections: the context (open files, selected text, the user's
//! comments on a diff), a heading such as `## My request:`, and the request that the user typed.

use std::sync::LazyLock;

use regex::Regex;

use crate::session::{Origin, Part, Question};
use crate::source::json::Json;
use crate::source::spans;
use crate::text::element::Element;
use crate::text::one_line;

/// The headings that end the context and start the request.
const REQUEST_HEADINGS: [&str; 2] = ["## My request for Codex:", "## My request:"];
/// The known ways in which an app's context starts. The list may be incomplete.
const CONTEXT_STARTS: [&str; 11] = [
    "# Context from my IDE setup:",
    "# Files mentioned by the user:",
    "# Applications mentioned by the user:",
    "# Selected text:",
    "# In app browser:",
    "# Chrome tabs:",
    "# Failing PR checks:",
    "# Diff comments:",
    "# Browser comments:",
    "# Response annotations:",
    "<response-annotations>",
];
/// Within the context, each of the user's comments starts with one of these headings.
const COMMENT_HEADINGS: [&str; 3] = ["## Comment ", "## User Comment ", "## Requested annotation "];
/// After the request, the apps describe each comment's screenshot in a line that starts this way.
const IMAGE_CAPTION: &str = "\nThe next image ";

/// A message that Codex records as the user's, although a scheduled task may have sent it.
#[derive(Default)]
pub struct UserInput {
    /// Who sent the message: the user or a scheduled task.
    pub origin: Origin,
    pub parts: Vec<Part>,
    /// The user's answers to questions that the agent asked earlier and did not wait for.
    pub answers: Vec<Question>,
}

impl UserInput {
    /// Parses a message. Of the context, only the user's comments are kept. But a context that has
    /// no comments and is not recognised as an app's is kept whole, as pasted text.
    pub fn read(text: &str) -> Self {
        let mut input = Self::default();
        let text = spans::without_injected(text);
        let text = input.take_leading_elements(&text);
        let Some((context, request_heading, mut request)) = split_at_request(text) else {
            input.add_text(text);
            return input;
        };
        let mut comments = comments(context);
        comments.extend(annotations(context));
        if !comments.is_empty() {
            request = request.split(IMAGE_CAPTION).next().unwrap_or_default();
        } else if !is_known_context(context, request_heading) {
            input.parts.push(Part::Paste(context.trim().to_owned()));
        }
        let request = input.take_leading_elements(request.trim());
        input.add_text(request);
        input.parts.extend(comments.into_iter().map(Part::Text));
        input
    }

    /// Tells whether there is nothing to show. A scheduled task's message is shown even with no
    /// text.
    pub fn is_empty(&self) -> bool {
        self.origin == Origin::User && self.parts.is_empty() && self.answers.is_empty()
    }

    /// Consumes the XML elements that the apps put at the start of `text`, and returns the rest. A
    /// scheduled task's prompt and the user's answers are stored in `self`, and a browser's context
    /// is dropped. A prompt or answers in an unexpected form stay in the text, since the user may
    /// have pasted them.
    fn take_leading_elements<'a>(&mut self, mut text: &'a str) -> &'a str {
        while let Some((element, rest)) = Element::split(text) {
            let rest = rest.trim_start();
            match element.tag {
                "in-app-browser-context" => {}
                // A heartbeat is the message that a scheduled task sends.
                "heartbeat"
                    if rest.is_empty()
                        && let Some(name) = element.field("automation_id") =>
                {
                    self.origin = Origin::Schedule(name.to_owned());
                    self.add_text(element.field("instructions").unwrap_or_default());
                }
                "send_user_message_question_reply" if let Some(answers) = answers(element.body) => {
                    self.answers.extend(answers);
                }
                _ => break,
            }
            text = rest;
        }
        text
    }

    fn add_text(&mut self, words: &str) {
        if !words.is_empty() {
            self.parts.push(Part::Text(without_skill_links(words)));
        }
    }
}

/// Returns the context, the request's heading and the request, or `None` if `text` lacks that form.
fn split_at_request(text: &str) -> Option<(&str, &str, &str)> {
    if !text.starts_with(['#', '<']) {
        return None;
    }
    for (start, _) in text.match_indices("## My request") {
        let (context, rest) = text.split_at(start);
        let is_on_own_line = context.is_empty() || context.ends_with('\n');
        if is_on_own_line
            && let Some(line) = REQUEST_HEADINGS.iter().find(|it| rest.starts_with(*it))
        {
            return Some((context, line, &rest[line.len()..]));
        }
    }
    None
}

/// Tells whether `context` is empty or looks like an app's. If `request_heading` names Codex, which
/// a user is unlikely to type, it is enough that the context starts with any top-level heading.
fn is_known_context(context: &str, request_heading: &str) -> bool {
    context.is_empty()
        || CONTEXT_STARTS.iter().any(|start| context.starts_with(start))
        || (request_heading == REQUEST_HEADINGS[0] && context.starts_with("# "))
}

/// Returns the comments that the user wrote on a diff or a web page. A comment's file and line
/// numbers are appended to it if the context gives both.
fn comments(context: &str) -> Vec<String> {
    let mut lines = context.lines().peekable();
    let mut comments = Vec::new();
    while lines.any(is_comment_heading) {
        let mut file = None;
        let mut numbers = None;
        let mut comment_lines = Vec::new();
        for line in lines.by_ref() {
            file = file.or(line.strip_prefix("File: "));
            numbers = numbers.or(line.strip_prefix("Lines: "));
            if let Some(first) = line.strip_prefix("Comment:") {
                comment_lines.push(first);
                break;
            }
        }
        while let Some(line) = lines.next_if(|line| !ends_comment(line)) {
            comment_lines.push(line);
        }
        let mut comment = comment_lines.join("\n").trim().to_owned();
        if comment.is_empty() {
            continue;
        }
        if let (Some(file), Some(numbers)) = (file, numbers) {
            comment += &format!("\n\n↳ `{file}:{numbers}`");
        }
        comments.push(comment);
    }
    comments
}

fn is_comment_heading(line: &str) -> bool {
    COMMENT_HEADINGS.iter().any(|heading| line.starts_with(heading))
}

/// Tells whether `line` starts the next comment or the next section of the context.
fn ends_comment(line: &str) -> bool {
    is_comment_heading(line)
        || (line.starts_with("# ") && line.trim_end().ends_with(':'))
        || line.starts_with("<in-app-browser-context")
        || CONTEXT_STARTS.iter().any(|start| line.starts_with(start))
}

/// Returns the user's remarks on passages of an earlier reply, each followed by its passage.
fn annotations(context: &str) -> Vec<String> {
    let list = spans::inside(context, "response-annotations").unwrap_or_default();
    let mut annotations = Vec::new();
    for item in Json::parse(list.as_bytes()).items() {
        let [passage, words] = item.pick(["text", "annotation"]);
        let Some(mut annotation) = words.text() else { continue };
        if let Some(passage) = passage.text() {
            annotation += &format!("\n\n↳ “{}”", one_line(&passage));
        }
        annotations.push(annotation);
    }
    annotations
}

/// Reads one answered question or a list of them. Returns `None` if the text is anything else.
fn answers(json: &str) -> Option<Vec<Question>> {
    let json = Json::parse(json.as_bytes());
    let items = if json.is_object() { vec![json] } else { json.items() };
    let mut answers = Vec::new();
    for item in items {
        let [text, answer] = item.pick(["question", "answer"]);
        answers.push(Question::answered(text.text()?, answer.text()?));
    }
    if answers.is_empty() { None } else { Some(answers) }
}

/// Turns `[$name](…/SKILL.md)` back into `$name`. Codex's prompt editor makes that link when the
/// user picks a skill.
fn without_skill_links(words: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| spans::pattern(r"\[(\$[^\] \n]+)\]\([^\]\n]*SKILL\.md>?\)"));
    if !words.contains("[$") {
        return words.to_owned();
    }
    spans::replace_outside_code(words, &LINK, |link| Some(link[1].to_owned()))
}
