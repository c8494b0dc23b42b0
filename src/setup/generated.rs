//! Writes and removes a file whose whole text is sessnote's, such as an extension or the skill.
//!
//! The file ends in a comment with a hash of the text above it. That tells a file which an earlier
//! version wrote, and which may be replaced freely, from one that the user has edited.

use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::FileEdit;

const SIGNATURE: &str = "Written by `sessnote install`, checksum";

/// How a comment opens and closes in the file's language.
pub struct CommentSyntax(pub &'static str, pub &'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Absent,
    /// The file is as some version of sessnote wrote it.
    Intact,
    /// The user has changed a file that sessnote wrote.
    Edited,
    /// The file has our name, but sessnote did not write it.
    Foreign,
}

pub struct GeneratedFile {
    edit: FileEdit,
    comment: CommentSyntax,
}

impl GeneratedFile {
    pub fn read(path: &Path, comment: CommentSyntax) -> Result<Self> {
        Ok(Self { edit: FileEdit::read(path)?, comment })
    }

    /// Has the file's folder removed together with the file.
    pub fn with_own_folder(mut self) -> Self {
        self.edit.owns_folder = true;
        self
    }

    pub fn path(&self) -> &Path {
        &self.edit.path
    }

    /// Returns the file's text with Unix line ends, whatever an editor or git has made of them.
    pub fn text(&self) -> String {
        self.edit.old.as_deref().unwrap_or_default().replace("\r\n", "\n")
    }

    pub fn condition(&self) -> Condition {
        if self.edit.old.is_none() {
            return Condition::Absent;
        }
        let text = self.text();
        let Some((body, _)) = text.rsplit_once(&format!("\n{}{SIGNATURE}", self.comment.0)) else {
            return Condition::Foreign;
        };
        if self.holds(body) { Condition::Intact } else { Condition::Edited }
    }

    /// Tells whether sessnote wrote the file, even if the user has changed it since.
    pub fn is_ours(&self) -> bool {
        matches!(self.condition(), Condition::Intact | Condition::Edited)
    }

    /// Tells whether the file is just what writing `body` would give.
    pub fn holds(&self, body: &str) -> bool {
        self.text() == self.signed(body)
    }

    /// Plans to write `body`, unless the file holds it already.
    pub fn write(&mut self, body: &str, step: String) {
        if !self.holds(body) {
            self.edit.new = Some(self.signed(body));
            self.edit.steps.push(step);
        }
    }

    /// Plans to remove the file, if it is ours.
    pub fn remove(&mut self, step: &str) {
        if self.is_ours() {
            self.edit.new = None;
            self.edit.steps.push(step.to_owned());
        }
    }

    pub fn into_edit(self) -> FileEdit {
        let needs_backup = matches!(self.condition(), Condition::Edited | Condition::Foreign);
        FileEdit { needs_backup, ..self.edit }
    }

    fn signed(&self, body: &str) -> String {
        let CommentSyntax(open, close) = self.comment;
        let checksum = xxh3_64(body.as_bytes()) >> 32;
        format!("{body}\n{open}{SIGNATURE} {checksum:08x}{close}\n")
    }
}
