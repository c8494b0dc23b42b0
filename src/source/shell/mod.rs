//! Finds what a shell command did, from its text and its output: the commits and pull requests that
//! it made, the files that it wrote from here-documents, and the credentials that it printed.
//!
//! A scratch repository is one that is not the project's, such as a trial under `/tmp`.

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

/// These paths are in the form that [`resolve_folder`] returns, with a slash before a variable too.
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

/// What a call added to the project's history.
#[derive(Default)]
pub struct GitWork {
    pub commits: Vec<SessionCommit>,
    pub pull_request: Option<String>,
    /// The branch of the last commit, if git named it.
    pub branch: Option<String>,
}

/// Follows a session's calls in order, to tell its project from scratch repositories that it made.
#[derive(Default)]
pub struct Repositories {
    /// The folder in which the session started.
    start: String,
    starts_in_repository: bool,
    /// The folders in which the session has run `git init`.
    created: Vec<String>,
    /// The worktrees that the session has added. They belong to the project wherever they lie.
    worktrees: Vec<String>,
}

impl Repositories {
    pub fn new(cwd: &str, is_repository: bool) -> Self {
        let start = resolve_folder("", cwd);
        Self { start, starts_in_repository: is_repository, ..Self::default() }
    }

    /// Returns what the session's next call made, leaving out commits in scratch repositories.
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

    fn is_scratch(&self, folder: &str) -> bool {
        if self.is_in_any(folder, &self.worktrees) {
            return false;
        }
        let is_in_new_repository =
            self.starts_in_repository && self.is_in_any(folder, &self.created);
        is_in_new_repository || (is_temporary(folder) && !is_temporary(&self.start))
    }

    /// Tells whether a folder lies in one of `tops`, leaving aside any that the session started in.
    fn is_in_any(&self, folder: &str, tops: &[String]) -> bool {
        tops.iter().any(|top| folder.starts_with(top) && !self.start.starts_with(top))
    }
}

fn is_temporary(folder: &str) -> bool {
    TEMPORARY_FOLDERS.iter().any(|top| folder.starts_with(top))
        || folder.contains(TEMPORARY_FOLDER_OF_WINDOWS)
}
