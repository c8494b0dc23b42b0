//! Tells who really sent a text that Claude Code, "the client" below, records as a user message.
//!
//! There are two clues: the record's `origin` field, and an XML-like element around the text, as in
//! `<teammate-message>…</teammate-message>`. A lead-in is a sentence that the client puts before
//! such an element, or at the start of its body.

use crate::session::Origin;
use crate::source::json::Json;
use crate::text::element::Element;

/// What a record says of its sender.
#[derive(Clone, PartialEq)]
pub enum RecordSender {
    /// The record says that the user typed the text.
    Human,
    /// The record names no sender that we know, so the text itself has to show who sent it.
    Unstated,
    /// The client, with instructions for the model such as a skill's text.
    Client,
    /// The user, through a chat app.
    Channel,
    /// Another agent, a scheduled task, a background task, or the client telling the model to go
    /// on.
    Other(Origin),
}

impl RecordSender {
    /// Reads a record's `origin` field. `is_meta` is the record's `isMeta` flag, which the client
    /// sets on messages that it hides from the user.
    pub fn of(origin: Json<'_>, is_meta: bool) -> Self {
        let [kind, name] = origin.pick(["kind", "name"]);
        match &*kind.bytes() {
            b"human" if !is_meta => Self::Human,
            b"channel" => Self::Channel,
            b"peer" => Self::Other(Origin::Agent(name.string())),
            b"coordinator" => Self::Other(Origin::Agent(kind.string())),
            b"task-notification" => Self::Other(Origin::Background(String::new())),
            b"auto-continuation" => Self::Other(Origin::Schedule(kind.string())),
            b"" | b"human" if is_meta => Self::Client,
            _ if is_meta => Self::Other(Origin::Agent(kind.string())),
            _ => Self::Unstated,
        }
    }
}

/// What one of the client's tags holds.
#[derive(Clone, Copy, PartialEq)]
enum TagContent {
    /// Background information for the model, such as the file that is open in the user's editor.
    /// The user's words may follow the element.
    Context,
    /// What a command or a hook printed.
    Output,
    /// The user's words from a chat app.
    Channel,
    /// Another agent's message.
    Agent,
    /// A scheduled task's prompt.
    Schedule,
    /// The notice that background work has ended.
    Background,
}

/// The client's tags. Each row has the tag's name, an attribute that the tag must have (if the name
/// alone is one that a user might type), and what the element holds. A name that ends in an
/// underscore matches every tag that starts with that name.
const CLIENT_TAGS: [(&str, Option<&str>, TagContent); 16] = [
    ("ide_", None, TagContent::Context),
    ("local-command-caveat", None, TagContent::Context),
    ("browser_instruction", None, TagContent::Context),
    ("browser", Some("tabGroupId"), TagContent::Context),
    ("terminal", Some("name"), TagContent::Context),
    ("bash-stdout", None, TagContent::Output),
    ("bash-stderr", None, TagContent::Output),
    ("user-prompt-submit-hook", None, TagContent::Output),
    ("channel", Some("source"), TagContent::Channel),
    ("teammate-message", None, TagContent::Agent),
    ("cross-session-message", None, TagContent::Agent),
    ("agent-message", None, TagContent::Agent),
    ("scheduled-task", Some("name"), TagContent::Schedule),
    ("task-notification", None, TagContent::Background),
    ("agent-notification", None, TagContent::Background),
    ("bash-notification", None, TagContent::Background),
];

const AGENT_LEAD_IN: &str = "Another Claude session sent a message";
const SCHEDULE_LEAD_IN: &str = "This is an automated run of a scheduled task.";
/// Agents send each other some messages as JSON objects, such as the assignment of a task. The
/// readable text of such a message is under these keys.
const JSON_TEXT_KEYS: [&str; 7] =
    ["subject", "summary", "description", "content", "planContent", "reason", "feedback"];

/// If `text` starts with one of the client's elements, returns what kind of content the element
/// holds, the element, and the text after it.
fn split_client_element(text: &str) -> Option<(TagContent, Element<'_>, &str)> {
    let (element, rest) = Element::split(text)?;
    for (tag, attribute, content) in CLIENT_TAGS {
        let has_name = element.tag == tag || (tag.ends_with('_') && element.tag.starts_with(tag));
        if has_name && attribute.is_none_or(|name| element.attribute(name).is_some()) {
            return Some((content, element, rest.trim_start()));
        }
    }
    None
}

