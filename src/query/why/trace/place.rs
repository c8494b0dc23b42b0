//! Resolves a file or a folder on this machine to every path by which a session may have known it,
//! and tells whether a file that a session changed is in a given repository.
//!
//! Outside git, the "top of the checkout" is normally the folder that the user asked about, or the
//! folder that holds the file.

use std::fs;
use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::note::{Frontmatter, Key};
use crate::path::{self, AnyPath};
use crate::project::{Relation, Repository};

/// A file or a folder that the user asked about, with the repository around it.
pub struct Place {
    pub repository: Repository,
    /// The absolute path. Symbolic links are resolved, except in the leading part that names the
    /// top of the checkout.
    pub path: PathBuf,
    /// The path from the top of the checkout. It is empty for the top itself.
    pub relative: String,
}

impl Place {
    /// Resolves the path `given`, which is absolute and need not exist.
    pub fn new(given: &Path, settings: &Settings) -> Self {
        let place = Self::without_resolving_links(given.to_owned(), settings);
        let top = place.top();
        let Ok(real) = fs::canonicalize(given) else { return place };
        let Ok(real_top) = fs::canonicalize(top) else { return place };
        // The top of the checkout is kept as the user spelt it, since sessions probably used that
        // path.
        let target = match real.strip_prefix(&real_top) {
            Ok(rest) => path::normalize(&top.join(rest)),
            Err(_) => PathBuf::from(path::to_text(&real)),
        };
        if target == given { place } else { Self::without_resolving_links(target, settings) }
    }

    fn without_resolving_links(path: PathBuf, settings: &Settings) -> Self {
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let repository = Repository::at(folder, settings);
        let relative = repository.relative(&path).unwrap_or_default();
        Self { repository, path, relative }
    }

    /// Returns the top of the checkout, or the folder that serves as the top outside git.
    pub fn top(&self) -> &Path {
        self.repository.checkout.as_ref().unwrap_or(&self.repository.root)
    }

    /// Returns the place's relative and absolute paths, with forward slashes. It adds the paths of
    /// symbolic links that lead to the place, if they lie beside it or directly in the top folder
    /// of the checkout. A session may have written to `AGENTS.md` through a link `CLAUDE.md`.
    pub fn names(&self) -> Vec<String> {
        let mut paths = vec![self.path.clone()];
        for folder in [self.path.parent().unwrap_or(&self.path), self.top()] {
            paths.extend(links_to(&self.path, folder));
        }
        let mut names = Vec::new();
        for path in paths {
            names.push(self.repository.relative(&path).unwrap_or_default());
            names.push(path::with_forward_slashes(&path::to_text(&path)));
        }
        names
    }
}

/// Returns the symbolic links directly in `folder` that lead to `target`.
fn links_to(target: &Path, folder: &Path) -> Vec<PathBuf> {
    let mut links = Vec::new();
    let Ok(target) = fs::canonicalize(target) else { return links };
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_link = entry.file_type().is_ok_and(|file_type| file_type.is_symlink());
        if is_link && fs::canonicalize(entry.path()).is_ok_and(|real| real == target) {
            links.push(entry.path());
        }
    }
    links
}

/// Returns the absolute path of a file that a note's session changed, on the session's own machine.
pub fn absolute_path(note: &Frontmatter, file: &str) -> String {
    if AnyPath::new(file).is_absolute() {
        return file.to_owned();
    }
    format!("{}/{file}", root_of(note))
}

/// Tells whether a file that a note's session changed belongs to `repository`. A session of another
/// project can change such a file too, for example if it ran in the parent folder.
pub fn relation_of_file(repository: &Repository, note: &Frontmatter, file: &str) -> Relation {
    let relation = repository.relation_to(note);
    if relation == Relation::Same {
        return relation;
    }
    // The note does not match this repository. Its file still belongs to the repository if the
    // file's path is inside it, unless the session itself ran there. In that case the folder may
    // have held another repository at the time.
    let ran_here = repository.checkout.is_some() && repository.contains(root_of(note));
    if !ran_here && repository.contains(&absolute_path(note, file)) {
        return Relation::Same;
    }
    // The answer is unknown in two cases. A folder outside git may be a copy of any project. And a
    // note gives an absolute path only for a file outside its own repository, so the note's
    // repository says nothing about that file.
    if repository.checkout.is_none() || (!ran_here && AnyPath::new(file).is_absolute()) {
        return Relation::Unknown;
    }
    relation
}

/// Returns the folder that a note's relative paths start from.
fn root_of(note: &Frontmatter) -> &str {
    note.text(Key::Repository).or(note.text(Key::Cwd)).unwrap_or_default()
}
