//! Reads a checkout's root, branch and remotes from the files in `.git`.
//!
//! The hook, which an agent runs after each turn, needs these quickly. So git itself is started
//! only to get the branch of a repository that uses reftable, git's binary format for branches.

use std::path::{Path, PathBuf};

use gix_discover::repository::Path as GitPath;

use super::{Git, is_full_hash, remote_name};
use crate::files::{self, Symlinks};
use crate::path::normalize;

/// Only this many bytes of a `HEAD` file or of its reflog are read.
const MOST_HEAD_BYTES: u64 = 4 << 10;
const MOST_CONFIG_BYTES: u64 = 1 << 20;
/// The dummy branch that the `HEAD` file names in a reftable repository.
const REFTABLE_PLACEHOLDER: &str = ".invalid";

/// A git working tree on this machine: a repository's main one, or one made by `git worktree add`.
/// A bare repository counts as its own checkout.
#[derive(Clone)]
pub struct Checkout {
    /// The top folder of this checkout.
    pub root: PathBuf,
    /// The top folder of the main checkout. It differs from `root` in a linked worktree.
    pub repository: PathBuf,
    /// This checkout's own git folder: `.git`, or `.git/worktrees/NAME` for a linked worktree.
    git_dir: PathBuf,
    /// The git folder that all worktrees of the repository share.
    common_dir: PathBuf,
}

/// One value in a git config, such as the `url` in `[remote "origin"]`.
struct ConfigValue {
    /// The quoted name in the section's header, such as `origin`. It is empty if there is none.
    subsection: String,
    value: String,
}

impl Checkout {
    /// Returns the checkout that contains `folder`, which need not exist any more. `home` is the
    /// user's home folder.
    pub fn around(folder: &Path, home: &Path) -> Option<Self> {
        // A path of another system, such as `C:\x` on Unix, counts as relative here. It is refused,
        // since it would be resolved against this process's working directory.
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
        // A repository at or above the home folder, as for dotfiles, counts only when `folder` is
        // its root. Otherwise every folder in the home would belong to it.
        if home.starts_with(&root) && root != folder {
            return None;
        }
        // A worktree's git folder has a `commondir` file, which holds the path of the shared git
        // folder. A submodule's git folder has no such file.
        let common_dir = match gix_discover::path::from_plain_file(&git_dir.join("commondir")) {
            Some(Ok(common)) => normalize(&git_dir.join(common)),
            _ => git_dir.clone(),
        };
        let is_main = common_dir == git_dir && root != git_dir;
        let repository = if is_main { root.clone() } else { top_of(&common_dir) };
        Some(Self { root, repository, git_dir, common_dir })
    }

    /// Returns each remote as `host/path`, with `origin` first. Remotes that are local folders are
    /// left out.
    pub fn remotes(&self) -> Vec<String> {
        let mut urls = config_values(&self.common_dir, "remote", "url");
        urls.sort_by_key(|url| url.subsection != "origin");
        urls.iter().filter_map(|url| remote_name(&url.value)).collect()
    }

    /// Returns the folder that the repository was cloned from, if `origin` is a local path.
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

    /// Returns the branch that is checked out, or `None` if `HEAD` is detached. Git is started only
    /// in a reftable repository.
    pub fn branch(&self) -> Option<String> {
        let branch = symbolic_ref(&self.git_dir.join("HEAD"), "refs/heads/")?;
        if branch == REFTABLE_PLACEHOLDER {
            return self.ask_git_for_branch();
        }
        Some(branch)
    }

    /// Returns the default branch of `origin`, if git has recorded it.
    pub fn default_branch(&self) -> Option<String> {
        default_branch(&self.common_dir)
    }

    fn ask_git_for_branch(&self) -> Option<String> {
        let git = Git::open(&self.root).ok()??;
        let target = git.run(&["symbolic-ref", "--quiet", "HEAD"]).ok()?;
        Some(target.trim_end().strip_prefix("refs/heads/")?.to_owned())
    }

    /// Returns a commit by which to recognise the repository: the oldest in the reflog, usually the
    /// commit that the repository was cloned or started with. Other clones have that commit too,
    /// whereas a recent commit may be replaced by a squash merge.
    pub fn early_commit(&self) -> Option<String> {
        oldest_in_reflog(&self.common_dir).or_else(|| oldest_in_reflog(&self.git_dir))
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }
}

/// Returns the default branch of `origin`, as git recorded it in `git_dir` when cloning. A reftable
/// repository has no such file, and gives `None`.
pub fn default_branch(git_dir: &Path) -> Option<String> {
    symbolic_ref(&git_dir.join("refs/remotes/origin/HEAD"), "refs/remotes/origin/")
}

/// Reads a file such as `HEAD`, which holds `ref: refs/heads/main`, and returns the name after
/// `prefix`.
fn symbolic_ref(file: &Path, prefix: &str) -> Option<String> {
    let text = read_start(file, MOST_HEAD_BYTES)?;
    Some(text.trim_end().strip_prefix("ref: ")?.strip_prefix(prefix)?.to_owned())
}

fn oldest_in_reflog(git_dir: &Path) -> Option<String> {
    let reflog = read_start(&git_dir.join("logs/HEAD"), MOST_HEAD_BYTES)?;
    // Each line starts with the hashes from before and after a change.
    let mut hashes = reflog.lines().filter_map(|line| line.split(' ').nth(1));
    hashes.find(|hash| is_full_hash(hash)).map(str::to_owned)
}

/// Returns the top folder of the repository whose shared git folder is `common_dir`.
fn top_of(common_dir: &Path) -> PathBuf {
    // A submodule's git folder lies inside the parent repository's git folder, so the path of the
    // submodule's checkout is taken from `core.worktree`.
    if let Some(checkout) = config_values(common_dir, "core", "worktree").first() {
        return normalize(&common_dir.join(&checkout.value));
    }
    // The top for `shop/.git` or `shop/.bare` is `shop`. The top for a bare `shop.git` is
    // `shop.git` itself.
    let name = common_dir.file_name().unwrap_or_default();
    match common_dir.parent() {
        Some(parent) if name.as_encoded_bytes().starts_with(b".") => parent.to_owned(),
        _ => common_dir.to_owned(),
    }
}

/// Returns the values of `key` in every section named `section` of the `config` file in `git_dir`.
/// The user's global config is not read.
fn config_values(git_dir: &Path, section: &str, key: &str) -> Vec<ConfigValue> {
    let config = read_start(&git_dir.join("config"), MOST_CONFIG_BYTES).unwrap_or_default();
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

fn read_start(path: &Path, most_bytes: u64) -> Option<String> {
    let bytes = files::read_start(path, Symlinks::Follow, most_bytes).ok()?;
    Some(files::decode_lossy(&bytes).into_owned())
}
