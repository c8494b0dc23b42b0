//! Chooses a note's folder and file name.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Vault, file_name};
use crate::note::name::FileName;
use crate::note::{Note, Renderer};

impl Vault {
    /// Returns a free path for a session's note. `own` is the file that the note will replace.
    pub fn place_for(&self, renderer: &Renderer<'_>, own: Option<&Path>) -> PathBuf {
        free_path(&self.project_folder(&renderer.project().name), renderer.file_name(), own)
    }

    /// Returns the path that the note at `path` should have, if its title has changed. A name or a
    /// folder that the user chose stays.
    pub fn follow_title(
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
            // A killed run renamed the note but did not record the new path in it, so that is done
            // now.
            note.put_at(&self.relative(path));
        }
        None
    }

    /// Tells whether a file has the name and the place that we give to this session's notes.
    pub fn is_named_for(&self, path: &Path, short_id: &str) -> bool {
        self.is_in_project_folder(path) && FileName::parse(&file_name(path), short_id).is_some()
    }
}

/// Returns the path for `name`, numbered as in `(7c1e9a42-2)` if a file other than `own` has that
/// name.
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

/// Tells whether two paths name one file, as those that differ only in case do on macOS and
/// Windows.
fn is_same_file(a: &Path, b: &Path) -> bool {
    match (fs::canonicalize(a), fs::canonicalize(b)) {
        (Ok(real_a), Ok(real_b)) => real_a == real_b && !b.is_symlink(),
        _ => false,
    }
}
