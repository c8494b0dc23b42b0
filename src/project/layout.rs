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

/// Tried in this order, after each agent's own.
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

/// Folders that hold many repositories. Worktrees in one of them are sorted by repository.
const COLLECTIONS: &[&str] =
    &["code", "dev", "git", "projects", "repos", "root", "src", "tmp", "work", "workspace"];

/// No worktree is named after these branches, but many a repository ends in such a word.
const TRUNKS: &[&str] = &["main", "master", "dev", "develop", "staging", "test", "docs"];

pub struct Worktree<'a> {
    pub root: &'a str,
    pub repository_name: &'a str,
    pub repository: Option<&'a str>,
    /// The depth of the folder that holds the worktrees.
    pub store_depth: usize,
}

impl<'a> Worktree<'a> {
    /// The worktree that a session ran in, if it started in `folder` and was on `branches`.
    pub fn around(folder: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        // Sessions mostly start at the top of their checkout.
        Self::find(folder, settings, |names| named_after(names, branches).unwrap_or(names.len()))
    }

    /// The worktree that holds a file, which need not be the one that its session ran in.
    pub fn around_file(file: &'a str, branches: &[String], settings: &Settings) -> Option<Self> {
        Self::find(file, settings, |names| {
            let groups = branches.iter().filter_map(|branch| Some(branch.split_once('/')?.0));
            let is_group = groups.chain(["feat", "feature", "fix"]).any(|group| group == names[0]);
            let folders = &names[..names.len() - 1];
            named_after(folders, branches).unwrap_or(1 + usize::from(is_group && folders.len() > 1))
        })
    }

    /// `shop-fix-vat` or `shop.fix-vat` on the branch `fix/vat`.
    pub fn beside_repository(folder: &'a str, branches: &[String]) -> Option<Self> {
        let branch = branches.first().filter(|branch| !TRUNKS.contains(&branch.as_str()))?;
        let path = AnyPath::new(folder);
        let name = path.names().last()?;
        let repository_name = name
            .strip_suffix(&branch.replace('/', "-"))?
            .strip_suffix(['-', '.', '_'])
            .map(|name| name.trim_end_matches(['-', '_']))
            .filter(|name| !name.is_empty())?;
        let root = path.through(path.depth() - 1);
        let repository = Some(&root[..root.len() - name.len() + repository_name.len()]);
        Some(Self { root, repository_name, repository, store_depth: path.depth() })
    }

    /// `branch_len` says how many of the given names make up a `{branch}`.
    fn find(
        text: &'a str,
        settings: &Settings,
        branch_len: impl Fn(&[&str]) -> usize,
    ) -> Option<Self> {
        let path = AnyPath::new(text);
        let names: Vec<_> = path.names().collect();
        let at = |layout: &[&str], start: usize, is_guess: bool| {
            let (index, repository_name) = repository_in(layout, &names[start..])?;
            let (index, last) = (start + index, start + layout.len() - 1);
            let is_beside = layout[0].starts_with("{repo}");
            if is_guess && is_beside && !could_be_repository(&names[..index], repository_name) {
                return None;
            }
            let len = if layout.ends_with(&["{branch}"]) { branch_len(&names[last..]) } else { 1 };
            let folder = path.through(index);
            let folder = &folder[..folder.len() - names[index].len() + repository_name.len()];
            Some(Self {
                root: path.through(last + len - 1),
                repository_name,
                repository: is_beside.then_some(folder),
                store_depth: last,
            })
        };
        let own = settings.agents.iter().flat_map(|(agent, _)| agent.worktree_folders);
        let mut layouts =
            own.map(|layout| (layout, false)).chain(USUAL.iter().map(|layout| (layout, true)));
        layouts.find_map(|(layout, is_guess)| {
            let layout: Vec<_> = layout.split('/').collect();
            (0..names.len()).rev().find_map(|start| at(&layout, start, is_guess))
        })
    }
}

/// The agent that made this folder for a chat without a project.
pub fn agent_of_chat(folder: &str, settings: &Settings) -> Option<&'static Agent> {
    let mut agents = settings.agents.iter().map(|(agent, _)| *agent);
    agents.find(|agent| agent.chat_folders.iter().any(|layout| leads_through(folder, layout)))
}

pub fn leads_through(path: &str, layout: &str) -> bool {
    let names: Vec<_> = AnyPath::new(path).names().collect();
    let layout: Vec<_> = layout.split('/').collect();
    (0..names.len()).any(|start| starts_with_layout(&names[start..], &layout))
}

fn starts_with_layout(names: &[&str], layout: &[&str]) -> bool {
    let mut names = names.iter();
    layout.iter().all(|&part| {
        names.next().is_some_and(|name| match (part, part.strip_prefix("{repo}")) {
            ("*" | "{branch}", _) => true,
            ("{id}", _) => SessionId::from_uuid(name).is_some(),
            ("{date}", _) => NaiveDate::parse_and_remainder(name, "%Y-%m-%d").is_ok(),
            (_, Some(suffix)) => name.len() > suffix.len() && name.ends_with(suffix),
            (_, None) => name.eq_ignore_ascii_case(part),
        })
    })
}

/// If `names` start with the layout, which of them names the repository, and that name.
fn repository_in<'a>(layout: &[&str], names: &[&'a str]) -> Option<(usize, &'a str)> {
    let mut parts = layout.iter().zip(names).enumerate();
    starts_with_layout(names, layout).then_some(())?;
    parts.find_map(|(index, (part, name))| {
        Some((index, name.strip_suffix(part.strip_prefix("{repo}")?)?))
    })
}

fn could_be_repository(parents: &[&str], name: &str) -> bool {
    let is_home = matches!(parents, ["home" | "Users"]);
    !is_home && !name.starts_with('.') && !COLLECTIONS.contains(&&*name.to_ascii_lowercase())
}

/// How many of `names` lead to a folder that is numbered, or named after one of the branches.
fn named_after(names: &[&str], branches: &[String]) -> Option<usize> {
    let topics = || branches.iter().filter_map(|branch| branch.rsplit('/').next());
    let is_top = |name: &&str| {
        name.bytes().all(|byte| byte.is_ascii_digit())
            || topics().any(|topic| name.ends_with(topic))
    };
    names.iter().take(3).position(is_top).map(|index| index + 1)
}
