//! Reads the lines that commits added.

use std::sync::Arc;

use anyhow::Result;

use super::{Commit, Git, unquote_path};

/// The lines that one commit added to one file, in order.
#[cfg_attr(test, derive(Debug, PartialEq))]
pub struct AddedLines {
    /// The commit's index in the list that was passed to [`Git::added_lines`].
    pub commit: usize,
    pub path: String,
    /// The file's path before the commit, if the commit renamed it.
    pub old_path: Option<String>,
    pub lines: Vec<String>,
}

/// The git arguments that print the diff of each commit named on stdin. `diff-tree` is used
/// because, unlike `show`, it ignores almost all of the user's settings.
///
/// Added and removed lines start with `>` and `<`. With the usual `+`, the added line `++ x` would
/// look like the file header `+++ x`.
const DIFF_TREE: &[&str] = &[
    "diff-tree",
    "--stdin",
    "--always",
    "--root",
    "--patch",
    "--unified=0",
    "--find-renames",
    "--ignore-submodules",
    "--no-prefix",
    "--output-indicator-new=>",
    "--output-indicator-old=<",
];

impl Git {
    /// Returns the lines that each commit added, compared with its first parent. A commit at which
    /// a shallow clone's history is cut off is treated as adding nothing.
    pub fn added_lines(&self, commits: &[Arc<Commit>]) -> Result<Vec<AddedLines>> {
        let mut input = String::new();
        for commit in commits {
            input += &commit.hash;
            if commit.is_boundary {
                // The commit is compared with itself, so git prints its hash but no diff.
                input.extend([" ", &commit.hash]);
            } else if let Some(parent) = commit.parents.first() {
                input.extend([" ", parent]);
            }
            input.push('\n');
        }
        Ok(parse_diffs(&self.run_with_input(DIFF_TREE, &input)?))
    }
}

/// Parses the output of `git diff-tree`, in which each commit's diff follows a line that holds only
/// the commit's hash.
fn parse_diffs(diffs: &str) -> Vec<AddedLines> {
    let mut files: Vec<AddedLines> = Vec::new();
    let mut commits_seen: usize = 0;
    let mut old_path = None;
    for line in diffs.lines() {
        if let Some(added) = line.strip_prefix('>') {
            if let Some(file) = files.last_mut() {
                file.lines.push(added.to_owned());
            }
        } else if line.starts_with("diff --git ") {
            old_path = None;
        } else if let Some(path) = line.strip_prefix("rename from ") {
            old_path = Some(unquote_path(path));
        } else if let Some(path) = line.strip_prefix("+++ ") {
            files.push(AddedLines {
                // The current commit is the last one whose hash was seen.
                commit: commits_seen.saturating_sub(1),
                // Git puts a tab after a path that has a space.
                path: unquote_path(path.trim_end_matches('\t')),
                old_path: old_path.take(),
                lines: Vec::new(),
            });
        } else if super::is_full_hash(line) {
            commits_seen += 1;
        }
    }
    files.retain(|file| !file.lines.is_empty());
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_looks_like_a_header_stays_code() {
        let hash = "a".repeat(40);
        let diffs = format!(
            "{hash}\n{hash}\ndiff --git old \"a\\\"b\"\nrename from old\n--- old\n+++ \"a\\\"b\"\n\
             @@ -1 +1,2 @@\n<gone\n>++ x\n>{hash}\n"
        );
        let expected = AddedLines {
            commit: 1,
            path: "a\"b".into(),
            old_path: Some("old".into()),
            lines: vec!["++ x".into(), hash],
        };
        assert_eq!(parse_diffs(&diffs), [expected]);
    }
}
