//! Who is behind a text that the client files under the user's name.
//!
//! The record's own origin decides where it has one. Otherwise the envelope around the text does.

use crate::session::Origin;
use crate::source::json::Json;
use crate::text::element::Element;

/// What a record says of its sender.
#[derive(Clone, PartialEq)]
pub enum Sender {
    Human,
    Unstated,
    /// Instructions for the model, such as a skill's text.
    Client,
    /// The user, through a chat app.
    Channel,
    Other(Origin),
}

impl Sender {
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

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// What an editor shows. The user's words may follow it.
    Context,
    /// What a command or a hook printed.
    Output,
    Channel,
    Agent,
    Schedule,
    Background,
}

/// Each known tag, the attribute that tells it from a tag that the user typed, and its role.
const ENVELOPES: [(&str, Option<&str>, Role); 16] = [
    ("ide_", None, Role::Context),
    ("local-command-caveat", None, Role::Context),
    ("browser_instruction", None, Role::Context),
    ("browser", Some("tabGroupId"), Role::Context),
    ("terminal", Some("name"), Role::Context),
    ("bash-stdout", None, Role::Output),
    ("bash-stderr", None, Role::Output),
    ("user-prompt-submit-hook", None, Role::Output),
    ("channel", Some("source"), Role::Channel),
    ("teammate-message", None, Role::Agent),
    ("cross-session-message", None, Role::Agent),
    ("agent-message", None, Role::Agent),
    ("scheduled-task", Some("name"), Role::Schedule),
    ("task-notification", None, Role::Background),
    ("agent-notification", None, Role::Background),
    ("bash-notification", None, Role::Background),
];

const AGENT_LEAD_IN: &str = "Another Claude session sent a message";
const SCHEDULE_LEAD_IN: &str = "This is an automated run of a scheduled task.";
/// Where agents' structured messages, such as an assignment, have words.
const WORDS_IN_JSON: [&str; 7] =
    ["subject", "summary", "description", "content", "planContent", "reason", "feedback"];

/// The known envelope that `text` opens with, and the text after it.
fn split(text: &str) -> Option<(Role, Element<'_>, &str)> {
    let (element, rest) = Element::split(text)?;
    let (.., role) = ENVELOPES.iter().find(|(tag, attribute, _)| {
        // A name that ends in an underscore stands for a family of tags.
        (element.tag == *tag || (tag.ends_with('_') && element.tag.starts_with(tag)))
            && attribute.is_none_or(|name| element.attribute(name).is_some())
    })?;
    Some((*role, element, rest.trim_start()))
}

/// Drops what the editor or the client put before the user's words in the same block.
pub fn without_context(mut text: &str) -> &str {
    while let Some((Role::Context, _, rest)) = split(text) {
        text = rest;
    }
    text
}

/// The messages in a text, each with its origin. `None` if it may be what the user typed here.
///
/// What stands around the envelopes is the client's advice to the model.
pub fn messages(text: &str, sender: &Sender) -> Option<Vec<(Origin, String)>> {
    let has_lead_in =
        matches!(sender, Sender::Channel | Sender::Other(_)) || text.starts_with(AGENT_LEAD_IN);
    let start = text.find("\n<").filter(|_| has_lead_in && !text.starts_with('<'));
    let Some(first) = split(&text[start.map_or(0, |at| at + 1)..]) else {
        return without_envelope(text, sender);
    };
    // Users paste envelopes in order to ask about them.
    let (role, _, after) = first;
    let is_pasted = match sender {
        // The desktop app files a scheduled task as the user's.
        Sender::Human => role != Role::Schedule || !after.is_empty(),
        // Without a lead-in, the client adds text of its own only after a background notice.
        Sender::Unstated => !has_lead_in && role != Role::Background && !text.ends_with('>'),
        _ => false,
    };
    if is_pasted {
        return None;
    }
    let envelopes = std::iter::successors(Some(first), |(.., rest)| split(rest));
    Some(envelopes.filter_map(|(role, element, _)| message(role, &element, sender)).collect())
}

fn without_envelope(text: &str, sender: &Sender) -> Option<Vec<(Origin, String)>> {
    let (origin, words) = match sender {
        Sender::Human | Sender::Unstated => return None,
        Sender::Client => return Some(Vec::new()),
        Sender::Channel => (Origin::User, text),
        Sender::Other(origin @ Origin::Background(_)) => (origin.clone(), ""),
        Sender::Other(origin) => (origin.clone(), text),
    };
    Some(vec![(origin, words.to_owned())])
}

fn message(role: Role, element: &Element<'_>, sender: &Sender) -> Option<(Origin, String)> {
    let name = |keys: &[&str]| {
        keys.iter().find_map(|key| element.attribute(key)).unwrap_or_default().to_owned()
    };
    let body = element.body;
    Some(match (role, sender) {
        (Role::Context | Role::Output, _) => return None,
        (Role::Channel, _) => (Origin::User, body.to_owned()),
        (Role::Agent, Sender::Other(Origin::Agent(stated))) if !stated.is_empty() => {
            (Origin::Agent(stated.clone()), agents_words(body))
        }
        (Role::Agent, _) => {
            (Origin::Agent(name(&["teammate_id", "from-name"])), agents_words(body))
        }
        (Role::Schedule, _) => {
            let task = body.split_once("\n\n").filter(|_| body.starts_with(SCHEDULE_LEAD_IN));
            (Origin::Schedule(name(&["name"])), task.map_or(body, |(_, task)| task).to_owned())
        }
        (Role::Background, _) => {
            let summary = element.field("summary").unwrap_or_default();
            (Origin::Background(summary.to_owned()), String::new())
        }
    })
}

fn agents_words(body: &str) -> String {
    let json = Json::parse(body.as_bytes());
    if !json.get("type").is_present() {
        return body.to_owned();
    }
    let words: Vec<_> = json.pick(WORDS_IN_JSON).into_iter().filter_map(Json::text).collect();
    words.join("\n\n")
}
