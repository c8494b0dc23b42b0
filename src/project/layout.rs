//! Recognises git worktrees by their path alone, as is needed when a folder was deleted or is on
//! another machine.
//!
//! A "name" is one component of a path. A "layout" is a pattern for consecutive names, such as
//! `{repo}/.worktrees/{branch}`. In it `{repo}` is the repository's name, `*` is any one name,
//! `{date}` is a name that starts with a date, `{id}` is a session's id, and `{branch}` is one or
//! more names, since a branch may have slashes. If a layout starts with `{repo}`, the path up to
//! there is the main repository's folder.

use chrono::NaiveDate;

use crate::config::Settings;
use crate::path::AnyPath;
use crate::session::{Agent, SessionId};

/// The layouts that popular tools and conventions use. They are tried in this order, after the
/// layouts that each coding agent uses for its own worktrees.
const COMMON_LAYOUTS: &[&str] = &[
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
const NON_REPOSITORY_FOLDERS: &[&str] =
    &["code", "dev", "git", "projects", "repos", "root", "src", "tmp", "work", "workspace"];

/// A folder named `REPO-BRANCH` is not taken for a worktree if the branch is one of these.
/// `shop-docs` on the branch `docs` is more likely a repository of its own.
const LONG_LIVED_BRANCHES: &[&str] =
    &["main", "master", "dev", "develop", "staging", "test", "docs"];

/// Common first parts of a branch's name, as in `fix/vat`.
const BRANCH_PREFIXES: &[&str] = &["feat", "feature", "fix"];

/// A worktree, described only by what its path reveals.
pub struct Worktree<'a> {
    /// The worktree's top folder.
    pub root: &'a str,
    pub repository_name: &'a str,
    /// The main repository's folder, if the path tells where it lies.
    pub repository: Option<&'a str>,
    /// How many names the path of the folder that holds the worktrees has: 3 for
    /// `/code/shop/.worktrees`. For a worktree beside its repository, it is the depth of `root`.
    pub parent_depth: usize,
}

/// The path of a file or folder that may lie in a worktree, prepared for matching against layouts.
struct WorktreePath<'a, 'b> {
    lower_case_text: String,
    path: AnyPath<'a>,
    names: Vec<&'a str>,
    /// Whether the last name is a file's and not a folder's.
    is_file: bool,
    /// The branches that the session was on.
    branches: &'b [String],
}

impl<'a> Worktree<'a> {
    /// Returns the worktree that contains `folder`, a session's working directory. `branches` are
    /// the branches that the session was on.
    pub fn around(folder: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        WorktreePath::new(folder, branches).find_worktree(settings)
    }

    /// Works like [`Self::around`] for a file that a session used. The file may lie in another
    /// worktree than the session's working directory.
    pub fn around_file(file: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        WorktreePath { is_file: true, ..WorktreePath::new(file, branches) }.find_worktree(settings)
    }

    /// Recognises a worktree that lies next to its repository and is named after the repository and
    /// the session's first branch: `shop-fix-vat` or `shop.fix-vat` for `shop` and `fix/vat`.
    pub fn beside_repository(folder: &'a str, branches: &[String]) -> Option<Self> {
        let branch = branches.first()?;
        if LONG_LIVED_BRANCHES.contains(&branch.as_str()) {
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
            lower_case_text: text.to_ascii_lowercase(),
            names: path.names().collect(),
            path,
            is_file: false,
            branches,
        }
    }

