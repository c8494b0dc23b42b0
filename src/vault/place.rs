//! Where a note lies, and what it is called.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Vault, file_name};
use crate::note::name::FileName;
use crate::note::{Note, Renderer};

impl Vault {
    /// A free path for a session's note. `own` is the file that the note will replace.
    pub fn place_for(&self, renderer: &Renderer<'_>, own: Option<&Path>) -> PathBuf {
        free_path(&self.project_folder(&renderer.project().name), renderer.file_name(), own)
    }

    /// Where the note at `path` goes, now that its title may have changed. A name or a folder that
    /// the user chose stays. `may_rename` is slow, so it is asked last.
    pub fn follow_title(
        &self,
        renderer: &Renderer<'_>,
        note: &mut Note,
        path: &Path,
        may_rename: impl FnOnce() -> bool,
    ) -> PathBuf {
        let wanted = renderer.file_name();
        let current = FileName::parse(&file_name(path), &wanted.short_id);
        let (Some(current), Some(folder)) = (current, path.parent()) else {
            return path.to_owned();
        };
        let is_placed_by_us = note.was_put_at(&self.relative(path));
        let target = if current.title != wanted.title && is_placed_by_us && may_rename() {
            // The date stays, so that a change of time zone renames nothing.
            free_path(folder, FileName { date: current.date, ..wanted }, Some(path))
        } else if current.title == wanted.title
            && !is_placed_by_us
            && folder == self.project_folder(&renderer.project().name)
        {
            // A run that was killed between renaming a note and rewriting it left it here.
            path.to_owned()
        } else {
            return path.to_owned();
        };
        note.put_at(&self.relative(&target));
        target
    }

    /// Whether a file has the name and the place that we give to this session's notes.
    pub fn is_named_for(&self, path: &Path, short_id: &str) -> bool {
        self.is_in_project_folder(path) && FileName::parse(&file_name(path), short_id).is_some()
    }
}

/// The first numbering of `name` that no file other than `own` has, in any case.
fn free_path(folder: &Path, mut name: FileName, own: Option<&Path>) -> PathBuf {
    loop {
        let path = folder.join(name.to_string());
        let is_own = own.is_some_and(|own| own == path || is_same_file(own, &path));
        if is_own || path.symlink_metadata().is_err() {
            return path;
        }
        name.number += 1;
    }
}

/// On macOS and Windows, a name that differs only in case is the same file.
fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| !b.is_symlink() && fs::canonicalize(b).is_ok_and(|b| a == b))
}
