//! Decides which project a session belongs to, and which notes belong to a repository.
//!
//! The project depends only on the session's transcript, the settings and the disk. It never
//! depends on what an agent passes to its hook, so a session gets the same project whether the hook
//! exports it or a later batch run does. The `.git` folder is read first. If the session's folder
//! is gone or on another machine, the project is guessed from the folder's path.
//!
//! A checkout is a git working tree: either a repository's main one or a linked worktree.

mod layout;
mod relative;
mod repository;

use std::path::Path;

use self::layout::Worktree;
pub use self::relative::make_paths_relative;
pub use self::repository::{Relation, Repository};
use crate::config::Settings;
use crate::git::{self, Checkout};
use crate::note::{Frontmatter, Key};
use crate::path::{self, AnyPath};
use crate::session::{Project, Session};
use crate::text;

/// Returns a session's project. If the transcript says that the session ran in a worktree, the
/// project is that of `main_checkout`, the checkout that the worktree was made from. Otherwise it
/// is normally that of the folder that the session started in.
pub fn of_session(session: &Session, settings: &Settings) -> Project {
    let cwd = session.cwd.as_deref().unwrap_or_default();
    let mut project = locate(cwd, &session.branches, settings);
    if let Some(main) = &session.main_checkout {
        let main = locate_checkout(main, &[], settings);
        project = Project { checkout: project.checkout, ..main };
    } else if let Some(top) = &session.git.checkout
        && (project.checkout.is_none() || !is_local_folder(cwd))
    {
        project = locate_checkout(top, &session.branches, settings);
    }
    project.cwd = path::without_verbatim_prefix(cwd);
    if project.remote.is_none() {
        project.remote = session.git.remote.as_deref().and_then(git::remote_name);
    }
    if project.known_commit.is_none() {
        project.known_commit = session.git.commit.clone();
    }
    with_configured_name(project, settings)
}

/// Returns the project that a session would get today, given the properties of its existing `note`.
/// `repository` is the repository's folder as the note records it. That folder is used if the
/// session's working directory is no longer in a checkout, or is now in a different repository.
/// Otherwise the checkout on disk decides.
pub fn recompute(
    mut session: Session,
    repository: Option<&str>,
    note: &Frontmatter,
    settings: &Settings,
) -> Project {
    let cwd = session.cwd.clone().unwrap_or_default();
    let has_checkout =
        is_local_folder(&cwd) && Checkout::around(Path::new(&cwd), &settings.dirs.home).is_some();
    let cwd_has_other_repository = has_checkout && holds_another_repository(&cwd, note, settings);
    if let Some(repository) = repository
        && (cwd_has_other_repository || !has_checkout)
    {
        session.main_checkout = Some(repository.to_owned());
    }
    let project = of_session(&session, settings);
    match &project.repository {
        // The folder now holds an unrelated repository, so the values in the note are kept.
        Some(found) if holds_another_repository(found, note, settings) => {
            let recorded = Project {
                repository: repository.map(str::to_owned),
                remote: note.text(Key::Remote).map(str::to_owned),
                known_commit: note.text(Key::RepositoryCommit).map(str::to_owned),
                cwd: project.cwd,
                ..named_after(repository.unwrap_or(&cwd))
            };
            with_configured_name(recorded, settings)
        }
        _ => project,
    }
}

/// Tells whether `folder` now holds a different repository from the one that the note's session
/// worked in, judging by the remote and the commit that the note records.
fn holds_another_repository(folder: &str, note: &Frontmatter, settings: &Settings) -> bool {
    if !note.has(Key::Remote) && !note.has(Key::RepositoryCommit) {
        return false;
    }
    let repository = Repository::at(Path::new(folder), settings);
    repository.checkout.is_some() && repository.contradicts(note)
}

/// Returns the project that a session started in this folder would have.
fn of_folder(folder: &str, settings: &Settings) -> Project {
    with_configured_name(locate(folder, &[], settings), settings)
}

/// Tells whether a branch has a usual default name such as `main`, or git records it as the default
/// branch of the project's repository.
pub fn is_default_branch(project: &Project, branch: &str) -> bool {
    if text::is_default_branch(branch) {
        return true;
    }
    let Some(repository) = project.repository.as_deref().map(Path::new) else { return false };
    repository.is_absolute()
        && git::default_branch(&repository.join(".git")).as_deref() == Some(branch)
}

/// Tells whether the `exclude` setting matches a session's project, or the project of any of
/// `later_cwds`, the working directories that the session moved to later.
pub fn is_excluded(project: &Project, later_cwds: &[String], settings: &Settings) -> bool {
    if settings.exclude.is_empty() {
        return false;
    }
    matches_exclusion(project, settings)
        || later_cwds.iter().any(|cwd| matches_exclusion(&locate(cwd, &[], settings), settings))
}

fn matches_exclusion(project: &Project, settings: &Settings) -> bool {
    let unlocated_repository_name = unlocated_repository_name(project, settings);
    settings.exclude.iter().any(|glob| {
        folders_to_match(project).any(|folder| glob.matches(folder))
            || unlocated_repository_name.is_some_and(|name| glob.may_cover(name))
    })
}

