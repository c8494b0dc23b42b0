//! Which project a session belongs to, worked out from where it started.

mod paths;

use std::path::{Component, Path, PathBuf};

use gix_discover::repository::Path as GitPath;

use crate::config::Settings;
use crate::session::{Kind, Project, Session, Subject};

const UNKNOWN: &str = "unknown-project";

pub struct Checkout {
    /// The top of this checkout, which may be a worktree.
    pub root: PathBuf,
    /// The top of the main repository.
    pub repository: PathBuf,
}

/// `hook_cwd` is where the agent is now. It serves when the first folder tells nothing.
pub fn of_session(session: &Session, hook_cwd: Option<&str>, settings: &Settings) -> Project {
    let cwd = session.cwd.as_deref().or(hook_cwd).unwrap_or_default();
    let mut project = of_folder(cwd, session.main_checkout.as_deref(), settings);
    if project.repository.is_none()
        && configured_name(&project, settings).is_none()
        && let Some(other) = hook_cwd.filter(|other| *other != cwd)
        && let found @ Project { repository: Some(_), .. } = of_folder(other, None, settings)
    {
        project = Project { cwd: project.cwd, ..found };
    }
    project
}

pub fn of_folder(cwd: &str, main_checkout: Option<&str>, settings: &Settings) -> Project {
    let managed =
        worktree_folders(settings).into_iter().find_map(|folder| paths::before(cwd, folder));
    let main_checkout = managed.or(main_checkout);
    let found = discover(Path::new(main_checkout.unwrap_or(cwd)), &settings.dirs.home);
    let text = |path: &Path| path.to_string_lossy().into_owned();
    let mut project = Project {
        name: String::new(),
        cwd: cwd.to_owned(),
        repository: found
            .as_ref()
            .map(|c| text(&c.repository))
            .or(main_checkout.map(str::to_owned)),
        checkout: found.filter(|_| main_checkout.is_none()).map(|c| text(&c.root)),
        ..Project::default()
    };
    project.name = configured_name(&project, settings).map_or_else(
        || last_part(project.repository.as_deref().unwrap_or(cwd)).unwrap_or(UNKNOWN).to_owned(),
        str::to_owned,
    );
    project
}

/// Spells the paths in a session's tool calls from the repository's root.
pub fn make_paths_relative(session: &mut Session, project: &Project, settings: &Settings) {
    let worktrees = worktree_folders(settings);
    let drafts: Vec<_> =
        settings.agents.iter().flat_map(|(agent, _)| agent.draft_folders).collect();
    let shorten =
        |path: &mut String| *path = paths::relative(path, project, &worktrees).into_owned();
    for event in &mut session.events {
        let Kind::Tool(call) = &mut event.kind else { continue };
        let edits = match &mut call.subject {
            Subject::Path(path) => {
                shorten(path);
                &mut []
            }
            Subject::Edits(edits) => &mut edits[..],
            Subject::None | Subject::Words(_) | Subject::Code(_) => &mut [],
        };
        for edit in edits.iter_mut().chain(&mut call.side_effects) {
            edit.is_draft |=
                drafts.iter().any(|folder| paths::before(&edit.path, folder).is_some());
            shorten(&mut edit.path);
        }
    }
}

fn worktree_folders(settings: &Settings) -> Vec<&'static str> {
    settings.agents.iter().flat_map(|(agent, _)| agent.worktree_folders).copied().collect()
}

pub fn is_excluded(project: &Project, settings: &Settings) -> bool {
    settings.exclude.iter().any(|glob| folders(project).any(|folder| glob.matches(folder)))
}

fn configured_name<'a>(project: &Project, settings: &'a Settings) -> Option<&'a str> {
    let mut named = settings.projects.iter();
    named
        .find(|(glob, _)| folders(project).any(|folder| glob.matches(folder)))
        .map(|(_, name)| &**name)
}

fn folders(project: &Project) -> impl Iterator<Item = &str> {
    [&*project.cwd].into_iter().chain(project.repository.as_deref())
}

/// The last name in a path of any OS.
fn last_part(path: &str) -> Option<&str> {
    let part = path.rsplit(['/', '\\']).find(|part| !part.trim().is_empty())?;
    let is_drive = part.len() == 2 && part.ends_with(':');
    (!is_drive && !matches!(part, "." | "..")).then_some(part)
}

/// The git checkout that holds `folder`, which need not exist any more.
pub fn discover(folder: &Path, home: &Path) -> Option<Checkout> {
    // Another OS's path is relative here, and would be looked up from our own working directory.
    let existing = folder.ancestors().find(|a| a.is_absolute() && a.is_dir())?;
    let options =
        gix_discover::upwards::Options { current_dir: Some(existing), ..Default::default() };
    let (root, repository) = match gix_discover::upwards_opts(existing, options).ok()?.0 {
        GitPath::WorkTree(root) | GitPath::Repository(root) => (root.clone(), root),
        GitPath::LinkedWorkTree { work_dir, git_dir } => {
            let main = main_repository(&git_dir).unwrap_or_else(|| work_dir.clone());
            (work_dir, main)
        }
    };
    let (root, repository) =
        (normalize(&existing.join(root)), normalize(&existing.join(repository)));
    // A dotfiles repository holds every folder in the home, and is the project of none.
    let is_dotfiles = home.starts_with(&root) && root != folder;
    (!is_dotfiles).then_some(Checkout { root, repository })
}

/// A worktree's git folder names the main one in `commondir`. A submodule's does not.
fn main_repository(git_dir: &Path) -> Option<PathBuf> {
    let common = gix_discover::path::from_plain_file(&git_dir.join("commondir"))?.ok()?;
    let common = normalize(&git_dir.join(common));
    let is_hidden = common.file_name()?.to_string_lossy().starts_with('.');
    Some(if is_hidden { common.parent()?.to_owned() } else { common })
}

/// Resolves `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
