//! Works out which lines a coding agent's tool call added to files. Agents record a change as a
//! unified diff, as an old and a new text, or as a patch for the `apply_patch` tool.

use foldhash::HashMap;
use memchr::{memchr, memchr_iter};

use crate::session::Edit;
use crate::text::whole_lines;

/// Collects the edits of one tool call, file by file. The current file is the one started last.
///
/// If the call adds a line and also removes it, in any of its files, the line was only moved or
/// re-indented. It still counts in the number of added lines, but its text goes into
/// [`Edit::repeated`] and not into [`Edit::added`].
#[derive(Default)]
pub struct Diff {
    edits: Vec<Edit>,
    /// How many times each line was removed. The key is the line's [`line_hash`].
    removed: HashMap<u64, usize>,
}

impl Diff {
    /// Returns an empty diff whose current file is `path`.
    pub fn of_file(path: String) -> Self {
        let mut diff = Self::default();
        diff.start_file(path);
        diff
    }

    pub fn start_file(&mut self, path: String) {
        self.edits.push(Edit::of_file(path));
    }

    /// Moves the current file's lines so far to a new edit of `path`. The old path stays listed, as
    /// an edit with no lines.
    pub fn rename(&mut self, path: String) {
        let Some(old) = self.edits.last_mut() else { return };
        let lines = std::mem::take(&mut old.lines);
        let added = std::mem::take(&mut old.added);
        self.edits.push(Edit { path, lines, added, ..Edit::default() });
    }

    /// Records one line of a hunk: as added if it starts with `+`, and as removed if it starts with
    /// `-`. Any other line is ignored.
    pub fn hunk_line(&mut self, line: &str) {
        if let Some(line) = line.strip_prefix('+') {
            self.add(line);
        } else if let Some(line) = line.strip_prefix('-') {
            self.remove(line);
        }
    }

    /// Records the hunks in a unified diff of the current file.
    pub fn unified(&mut self, diff: &str) {
        for line in diff.lines().skip_while(|line| !line.starts_with("@@")) {
            self.hunk_line(line);
        }
    }

    /// Records that `old` was replaced by `new` in the current file. Equal lines of the two texts
    /// are paired off, and only the lines left over count as added or removed.
    pub fn replace(&mut self, old: &str, new: &str) {
        if old.is_empty() {
            self.add_all(new);
            return;
        }
        let mut old: Vec<_> = old.lines().collect();
        let mut new: Vec<_> = new.lines().collect();
        // The common last lines are dropped first. Otherwise an unchanged `}` at the end would be
        // matched with a new `}` above it, and the wrong one would count as added.
        while old.last().is_some() && old.last() == new.last() {
            old.pop();
            new.pop();
        }
        let mut unmatched = HashMap::default();
        for line in &old {
            *unmatched.entry(*line).or_default() += 1;
        }
        for line in new {
            if !try_decrement(unmatched.get_mut(line)) {
                self.add(line);
            }
        }
        for line in old {
            if try_decrement(unmatched.get_mut(line)) {
                self.remove(line);
            }
        }
    }

    fn add(&mut self, line: &str) {
        if let Some(edit) = self.edits.last_mut() {
            edit.lines.added += 1;
            edit.added.extend([line, "\n"]);
        }
    }

    /// Records every line of `text` as added.
    fn add_all(&mut self, text: &str) {
        let Some(edit) = self.edits.last_mut() else { return };
        edit.added.reserve(text.len() + 1);
        let mut rest = text;
        // A text without `\r` is copied in one piece and not line by line, for speed: a call may
        // write a whole file.
        if memchr(b'\r', text.as_bytes()).is_none()
            && let Some(last_line_end) = text.rfind('\n')
        {
            let lines = &text[..=last_line_end];
            edit.lines.added += memchr_iter(b'\n', lines.as_bytes()).count();
            edit.added.push_str(lines);
            rest = &text[lines.len()..];
        }
        for line in whole_lines(rest) {
            self.add(line.trim_end_matches(['\r', '\n']));
        }
    }

