//! Tells the user's words from what Codex's apps send along with them.

use std::sync::LazyLock;

use regex::Regex;

use crate::session::{Origin, Part, Question};
use crate::source::json::Json;
use crate::source::spans;
use crate::text::element::Element;

/// The apps put their context before one of these lines.
const REQUEST_LINES: [&str; 2] = ["## My request for Codex:", "## My request:"];
/// How that context is known to start.
const CONTEXT: [&str; 11] = [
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
const COMMENT_HEADINGS: [&str; 3] = ["## Comment ", "## User Comment ", "## Requested annotation "];
/// Describes the screenshot that comes with a comment.
const IMAGE_CAPTION: &str = "\nThe next image ";

#[derive(Clone, Copy)]
enum Role {
    Context,
    Heartbeat,
    Answers,
}

/// The envelopes that a message can open with.
const ENVELOPES: [(&str, Role); 3] = [
    ("in-app-browser-context", Role::Context),
    ("heartbeat", Role::Heartbeat),
    ("send_user_message_question_reply", Role::Answers),
];

#[derive(Default)]
pub struct Message {
    pub origin: Origin,
    pub parts: Vec<Part>,
    /// Answers to questions that the agent asked without waiting.
    pub answers: Vec<Question>,
}

impl Message {
    pub fn read(text: &str) -> Self {
        let mut message = Self::default();
        let text = spans::without_injected(text);
        let text = message.take_envelopes(&text);
        let Some((context, line, request)) = split_at_request(text) else {
            message.add(text);
            return message;
        };
        let comments = [comments(context), annotations(context)].concat();
        let is_known = context.is_empty()
            || CONTEXT.iter().any(|start| context.starts_with(start))
            || (line == REQUEST_LINES[0] && context.starts_with("# "))
            || !comments.is_empty();
        let caption = request.find(IMAGE_CAPTION).filter(|_| !comments.is_empty());
        let request = &request[..caption.unwrap_or(request.len())];
        message.parts.extend((!is_known).then(|| Part::Paste(context.trim().to_owned())));
        let request = message.take_envelopes(request.trim());
        message.add(request);
        message.parts.extend(comments.into_iter().map(Part::Text));
        message
    }

    pub fn is_empty(&self) -> bool {
        self.origin == Origin::User && self.parts.is_empty() && self.answers.is_empty()
    }

    /// Takes the known envelopes that `text` opens with, and returns the rest.
    fn take_envelopes<'a>(&mut self, mut text: &'a str) -> &'a str {
        while let Some((element, rest)) = Element::split(text)
            && let Some((_, role)) = ENVELOPES.iter().find(|(tag, _)| *tag == element.tag)
        {
            let rest = rest.trim_start();
            match role {
                Role::Context => {}
                Role::Heartbeat
                    if rest.is_empty()
                        && let Some(name) = element.field("automation_id") =>
                {
                    self.origin = Origin::Schedule(name.to_owned());
                    self.add(element.field("instructions").unwrap_or_default());
                }
                Role::Answers if let Some(answers) = answers(element.body) => {
                    self.answers.extend(answers);
                }
                // The user has pasted it, or its form has changed.
                Role::Heartbeat | Role::Answers => break,
            }
            text = rest;
        }
        text
    }

    fn add(&mut self, words: &str) {
        if !words.is_empty() {
            self.parts.push(Part::Text(without_skill_links(words)));
        }
    }
}

/// The context, the line that ends it, and the request.
fn split_at_request(text: &str) -> Option<(&str, &str, &str)> {
    let mut starts = text.match_indices("## My request").map(|(at, _)| text.split_at(at));
    starts.find_map(|(context, rest)| {
        let line = REQUEST_LINES.into_iter().find(|line| rest.starts_with(line))?;
        let is_on_own_line = context.is_empty() || context.ends_with('\n');
        (is_on_own_line && text.starts_with(['#', '<']))
            .then(|| (context, line, &rest[line.len()..]))
    })
}

/// What the user typed on a diff or a page, each with the lines that it is about.
fn comments(context: &str) -> Vec<String> {
    let is_comment_heading = |line: &str| COMMENT_HEADINGS.iter().any(|h| line.starts_with(h));
    let ends_comment = |line: &str| {
        is_comment_heading(line)
            || (line.starts_with("# ") && line.trim_end().ends_with(':'))
            || line.starts_with("<in-app-browser-context")
            || CONTEXT.iter().any(|start| line.starts_with(start))
    };
    let (mut lines, mut comments) = (context.lines().peekable(), Vec::new());
    while lines.any(is_comment_heading) {
        let (mut file, mut numbers, mut words) = (None, None, Vec::new());
        for line in lines.by_ref() {
            file = file.or(line.strip_prefix("File: "));
            numbers = numbers.or(line.strip_prefix("Lines: "));
            if let Some(first) = line.strip_prefix("Comment:") {
                words.push(first);
                break;
            }
        }
        words.extend(std::iter::from_fn(|| lines.next_if(|line| !ends_comment(line))));
        let place = file.zip(numbers).map(|(file, numbers)| format!("\n\n↳ `{file}:{numbers}`"));
        let words = words.join("\n");
        if !words.trim().is_empty() {
            comments.push(words.trim().to_owned() + &place.unwrap_or_default());
        }
    }
    comments
}

/// What the user typed on passages of an earlier reply, each with its passage.
fn annotations(context: &str) -> Vec<String> {
    let list = spans::inside(context, "response-annotations").unwrap_or_default();
    let annotation = |item: Json<'_>| {
        let [passage, words] = item.pick(["text", "annotation"]);
        let passage =
            passage.text().map(|text| format!("\n\n↳ “{}”", crate::text::one_line(&text)));
        Some(words.text()? + &passage.unwrap_or_default())
    };
    Json::parse(list.as_bytes()).items().into_iter().filter_map(annotation).collect()
}

fn answers(json: &str) -> Option<Vec<Question>> {
    let answered = |item: Json<'_>| {
        let [text, answer] = item.pick(["question", "answer"]);
        Some(Question { text: text.text()?, answer: Some(answer.text()?), ..Question::default() })
    };
    let json = Json::parse(json.as_bytes());
    let items = if json.is_object() { vec![json] } else { json.items() };
    items.into_iter().map(answered).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

/// The editor turns a picked `$skill` into a link to its file.
fn without_skill_links(words: &str) -> String {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| spans::pattern(r"\[(\$[^\] \n]+)\]\([^\]\n]*SKILL\.md>?\)"));
    if !words.contains("[$") {
        return words.to_owned();
    }
    spans::replace_outside_code(words, &LINK, |link| Some(link[1].to_owned()))
}
