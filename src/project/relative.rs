//! File paths as a reader knows them: from the top of the repository.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::git::Checkout;
use super::layout::{self, Worktree};
use super::{is_here, text};
use crate::config::Settings;
use crate::path::{self, AnyPath};
use crate::session::{Kind, Project, Session, Subject};

/// Spells the paths in a session's tool calls from the repository's top, in whichever of its
/// worktrees they lie. A file outside the repository keeps its whole path.
pub fn make_paths_relative(session: &mut Session, project: &Project, settings: &Settings) {
    let branches = &session.branches;
    let mut roots = Roots { project, branches, settings, checkouts: HashMap::default() };
    // A session names the same few files again and again.
    let mut known: HashMap<String, File> = HashMap::default();
    let mut look_up = |path: &mut String| {
        let file = known.entry(std::mem::take(path)).or_insert_with_key(|whole| File {
            relative: roots.relative(whole),
            is_draft: is_draft(whole, settings),
        });
        file.clone()
    };
    for event in &mut session.events {
        let Kind::Tool(call) = &mut event.kind else { continue };
        if let Subject::Path(path) = &mut call.subject {
            *path = look_up(path).relative;
        }
        for edit in call.edits_mut() {
            let file = look_up(&mut edit.path);
            edit.path = file.relative;
            edit.is_draft |= file.is_draft;
        }
    }
}

#[derive(Clone)]
struct File {
    relative: String,
    is_draft: bool,
}

fn is_draft(path: &str, settings: &Settings) -> bool {
    let mut folders = settings.agents.iter().flat_map(|(agent, _)| agent.draft_folders);
    folders.any(|folder| layout::leads_through(path, folder))
}

struct Roots<'a> {
    project: &'a Project,
    branches: &'a [String],
    settings: &'a Settings,
    /// The checkout around each folder that has been looked up.
    checkouts: HashMap<PathBuf, Option<Checkout>>,
}

impl Roots<'_> {
    fn relative(&mut self, path: &str) -> String {
        let Project { cwd, repository, checkout, .. } = self.project;
        let is_whole = AnyPath::new(path).is_absolute() || path.starts_with('~') || cwd.is_empty();
        let whole = if is_whole {
            path::without_verbatim_prefix(path)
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
    fn other_worktree(&mut self, file: &str, own_depth: Option<usize>) -> Option<String> {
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
        let parent = Path::new(file).parent()?;
        let folder = by_path.as_ref().map_or(parent, |worktree| Path::new(worktree.root));
        let by_git = (self.checkouts.entry(parent.to_owned()))
            .or_insert_with(|| Checkout::around(parent, &self.settings.dirs.home))
            .as_ref()
            .filter(|checkout| AnyPath::new(&text(&checkout.repository)) == repository)
            .filter(|checkout| is_here(folder) || checkout.root != checkout.repository);
        by_git.map(|checkout| text(&checkout.root)).or(by_path.map(|w| w.root.to_owned()))
    }
}
