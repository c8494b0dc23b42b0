//! Rewrites a session's file paths to start at the top of the repository, so that
//! `/home/dev/shop/src/a.rs` becomes `src/a.rs`.

use std::mem;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::is_local_folder;
use super::layout::{self, Worktree};
use crate::config::Settings;
use crate::git::Checkout;
use crate::path::{self, AnyPath};
use crate::session::{Kind, Project, Session, Subject};

/// Spells the paths in a session's tool calls from the repository's top, in whichever of its
/// worktrees they lie. A file outside the repository keeps its whole path.
pub fn make_paths_relative(session: &mut Session, project: &Project, settings: &Settings) {
    let mut resolver = PathResolver {
        project,
        branches: &session.branches,
        settings,
        files: HashMap::default(),
        checkouts: HashMap::default(),
    };
    for event in &mut session.events {
        let Kind::Tool(call) = &mut event.kind else { continue };
        if let Subject::Path(path) = &mut call.subject {
            *path = resolver.resolve(mem::take(path)).relative;
        }
        for edit in call.edits_mut() {
            let file = resolver.resolve(mem::take(&mut edit.path));
            edit.path = file.relative;
            edit.is_draft |= file.is_draft;
        }
    }
}

#[derive(Clone)]
struct ResolvedFile {
    relative: String,
    /// The file is one of the agent's own, such as a plan, and no part of the project.
    is_draft: bool,
}

struct PathResolver<'a> {
    project: &'a Project,
    branches: &'a [String],
    settings: &'a Settings,
    /// The result for each path so far. A session names the same few files again and again.
    files: HashMap<String, ResolvedFile>,
    /// The checkout around each folder that has been looked up.
    checkouts: HashMap<PathBuf, Option<Checkout>>,
}

impl PathResolver<'_> {
    fn resolve(&mut self, path: String) -> ResolvedFile {
        if let Some(file) = self.files.get(&path) {
            return file.clone();
        }
        let file = ResolvedFile { relative: self.relative(&path), is_draft: self.is_draft(&path) };
        self.files.insert(path, file.clone());
        file
    }

    fn is_draft(&self, path: &str) -> bool {
        let mut folders = self.settings.agents.iter().flat_map(|(agent, _)| agent.draft_folders);
        folders.any(|folder| layout::leads_through(path, folder))
    }

    fn relative(&mut self, path: &str) -> String {
        let Project { cwd, repository, checkout, .. } = self.project;
        let whole = if AnyPath::new(path).is_absolute() || path.starts_with('~') || cwd.is_empty() {
            path::without_verbatim_prefix(path)
        } else {
            format!("{cwd}/{}", path.trim_start_matches("./"))
        };
        let own_root = checkout.as_deref().or(repository.as_deref()).unwrap_or(cwd);
        let other_root = self.other_worktree(&whole, own_root);

        let file = AnyPath::new(&whole);
        let roots = [other_root.as_deref(), Some(own_root), repository.as_deref(), Some(cwd)];
        for root in roots.into_iter().flatten() {
            if let Some(relative) = path_below(&file, root) {
                return relative;
            }
        }
        whole
    }

    /// Returns the top of another checkout of the same repository, if one holds the file. That may
    /// lie within the session's own checkout, whose top is `own_root`.
    fn other_worktree(&mut self, file: &str, own_root: &str) -> Option<String> {
        let is_in_own = path_below(&AnyPath::new(file), own_root).is_some();
        let mut by_path = Worktree::around_file(file, self.branches, self.settings)
            .filter(|worktree| self.is_of_own_repository(worktree));
        if is_in_own {
            let own_depth = AnyPath::new(own_root).depth();
            by_path = by_path.filter(|worktree| worktree.parent_depth >= own_depth);
        }
        if is_in_own && by_path.is_none() {
            return None;
        }
        let parent = Path::new(file).parent()?;
        if let Some(checkout) = self.own_checkout_around(parent) {
            // Once a worktree is deleted, git finds only the main checkout around it.
            let folder = by_path.as_ref().map_or(parent, |worktree| Path::new(worktree.root));
            if is_local_folder(folder) || checkout.root != checkout.repository {
                return Some(path::to_text(&checkout.root));
            }
        }
        by_path.map(|worktree| worktree.root.to_owned())
    }

    fn is_of_own_repository(&self, worktree: &Worktree<'_>) -> bool {
        let repository = self.own_repository();
        match worktree.repository {
            Some(main) => AnyPath::new(main) == repository,
            None => repository.names().last() == Some(worktree.repository_name),
        }
    }

    /// Returns the checkout around a folder, if it is one of the session's own repository.
    fn own_checkout_around(&mut self, folder: &Path) -> Option<Checkout> {
        let home = &self.settings.dirs.home;
        let known = self.checkouts.entry(folder.to_owned());
        let checkout = known.or_insert_with(|| Checkout::around(folder, home)).clone()?;
        if AnyPath::new(&path::to_text(&checkout.repository)) != self.own_repository() {
            return None;
        }
        Some(checkout)
    }

    fn own_repository(&self) -> AnyPath<'_> {
        AnyPath::new(self.project.repository.as_ref().unwrap_or(&self.project.cwd))
    }
}

/// Returns the rest of a file's path below `root`. An empty root is unknown, and holds nothing.
fn path_below(file: &AnyPath<'_>, root: &str) -> Option<String> {
    if root.is_empty() {
        return None;
    }
    file.below(&AnyPath::new(root))
}
