//! Reads how Claude Code's editing tools and shell commands changed files.
//!
//! A tool call's result usually has a patch, which lists the changed lines as the hunks of a diff.

use foldhash::HashSet;

use super::fields::ResultFields;
use crate::session::{Edit, Lines};
use crate::source::diff::Diff;
use crate::source::json::{Cursor, Json, Parsed};

/// The names of the tools that edit files.
pub const TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

/// Tells whether a tool replaces pieces of a file, so that its result's patch shows all that it
/// wrote. The other editing tools write a whole file or notebook cell, and the patch omits the
/// lines that they wrote unchanged.
pub fn is_replacement(tool_name: Json<'_>) -> bool {
    tool_name.is("Edit") || tool_name.is("MultiEdit")
}

/// Returns the edit that a call's arguments, `input`, ask for.
pub fn requested(input: Json<'_>) -> Edit {
    let [file, notebook, path, old, new, content, cell, replacements] = input.pick([
        "file_path",
        "notebook_path",
        "path",
        "old_string",
        "new_string",
        "content",
        "new_source",
        "edits",
    ]);
    let path = [file, notebook, path].into_iter().find_map(Json::text);
    let mut diff = Diff::of_file(path.unwrap_or_default());
    for edit in replacements.items() {
        let [old, new] = edit.pick(["old_string", "new_string"]);
        diff.replace(&old.string(), &new.string());
    }
    let new = [new, content, cell].into_iter().find(|text| text.is_present()).unwrap_or_default();
    diff.replace(&old.string(), &new.string());
    diff.finish().pop().unwrap_or_default()
}

/// Returns the edit in a result's patch, with an empty path, or `None` if no line changed. Unlike
/// the call's arguments, the patch has whole lines and includes any change that the user made when
/// approving the edit.
pub fn applied(patch: Json<'_>) -> Option<Edit> {
    if !patch.is_array() {
        return None;
    }
    let mut diff = Diff::of_file(String::new());
    read_hunks(patch, &mut diff);
    diff.finish().pop().filter(|edit| edit.lines != Lines::default())
}

/// Returns the edit of a Jupyter notebook's cell, with an empty path. Returns `None` if the cell's
/// old text is missing from the result or is blank.
pub fn of_cell(result: &ResultFields<'_>) -> Option<Edit> {
    let mut diff = Diff::of_file(String::new());
    diff.replace(&result.old_cell.text()?, &result.new_cell.string());
    diff.finish().pop()
}

/// Returns an edit for each file that a shell command changed. `changes` is the result's
/// `bashEditDiff` field. It has hunks for only the first few files, so the other edits have no
/// lines.
pub fn of_shell(changes: Json<'_>) -> Vec<Edit> {
    let [with_hunks, changed, created, deleted] =
        changes.pick(["files", "changedFiles", "createdFiles", "deletedFiles"]);
    let mut files: Vec<_> =
        with_hunks.items().into_iter().map(|file| file.pick(["filePath", "hunks"])).collect();
    for path in [changed, created, deleted].into_iter().flat_map(Json::items) {
        files.push([path, Json::default()]);
    }

    let mut diff = Diff::default();
    let mut seen = HashSet::default();
    for [path, hunks] in files {
        if seen.insert(path.raw())
            && let Some(path) = path.text()
        {
            diff.start_file(path);
            read_hunks(hunks, &mut diff);
        }
    }
    diff.finish()
}

/// Adds `hunks` to the current file of `diff`. They have the form `[{"lines": [" kept", "-removed",
/// "+added"]}, …]`.
fn read_hunks(hunks: Json<'_>, diff: &mut Diff) {
    // The JSON was validated when its record was read, so this fails only if `hunks` is absent.
    let _ = Cursor::new(hunks.raw()).array(|hunk| {
        hunk.object(|key, value| match key {
            b"lines" => value.array(|line| read_hunk_line(line, diff)),
            _ => value.skip(),
        })
    });
}

fn read_hunk_line(cursor: &mut Cursor<'_>, diff: &mut Diff) -> Parsed {
    let line = cursor.value()?;
    let is_context = line.starts_with(" ");
    if !is_context {
        diff.hunk_line(&line.as_str());
    }
    Ok(())
}
