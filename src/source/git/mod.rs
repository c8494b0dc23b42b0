//! Finds the commits and pull requests that a tool call made, from its command and its output.

mod intent;
mod shell;
#[cfg(test)]
mod tests;

pub use self::intent::Intent;
use self::intent::{PlannedCommit, join};
use crate::session::{Commit, Edit, Status, ToolCall};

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
/// Signs that git made no commit, although the script as a whole succeeded.
const FAILURES: [&str; 7] = [
    "nothing to commit",
    "nothing added",
    "no changes added",
    "fatal:",
    "error:",
    "failed",
    "Failed",
];
const PULL_REQUEST_PATHS: [&str; 2] = ["/pull", "/merge_requests"];

/// What came of a call.
#[derive(Default)]
pub struct Outcome<'a> {
    pub output: &'a str,
    /// The hash of a commit that the client itself noticed.
    pub commit: Option<&'a str>,
    /// The command has not ended yet, so its silence proves nothing.
    pub is_running: bool,
}

/// Follows a session's calls in order, to tell its project from scratch repositories that it made.
#[derive(Clone, Default)]
pub struct Repositories {
    /// Where the session started.
    start: String,
    starts_in_repository: bool,
    created: Vec<String>,
    worktrees: Vec<String>,
}

impl Repositories {
    pub fn new(cwd: &str, is_repository: bool) -> Self {
        Self { start: join("", cwd), starts_in_repository: is_repository, ..Self::default() }
    }

    /// Gives a call its commits and its pull request, and returns the branch of the last commit.
    pub fn credit(
        &mut self,
        call: &mut ToolCall,
        intent: &Intent,
        outcome: &Outcome<'_>,
    ) -> Option<String> {
        self.created.extend_from_slice(&intent.new_repositories);
        self.worktrees.extend_from_slice(&intent.new_worktrees);
        if intent.restores_files {
            call.side_effects.iter_mut().for_each(Edit::disown_lines);
        }
        if intent.opens_pull_request {
            let mut words =
                outcome.output.rsplit(|c: char| c.is_whitespace() || "\"\\".contains(c));
            call.pull_requests = Vec::from_iter(words.find_map(pull_request));
        }
        if !intent.may_commit && outcome.commit.is_none() {
            return None;
        }
        let mut made = commits(intent, outcome, call.status == Status::Done && !outcome.is_running);
        made.retain(|made| !made.plan.is_some_and(|plan| self.is_scratch(&plan.folder)));
        let branch = made.iter().rev().find_map(|made| made.branch).map(str::to_owned);
        call.commits = made.into_iter().map(|made| made.commit).collect();
        branch
    }

    fn is_scratch(&self, folder: &str) -> bool {
        let is_within = |top: &String| folder.starts_with(top) && !self.start.starts_with(top);
        !self.worktrees.iter().any(is_within)
            && ((self.starts_in_repository && self.created.iter().any(is_within))
                || (is_temporary(folder) && !is_temporary(&self.start)))
    }
}

/// As much of a command's output as [`Repositories::credit`] can use.
pub fn relevant_lines(output: &str) -> String {
    let is_relevant = |line: &&str| {
        announcement(line).is_some()
            || line.split(' ').next().is_some_and(Commit::is_hash)
            || FAILURES.iter().chain(&PULL_REQUEST_PATHS).any(|sign| line.contains(sign))
    };
    output.split_inclusive('\n').filter(is_relevant).collect()
}

fn is_temporary(folder: &str) -> bool {
    TEMPORARY_FOLDERS.iter().any(|top| folder.starts_with(top))
        || folder.contains(TEMPORARY_FOLDER_OF_WINDOWS)
}

struct Made<'a> {
    commit: Commit,
    branch: Option<&'a str>,
    /// The part of the command that is likely to have made it.
    plan: Option<&'a PlannedCommit>,
}

/// The commits that git announced, then the one that the client noticed, then the quiet ones.
fn commits<'a>(intent: &'a Intent, outcome: &Outcome<'a>, succeeded: bool) -> Vec<Made<'a>> {
    let mut unmatched: Vec<_> = intent.commits.iter().collect();
    let mut made = Vec::new();
    for (branch, commit) in outcome.output.lines().filter_map(announcement) {
        let position =
            |is_it: &dyn Fn(&PlannedCommit) -> bool| unmatched.iter().position(|plan| is_it(plan));
        let at = position(&|plan| plan.subject.as_ref().is_some_and(|s| *s == commit.subject))
            .or_else(|| position(&|plan| !plan.is_quiet));
        let plan = at.map(|at| unmatched.remove(at)).or(intent.commits.last());
        made.push(Made { commit, branch, plan });
    }
    let is_known = |hash: &&str| made.iter().any(|made| is_same(&made.commit.hash, hash));
    if let Some(hash) = outcome.commit.filter(|hash| Commit::is_hash(hash) && !is_known(hash)) {
        let plan = unmatched.pop();
        let subject = plan.and_then(|plan| plan.subject.clone()).unwrap_or_default();
        made.push(Made { commit: Commit { hash: hash.to_owned(), subject }, branch: None, plan });
    }
    let seems_fine = || succeeded && !FAILURES.iter().any(|sign| outcome.output.contains(sign));
    for plan in unmatched.into_iter().filter(|plan| plan.is_quiet) {
        let Some(subject) = plan.subject.clone() else { continue };
        let listed = outcome.output.lines().find_map(|line| hash_in_log(line, &subject));
        if let Some(hash) = listed.or_else(|| seems_fine().then_some(Commit::UNKNOWN_HASH)) {
            let commit = Commit { hash: hash.to_owned(), subject };
            made.push(Made { commit, branch: None, plan: Some(plan) });
        }
    }
    made
}

/// Reads `[main 3f9a1c2] Subject`, with or without `(root-commit)`.
fn announcement(line: &str) -> Option<(Option<&str>, Commit)> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = place.rsplit_once(' ').filter(|(_, hash)| Commit::is_hash(hash))?;
    let branch = Some(branch.trim_end_matches(" (root-commit)")).filter(|b| !b.contains(' '));
    Some((branch, Commit { hash: hash.to_owned(), subject: subject.trim().to_owned() }))
}

/// Reads a line of `git log --oneline`, if it is about this subject.
fn hash_in_log<'a>(line: &'a str, subject: &str) -> Option<&'a str> {
    let (hash, decoration) = line.trim_end().strip_suffix(subject)?.split_once(' ')?;
    (Commit::is_hash(hash) && (decoration.is_empty() || decoration.ends_with(") "))).then_some(hash)
}

fn is_same(hash: &str, other: &str) -> bool {
    hash.starts_with(other) || other.starts_with(hash)
}

fn pull_request(word: &str) -> Option<String> {
    let (start, number) = word.strip_prefix("https://")?.rsplit_once('/')?;
    let is_request = PULL_REQUEST_PATHS.iter().any(|path| start.ends_with(path));
    (is_request && number.parse::<u32>().is_ok()).then(|| word.to_owned())
}
