//! Separates what the user typed from the text that Copilot CLI and VS Code add to a prompt.

use crate::session::{Kind, Origin, Part};
use crate::source::json::Json;
use crate::source::{Extras, spans, values};
use crate::text::element::{Element, opening_tag};

/// Copilot and VS Code add XML elements with these tags to a prompt, each at the start of a line.
const ADDED_TAGS: [&str; 5] =
    ["current_datetime", "reminder", "system_reminder", "attachments", "tagged_files"];
/// VS Code repeats the user's words in an element with one of these tags.
const REQUEST_TAGS: [&str; 2] = ["userRequest", "user_query"];

/// Reads the `data` of a `user.message` event as a prompt. An autopilot continuation gives a prompt
/// with no text. Any other message gives `None` if it is empty or if Copilot hides it from the
/// user, as it does a skill's text.
pub fn read(data: Json<'_>, extras: Extras) -> Option<Kind> {
    let [content, sent_to_model, source, is_autopilot, attachments] = data.pick([
        "content",
        "transformedContent",
        "source",
        "isAutopilotContinuation",
        "attachments",
    ]);
    // In autopilot mode, Copilot prompts the model to go on without waiting for the user.
    if is_autopilot.is_true() {
        return Some(Kind::Prompt(Origin::Schedule("autopilot".to_owned()), Vec::new()));
    }
    let origin = origin(&source.string())?;
    let mut text = content.prose();
    if text.trim().is_empty() {
        text = sent_to_model.prose();
    }
    let text = typed_words(&text);
    let mut parts = Vec::new();
    for json in attachments.items() {
        parts.extend(attachment(json, &text, extras));
    }
    if !text.is_empty() {
        parts.insert(0, Part::Text(text));
    }
    if parts.is_empty() { None } else { Some(Kind::Prompt(origin, parts)) }
}

/// Returns what the user typed, without VS Code's repetition of it or the text added for the model.
fn typed_words(message: &str) -> String {
    let message = spans::without_injected(message);
    let mut after_skills = message.as_str();
    while let Some((element, rest)) = Element::split(after_skills)
        && element.tag == "skill-context"
    {
        after_skills = rest.trim_start();
    }
    let mut text = after_skills.to_owned();
    for tag in ADDED_TAGS {
        if has_line_starting_with_tag(&text, tag) {
            text = spans::without_tag(&text, tag);
        }
    }
    for tag in REQUEST_TAGS {
        if has_line_starting_with_tag(&text, tag) {
            text = with_request_once(&text, tag);
        }
    }
    text.trim().to_owned()
}

/// Tells whether any line of `text` starts with the opening tag `<tag>`.
fn has_line_starting_with_tag(text: &str, tag: &str) -> bool {
    text.lines().any(|line| opening_tag(line) == Some(tag))
}

/// Removes the `<tag>` element, which holds the user's request, from `text`. If either the request
/// or the remaining text contains the other, returns the longer. Otherwise returns both.
fn with_request_once(text: &str, tag: &str) -> String {
    let request = spans::inside(text, tag).unwrap_or_default().trim();
    let rest = spans::without_tag(text, tag);
    let rest = rest.trim();
    if rest.contains(request) {
        rest.to_owned()
    } else if request.contains(rest) {
        request.to_owned()
    } else {
        format!("{rest}\n\n{request}")
    }
}

/// Returns who sent a message, or `None` if Copilot hides such messages. `source` is a word such as
/// `schedule`, which may be followed by a hyphen and an id.
fn origin(source: &str) -> Option<Origin> {
    match source.split_once('-').unwrap_or((source, "")) {
        ("" | "user" | "command", _) | ("autopilot", "objective") => Some(Origin::User),
        ("schedule" | "autopilot", _) => Some(Origin::Schedule(String::new())),
        ("agent", _) => Some(Origin::Agent(String::new())),
        _ => None,
    }
}

/// Reads an attached image or document. An image is always returned. Anything else gives `None` if
/// it is an editor's selection, if it has neither a name nor a URL, or if the prompt's `text`
/// already names it.
fn attachment(json: Json<'_>, text: &str, extras: Extras) -> Option<Part> {
    let [kind, name, url, media_type, data] =
        json.pick(["type", "displayName", "url", "mimeType", "data"]);
    if media_type.bytes().starts_with(b"image/") {
        if !extras.images || !data.is_present() {
            return Some(Part::Image(None));
        }
        return Some(Part::Image(values::image(&media_type.string(), &data.bytes())));
    }
    let name = name.text().or_else(|| url.text())?;
    if kind.is("selection") || text.contains(&name) { None } else { Some(Part::Document(name)) }
}