/// Returns `text` without the [`TagContent::Context`] elements at its start.
pub fn without_context(mut text: &str) -> &str {
    while let Some((TagContent::Context, _, rest)) = split_client_element(text) {
        text = rest;
    }
    text
}

/// Returns the messages in a text, each with who sent it. Returns `None` if the user may have typed
/// or pasted the text into the client.
///
/// If messages are read from the client's elements, the text before and after those elements is the
/// client's advice to the model, and is dropped.
pub fn messages(text: &str, sender: &RecordSender) -> Option<Vec<(Origin, String)>> {
    let has_lead_in = matches!(sender, RecordSender::Channel | RecordSender::Other(_))
        || text.starts_with(AGENT_LEAD_IN);
    let mut rest = text;
    if has_lead_in
        && !text.starts_with('<')
        && let Some(line_end) = text.find("\n<")
    {
        rest = &text[line_end + 1..];
    }
    let Some((first, _, after_first)) = split_client_element(rest) else {
        return untagged_message(text, sender);
    };
    // A user may paste one of the client's elements to ask about it. The whole text then counts as
    // typed by the user.
    let is_pasted = match sender {
        // The desktop app records a scheduled task's prompt as sent by a human, so a lone
        // `<scheduled-task>` element is not a paste.
        RecordSender::Human => first != TagContent::Schedule || !after_first.is_empty(),
        // Text after the last element suggests a paste. The client itself puts text there only in a
        // message that has a lead-in, or after the notice of a background task.
        RecordSender::Unstated => {
            !has_lead_in && first != TagContent::Background && !text.ends_with('>')
        }
        _ => false,
    };
    if is_pasted {
        return None;
    }
    let mut messages = Vec::new();
    while let Some((content, element, after)) = split_client_element(rest) {
        messages.extend(tagged_message(content, &element, sender));
        rest = after;
    }
    Some(messages)
}

/// Works like [`messages`], for a text that has none of the client's elements at its start. The
/// client's own text gives no message, and a background task's gives one with no words.
fn untagged_message(text: &str, sender: &RecordSender) -> Option<Vec<(Origin, String)>> {
    match sender {
        RecordSender::Human | RecordSender::Unstated => None,
        RecordSender::Client => Some(Vec::new()),
        RecordSender::Channel => Some(vec![(Origin::User, text.to_owned())]),
        RecordSender::Other(origin @ Origin::Background(_)) => {
            Some(vec![(origin.clone(), String::new())])
        }
        RecordSender::Other(origin) => Some(vec![(origin.clone(), text.to_owned())]),
    }
}

/// Returns the sender and the text of the message in an element, or `None` if the element is not a
/// message. A background task's notice gets no text, and its summary goes into the `Origin`.
fn tagged_message(
    content: TagContent,
    element: &Element<'_>,
    sender: &RecordSender,
) -> Option<(Origin, String)> {
    match content {
        TagContent::Context | TagContent::Output => None,
        TagContent::Channel => Some((Origin::User, element.body.to_owned())),
        TagContent::Agent => {
            Some((Origin::Agent(agent_name(element, sender)), agent_words(element.body)))
        }
        TagContent::Schedule => {
            let name = element.attribute("name").unwrap_or_default();
            let task = match element.body.split_once("\n\n") {
                Some((lead_in, task)) if lead_in.starts_with(SCHEDULE_LEAD_IN) => task,
                _ => element.body,
            };
            Some((Origin::Schedule(name.to_owned()), task.to_owned()))
        }
        TagContent::Background => {
            let summary = element.field("summary").unwrap_or_default();
            Some((Origin::Background(summary.to_owned()), String::new()))
        }
    }
}

/// Returns the name of the agent that sent `element`, or an empty string if nothing names it.
fn agent_name(element: &Element<'_>, sender: &RecordSender) -> String {
    if let RecordSender::Other(Origin::Agent(name)) = sender
        && !name.is_empty()
    {
        return name.clone();
    }
    let name = element.attribute("teammate_id").or_else(|| element.attribute("from-name"));
    name.unwrap_or_default().to_owned()
}

/// Returns the readable text of an agent's message, whose `body` is plain text or a JSON object
/// with a `type`. Any other JSON counts as plain text.
fn agent_words(body: &str) -> String {
    let json = Json::parse(body.as_bytes());
    if !json.get("type").is_present() {
        return body.to_owned();
    }
    let words: Vec<_> = json.pick(JSON_TEXT_KEYS).into_iter().filter_map(Json::text).collect();
    words.join("\n\n")
}
