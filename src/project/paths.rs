//! File paths as a reader knows them: relative to the repository.

use std::borrow::Cow;

use crate::session::Project;

/// The path from the repository's root, or the whole path if the file lies outside it.
pub fn relative<'a>(path: &'a str, project: &Project, worktrees: &[&str]) -> Cow<'a, str> {
    let is_absolute = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    if is_absolute || project.cwd.is_empty() {
        return from_root(path, project, worktrees);
    }
    let joined = format!("{}/{}", project.cwd, path.trim_start_matches("./"));
    Cow::Owned(from_root(&joined, project, worktrees).into_owned())
}

fn from_root<'a>(path: &'a str, project: &Project, worktrees: &[&str]) -> Cow<'a, str> {
    let roots = [project.checkout.as_deref(), project.repository.as_deref(), Some(&project.cwd)];
    let Some(inside) = roots.into_iter().flatten().find_map(|root| below(path, root)) else {
        return Cow::Borrowed(path);
    };
    let inside = if inside.contains('\\') && !path.starts_with('/') {
        Cow::Owned(inside.replace('\\', "/"))
    } else {
        Cow::Borrowed(inside)
    };
    match worktrees
        .iter()
        .find_map(|folder| inside.strip_prefix(folder)?.strip_prefix('/')?.split_once('/'))
    {
        Some((_, in_worktree)) => Cow::Owned(in_worktree.to_owned()),
        None => inside,
    }
}

fn below<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    let root = root.trim_end_matches(['/', '\\']);
    let (start, rest) = path.split_at_checked(root.len())?;
    // Windows spells one folder with either slash, and its drive in either case.
    let is_same = start == root
        || (root.contains(':')
            && start.replace('\\', "/").eq_ignore_ascii_case(&root.replace('\\', "/")));
    rest.strip_prefix(['/', '\\']).filter(|rest| is_same && !root.is_empty() && !rest.is_empty())
}

/// What comes before `folder`, given with forward slashes, if a path of any OS leads through it.
pub fn before<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.replace('\\', "/").find(&format!("/{folder}/")).map(|at| &path[..at])
}
