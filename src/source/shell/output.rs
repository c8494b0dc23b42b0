//! Reads commits and pull requests from what a command printed.
//!
//! An announcement is git's line `[main 3f9a1c2] Subject`. A planned commit is a git command found
//! in the script. It is quiet if its announcement is hidden, as by `-q` or a pipe.

use super::intent::{PlannedCommit, ShellIntent};
use crate::session::SessionCommit;

/// These are signs that git made no commit, although the script as a whole succeeded.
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

/// What came of a command.
pub struct CommandOutcome<'a> {
    pub output: &'a str,
    /// The hash of a commit that the client itself noticed.
    pub commit: Option<&'a str>,
    /// The command has ended without an error. Only then does silence show that a commit was made.
    pub has_succeeded: bool,
}

pub struct FoundCommit<'a> {
    pub commit: SessionCommit,
    pub branch: Option<&'a str>,
    /// The folder of the git command that is likely to have made it.
    pub folder: Option<&'a str>,
}

/// Returns the lines of a command's output that may mention a commit or a pull request.
pub fn relevant_lines(output: &str) -> String {
    output.split_inclusive('\n').filter(|line| is_relevant(line)).collect()
}

fn is_relevant(line: &str) -> bool {
    announcement(line).is_some()
        || line.split(' ').next().is_some_and(SessionCommit::is_hash)
        || FAILURES.iter().chain(&PULL_REQUEST_PATHS).any(|sign| line.contains(sign))
}

/// Returns the commits that git announced, then the one that the client noticed, then the quiet
/// ones.
pub fn commits<'a>(intent: &'a ShellIntent, outcome: &CommandOutcome<'a>) -> Vec<FoundCommit<'a>> {
    let mut unmatched: Vec<_> = intent.commits.iter().collect();
    let mut found = Vec::new();
    for mut announced in outcome.output.lines().filter_map(announcement) {
        let planned = take_planned(&mut unmatched, &announced.commit).or(intent.commits.last());
        announced.folder = planned.map(|planned| planned.folder.as_str());
        found.push(announced);
    }

    if let Some(hash) = outcome.commit
        && SessionCommit::is_hash(hash)
        && !found.iter().any(|known| is_same_hash(&known.commit.hash, hash))
    {
        found.push(unannounced(hash, unmatched.pop()));
    }

    for planned in unmatched {
        if planned.is_quiet
            && let Some(subject) = &planned.subject
            && let Some(hash) = hash_of_quiet_commit(subject, outcome)
        {
            found.push(unannounced(hash, Some(planned)));
        }
    }
    found
}

/// Takes the git command that made an announced commit: the one with its subject, or else the first
/// that is not quiet.
fn take_planned<'a>(
    unmatched: &mut Vec<&'a PlannedCommit>,
    commit: &SessionCommit,
) -> Option<&'a PlannedCommit> {
    let by_subject = unmatched.iter().position(|it| it.subject.as_ref() == Some(&commit.subject));
    let index = by_subject.or_else(|| unmatched.iter().position(|it| !it.is_quiet))?;
    Some(unmatched.remove(index))
}

fn unannounced<'a>(hash: &str, planned: Option<&'a PlannedCommit>) -> FoundCommit<'a> {
    let subject = planned.and_then(|planned| planned.subject.clone()).unwrap_or_default();
    FoundCommit {
        commit: SessionCommit { hash: hash.to_owned(), subject },
        branch: None,
        folder: planned.map(|planned| planned.folder.as_str()),
    }
}

/// Returns a quiet commit's hash from a `git log --oneline` line in the output, or a placeholder if
/// the command simply succeeded. Returns `None` if nothing shows that the commit was made.
fn hash_of_quiet_commit<'a>(subject: &str, outcome: &CommandOutcome<'a>) -> Option<&'a str> {
    if let Some(hash) = outcome.output.lines().find_map(|line| hash_in_log(line, subject)) {
        return Some(hash);
    }
    let shows_failure = FAILURES.iter().any(|sign| outcome.output.contains(sign));
    if outcome.has_succeeded && !shows_failure { Some(SessionCommit::UNKNOWN_HASH) } else { None }
}

/// Reads `[main 3f9a1c2] Subject`, with or without `(root-commit)`.
fn announcement(line: &str) -> Option<FoundCommit<'_>> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = place.rsplit_once(' ')?;
    if !SessionCommit::is_hash(hash) {
        return None;
    }
    let branch = branch.trim_end_matches(" (root-commit)");
    Some(FoundCommit {
        commit: SessionCommit { hash: hash.to_owned(), subject: subject.trim().to_owned() },
        // Git says `detached HEAD` where there is no branch, in the user's language.
        branch: if branch.contains(' ') { None } else { Some(branch) },
        folder: None,
    })
}

/// Reads a line of `git log --oneline`, such as `3f9a1c2 (HEAD -> main) Subject`, if it is about
/// this subject.
fn hash_in_log<'a>(line: &'a str, subject: &str) -> Option<&'a str> {
    let (hash, decoration) = line.trim_end().strip_suffix(subject)?.split_once(' ')?;
    let is_whole_subject = decoration.is_empty() || decoration.ends_with(") ");
    if SessionCommit::is_hash(hash) && is_whole_subject { Some(hash) } else { None }
}

fn is_same_hash(hash: &str, other: &str) -> bool {
    hash.starts_with(other) || other.starts_with(hash)
}

/// Returns the last pull request URL in the output. The output may be JSON, so a quote or a
/// backslash also ends a URL.
pub fn last_pull_request(output: &str) -> Option<String> {
    let mut words = output.rsplit(|c: char| c.is_whitespace() || c == '"' || c == '\\');
    words.find(|word| is_pull_request(word)).map(str::to_owned)
}

fn is_pull_request(word: &str) -> bool {
    let Some((start, number)) = word.rsplit_once('/') else { return false };
    start.starts_with("https://")
        && PULL_REQUEST_PATHS.iter().any(|path| start.ends_with(path))
        && number.parse::<u32>().is_ok()
}
