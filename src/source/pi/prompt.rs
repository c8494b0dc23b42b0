//! Tells the user's words from the skills and files that Pi expands into a prompt.

use crate::path::{self, AnyPath};
use crate::session::{Kind, Part, SlashCommand};
use crate::source::json::Json;
use crate::source::{Extras, spans, values};

const FILE_START: &str = "<file name=\"";
/// Further files stay in the text, because finding the end of each may take a whole scan.
const MOST_FILES: usize = 256;

/// Reads a user message's content, which is a string or a list of blocks.
pub fn read(content: Json<'_>, extras: Extras) -> Option<Kind> {
    let text = content.prose();
    let mut parts = match skill_command(&text) {
        Some(command) => vec![Part::Command(command)],
        None => words_and_files(&text),
    };
    for block in content.items() {
        let [kind, media_type, data] = block.pick(["type", "mimeType", "data"]);
        if kind.is("image") && extras.images {
            parts.push(Part::Image(values::image(&media_type.string(), &data.bytes())));
        } else if kind.is("image") {
            parts.push(Part::Image(None));
        }
    }
    if parts.is_empty() { None } else { Some(Kind::typed(parts)) }
}

/// Pi turns `/skill:NAME WORDS` into `<skill name="NAME" location="…">…</skill>` and the words.
fn skill_command(text: &str) -> Option<SlashCommand> {
    let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
    let (_, words) = rest.split_once("\n</skill>")?;
    Some(SlashCommand { name: format!("/skill:{name}"), arguments: words.trim().to_owned() })
}

/// Pi turns each `@FILE` on its command line into `<file name="/whole/path">…</file>`.
fn words_and_files(mut text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut files = Vec::new();
    while files.len() < MOST_FILES
        && let Some((before, name, after)) = split_at_file(text)
    {
        parts.extend(words(before));
        files.push(Part::Document(path::file_name(name).to_owned()));
        text = after;
    }
    parts.extend(words(text));
    parts.extend(files);
    parts
}

/// Returns the text before the first file, the file's path, and the text after it.
fn split_at_file(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(FILE_START)?;
    let (name, rest) = rest.split_once("\">")?;
    // A text file's closing tag starts a line. An image's tags share one line.
    let end = if rest.starts_with('\n') { "\n</file>" } else { "</file>" };
    let (_, after) = rest.split_once(end)?;
    let ends_line = after.is_empty() || after.starts_with('\n');
    if ends_line && AnyPath::new(name).is_absolute() { Some((before, name, after)) } else { None }
}

fn words(text: &str) -> Option<Part> {
    let words = spans::without_injected(text);
    if words.is_empty() { None } else { Some(Part::Text(words)) }
}