    fn remove(&mut self, line: &str) {
        if let Some(edit) = self.edits.last_mut() {
            edit.lines.removed += 1;
            *self.removed.entry(line_hash(line)).or_default() += 1;
        }
    }

    /// Returns the edits in the order in which they were started, with the lines that were only
    /// moved put into `Edit::repeated`.
    pub fn finish(mut self) -> Vec<Edit> {
        for edit in &mut self.edits {
            if !self.removed.is_empty() {
                let written = std::mem::take(&mut edit.added);
                edit.added.reserve(written.len());
                for line in whole_lines(&written) {
                    let was_removed = try_decrement(self.removed.get_mut(&line_hash(line)));
                    let list = if was_removed { &mut edit.repeated } else { &mut edit.added };
                    list.push_str(line);
                }
            }
            edit.added.shrink_to_fit();
        }
        self.edits
    }
}

/// Returns the edit in a unified diff of one file. The edit's path is left empty. Returns `None` if
/// the diff has no hunk. The diff must start with a file header, so that every hunk's `@@` follows
/// a newline.
pub fn of_unified(unified: &str) -> Option<Edit> {
    if !unified.contains("\n@@") {
        return None;
    }
    let mut diff = Diff::of_file(String::new());
    diff.unified(unified);
    diff.finish().pop()
}

/// Returns the edits in the input of `apply_patch`, a tool that several agents have. In that format
/// a header such as `*** Update File: src/a.rs` starts each file.
pub fn of_patch(patch: &str) -> Vec<Edit> {
    let mut diff = Diff::default();
    for line in patch.lines().take_while(|line| !line.starts_with("*** End Patch")) {
        match line.strip_prefix("*** ").and_then(|header| header.split_once(": ")) {
            Some(("Move to", path)) => diff.rename(path.to_owned()),
            Some((verb, path)) if verb.ends_with(" File") => diff.start_file(path.to_owned()),
            _ => diff.hunk_line(line),
        }
    }
    diff.finish()
}

/// Decrements a count if it is above zero, and returns whether it did.
fn try_decrement(count: Option<&mut usize>) -> bool {
    match count {
        Some(count) if *count > 0 => {
            *count -= 1;
            true
        }
        _ => false,
    }
}

/// Returns the FNV-1a hash of a line without its ASCII white space.
fn line_hash(line: &str) -> u64 {
    let bytes = line.bytes().filter(|byte| !byte.is_ascii_whitespace());
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_adds_only_what_it_does_not_repeat() {
        for (old, new, added, counts) in [
            ("", "a\nb", "a\nb\n", (2, 0)),
            ("a\nb\nc", "a\nx\nb\ny\nc", "x\ny\n", (2, 0)),
            ("a\n}", "a\nif {\n}\nb\n}", "if {\n}\nb\n", (3, 0)),
            ("call(a, b)", "if x {\n    call(a,  b)\n}", "if x {\n}\n", (3, 1)),
            ("a\r\nb\r\n", "a\r\nc\r\n", "c\n", (1, 1)),
            ("a\nb", "", "", (0, 2)),
        ] {
            let mut diff = Diff::of_file(String::new());
            diff.replace(old, new);
            let Edit { added: found, lines, .. } = diff.finish().remove(0);
            assert_eq!((&*found, (lines.added, lines.removed)), (added, counts), "{new:?}");
        }
    }

    #[test]
    fn a_line_that_moves_to_another_file_is_not_added() {
        let mut diff = Diff::of_file("new.rs".into());
        diff.unified("--- /dev/null\n+++ new.rs\n@@ -0,0 +1,2 @@\n+moved\n+written\n");
        diff.start_file("old.rs".into());
        diff.unified("@@ -1,2 +1 @@\n kept\n-  moved\n");
        let added: Vec<_> = diff.finish().into_iter().map(|edit| edit.added).collect();
        assert_eq!(added, ["written\n", ""]);
    }
}
