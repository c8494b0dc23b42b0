//! The files that a call changes, and the lines that it adds to them.

use foldhash::HashSet;

use crate::session::{Edit, Lines};
use crate::source::json::Json;
use crate::source::values;

pub const TOOLS: [&str; 5] = ["edit", "create", "apply_patch", "str_replace", "str_replace_editor"];

/// The edits that a call's arguments ask for. `None` if it is no edit.
pub fn requested(tool: &str, arguments: Json<'_>) -> Option<Vec<Edit>> {
    if !TOOLS.contains(&tool) {
        return None;
    }
    let [command, path, old, new, whole, input] =
        arguments.pick(["command", "path", "old_str", "new_str", "file_text", "input"]);
    if tool == "apply_patch" {
        return Some(of_patch(&arguments.text().or_else(|| input.text())?));
    }
    let path = path.text().filter(|_| !command.is("view"))?;
    let (old, new) = (old.string(), whole.text().unwrap_or_else(|| new.string()));
    let added: Vec<_> = lines_not_in(&new, &old).collect();
    let lines = Lines { added: added.len(), removed: lines_not_in(&old, &new).count() };
    Some(vec![Edit { path, lines, added: added.join("\n"), ..Edit::default() }])
}

fn lines_not_in<'a>(text: &'a str, other: &'a str) -> impl Iterator<Item = &'a str> {
    let other: HashSet<_> = other.lines().collect();
    text.lines().filter(move |line| !other.contains(line))
}

/// Corrects an edit by the diff in its result. That has whole lines, and the arguments may not.
pub fn correct(edit: &mut Edit, diff: &str) {
    let Some((_, hunks)) = diff.split_once("\n@@") else { return };
    (edit.lines, edit.added) = Default::default();
    hunks.lines().skip(1).for_each(|line| take_line(edit, line));
}

fn of_patch(patch: &str) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    for line in patch.lines() {
        let header = line.strip_prefix("*** ").and_then(|header| header.split_once(": "));
        match (header, edits.last_mut()) {
            (Some((_, path)), _) => edits.push(Edit { path: path.to_owned(), ..Edit::default() }),
            (None, Some(edit)) => take_line(edit, line),
            (None, None) => {}
        }
    }
    edits
}

fn take_line(edit: &mut Edit, line: &str) {
    values::count_line(&mut edit.lines, line.as_bytes().first());
    edit.added.extend(line.strip_prefix('+').into_iter().flat_map(|added| [added, "\n"]));
}
