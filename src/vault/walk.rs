//! Walks the vault, the folder that Obsidian opens, as Obsidian sees it: without hidden files,
//! hidden folders and `node_modules`. No symbolic link is followed, except that the folder of
//! session notes may itself be one.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::Vault;

impl Vault {
    /// Returns every Markdown file that Obsidian shows, including duplicates that a sync service
    /// made.
    pub fn markdown_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files(&["md"])
    }

    /// Returns every file that Obsidian shows and that has one of these extensions.
    pub(super) fn files(&self, extensions: &'static [&str]) -> impl Iterator<Item = PathBuf> {
        self.roots().flat_map(|root| files_below(root, extensions, &[]))
    }

    /// Returns the folders where a walk starts: the vault's root, and also the folder of session
    /// notes if that is a symbolic link, which the walk from the root would skip.
    pub(super) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        let mut roots = vec![&self.root];
        if self.folder.is_symlink() {
            roots.push(&self.folder);
        }
        roots.into_iter()
    }
}

/// Returns the visible files under `root` that have one of these extensions, without entering
/// `skipped_folders`.
pub fn files_below<'a>(
    root: &Path,
    extensions: &'static [&str],
    skipped_folders: &'a [PathBuf],
) -> impl Iterator<Item = PathBuf> + use<'a> {
    WalkDir::new(root)
        .into_iter()
        .filter_entry(|entry| is_walked(entry, skipped_folders))
        .flatten()
        .filter(|entry| entry.file_type().is_file() && has_extension(entry.path(), extensions))
        .map(DirEntry::into_path)
}

/// Tells whether the walk includes an entry. The starting folder is always included.
fn is_walked(entry: &DirEntry, skipped_folders: &[PathBuf]) -> bool {
    if entry.depth() == 0 {
        return true;
    }
    let is_skipped =
        entry.file_type().is_dir() && skipped_folders.iter().any(|folder| folder == entry.path());
    is_visible(entry.path()) && !is_skipped
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
}

/// Tells whether Obsidian shows a file or folder of this name.
pub fn is_visible(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
}
