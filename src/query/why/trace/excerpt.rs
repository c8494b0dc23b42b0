//! The lines of one file that are being traced, prepared for comparing with fingerprints.
//!
//! A fingerprint is the stored hash of a line that an edit added.

use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use crate::fingerprints::{LineHash, strip_white_space};
use crate::git::Commit;
use crate::session::Time;

// These lengths are in bytes, without white space.

/// A line at least this long is called significant. A shorter one, such as `return nil`, often
/// matches a fingerprint by chance.
const SIGNIFICANT: usize = 16;
/// A line at least this long is seldom written twice by chance.
const LONG: usize = 30;

/// A whole file, or the lines that one commit added to it.
pub struct Excerpt {
    /// The paths by which a session may have known the file: current and earlier ones within the
    /// repository, and absolute ones.
    pub names: Vec<String>,
    /// The lines in order, without the blank ones.
    pub lines: Vec<CodeLine>,
    /// The indexes in `lines` of the lines that the user asked about. The other lines serve as
    /// context, to tell which edit a short or common line came from.
    pub asked: Range<usize>,
    /// When the file was last saved, which dates a line that is not committed.
    pub saved: Option<Time>,
    /// The top of the checkout that holds the file. It is `None` outside git, or if the caller has
    /// not set it.
    pub checkout: Option<PathBuf>,
    /// How many of `lines` have each hash.
    counts: HashMap<LineHash, usize>,
}

/// One non-blank line of an excerpt.
pub struct CodeLine {
    /// The line's number in the text that the excerpt was made from, counted from 1.
    pub number: usize,
    pub text: String,
    pub hash: LineHash,
    /// The length in bytes, without white space.
    pub len: usize,
    /// The commit that added the line. It is `None` if the line is not committed, or was not looked
    /// up.
    pub commit: Option<Arc<Commit>>,
}

impl Excerpt {
    pub fn new<'a>(names: Vec<String>, text: impl IntoIterator<Item = &'a str>) -> Self {
        let is_notebook = names.iter().any(|name| name.ends_with(".ipynb"));
        let mut lines = Vec::new();
        let mut counts = HashMap::default();
        let mut stripped = Vec::new();
        for (index, line) in text.into_iter().enumerate() {
            let text = if is_notebook { notebook_source(line) } else { line.to_owned() };
            strip_white_space(&text, &mut stripped);
            if stripped.is_empty() {
                continue;
            }
            let hash = LineHash::of_stripped(&stripped);
            *counts.entry(hash).or_default() += 1;
            lines.push(CodeLine {
                number: index + 1,
                text,
                hash,
                len: stripped.len(),
                commit: None,
            });
        }
        Self { names, asked: 0..lines.len(), lines, saved: None, checkout: None, counts }
    }

    /// Sets `asked` to the lines with these numbers.
    pub fn ask_about(&mut self, numbers: &RangeInclusive<usize>) {
        let start = self.lines.partition_point(|line| line.number < *numbers.start());
        let end = self.lines.partition_point(|line| line.number <= *numbers.end());
        self.asked = start..end;
    }

    /// Returns the indexes in `asked`, and up to `margin` more on each side.
    pub fn around_asked(&self, margin: usize) -> Range<usize> {
        self.asked.start.saturating_sub(margin)..self.lines.len().min(self.asked.end + margin)
    }

    /// Returns how many of the lines have this hash.
    pub fn count(&self, hash: LineHash) -> usize {
        self.counts.get(&hash).copied().unwrap_or(0)
    }

    /// Tells whether a session that wrote to `path` wrote to this file.
    pub fn is_named(&self, path: &str) -> bool {
        if self.names.iter().any(|name| name == path) {
            return true;
        }
        // A path that matches only at its end does not count if the checkout has a file at that
        // path. For example, `src/index.ts` is not `web/src/index.ts` if both exist.
        self.names.iter().any(|name| is_same_file(name, path))
            && !self.checkout.as_ref().is_some_and(|top| is_file_in(top, path))
    }
}

impl CodeLine {
    pub fn is_significant(&self) -> bool {
        is_significant(self.len)
    }

    pub fn is_long(&self) -> bool {
        self.len >= LONG
    }

    /// Tells whether the line is only brackets and the like.
    pub fn is_punctuation(&self) -> bool {
        !self.text.contains(char::is_alphanumeric)
    }
}

/// Tells whether this many bytes of code, without white space, are unlikely to match by chance
/// within one file.
pub fn is_significant(len: usize) -> bool {
    len >= SIGNIFICANT
}

/// Tells whether two paths may name one file, as `src/a.rs` and `web/src/a.rs` do. A session in a
/// subfolder or in an unknown worktree records a path with fewer or more leading folders. A bare
/// name such as `mod.rs` is too little to match the end of a longer path.
pub fn is_same_file(a: &str, b: &str) -> bool {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    match long.strip_suffix(short) {
        Some("") => true,
        Some(folder) => folder.ends_with('/') && short.contains('/'),
        None => false,
    }
}

fn is_file_in(top: &Path, path: &str) -> bool {
    Path::new(path).is_relative() && top.join(path).is_file()
}

/// Returns the source code in a line of a Jupyter notebook. A notebook keeps each line of a cell as
/// a JSON string, such as `"x = 1\n",`, but an edit of a cell is recorded as plain source. A line
/// that is no such string is returned unchanged.
fn notebook_source(line: &str) -> String {
    let string = line.trim().trim_end_matches(',');
    serde_json::from_str(string).unwrap_or_else(|_| line.to_owned())
}