    /// Returns the worktree for the first layout that matches. If that layout matches at several
    /// places in the path, the deepest place is used.
    fn find_worktree(&self, settings: &Settings) -> Option<Worktree<'a>> {
        let agent_layouts = settings.agents.iter().flat_map(|(agent, _)| agent.worktree_folders);
        let layouts = agent_layouts.chain(COMMON_LAYOUTS);
        for layout in layouts.filter(|layout| may_fit(&self.lower_case_text, layout)) {
            let is_common_layout = COMMON_LAYOUTS.contains(layout);
            let layout: Vec<_> = layout.split('/').collect();
            for start in (0..self.names.len()).rev() {
                if let Some(worktree) = self.worktree_at(start, &layout, is_common_layout) {
                    return Some(worktree);
                }
            }
        }
        None
    }

    /// Returns the worktree, if `layout` matches the names from index `start` on.
    /// `is_common_layout` means that the layout is one of [`COMMON_LAYOUTS`] and not an agent's.
    /// Such a layout can match by chance, so if it starts with `{repo}`, that folder must also pass
    /// [`could_be_repository`].
    fn worktree_at(
        &self,
        start: usize,
        layout: &[&str],
        is_common_layout: bool,
    ) -> Option<Worktree<'a>> {
        let (offset, repository_name) = repository_in(layout, &self.names[start..])?;
        let index = start + offset;
        let mut repository = None;
        if layout[0].starts_with("{repo}") {
            if is_common_layout && !could_be_repository(&self.names[..index], repository_name) {
                return None;
            }
            let folder = self.path.through(index);
            repository = Some(with_last_name_cut(folder, self.names[index], repository_name));
        }
        let parent_depth = start + layout.len() - 1;
        let mut depth = parent_depth + 1;
        if layout.ends_with(&["{branch}"]) {
            depth = parent_depth + self.names_in_branch(&self.names[parent_depth..]);
        }
        let root = self.path.through(depth - 1);
        Some(Worktree { root, repository_name, repository, parent_depth })
    }

    /// Returns how many of `names`, from the first on, make up a `{branch}`: 2 for `fix/vat/src` on
    /// the branch `fix/vat`. A branch's last name is looked for in the first three folders only.
    fn names_in_branch(&self, names: &[&str]) -> usize {
        let folders = if self.is_file { &names[..names.len() - 1] } else { names };
        if let Some(index) =
            folders.iter().take(3).position(|name| self.is_last_name_of_branch(name))
        {
            return index + 1;
        }
        if !self.is_file {
            // Sessions mostly start at the top of their worktree, so all the names are taken.
            return names.len();
        }
        if folders.len() > 1 && self.is_branch_prefix(folders[0]) { 2 } else { 1 }
    }

    /// Tells whether a folder's name looks like the end of a branch: it is all digits, or it ends
    /// with the last part of one of the session's branches (`vat` for `fix/vat`).
    fn is_last_name_of_branch(&self, name: &str) -> bool {
        let mut last_parts = self.branches.iter().filter_map(|branch| branch.rsplit('/').next());
        name.bytes().all(|byte| byte.is_ascii_digit()) || last_parts.any(|it| name.ends_with(it))
    }

    /// Tells whether a folder's name looks like the first part of a branch, as `fix` in `fix/vat`.
    fn is_branch_prefix(&self, name: &str) -> bool {
        let mut splits = self.branches.iter().filter_map(|branch| branch.split_once('/'));
        BRANCH_PREFIXES.contains(&name) || splits.any(|(prefix, _)| prefix == name)
    }
}

/// Returns the agent that made `folder` as the working directory of a chat that has no project.
pub fn agent_of_chat(folder: &str, settings: &Settings) -> Option<&'static Agent> {
    let mut agents = settings.agents.iter().map(|(agent, _)| *agent);
    agents.find(|agent| agent.chat_folders.iter().any(|layout| leads_through(folder, layout)))
}

/// Tells whether a layout matches consecutive names anywhere in a path.
pub fn leads_through(path: &str, layout: &str) -> bool {
    if !may_fit(&path.to_ascii_lowercase(), layout) {
        return false;
    }
    let names: Vec<_> = AnyPath::new(path).names().collect();
    let layout: Vec<_> = layout.split('/').collect();
    (0..names.len()).any(|start| starts_with_layout(&names[start..], &layout))
}

/// Tests quickly whether a path, given in lower case, can match a layout. It can only if it has the
/// layout's first literal text, such as `.claude` in `{repo}/.claude/worktrees/*`.
fn may_fit(lower_case_path: &str, layout: &str) -> bool {
    let start = layout.strip_prefix("{repo}").unwrap_or(layout).trim_start_matches('/');
    let fixed = &start[..start.find(['/', '{', '*']).unwrap_or(start.len())];
    lower_case_path.contains(&fixed.to_ascii_lowercase())
}

fn starts_with_layout(names: &[&str], layout: &[&str]) -> bool {
    names.len() >= layout.len() && names.iter().zip(layout).all(|(name, part)| fits(name, part))
}

/// Tells whether a folder's name matches one part of a layout.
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

/// If `names` start with the layout, returns the index of the name that matches `{repo}`, and the
/// repository's name without any suffix: `shop` for `shop-worktrees`.
fn repository_in<'a>(layout: &[&str], names: &[&'a str]) -> Option<(usize, &'a str)> {
    if !starts_with_layout(names, layout) {
        return None;
    }
    let index = layout.iter().position(|part| part.starts_with("{repo}"))?;
    let suffix = layout[index].strip_prefix("{repo}")?;
    Some((index, names[index].strip_suffix(suffix)?))
}

/// Tells whether the folder `name`, whose ancestors have the names `parents`, could be a
/// repository. A home folder, a hidden folder and a folder of many repositories, such as `code`,
/// cannot.
fn could_be_repository(parents: &[&str], name: &str) -> bool {
    let is_home = matches!(parents, ["home" | "Users"]);
    !is_home
        && !name.starts_with('.')
        && !NON_REPOSITORY_FOLDERS.contains(&&*name.to_ascii_lowercase())
}

/// Shortens `name`, the last name in `path`, to `start_of_name`: `/code/shop-worktrees` becomes
/// `/code/shop`.
fn with_last_name_cut<'a>(path: &'a str, name: &str, start_of_name: &str) -> &'a str {
    &path[..path.len() - name.len() + start_of_name.len()]
}
