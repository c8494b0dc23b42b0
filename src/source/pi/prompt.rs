//! Separates what the user typed from the text of the skills and files that Pi inserts into a
//! prompt.

use crate::path::{self, AnyPath};
use crate::session::{Kind, Part, SlashCommand};
use crate::source::json::Json;
use crate::source::{Extras, spans, values};

const FILE_START: &str = "<file name=\"";
/// At most this many inserted files are taken out of a prompt, and any others stay in its text. The
/// limit bounds the time, because each search for a file's end may scan the rest of the prompt.
const MAX_FILES: usize = 256;

/// Reads a user message's content, which is a string or a list of blocks, as a prompt. Returns
/// `None` if it yields no command, text, file or image.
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

/// Recovers the command `/skill:NAME ARGUMENTS`, which Pi records as
/// `<skill name="NAME" location="…">…</skill>` followed by the arguments.
fn skill_command(text: &str) -> Option<SlashCommand> {
    let (name, rest) = text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
    let (_, words) = rest.split_once("\n</skill>")?;
    Some(SlashCommand { name: format!("/skill:{name}"), arguments: words.trim().to_owned() })
}

/// Returns the text that the user typed, followed by the name of each inserted file. Pi turns each
/// `@FILE` on its command line into `<file name="/whole/path">…</file>`.
fn words_and_files(mut text: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut files = Vec::new();
    while files.len() < MAX_FILES
        && let Some((before, name, after)) = split_at_file(text)
    {
        parts.extend(text_part(before));
        files.push(Part::Document(path::file_name(name).to_owned()));
        text = after;
    }
    parts.extend(text_part(text));
    parts.extend(files);
    parts
}

/// Returns the text before the first `<file>` element, the file's path, and the text after the
/// element. Returns `None` unless that first element is as Pi writes it: it has an absolute path,
/// and its closing tag ends a line.
fn split_at_file(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once(FILE_START)?;
    let (name, rest) = rest.split_once("\">")?;
    // For a text file, the closing tag starts a line. For an image, both tags are on one line.
    let end = if rest.starts_with('\n') { "\n</file>" } else { "</file>" };
    let (_, after) = rest.split_once(end)?;
    let ends_line = after.is_empty() || after.starts_with('\n');
    if ends_line && AnyPath::new(name).is_absolute() { Some((before, name, after)) } else { None }
}

fn text_part(text: &str) -> Option<Part> {
    let words = spans::without_injected(text);
    if words.is_empty() { None } else { Some(Part::Text(words)) }
}
