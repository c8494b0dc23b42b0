//! Finds what a shell command that a coding agent ran did, from its text and its output: the
//! commits and pull requests that it made, the files that it wrote from here-documents, and the
//! credentials that it printed.
//!
//! A call is one run of the agent's shell tool. A scratch repository is a git repository other than
//! the project's, such as an experiment under `/tmp`.

pub mod credential;
mod here_document;
mod intent;
mod output;
mod split;
#[cfg(test)]
mod tests;

pub use self::intent::ShellIntent;
use self::intent::resolve_folder;
pub use self::output::{CommandOutcome, relevant_lines};
use crate::session::SessionCommit;

/// The prefixes of temporary folders. They are in the form that [`resolve_folder`] returns, which
/// starts with a slash even before a variable: `$TMPDIR` becomes `/$TMPDIR/`.
const TEMPORARY_FOLDERS: [&str; 9] = [
    "/tmp/",
    "/private/tmp/",
    "/var/tmp/",
    "/var/folders/",
    "/private/var/folders/",
    "/$TMPDIR/",
    "/${TMPDIR",
    "/$(mktemp",
    "/$env:TEMP/",
];
const TEMPORARY_FOLDER_OF_WINDOWS: &str = "/AppData/Local/Temp/";

/// The commits and the pull request that one call made in the project.
#[derive(Default)]
pub struct GitWork {
    pub commits: Vec<SessionCommit>,
    /// The URL of the pull request that the call opened.
    pub pull_request: Option<String>,
    /// The last branch that git named for any of `commits`.
    pub branch: Option<String>,
}

/// Tracks the repositories and worktrees that a session creates, in order to tell the project's
/// commits from those in scratch repositories.
#[derive(Default)]
pub struct Repositories {
    /// The folder in which the session started.
    start_folder: String,
    /// `start_folder` is inside a git repository.
    starts_in_repository: bool,
    /// The folders in which the session has run `git init`.
    created: Vec<String>,
    /// The worktrees that the session has added. They belong to the project wherever they lie.
    worktrees: Vec<String>,
}

impl Repositories {
    /// `cwd` is the folder in which the session started, and `is_repository` tells whether that
    /// folder is inside a git repository.
    pub fn new(cwd: &str, is_repository: bool) -> Self {
        let start_folder = resolve_folder("", cwd);
        Self { start_folder, starts_in_repository: is_repository, ..Self::default() }
    }

    /// Records the repositories and worktrees that a call creates, and returns its commits and pull
    /// request. Commits in scratch repositories are left out. Calls must be passed in order.
    pub fn work_of(&mut self, intent: &ShellIntent, outcome: &CommandOutcome<'_>) -> GitWork {
        self.created.extend_from_slice(&intent.new_repositories);
        self.worktrees.extend_from_slice(&intent.new_worktrees);
        let mut work = GitWork::default();
        if intent.opens_pull_request {
            work.pull_request = output::last_pull_request(outcome.output);
        }
        if !intent.may_commit && outcome.commit.is_none() {
            return work;
        }
        for found in output::commits(intent, outcome) {
            if found.folder.is_some_and(|folder| self.is_scratch(folder)) {
                continue;
            }
            if let Some(branch) = found.branch {
                work.branch = Some(branch.to_owned());
            }
            work.commits.push(found.commit);
        }
        work
    }

    /// Tells whether `folder` is in a scratch repository. A folder in a worktree that the session
    /// added never is. Otherwise there are two cases. In one, the session started inside a
    /// repository, and `folder` is in another that the session created. In the other, `folder` is
    /// temporary and the session's start folder is not.
    fn is_scratch(&self, folder: &str) -> bool {
        if self.is_in_any(folder, &self.worktrees) {
            return false;
        }
        let is_in_new_repository =
            self.starts_in_repository && self.is_in_any(folder, &self.created);
        is_in_new_repository || (is_temporary(folder) && !is_temporary(&self.start_folder))
    }

    /// Tells whether `folder` is inside one of `parents`. A parent that also contains the session's
    /// start folder is ignored, because it is the project itself.
    fn is_in_any(&self, folder: &str, parents: &[String]) -> bool {
        parents
            .iter()
            .any(|parent| folder.starts_with(parent) && !self.start_folder.starts_with(parent))
    }
}

fn is_temporary(folder: &str) -> bool {
    TEMPORARY_FOLDERS.iter().any(|parent| folder.starts_with(parent))
        || folder.contains(TEMPORARY_FOLDER_OF_WINDOWS)
}
