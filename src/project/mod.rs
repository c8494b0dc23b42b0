//! Which project a session belongs to, and which notes belong to a repository.
//!
//! Only the transcript and the disk decide, never a hook's payload, so that the hook and a backfill
//! choose alike. Git is asked first. Where the folder is gone or on another machine, its path has
//! to tell.

mod git;
mod layout;
mod relative;
mod repository;

use std::path::Path;

use self::git::Checkout;
use self::layout::Worktree;
pub use self::relative::make_paths_relative;
pub use self::repository::Repository;
use crate::config::Settings;
use crate::path::{self, AnyPath, normalize, to_text as text};
use crate::session::{Project, Session};

/// The project of the folder that a session started in.
pub fn of_session(session: &Session, settings: &Settings) -> Project {
    let cwd = session.cwd.as_deref().unwrap_or_default();
    let recorded = &session.git;
    let top = recorded.checkout.as_deref();
    let mut project = locate(cwd, &session.branches, settings);
    if let Some(main) = &session.main_checkout {
        let main = locate_checkout(main, &[], settings);
        project = Project { checkout: project.checkout, ..main };
    } else if let Some(top) = top.filter(|_| project.checkout.is_none() || !is_here(cwd)) {
        project = locate_checkout(top, &session.branches, settings);
    }
    project.cwd = path::without_verbatim_prefix(cwd);
    project.remote = project.remote.or_else(|| git::remote_name(recorded.remote.as_deref()?));
    project.known_commit = project.known_commit.or_else(|| recorded.commit.clone());
    with_configured_name(project, settings)
}

/// Like [`of_session`], for a session whose note names `repository`. That counts for more than a
/// guess from the path, but for less than what git says now.
pub fn reconsider(mut session: Session, repository: Option<&str>, settings: &Settings) -> Project {
    let cwd = Path::new(session.cwd.as_deref().unwrap_or_default());
    if !is_here(cwd) || Checkout::around(cwd, &settings.dirs.home).is_none() {
        session.main_checkout = repository.map(str::to_owned).or(session.main_checkout);
    }
    of_session(&session, settings)
}

pub fn of_folder(folder: &str, settings: &Settings) -> Project {
    with_configured_name(locate(folder, &[], settings), settings)
}

/// Whether a session worked in an excluded project at any time.
pub fn is_excluded(project: &Project, later_cwds: &[String], settings: &Settings) -> bool {
    let is_named = |project: &Project| {
        settings.exclude.iter().any(|glob| {
            folders(project).any(|folder| glob.matches(folder))
                || lost_repository(project, settings).is_some_and(|name| glob.may_cover(&name))
        })
    };
    !settings.exclude.is_empty()
        && (is_named(project) || later_cwds.iter().any(|cwd| is_named(&locate(cwd, &[], settings))))
}

/// The name of a worktree's repository, when nothing tells any more where that repository lies.
fn lost_repository(project: &Project, settings: &Settings) -> Option<String> {
    let worktree = Worktree::around(&project.cwd, &[], settings)?;
    project.repository.is_none().then(|| worktree.repository_name.to_owned())
}

fn with_configured_name(mut project: Project, settings: &Settings) -> Project {
    let mut named = settings.projects.iter();
    if let Some((_, name)) = named.find(|(glob, _)| folders(&project).any(|f| glob.matches(f))) {
        project.name.clone_from(name);
    }
    project
}

fn folders(project: &Project) -> impl Iterator<Item = &str> {
    [&*project.cwd].into_iter().chain(project.repository.as_deref())
}

/// A folder's project, before the `[projects]` setting renames it.
fn locate(folder: &str, branches: &[String], settings: &Settings) -> Project {
    let folder = path::without_verbatim_prefix(folder);
    let checkout = Checkout::around(Path::new(&folder), &settings.dirs.home);
    let worktree = Worktree::around(&folder, branches, settings)
        .or_else(|| Worktree::beside_repository(&folder, branches).filter(|_| checkout.is_none()));
    let project = match (checkout, worktree) {
        (Some(checkout), None) => of_checkout(&checkout),
        (Some(checkout), Some(worktree)) if git_knows_better(&checkout, &worktree, &folder) => {
            of_checkout(&checkout)
        }
        (_, Some(worktree)) => {
            let main = match worktree.repository {
                Some(repository) => locate_checkout(repository, &[], settings),
                None => named(worktree.repository_name),
            };
            Project { checkout: Some(worktree.root.to_owned()), ..main }
        }
        (None, None) => match layout::agent_of_chat(&folder, settings) {
            Some(agent) => named(&format!("{} chats", agent.name)),
            None => named(&folder),
        },
    };
    Project { cwd: folder, ..project }
}

/// Like [`locate`], for a folder that is known to be the top of a checkout.
fn locate_checkout(top: &str, branches: &[String], settings: &Settings) -> Project {
    let project = locate(top, branches, settings);
    if project.checkout.is_some() {
        return project;
    }
    let top = Some(project.cwd.clone());
    Project { repository: top.clone(), checkout: top, ..project }
}

/// Whether to trust git over the path. For a deleted worktree, git finds only whatever repository
/// lies further up.
fn git_knows_better(checkout: &Checkout, worktree: &Worktree<'_>, folder: &str) -> bool {
    is_here(folder) || AnyPath::new(&text(&checkout.root)).depth() >= worktree.store_depth
}

fn of_checkout(checkout: &Checkout) -> Project {
    let repository = text(&checkout.repository);
    Project {
        checkout: Some(text(&checkout.root)),
        remote: checkout.remotes().into_iter().next(),
        known_commit: checkout.early_commit(),
        repository: Some(repository.clone()),
        ..named(&repository)
    }
}

/// A project that is named after a folder, of any OS. A bare clone's `.git` is no part of its name.
fn named(folder: &str) -> Project {
    let last = folder.rsplit(path::SEPARATORS).find(|name| !name.trim().is_empty());
    let is_drive = |name: &str| name.len() == 2 && name.ends_with(':');
    let name = last
        .map(|name| name.strip_suffix(".git").unwrap_or(name))
        .filter(|name| !is_drive(name) && !matches!(*name, "" | "." | ".."));
    Project { name: name.unwrap_or(Project::UNKNOWN).to_owned(), ..Project::default() }
}

/// Another OS's path is relative here, and would be looked up from our own working directory.
fn is_here(folder: impl AsRef<Path>) -> bool {
    folder.as_ref().is_absolute() && folder.as_ref().is_dir()
}
