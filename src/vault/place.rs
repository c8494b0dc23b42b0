//! Chooses a note's folder and file name.
//!
//! A name looks like `2026-07-03 Title (7c1e9a42).md`, where the last part is the session's short
//! id. Each note records the path at which sessnote put it, so a note at any other path is taken to
//! have been moved by the user.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Vault, file_name};
use crate::note::name::FileName;
use crate::note::{Note, Renderer};

impl Vault {
    /// Returns a free path for the note of the session that `renderer` renders. `replaced` is the
    /// file that the note will replace, whose path counts as free.
    pub fn place_for(&self, renderer: &Renderer<'_>, replaced: Option<&Path>) -> PathBuf {
        free_path(&self.project_folder(&renderer.project().name), renderer.file_name(), replaced)
    }

    /// Returns the path to rename the note at `path` to, if its title has changed. Returns `None`
    /// if the name already fits, or if the user chose the note's name or folder.
    ///
    /// If the name and the folder fit but `note` records another path, this corrects that record.
    pub fn path_for_new_title(
        &self,
        renderer: &Renderer<'_>,
        note: &mut Note,
        path: &Path,
    ) -> Option<PathBuf> {
        let wanted = renderer.file_name();
        let current = FileName::parse(&file_name(path), &wanted.short_id)?;
        let folder = path.parent()?;
        let is_placed_by_us = note.was_put_at(&self.relative(path));
        if current.title != wanted.title {
            if !is_placed_by_us {
                return None;
            }
            // The date stays, so that a change of time zone renames nothing.
            let name = FileName { date: current.date, ..wanted };
            return Some(free_path(folder, name, Some(path)));
        }
        if !is_placed_by_us && folder == self.project_folder(&renderer.project().name) {
            // An interrupted run renamed the note but did not record the new path in it.
            note.put_at(&self.relative(path));
        }
        None
    }

    /// Tells whether a file lies in a project's folder and is named like a note of the session with
    /// this short id.
    pub fn is_named_for(&self, path: &Path, short_id: &str) -> bool {
        self.is_in_project_folder(path) && FileName::parse(&file_name(path), short_id).is_some()
    }
}

/// Returns the path for `name` in `folder`, numbered as in `(7c1e9a42-2)` if a file other than
/// `replaced` has that name.
fn free_path(folder: &Path, mut name: FileName, replaced: Option<&Path>) -> PathBuf {
    loop {
        let path = folder.join(name.to_string());
        let is_replaced =
            replaced.is_some_and(|replaced| replaced == path || is_same_file(replaced, &path));
        if is_replaced || path.symlink_metadata().is_err() {
            return path;
        }
        name.number += 1;
    }
}

/// Tells whether two paths name one file, as paths that differ only in case do on macOS and
/// Windows. It is false if `b` is a symbolic link.
fn is_same_file(a: &Path, b: &Path) -> bool {
    match (fs::canonicalize(a), fs::canonicalize(b)) {
        (Ok(real_a), Ok(real_b)) => real_a == real_b && !b.is_symlink(),
        _ => false,
    }
}
