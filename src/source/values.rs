//! Parses the values that the agents' transcripts record in the same way: times, images, tool
//! names, questions and to-do lists.

use base64::Engine;
use xxhash_rust::xxh3::xxh3_128;

use super::json::Json;
use crate::session::{Image, Question, Subject, Time};

pub fn time(json: Json<'_>) -> Option<Time> {
    let bytes = json.bytes();
    let text = str::from_utf8(&bytes).ok()?;
    // `parse` is slower, but also accepts a UTC offset with no colon, such as `+0100`.
    let time = chrono::DateTime::parse_from_rfc3339(text).or_else(|_| text.parse());
    Some(time.ok()?.to_utc())
}

/// Decodes an image, and names its file after a hash of its bytes. Returns `None` if the Base64 is
/// invalid, or if `media_type` is none of JPEG, PNG, GIF and WebP.
pub fn image(media_type: &str, base64: &[u8]) -> Option<Image> {
    let extension = match media_type.strip_prefix("image/")? {
        "jpeg" => "jpg",
        known @ ("png" | "gif" | "webp") => known,
        _ => return None,
    };
    let bytes = base64::engine::general_purpose::STANDARD.decode(base64).ok()?;
    Some(Image { file_name: format!("{:032x}.{extension}", xxh3_128(&bytes)), bytes })
}

/// Turns an MCP tool's name, such as `mcp__github__create_issue`, into `github: create_issue`. Any
/// other name is returned unchanged.
pub fn tool_name(name: &str) -> String {
    match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
        Some((server, tool)) => format!("{server}: {tool}"),
        None => name.to_owned(),
    }
}

/// Returns a question put to the user, with the labels of its options. Returns `None` if the
/// question has no text.
pub fn question(json: Json<'_>) -> Option<Question> {
    let [text, title, options] = json.pick(["question", "title", "options"]);
    let options = options.items().into_iter().filter_map(option_label).collect();
    Some(Question { text: text.text().or_else(|| title.text())?, options, ..Question::default() })
}

fn option_label(option: Json<'_>) -> Option<String> {
    option.text().or_else(|| option.get("label").text())
}

/// Sums up a to-do list as in `2/5 Write tests`: the number of items done, the total, and the text
/// of the item in progress. `text_key` is the JSON key under which an item has its text.
pub fn progress(list: Json<'_>, text_key: &str) -> Subject {
    let items: Vec<_> = list.items().iter().map(|item| item.pick(["status", text_key])).collect();
    if items.is_empty() {
        return Subject::None;
    }
    let done = items.iter().filter(|[status, _]| status.is("completed")).count();
    let current = items.iter().find(|[status, _]| status.is("in_progress"));
    let current = current.map(|[_, text]| text.string()).unwrap_or_default();
    Subject::Words(format!("{done}/{} {current}", items.len()))
}
