//! File paths as a reader knows them: from the top of the repository.

use std::path::Path;

use foldhash::HashMap;

use super::git::Checkout;
use super::layout::{self, Worktree};
use super::{is_here, text};
use crate::any_path::{self, AnyPath};
use crate::config::Settings;
use crate::session::{Kind, Project, Session, Subject};

/// Spells the paths in a session's tool calls from the repository's top, in whichever of its
/// worktrees they lie. A file outside the repository keeps its whole path.
pub fn make_paths_relative(session: &mut Session, project: &Project, settings: &Settings) {
    let roots = Roots { project, branches: &session.branches, settings };
    // A session names the same few files again and again.
    let mut known: HashMap<String, String> = HashMap::default();
    let mut shorten = |path: &mut String| {
        let whole = std::mem::take(path);
        path.clone_from(known.entry(whole).or_insert_with_key(|whole| roots.relative(whole)));
    };
    let is_draft = |path: &str| {
        let mut folders = settings.agents.iter().flat_map(|(agent, _)| agent.draft_folders);
        folders.any(|folder| layout::leads_through(path, folder))
    };
    for event in &mut session.events {
        let Kind::Tool(call) = &mut event.kind else { continue };
        if let Subject::Path(path) = &mut call.subject {
            shorten(path);
        }
        for edit in call.edits_mut() {
            edit.is_draft |= is_draft(&edit.path);
            shorten(&mut edit.path);
        }
    }
}

struct Roots<'a> {
    project: &'a Project,
    branches: &'a [String],
    settings: &'a Settings,
}

impl Roots<'_> {
    fn relative(&self, path: &str) -> String {
        let Project { cwd, repository, checkout, .. } = self.project;
        let is_whole = AnyPath::new(path).is_absolute() || path.starts_with('~') || cwd.is_empty();
        let whole = if is_whole {
            any_path::without_verbatim_prefix(path)
        } else {
            format!("{cwd}/{}", path.trim_start_matches("./"))
        };
        let file = AnyPath::new(&whole);
        let below = |root: &str| file.below(&AnyPath::new(root)).filter(|_| !root.is_empty());
        let own = checkout.as_deref().or(repository.as_deref()).unwrap_or(cwd);
        // The session's own checkout is known for sure, but another worktree may lie within it.
        let own_depth = below(own).map(|_| AnyPath::new(own).depth());
        let other = self.other_worktree(&whole, own_depth);
        let roots = [other.as_deref(), Some(own), repository.as_deref(), Some(cwd)];
        roots.into_iter().flatten().find_map(below).unwrap_or_else(|| whole.clone())
    }

    /// The top of another checkout of the same repository, if one holds the file.
    /// `own_depth` is that of the session's own checkout, if the file lies inside it.
    fn other_worktree(&self, file: &str, own_depth: Option<usize>) -> Option<String> {
        let repository =
            AnyPath::new(self.project.repository.as_ref().unwrap_or(&self.project.cwd));
        let by_path = Worktree::around_file(file, self.branches, self.settings)
            .filter(|worktree| own_depth.is_none_or(|depth| worktree.store_depth >= depth))
            .filter(|worktree| match worktree.repository {
                Some(main) => AnyPath::new(main) == repository,
                None => repository.names().last() == Some(worktree.repository_name),
            });
        if by_path.is_none() && own_depth.is_some() {
            return None;
        }
        // While the folder exists, git knows better than its path.
        let folder = by_path.as_ref().map_or(Path::new(file).parent()?, |w| Path::new(w.root));
        let by_git = Checkout::around(Path::new(file).parent()?, &self.settings.dirs.home)
            .filter(|checkout| AnyPath::new(&text(&checkout.repository)) == repository)
            .filter(|checkout| is_here(folder) || checkout.root != checkout.repository);
        by_git.map(|checkout| text(&checkout.root)).or(by_path.map(|w| w.root.to_owned()))
    }
}
