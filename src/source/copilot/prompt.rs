//! Tells the user's words from what the client and the editor send along with them.

use crate::session::{Kind, Origin, Part};
use crate::source::json::Json;
use crate::source::{Extras, spans, values};

/// Reads a `user.message`. `None` for one that the client hides too, such as a skill's text.
pub fn read(data: Json<'_>, extras: Extras) -> Option<Kind> {
    let [content, source, continues, attachments] =
        data.pick(["content", "source", "isAutopilotContinuation", "attachments"]);
    if continues.is_true() {
        return Some(Kind::Prompt(Origin::Schedule("autopilot".to_owned()), Vec::new()));
    }
    let origin = origin(&source.string())?;
    let text = spans::without_injected(&content.prose());
    let mut parts = Vec::new();
    for json in attachments.items() {
        parts.extend(attachment(json, &text, extras));
    }
    if !text.is_empty() {
        parts.insert(0, Part::Text(text));
    }
    if parts.is_empty() { None } else { Some(Kind::Prompt(origin, parts)) }
}

/// A message's source is a word, which may be followed by a hyphen and an id.
fn origin(source: &str) -> Option<Origin> {
    match source.split_once('-').unwrap_or((source, "")) {
        ("" | "user" | "command", _) | ("autopilot", "objective") => Some(Origin::User),
        ("schedule" | "autopilot", _) => Some(Origin::Schedule(String::new())),
        ("agent", _) => Some(Origin::Agent(String::new())),
        _ => None,
    }
}

/// `None` for an editor's selection, and for a file that the prompt's `text` already names.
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
