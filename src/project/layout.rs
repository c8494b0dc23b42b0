//! Recognises worktrees by their path alone, for when git cannot be asked.
//!
//! A layout is a run of folder names. In it `{repo}` is the repository's name, `*` is any one name,
//! `{date}` is one that starts with a date, `{id}` is a session's id, and `{branch}` is one name or
//! more, since a branch may have slashes. A layout that starts with `{repo}` also tells where the
//! repository lies.

use chrono::NaiveDate;

use crate::config::Settings;
use crate::path::AnyPath;
use crate::session::{Agent, SessionId};

/// The layouts that common tools and habits give. They are tried in this order, after each agent's
/// own layouts.
const USUAL: &[&str] = &[
    "conductor/workspaces/{repo}/*",
    "superpowers/worktrees/{repo}/{branch}",
    "{repo}/.conductor/*",
    "{repo}/.worktrees/{branch}",
    "{repo}/.worktree/{branch}",
    "{repo}/.trees/{branch}",
    "{repo}.worktrees/{branch}",
    "{repo}-worktrees/{branch}",
    "{repo}__worktrees/{branch}",
    "{repo}_worktrees/{branch}",
    "{repo}.git/{branch}",
    "{repo}/worktrees/{branch}",
    ".worktrees/{repo}/{branch}",
    "worktrees/{repo}/{branch}",
];

/// Names of folders that hold many repositories. In `code/worktrees/shop/fix`, the repository is
/// `shop` and not `code`.
const COLLECTIONS: &[&str] =
    &["code", "dev", "git", "projects", "repos", "root", "src", "tmp", "work", "workspace"];

/// These branches are not taken for a worktree's suffix: `shop-docs` on the branch `docs` is more
/// likely a repository of its own.
const TRUNKS: &[&str] = &["main", "master", "dev", "develop", "staging", "test", "docs"];

/// Common first parts of a branch's name, as in `fix/vat`.
const BRANCH_PREFIXES: &[&str] = &["feat", "feature", "fix"];

/// A worktree, as far as its path tells.
pub struct Worktree<'a> {
    pub root: &'a str,
    pub repository_name: &'a str,
    /// The main repository's folder, if the path tells where it lies.
    pub repository: Option<&'a str>,
    /// The depth of the folder that holds the worktrees.
    pub parent_depth: usize,
}

/// A path that may lead through a worktree.
struct WorktreePath<'a, 'b> {
    lower_case: String,
    path: AnyPath<'a>,
    names: Vec<&'a str>,
    is_file: bool,
    /// The branches that the session was on.
    branches: &'b [String],
}

impl<'a> Worktree<'a> {
    /// Returns the worktree that a session ran in, if it started in `folder` and was on `branches`.
    pub fn around(folder: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        WorktreePath::new(folder, branches).find_worktree(settings)
    }

    /// Returns the worktree that holds a file, which need not be the one that its session ran in.
    pub fn around_file(file: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        WorktreePath { is_file: true, ..WorktreePath::new(file, branches) }.find_worktree(settings)
    }

    /// Returns the worktree in a folder such as `shop-fix-vat` or `shop.fix-vat`, on the branch
    /// `fix/vat`.
    pub fn beside_repository(folder: &'a str, branches: &[String]) -> Option<Self> {
        let branch = branches.first()?;
        if TRUNKS.contains(&branch.as_str()) {
            return None;
        }
        let path = AnyPath::new(folder);
        let name = path.names().last()?;
        let before_branch = name.strip_suffix(&branch.replace('/', "-"))?;
        let repository_name =
            before_branch.strip_suffix(['-', '.', '_'])?.trim_end_matches(['-', '_']);
        if repository_name.is_empty() {
            return None;
        }
        let root = path.through(path.depth() - 1);
        let repository = Some(with_last_name_cut(root, name, repository_name));
        Some(Self { root, repository_name, repository, parent_depth: path.depth() })
    }
}

impl<'a, 'b> WorktreePath<'a, 'b> {
    fn new(text: &'a str, branches: &'b [String]) -> Self {
        let path = AnyPath::new(text);
        Self {
            lower_case: text.to_ascii_lowercase(),
            names: path.names().collect(),
            path,
            is_file: false,
            branches,
        }
    }

