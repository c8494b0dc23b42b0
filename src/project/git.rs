//! What a checkout's `.git` tells. The hook needs it, so this reads files and starts no process.

use std::path::{Path, PathBuf};

use gix_discover::repository::Path as GitPath;

use super::{is_here, normalize};
use crate::files::{self, Symlinks};

pub struct Checkout {
    /// The top of this checkout, which may be a worktree.
    pub root: PathBuf,
    /// The top of the main repository.
    pub repository: PathBuf,
    /// This checkout's own git folder.
    git_dir: PathBuf,
    /// The git folder that all worktrees of the repository share.
    pub common_dir: PathBuf,
}

impl Checkout {
    /// The checkout that holds `folder`, which need not exist any more.
    pub fn around(folder: &Path, home: &Path) -> Option<Self> {
        let existing = folder.ancestors().find(|ancestor| is_here(ancestor))?;
        let options =
            gix_discover::upwards::Options { current_dir: Some(existing), ..Default::default() };
        let (root, git_dir) = match gix_discover::upwards_opts(existing, options).ok()?.0 {
            GitPath::WorkTree(root) => (root.clone(), root.join(".git")),
            GitPath::Repository(bare) => (bare.clone(), bare),
            GitPath::LinkedWorkTree { work_dir, git_dir } => (work_dir, git_dir),
        };
        let [root, git_dir] = [root, git_dir].map(|path| normalize(&existing.join(path)));
        // A dotfiles repository holds every folder in the home, and is the project of none.
        if home.starts_with(&root) && root != folder {
            return None;
        }
        // A worktree's git folder names the main one in `commondir`. A submodule's does not.
        let common_dir = gix_discover::path::from_plain_file(&git_dir.join("commondir"))
            .and_then(Result::ok)
            .map_or_else(|| git_dir.clone(), |common| normalize(&git_dir.join(common)));
        let is_main = common_dir == git_dir && root != git_dir;
        let repository = if is_main { root.clone() } else { top_of(&common_dir) };
        Some(Self { root, repository, git_dir, common_dir })
    }

    /// Each remote as [`remote_name`] spells it, `origin` first.
    pub fn remotes(&self) -> Vec<String> {
        let mut urls = config_values(&self.common_dir, "remote", "url");
        urls.sort_by_key(|(remote, _)| remote != "origin");
        urls.iter().filter_map(|(_, url)| remote_name(url)).collect()
    }

    /// `None` if no branch is checked out, or git keeps its name in a table instead of a file.
    pub fn branch(&self) -> Option<String> {
        let head = start_of(&self.git_dir.join("HEAD"), 4 << 10)?;
        let branch = head.trim_end().strip_prefix("ref: refs/heads/")?;
        (branch != ".invalid").then(|| branch.to_owned())
    }

    /// The oldest commit in the reflog, usually the one that the repository was cloned or started
    /// with.
    ///
    /// Other clones hold it too, unlike a session's own commits, which a squash replaces.
    pub fn early_commit(&self) -> Option<String> {
        let is_commit = |hash: &&str| is_hash(hash) && hash.bytes().any(|digit| digit != b'0');
        [&self.common_dir, &self.git_dir].into_iter().find_map(|folder| {
            let reflog = start_of(&folder.join("logs/HEAD"), 4 << 10)?;
            reflog.lines().filter_map(|line| line.split(' ').nth(1)).find(is_commit).map(Into::into)
        })
    }
}

pub fn is_hash(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// The top of the repository that has this git folder.
fn top_of(common_dir: &Path) -> PathBuf {
    // A submodule's git folder lies in its parent's, and names its checkout.
    if let Some((_, checkout)) = config_values(common_dir, "core", "worktree").first() {
        return normalize(&common_dir.join(checkout));
    }
    let is_hidden =
        common_dir.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    common_dir.parent().filter(|_| is_hidden).unwrap_or(common_dir).to_owned()
}

/// A key's values in the repository's own config, each with the name of its subsection.
fn config_values(git_dir: &Path, section: &str, key: &str) -> Vec<(String, String)> {
    let config = start_of(&git_dir.join("config"), 1 << 20).unwrap_or_default();
    let unquoted = |text: &str| text.trim().trim_matches('"').to_owned();
    let (mut subsection, mut values) = (None, Vec::new());
    for line in config.lines().map(str::trim) {
        if let Some((header, _)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            let (name, rest) = header.split_once(' ').unwrap_or((header, ""));
            subsection = name.eq_ignore_ascii_case(section).then_some(rest);
        } else if let (Some(subsection), Some((name, value))) = (subsection, line.split_once('='))
            && name.trim().eq_ignore_ascii_case(key)
        {
            values.push((unquoted(subsection), unquoted(value)));
        }
    }
    values
}

fn start_of(path: &Path, most: u64) -> Option<String> {
    Some(files::decode_lossy(&files::read_start(path, Symlinks::Follow, most).ok()?).into_owned())
}

/// A remote as `host/path`, which is the same over HTTPS and SSH and holds no credentials.
/// `None` for a remote that is a folder.
pub fn remote_name(url: &str) -> Option<String> {
    // Cut at the last `@` before anything else, since a password may hold any other character.
    let (is_url, rest) = url.split_once("://").map_or((false, url), |(_, rest)| (true, rest));
    let rest = rest.rsplit('@').next()?.split(['?', '#', ' ']).next()?;
    let (authority, path) = rest.split_once(if is_url { '/' } else { ':' })?;
    let host = authority.split(':').next()?.to_ascii_lowercase();
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    let is_host = host.len() > 1 && !host.contains(['/', '\\']);
    (is_host && !path.is_empty()).then(|| format!("{host}/{path}"))
}

#[cfg(test)]
mod tests {
    use super::remote_name;

    #[test]
    fn a_remote_has_one_name_and_no_credentials() {
        for url in [
            "https://example.com/acme/shop.git",
            "https://dev:pa/ss@w#rd@Example.com:8443/acme/shop/",
            "https://example.com/acme/shop?token=secret",
            "git@example.com:acme/shop.git",
            "ssh://git@example.com:2222/acme/shop",
        ] {
            assert_eq!(remote_name(url).as_deref(), Some("example.com/acme/shop"), "{url}");
        }
        for folder in ["/srv/shop.git", "../shop", "file:///srv/shop", r"C:\shop", "./a:b"] {
            assert_eq!(remote_name(folder), None, "{folder}");
        }
    }
}
