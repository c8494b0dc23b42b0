//! Reads a checkout's root, branch and remotes from the files in `.git`. The hook needs these
//! quickly, so git itself is started only for the branch of a reftable repository.

use std::path::{Path, PathBuf};

use gix_discover::repository::Path as GitPath;

use super::{Git, is_full_hash, remote_name};
use crate::files::{self, Symlinks};
use crate::path::normalize;

/// Only this many bytes of `HEAD` or of the reflog are read.
const FIRST_LINES: u64 = 4 << 10;
const LARGEST_CONFIG: u64 = 1 << 20;
/// What `HEAD` names in a repository that keeps its branches in a reftable.
const REFTABLE_PLACEHOLDER: &str = ".invalid";

#[derive(Clone)]
pub struct Checkout {
    /// The top of this checkout, which may be a worktree.
    pub root: PathBuf,
    /// The top of the main repository.
    pub repository: PathBuf,
    /// This checkout's own git folder.
    git_dir: PathBuf,
    /// The git folder that all worktrees of the repository share.
    common_dir: PathBuf,
}

/// One value in a git config, such as the `url` in `[remote "origin"]`.
struct ConfigValue {
    subsection: String,
    value: String,
}

impl Checkout {
    /// Returns the checkout that holds `folder`, which need not exist any more.
    pub fn around(folder: &Path, home: &Path) -> Option<Self> {
        // A path of another system, such as `C:\x` on Unix, counts as relative here. It is refused,
        // or it would be looked up from our working directory.
        if !folder.is_absolute() {
            return None;
        }
        let existing = folder.ancestors().find(|ancestor| ancestor.is_dir())?;
        let options =
            gix_discover::upwards::Options { current_dir: Some(existing), ..Default::default() };
        let (found, _trust) = gix_discover::upwards_opts(existing, options).ok()?;
        let (root, git_dir) = match found {
            GitPath::WorkTree(root) => (root.clone(), root.join(".git")),
            GitPath::Repository(bare) => (bare.clone(), bare),
            GitPath::LinkedWorkTree { work_dir, git_dir } => (work_dir, git_dir),
        };
        let root = normalize(&existing.join(root));
        let git_dir = normalize(&existing.join(git_dir));
        // A repository at or above the home folder, as for dotfiles, would claim every folder in
        // the home. It counts only when `folder` is its root.
        if home.starts_with(&root) && root != folder {
            return None;
        }
        // A worktree's git folder names the main one in `commondir`. A submodule's does not.
        let common_dir = match gix_discover::path::from_plain_file(&git_dir.join("commondir")) {
            Some(Ok(common)) => normalize(&git_dir.join(common)),
            _ => git_dir.clone(),
        };
        let is_main = common_dir == git_dir && root != git_dir;
        let repository = if is_main { root.clone() } else { top_of(&common_dir) };
        Some(Self { root, repository, git_dir, common_dir })
    }

    /// Returns each remote on a server, as [`remote_name`] spells it, with `origin` first.
    pub fn remotes(&self) -> Vec<String> {
        let mut urls = config_values(&self.common_dir, "remote", "url");
        urls.sort_by_key(|url| url.subsection != "origin");
        urls.iter().filter_map(|url| remote_name(&url.value)).collect()
    }

    /// Returns the folder that the repository was cloned from, if its `origin` is one.
    pub fn origin_folder(&self) -> Option<PathBuf> {
        let urls = config_values(&self.common_dir, "remote", "url");
        let url = urls.into_iter().find(|url| url.subsection == "origin")?.value;
        if remote_name(&url).is_some() {
            return None;
        }
        let folder = normalize(&self.repository.join(url.trim_start_matches("file://")));
        match folder.parent() {
            Some(top) if folder.ends_with(".git") => Some(top.to_owned()),
            _ => Some(folder),
        }
    }

