//! Rewrites a session's file paths to start at the top of the repository, so that
//! `/home/dev/shop/src/a.rs` becomes `src/a.rs`.
//!
//! A checkout is a git working tree: either a repository's main one or a linked worktree. "Own"
//! refers to the checkout or the repository that the session started in.

use std::mem;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::is_local_folder;
use super::layout::{self, Worktree};
use crate::config::Settings;
use crate::git::Checkout;
use crate::path::{self, AnyPath};
use crate::session::{Kind, Project, Session, Subject};

/// Makes each path in a session's tool calls relative to the top of the checkout that contains it,
/// if that checkout is of the session's repository. For a session outside git, the working
/// directory serves as that top. Any other file keeps its whole path. Also sets `is_draft` on edits
/// to the agent's own working files, such as plans.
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
    /// The path from the top of the checkout, or from the working directory for a session outside
    /// git. A file that lies outside the repository and the working directory has its whole path.
    relative: String,
    /// Whether the file is one of the agent's own working files, such as a plan, and so is not part
    /// of the project.
    is_draft: bool,
}

struct PathResolver<'a> {
    project: &'a Project,
    /// The branches that the session was on, which help to recognise a worktree by its path.
    branches: &'a [String],
    settings: &'a Settings,
    /// A cache of the result for each path. A session uses the same few files again and again.
    files: HashMap<String, ResolvedFile>,
    /// A cache of the checkout that contains each folder, or `None` for a folder outside git.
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

    /// Returns the value for [`ResolvedFile::relative`]. A relative `path` is taken to start at the
    /// session's working directory.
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

    /// Returns the top of the checkout of the session's repository that contains the file, if one
    /// is found. A file below `own_root`, the top of the session's own checkout, gives `None`
    /// unless its path looks like that of a worktree nested there.
    fn other_worktree(&mut self, file: &str, own_root: &str) -> Option<String> {
        let is_in_own = path_below(&AnyPath::new(file), own_root).is_some();
        let mut guessed = Worktree::around_file(file, self.branches, self.settings)
            .filter(|worktree| self.is_of_own_repository(worktree));
        if is_in_own {
            let own_depth = AnyPath::new(own_root).depth();
            guessed = guessed.filter(|worktree| worktree.parent_depth >= own_depth);
        }
        if is_in_own && guessed.is_none() {
            return None;
        }
        let parent = Path::new(file).parent()?;
        if let Some(checkout) = self.own_checkout_around(parent) {
            // If a nested worktree was deleted, the search on disk finds the main checkout that
            // contained it. In that case the worktree guessed from the path is used.
            let folder = guessed.as_ref().map_or(parent, |worktree| Path::new(worktree.root));
            if is_local_folder(folder) || checkout.root != checkout.repository {
                return Some(path::to_text(&checkout.root));
            }
        }
        guessed.map(|worktree| worktree.root.to_owned())
    }

    fn is_of_own_repository(&self, worktree: &Worktree<'_>) -> bool {
        let repository = self.own_repository();
        match worktree.repository {
            Some(main) => AnyPath::new(main) == repository,
            None => repository.names().last() == Some(worktree.repository_name),
        }
    }

    /// Returns the checkout that contains a folder, if it belongs to the session's repository.
    fn own_checkout_around(&mut self, folder: &Path) -> Option<Checkout> {
        let home = &self.settings.dirs.home;
        let known = self.checkouts.entry(folder.to_owned());
        let checkout = known.or_insert_with(|| Checkout::around(folder, home)).clone()?;
        if AnyPath::new(&path::to_text(&checkout.repository)) != self.own_repository() {
            return None;
        }
        Some(checkout)
    }

    /// Returns the top of the session's main repository. If the session has no repository, returns
    /// its working directory.
    fn own_repository(&self) -> AnyPath<'_> {
        AnyPath::new(self.project.repository.as_ref().unwrap_or(&self.project.cwd))
    }
}

/// Returns a file's path relative to `root`. Returns `None` if the file is not inside `root`, or if
/// `root` is empty, which means that it is unknown.
fn path_below(file: &AnyPath<'_>, root: &str) -> Option<String> {
    if root.is_empty() {
        return None;
    }
    file.below(&AnyPath::new(root))
}
