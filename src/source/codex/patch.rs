//! The files that a patch changes, as the client applied it.

use crate::session::Edit;
use crate::source::diff::Diff;
use crate::source::json::Json;

pub const START: &str = "*** Begin Patch";

pub fn applied(changes: Json<'_>) -> Vec<Edit> {
    let mut changes = changes.entries();
    // Codex writes them from a hash map, so their order means nothing.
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