    /// Returns the branch that is checked out. Only in a reftable repository does this start git.
    pub fn branch(&self) -> Option<String> {
        let branch = symbolic_ref(&self.git_dir.join("HEAD"), "refs/heads/")?;
        if branch == REFTABLE_PLACEHOLDER {
            return self.ask_for_branch();
        }
        Some(branch)
    }

    pub fn default_branch(&self) -> Option<String> {
        default_branch(&self.common_dir)
    }

    fn ask_for_branch(&self) -> Option<String> {
        let git = Git::open(&self.root).ok()??;
        let target = git.run(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        Some(target.trim_end().strip_prefix("refs/heads/")?.to_owned())
    }

    /// Returns the oldest commit in the reflog, usually the one that the repository was cloned or
    /// started with. Other clones hold it too, unlike a session's own commits, which a squash
    /// replaces.
    pub fn early_commit(&self) -> Option<String> {
        oldest_in_reflog(&self.common_dir).or_else(|| oldest_in_reflog(&self.git_dir))
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }
}

/// Returns the branch that `origin` had checked out when the repository with this git folder was
/// cloned. It is not known in a reftable repository.
pub fn default_branch(git_dir: &Path) -> Option<String> {
    symbolic_ref(&git_dir.join("refs/remotes/origin/HEAD"), "refs/remotes/origin/")
}

/// Returns the name that follows `prefix` in a file such as `HEAD`.
fn symbolic_ref(file: &Path, prefix: &str) -> Option<String> {
    let text = start_of(file, FIRST_LINES)?;
    Some(text.trim_end().strip_prefix("ref: ")?.strip_prefix(prefix)?.to_owned())
}

fn oldest_in_reflog(git_dir: &Path) -> Option<String> {
    let reflog = start_of(&git_dir.join("logs/HEAD"), FIRST_LINES)?;
    // Each line starts with the hashes from before and after a change.
    let mut hashes = reflog.lines().filter_map(|line| line.split(' ').nth(1));
    hashes.find(|hash| is_full_hash(hash)).map(str::to_owned)
}

/// Returns the top of the repository that has this git folder.
fn top_of(common_dir: &Path) -> PathBuf {
    // A submodule's git folder lies in its parent's, and names its checkout.
    if let Some(checkout) = config_values(common_dir, "core", "worktree").first() {
        return normalize(&common_dir.join(&checkout.value));
    }
    // `shop/.git` and `shop/.bare` belong to `shop`, but a bare `shop.git` is its own top.
    let name = common_dir.file_name().unwrap_or_default();
    match common_dir.parent() {
        Some(parent) if name.as_encoded_bytes().starts_with(b".") => parent.to_owned(),
        _ => common_dir.to_owned(),
    }
}

/// Returns a key's values in the repository's own config.
fn config_values(git_dir: &Path, section: &str, key: &str) -> Vec<ConfigValue> {
    let config = start_of(&git_dir.join("config"), LARGEST_CONFIG).unwrap_or_default();
    let mut values = Vec::new();
    // This is `None` outside the wanted section.
    let mut subsection = None;
    for line in config.lines().map(str::trim) {
        if let Some(rest) = line.strip_prefix('[')
            && let Some((header, _)) = rest.split_once(']')
        {
            let (name, rest) = header.split_once(' ').unwrap_or((header, ""));
            subsection = if name.eq_ignore_ascii_case(section) { Some(rest) } else { None };
        } else if let Some(subsection) = subsection
            && let Some((name, value)) = line.split_once('=')
            && name.trim().eq_ignore_ascii_case(key)
        {
            values.push(ConfigValue { subsection: unquote(subsection), value: unquote(value) });
        }
    }
    values
}

/// Removes a config value's quotes, and undoes git's doubling of backslashes.
fn unquote(text: &str) -> String {
    text.trim().trim_matches('"').replace(r"\\", r"\")
}

fn start_of(path: &Path, most_bytes: u64) -> Option<String> {
    let bytes = files::read_start(path, Symlinks::Follow, most_bytes).ok()?;
    Some(files::decode_lossy(&bytes).into_owned())
}
