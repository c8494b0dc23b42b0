//! What an edit or a shell command did to files.

use foldhash::HashSet;

use crate::session::Edit;
use crate::source::diff::Diff;
use crate::source::json::{Cursor, Json};
use crate::text::whole_lines;

pub const TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

/// The edit that a call asks for. It serves where the result has no patch.
pub fn requested(input: Json<'_>) -> Edit {
    let [file, notebook, path, old, new, content, cell, several] = input.pick([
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
    let new = [new, content, cell].into_iter().find(|text| text.is_present()).unwrap_or_default();
    let several = several.items().into_iter().map(|edit| edit.pick(["old_string", "new_string"]));
    for [old, new] in several.chain([[old, new]]) {
        diff.replace(&old.string(), &new.string());
    }
    diff.finish().pop().unwrap_or_default()
}

/// The edit in a result's patch, which has whole lines and any change that the user made to it.
pub fn applied(patch: Json<'_>) -> Option<Edit> {
    if !patch.is_array() {
        return None;
    }
    let mut diff = Diff::of_file(String::new());
    read_hunks(patch, &mut diff);
    diff.finish().pop().filter(|edit| edit.lines != Default::default())
}

/// A call's edit as it was applied. Whatever else it asked to write was already in the file.
pub fn combined(requested: Edit, applied: Option<Edit>) -> Edit {
    let Some(mut edit) = applied else { return requested };
    let known: HashSet<_> = whole_lines(&edit.added).chain(whole_lines(&edit.repeated)).collect();
    let rest: String = whole_lines(&requested.added).filter(|line| !known.contains(line)).collect();
    edit.repeated += &rest;
    Edit { path: requested.path, ..edit }
}

/// The files that a shell command changed. The client keeps hunks for the first few only.
pub fn of_shell(changes: Json<'_>) -> Vec<Edit> {
    let [files, changed, created, deleted] =
        changes.pick(["files", "changedFiles", "createdFiles", "deletedFiles"]);
    let with_hunks = files.items().into_iter().map(|file| file.pick(["filePath", "hunks"]));
    let names = [changed, created, deleted].into_iter().flat_map(Json::items);
    let (mut diff, mut seen) = (Diff::default(), HashSet::default());
    for [path, hunks] in with_hunks.chain(names.map(|path| [path, Json::default()])) {
        if let Some(path) = path.text().filter(|_| seen.insert(path.raw())) {
            diff.start_file(path);
            read_hunks(hunks, &mut diff);
        }
    }
    diff.finish()
}

fn read_hunks(hunks: Json<'_>, diff: &mut Diff) {
    let mut read_line = |cursor: &mut Cursor<'_>| {
        let line = cursor.value()?;
        if !line.raw().starts_with(b"\" ") {
            diff.hunk_line(&line.string());
        }
        Ok(())
    };
    let _ = Cursor::new(hunks.raw()).array(|hunk| {
        hunk.object(|key, value| match key {
            b"lines" => value.array(&mut read_line),
            _ => value.skip(),
        })
    });
}
