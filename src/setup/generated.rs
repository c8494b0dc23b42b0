//! Plans to write or remove a file that sessnote generates whole, such as an agent's JavaScript
//! extension or `SKILL.md`.
//!
//! The file ends in a comment with a checksum of its body, which is the text above that comment. If
//! the checksum matches, some version of sessnote wrote the file, and it may be replaced freely. If
//! not, the user has edited the file.

use std::path::Path;

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

use super::FileEdit;

/// The text before the checksum in the file's last comment.
const CHECKSUM_LABEL: &str = "Written by `sessnote install`, checksum";

/// How a comment opens and closes in the file's language.
pub struct CommentSyntax(pub &'static str, pub &'static str);

/// Whether a generated file exists, and who wrote it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Absent,
    /// The file is as some version of sessnote wrote it.
    Intact,
    /// The user has changed a file that sessnote wrote.
    Edited,
    /// A file is at the path, but it has no checksum comment, so sessnote did not write it.
    Foreign,
}

pub struct GeneratedFile {
    /// The file as it was read, and the change that is planned for it.
    edit: FileEdit,
    comment: CommentSyntax,
}

impl GeneratedFile {
    pub fn read(path: &Path, comment: CommentSyntax) -> Result<Self> {
        Ok(Self { edit: FileEdit::read(path)?, comment })
    }

    /// Makes a removal of the file also remove its folder, if the folder is then empty.
    pub fn with_own_folder(mut self) -> Self {
        self.edit.owns_folder = true;
        self
    }

    pub fn path(&self) -> &Path {
        &self.edit.path
    }

    /// Returns the file's text as it was read, with each CRLF turned into LF. An editor or git may
    /// have changed the line ends. An absent file gives an empty string.
    pub fn text(&self) -> String {
        self.edit.old.as_deref().unwrap_or_default().replace("\r\n", "\n")
    }

    pub fn condition(&self) -> Condition {
        if self.edit.old.is_none() {
            return Condition::Absent;
        }
        let text = self.text();
        let Some((body, _)) = text.rsplit_once(&format!("\n{}{CHECKSUM_LABEL}", self.comment.0))
        else {
            return Condition::Foreign;
        };
        if self.holds(body) { Condition::Intact } else { Condition::Edited }
    }

    /// Tells whether sessnote wrote the file, even if the user has changed it since.
    pub fn is_ours(&self) -> bool {
        matches!(self.condition(), Condition::Intact | Condition::Edited)
    }

    /// Tells whether the file consists of exactly `body` and its checksum comment.
    pub fn holds(&self, body: &str) -> bool {
        self.text() == self.with_checksum(body)
    }

    /// Plans to write `body`, unless the file holds it already. `step` describes the change to the
    /// user.
    pub fn plan_write(&mut self, body: &str, step: String) {
        if !self.holds(body) {
            self.edit.new = Some(self.with_checksum(body));
            self.edit.steps.push(step);
        }
    }

    /// Plans to remove the file, if sessnote wrote it. `step` describes the change to the user.
    pub fn plan_removal(&mut self, step: &str) {
        if self.is_ours() {
            self.edit.new = None;
            self.edit.steps.push(step.to_owned());
        }
    }

    /// Returns the planned change. It makes a backup only if the file has text that sessnote did
    /// not write.
    pub fn into_edit(self) -> FileEdit {
        let needs_backup = matches!(self.condition(), Condition::Edited | Condition::Foreign);
        FileEdit { needs_backup, ..self.edit }
    }

    fn with_checksum(&self, body: &str) -> String {
        let CommentSyntax(open, close) = self.comment;
        let checksum = xxh3_64(body.as_bytes()) >> 32;
        format!("{body}\n{open}{CHECKSUM_LABEL} {checksum:08x}{close}\n")
    }
}