    /// Returns the worktree for the first layout that fits, at the deepest place where it does.
    fn find_worktree(&self, settings: &Settings) -> Option<Worktree<'a>> {
        let agents_own = settings.agents.iter().flat_map(|(agent, _)| agent.worktree_folders);
        for layout in agents_own.chain(USUAL).filter(|layout| self.may_fit(layout)) {
            let is_guess = USUAL.contains(layout);
            let layout: Vec<_> = layout.split('/').collect();
            for start in (0..self.names.len()).rev() {
                if let Some(worktree) = self.worktree_at(start, &layout, is_guess) {
                    return Some(worktree);
                }
            }
        }
        None
    }

    /// Tells whether the path holds the layout's first fixed text, which rules most layouts out
    /// quickly.
    fn may_fit(&self, layout: &str) -> bool {
        let start = layout.strip_prefix("{repo}").unwrap_or(layout).trim_start_matches('/');
        let fixed = &start[..start.find(['/', '{', '*']).unwrap_or(start.len())];
        self.lower_case.contains(&fixed.to_ascii_lowercase())
    }

    /// Returns the worktree, if `layout` fits the names from `start` on.
    fn worktree_at(&self, start: usize, layout: &[&str], is_guess: bool) -> Option<Worktree<'a>> {
        let (offset, repository_name) = repository_in(layout, &self.names[start..])?;
        let index = start + offset;
        let mut repository = None;
        if layout[0].starts_with("{repo}") {
            if is_guess && !could_be_repository(&self.names[..index], repository_name) {
                return None;
            }
            let folder = self.path.through(index);
            repository = Some(with_last_name_cut(folder, self.names[index], repository_name));
        }
        let parent_depth = start + layout.len() - 1;
        let mut depth = parent_depth + 1;
        if layout.ends_with(&["{branch}"]) {
            depth = parent_depth + self.branch_len(&self.names[parent_depth..]);
        }
        let root = self.path.through(depth - 1);
        Some(Worktree { root, repository_name, repository, parent_depth })
    }

    /// Returns how many of `names`, from the first on, make up a `{branch}`.
    fn branch_len(&self, names: &[&str]) -> usize {
        let folders = if self.is_file { &names[..names.len() - 1] } else { names };
        if let Some(index) = folders.iter().take(3).position(|name| self.ends_a_branch(name)) {
            return index + 1;
        }
        if !self.is_file {
            // Sessions mostly start at the top of their checkout.
            return names.len();
        }
        if folders.len() > 1 && self.is_branch_prefix(folders[0]) { 2 } else { 1 }
    }

    /// Tells whether a folder is numbered, or named after the last part of one of the branches.
    fn ends_a_branch(&self, name: &str) -> bool {
        let mut last_parts = self.branches.iter().filter_map(|branch| branch.rsplit('/').next());
        name.bytes().all(|byte| byte.is_ascii_digit()) || last_parts.any(|it| name.ends_with(it))
    }

    fn is_branch_prefix(&self, name: &str) -> bool {
        let mut splits = self.branches.iter().filter_map(|branch| branch.split_once('/'));
        BRANCH_PREFIXES.contains(&name) || splits.any(|(prefix, _)| prefix == name)
    }
}

/// Returns the agent that made this folder for a chat without a project.
pub fn agent_of_chat(folder: &str, settings: &Settings) -> Option<&'static Agent> {
    let mut agents = settings.agents.iter().map(|(agent, _)| *agent);
    agents.find(|agent| agent.chat_folders.iter().any(|layout| leads_through(folder, layout)))
}

/// Tells whether a layout fits anywhere in a path.
pub fn leads_through(path: &str, layout: &str) -> bool {
    let names: Vec<_> = AnyPath::new(path).names().collect();
    let layout: Vec<_> = layout.split('/').collect();
    (0..names.len()).any(|start| starts_with_layout(&names[start..], &layout))
}

fn starts_with_layout(names: &[&str], layout: &[&str]) -> bool {
    names.len() >= layout.len() && names.iter().zip(layout).all(|(name, part)| fits(name, part))
}

/// Tells whether a folder's name fits one part of a layout.
fn fits(name: &str, part: &str) -> bool {
    if let Some(suffix) = part.strip_prefix("{repo}") {
        return name.len() > suffix.len() && name.ends_with(suffix);
    }
    match part {
        "*" | "{branch}" => true,
        "{id}" => SessionId::from_uuid(name).is_some(),
        "{date}" => NaiveDate::parse_and_remainder(name, "%Y-%m-%d").is_ok(),
        _ => name.eq_ignore_ascii_case(part),
    }
}

/// If `names` start with the layout, returns the index of the one that matches `{repo}`, and the
/// repository's name.
fn repository_in<'a>(layout: &[&str], names: &[&'a str]) -> Option<(usize, &'a str)> {
    if !starts_with_layout(names, layout) {
        return None;
    }
    let index = layout.iter().position(|part| part.starts_with("{repo}"))?;
    let suffix = layout[index].strip_prefix("{repo}")?;
    Some((index, names[index].strip_suffix(suffix)?))
}

/// Tells whether a folder could be a repository. A home folder, a hidden folder and a folder of
/// many repositories, such as `code`, cannot.
fn could_be_repository(parents: &[&str], name: &str) -> bool {
    let is_home = matches!(parents, ["home" | "Users"]);
    !is_home && !name.starts_with('.') && !COLLECTIONS.contains(&&*name.to_ascii_lowercase())
}

/// Returns a path with its last name cut down to `start_of_name`: `/code/shop` for
/// `/code/shop-worktrees`.
fn with_last_name_cut<'a>(path: &'a str, name: &str, start_of_name: &str) -> &'a str {
    &path[..path.len() - name.len() + start_of_name.len()]
}
