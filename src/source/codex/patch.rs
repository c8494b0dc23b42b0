//! Reads which files and lines a patch changed, from the record that Codex writes for the patch.

use crate::session::Edit;
use crate::source::diff::Diff;
use crate::source::json::Json;

/// The first line of a patch that the model passes to Codex's `apply_patch` tool.
pub const START: &str = "*** Begin Patch";

/// Returns an edit for each file in `changes`, a JSON object that maps a path to its change.
pub fn applied_edits(changes: Json<'_>) -> Vec<Edit> {
    let mut changes = changes.entries();
    // Codex writes the files in a hash map's arbitrary order, so they are sorted by path.
    changes.sort_by(|(a, _), (b, _)| a.cmp(b));
    let mut diff = Diff::default();
    for (path, change) in changes {
        let [kind, hunks, content, new_path] =
            change.pick(["type", "unified_diff", "content", "move_path"]);
        diff.start_file(path);
        if let Some(new_path) = new_path.text() {
            diff.rename(new_path);
        }
        match hunks.text() {
            Some(hunks) => diff.unified(&hunks),
            None if kind.is("delete") => diff.replace(&content.string(), ""),
            None => diff.replace("", &content.string()),
        }
    }
    diff.finish()
}