/// Returns the repository's name as the path of a worktree gives it, for a project whose repository
/// folder is unknown. Returns `None` if that folder is known, or the path is not a worktree's.
fn unlocated_repository_name<'a>(project: &'a Project, settings: &Settings) -> Option<&'a str> {
    if project.repository.is_some() {
        return None;
    }
    Some(Worktree::around(&project.cwd, &[], settings)?.repository_name)
}

/// Renames the project if a pattern in the `[projects]` setting matches one of its folders.
fn with_configured_name(project: Project, settings: &Settings) -> Project {
    for (glob, name) in &settings.projects {
        if folders_to_match(&project).any(|folder| glob.matches(folder)) {
            return Project { name: name.clone(), ..project };
        }
    }
    project
}

/// Returns the folders that the patterns in the settings are matched against: the working directory
/// and the repository's top.
fn folders_to_match(project: &Project) -> impl Iterator<Item = &str> {
    [&*project.cwd].into_iter().chain(project.repository.as_deref())
}

/// Returns a folder's project, before the `[projects]` setting renames it. `branches` are the
/// branches that the session was on, which help to recognise a worktree by its path.
fn locate(folder: &str, branches: &[String], settings: &Settings) -> Project {
    let folder = path::without_verbatim_prefix(folder);
    let checkout = Checkout::around(Path::new(&folder), &settings.dirs.home);
    let mut worktree = Worktree::around(&folder, branches, settings);
    if worktree.is_none() && checkout.is_none() {
        worktree = Worktree::beside_repository(&folder, branches);
    }
    let project = match (checkout, worktree) {
        (Some(checkout), None) => of_checkout(&checkout),
        (Some(checkout), Some(worktree)) if is_checkout_reliable(&checkout, &worktree, &folder) => {
            of_checkout(&checkout)
        }
        (_, Some(worktree)) => of_worktree(&worktree, settings),
        // Some agents make a folder for each chat that has no project. All such chats of one agent
        // are grouped as one project.
        (None, None) => match layout::agent_of_chat(&folder, settings) {
            Some(agent) => named_after(&format!("{} chats", agent.name)),
            None => named_after(&folder),
        },
    };
    Project { cwd: folder, ..project }
}

/// Works like [`locate`], for a folder that is known to be the top of a checkout.
fn locate_checkout(top: &str, branches: &[String], settings: &Settings) -> Project {
    let project = locate(top, branches, settings);
    if project.checkout.is_some() {
        return project;
    }
    let top = Some(project.cwd.clone());
    Project { repository: top.clone(), checkout: top, ..project }
}

/// Tells whether to trust `checkout`, which was found on disk, over `worktree`, which was guessed
/// from the path. If `folder` was deleted, the search on disk may have found an unrelated
/// repository further up. So the checkout must then lie no higher than the worktree's parent
/// folder.
fn is_checkout_reliable(checkout: &Checkout, worktree: &Worktree<'_>, folder: &str) -> bool {
    let root = path::to_text(&checkout.root);
    is_local_folder(folder) || AnyPath::new(&root).depth() >= worktree.parent_depth
}

/// Returns the project of a checkout that was found on disk.
fn of_checkout(checkout: &Checkout) -> Project {
    let repository = path::to_text(&checkout.repository);
    Project {
        checkout: Some(path::to_text(&checkout.root)),
        remote: checkout.remotes().into_iter().next(),
        known_commit: checkout.early_commit(),
        repository: Some(repository.clone()),
        ..named_after(&repository)
    }
}

/// Returns the project of a worktree that was recognised by its path alone.
fn of_worktree(worktree: &Worktree<'_>, settings: &Settings) -> Project {
    let main = match worktree.repository {
        Some(repository) => locate_checkout(repository, &[], settings),
        None => named_after(worktree.repository_name),
    };
    Project { checkout: Some(worktree.root.to_owned()), ..main }
}

/// Returns a project with only a name: the last component of `folder`, without a `.git` suffix. If
/// that is empty, `.`, `..` or a drive such as `C:`, the name is [`Project::UNKNOWN`].
fn named_after(folder: &str) -> Project {
    let mut names = folder.rsplit(path::SEPARATORS);
    let last = names.find(|name| !name.trim().is_empty()).unwrap_or_default();
    let mut name = last.strip_suffix(".git").unwrap_or(last);
    let is_drive = name.len() == 2 && name.ends_with(':');
    if is_drive || matches!(name, "" | "." | "..") {
        name = Project::UNKNOWN;
    }
    Project { name: name.to_owned(), ..Project::default() }
}

/// Tells whether a folder exists on this machine. The path must be absolute, since another system's
/// path (`C:\x` on Unix) would be resolved against this process's working directory.
fn is_local_folder(folder: impl AsRef<Path>) -> bool {
    folder.as_ref().is_absolute() && folder.as_ref().is_dir()
}
