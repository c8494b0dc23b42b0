//! Decides which project a session belongs to, and which notes belong to a repository.
//!
//! Only the transcript and the disk decide, never a hook's payload, so that the hook and a backfill
//! choose alike. The `.git` folder is read first. Where the session's folder is gone or on another
//! machine, the project is guessed from the folder's path.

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

/// Returns the project of the folder that a session started in.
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

/// Returns the project that a session with a note would get today. `repository` is the folder that
/// the note records. It is used if the session's folder is no longer a checkout, or now holds
/// another repository. Otherwise git decides.
pub fn recompute(
    mut session: Session,
    repository: Option<&str>,
    note: &Frontmatter,
    settings: &Settings,
) -> Project {
    let cwd = session.cwd.clone().unwrap_or_default();
    let has_checkout =
        is_local_folder(&cwd) && Checkout::around(Path::new(&cwd), &settings.dirs.home).is_some();
    let is_reused = has_checkout && holds_another_repository(&cwd, note, settings);
    if let Some(repository) = repository
        && (is_reused || !has_checkout)
    {
        session.main_checkout = Some(repository.to_owned());
    }
    let project = of_session(&session, settings);
    match &project.repository {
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

/// Tells whether the repository in a folder is not the one whose remote or commit a note recorded.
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

/// Tells whether a branch has a name such as `main`, or git records it as the project's default
/// one.
pub fn is_default_branch(project: &Project, branch: &str) -> bool {
    if text::is_default_branch(branch) {
        return true;
    }
    let Some(repository) = project.repository.as_deref().map(Path::new) else { return false };
    repository.is_absolute()
        && git::default_branch(&repository.join(".git")).as_deref() == Some(branch)
}

/// Tells whether a session worked in an excluded project at any time.
pub fn is_excluded(project: &Project, later_cwds: &[String], settings: &Settings) -> bool {
    if settings.exclude.is_empty() {
        return false;
    }
    matches_exclusion(project, settings)
        || later_cwds.iter().any(|cwd| matches_exclusion(&locate(cwd, &[], settings), settings))
}

fn matches_exclusion(project: &Project, settings: &Settings) -> bool {
    let lost_repository = lost_repository(project, settings);
    settings.exclude.iter().any(|glob| {
        folders(project).any(|folder| glob.matches(folder))
            || lost_repository.is_some_and(|name| glob.may_cover(name))
    })
}

/// Returns the name of a worktree's repository, when the repository's folder is no longer known.
fn lost_repository<'a>(project: &'a Project, settings: &Settings) -> Option<&'a str> {
    if project.repository.is_some() {
        return None;
    }
    Some(Worktree::around(&project.cwd, &[], settings)?.repository_name)
}

fn with_configured_name(project: Project, settings: &Settings) -> Project {
    for (glob, name) in &settings.projects {
        if folders(&project).any(|folder| glob.matches(folder)) {
            return Project { name: name.clone(), ..project };
        }
    }
    project
}

/// Returns the folders that the patterns in the settings are matched against.
fn folders(project: &Project) -> impl Iterator<Item = &str> {
    [&*project.cwd].into_iter().chain(project.repository.as_deref())
}

/// Returns a folder's project, before the `[projects]` setting renames it.
fn locate(folder: &str, branches: &[String], settings: &Settings) -> Project {
    let folder = path::without_verbatim_prefix(folder);
    let checkout = Checkout::around(Path::new(&folder), &settings.dirs.home);
    let mut worktree = Worktree::around(&folder, branches, settings);
    if worktree.is_none() && checkout.is_none() {
        worktree = Worktree::beside_repository(&folder, branches);
    }
    let project = match (checkout, worktree) {
        (Some(checkout), None) => of_checkout(&checkout),
        (Some(checkout), Some(worktree)) if git_knows_better(&checkout, &worktree, &folder) => {
            of_checkout(&checkout)
        }
        (_, Some(worktree)) => of_worktree(&worktree, settings),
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

/// Tells whether to trust git over the path. For a deleted worktree, git finds only whatever
/// repository lies further up.
fn git_knows_better(checkout: &Checkout, worktree: &Worktree<'_>, folder: &str) -> bool {
    let root = path::to_text(&checkout.root);
    is_local_folder(folder) || AnyPath::new(&root).depth() >= worktree.parent_depth
}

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

fn of_worktree(worktree: &Worktree<'_>, settings: &Settings) -> Project {
    let main = match worktree.repository {
        Some(repository) => locate_checkout(repository, &[], settings),
        None => named_after(worktree.repository_name),
    };
    Project { checkout: Some(worktree.root.to_owned()), ..main }
}

/// Returns a project that is named after a folder of any system. A bare clone's `.git` is no part
/// of its name, and a drive such as `C:` is no name.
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

/// Tells whether a folder exists on this machine. Another system's path is relative here, and would
/// be looked up from our own working directory.
fn is_local_folder(folder: impl AsRef<Path>) -> bool {
    folder.as_ref().is_absolute() && folder.as_ref().is_dir()
}
