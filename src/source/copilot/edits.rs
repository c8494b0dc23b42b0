//! Reads, from the arguments of a Copilot tool call, which files and lines the call asks to change.

use crate::session::Edit;
use crate::source::diff::{self, Diff};
use crate::source::json::Json;

/// The names of Copilot's tools that can change files.
pub const TOOLS: [&str; 5] = ["edit", "create", "apply_patch", "str_replace", "str_replace_editor"];

/// Returns the edits that a call's arguments ask for. Returns `None` if the call is not an edit, or
/// if its path or patch is missing.
pub fn requested(tool: &str, arguments: Json<'_>) -> Option<Vec<Edit>> {
    if !TOOLS.contains(&tool) {
        return None;
    }
    let [command, path, old, new, whole, input] =
        arguments.pick(["command", "path", "old_str", "new_str", "file_text", "input"]);
    if tool == "apply_patch" {
        let patch = arguments.text().or_else(|| input.text())?;
        return Some(diff::of_patch(&patch));
    }
    // `str_replace_editor` also has a command that only reads the file.
    if command.is("view") {
        return None;
    }
    let mut diff = Diff::of_file(path.text()?);
    diff.replace(&old.string(), &whole.text().unwrap_or_else(|| new.string()));
    Some(diff.finish())
}
