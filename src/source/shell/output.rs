//! Finds commits and pull requests in the output of a shell script that a coding agent ran.
//!
//! An announcement is the line that git prints for a new commit: `[main 3f9a1c2] Subject`. A
//! planned commit is a git command in the script's text that would make a commit. A planned commit
//! is quiet if its announcement is hidden, for example by `-q` or a pipe.

use super::intent::{PlannedCommit, ShellIntent};
use crate::session::SessionCommit;

/// Any of these in the output suggests that git made no commit, even if the script succeeded.
const FAILURE_SIGNS: [&str; 7] = [
    "nothing to commit",
    "nothing added",
    "no changes added",
    "fatal:",
    "error:",
    "failed",
    "Failed",
];
/// What precedes the number in the URL of a pull request, on GitHub and on GitLab.
const PULL_REQUEST_PATHS: [&str; 2] = ["/pull", "/merge_requests"];

/// The result of running a shell script.
pub struct CommandOutcome<'a> {
    pub output: &'a str,
    /// The hash of a commit that the agent's transcript records for this script in a field of its
    /// own.
    pub commit: Option<&'a str>,
    /// The script has ended without an error. Only then is a quiet commit assumed to have been made
    /// when the output does not mention it.
    pub has_succeeded: bool,
}

/// A commit that a script made.
pub struct FoundCommit<'a> {
    pub commit: SessionCommit,
    /// The branch, if the announcement names one.
    pub branch: Option<&'a str>,
    /// The working folder of the git command that probably made the commit, if one was found.
    pub folder: Option<&'a str>,
}

/// Returns the lines of a command's output that may mention a commit or a pull request, or that
/// have one of the `FAILURE_SIGNS`.
pub fn relevant_lines(output: &str) -> String {
    output.split_inclusive('\n').filter(|line| is_relevant(line)).collect()
}

fn is_relevant(line: &str) -> bool {
    parse_announcement(line).is_some()
        || line.split(' ').next().is_some_and(SessionCommit::is_hash)
        || FAILURE_SIGNS.iter().chain(&PULL_REQUEST_PATHS).any(|sign| line.contains(sign))
}

/// Returns the commits that a script made: first those that git announced, then `outcome.commit`,
/// then the quiet ones. `intent` holds the script's planned commits.
pub fn commits<'a>(intent: &'a ShellIntent, outcome: &CommandOutcome<'a>) -> Vec<FoundCommit<'a>> {
    let mut unmatched: Vec<_> = intent.commits.iter().collect();
    let mut found = Vec::new();
    for mut announced in outcome.output.lines().filter_map(parse_announcement) {
        // An announcement with no match, as from a loop, takes the last planned commit's folder.
        let planned = take_planned(&mut unmatched, &announced.commit).or(intent.commits.last());
        announced.folder = planned.map(|planned| planned.folder.as_str());
        found.push(announced);
    }

    if let Some(hash) = outcome.commit
        && SessionCommit::is_hash(hash)
        && !found.iter().any(|known| is_same_hash(&known.commit.hash, hash))
    {
        found.push(unannounced_commit(hash, unmatched.pop()));
    }

    for planned in unmatched {
        if planned.is_quiet
            && let Some(subject) = &planned.subject
            && let Some(hash) = hash_of_quiet_commit(subject, outcome)
        {
            found.push(unannounced_commit(hash, Some(planned)));
        }
    }
    found
}

/// Removes from `unmatched`, and returns, the planned commit that matches an announced `commit`:
/// the one with the same subject, or else the first that is not quiet.
fn take_planned<'a>(
    unmatched: &mut Vec<&'a PlannedCommit>,
    commit: &SessionCommit,
) -> Option<&'a PlannedCommit> {
    let by_subject = unmatched.iter().position(|it| it.subject.as_ref() == Some(&commit.subject));
    let index = by_subject.or_else(|| unmatched.iter().position(|it| !it.is_quiet))?;
    Some(unmatched.remove(index))
}

/// Builds a commit that has no announcement. Its subject and folder come from `planned`.
fn unannounced_commit<'a>(hash: &str, planned: Option<&'a PlannedCommit>) -> FoundCommit<'a> {
    let subject = planned.and_then(|planned| planned.subject.clone()).unwrap_or_default();
    FoundCommit {
        commit: SessionCommit { hash: hash.to_owned(), subject },
        branch: None,
        folder: planned.map(|planned| planned.folder.as_str()),
    }
}

/// Returns a quiet commit's hash from a `git log --oneline` line in the output. Without such a
/// line, returns a placeholder if the script succeeded and printed none of the `FAILURE_SIGNS`, and
/// otherwise `None`.
fn hash_of_quiet_commit<'a>(subject: &str, outcome: &CommandOutcome<'a>) -> Option<&'a str> {
    if let Some(hash) = outcome.output.lines().find_map(|line| hash_in_log(line, subject)) {
        return Some(hash);
    }
    let shows_failure = FAILURE_SIGNS.iter().any(|sign| outcome.output.contains(sign));
    if outcome.has_succeeded && !shows_failure { Some(SessionCommit::UNKNOWN_HASH) } else { None }
}

/// Parses `[main 3f9a1c2] Subject`, or `[main (root-commit) 3f9a1c2] Subject`.
fn parse_announcement(line: &str) -> Option<FoundCommit<'_>> {
    let (place, subject) = line.strip_prefix('[')?.split_once("] ")?;
    let (branch, hash) = place.rsplit_once(' ')?;
    if !SessionCommit::is_hash(hash) {
        return None;
    }
    let branch = branch.trim_end_matches(" (root-commit)");
    Some(FoundCommit {
        commit: SessionCommit { hash: hash.to_owned(), subject: subject.trim().to_owned() },
        // Without a branch, git prints `detached HEAD` or a translation of it. A real branch name
        // never has a space.
        branch: if branch.contains(' ') { None } else { Some(branch) },
        folder: None,
    })
}

/// Returns the hash from a line of `git log --oneline`, such as `3f9a1c2 (HEAD -> main) Subject`,
/// if the line's subject is exactly `subject`.
fn hash_in_log<'a>(line: &'a str, subject: &str) -> Option<&'a str> {
    let (hash, decoration) = line.trim_end().strip_suffix(subject)?.split_once(' ')?;
    let is_whole_subject = decoration.is_empty() || decoration.ends_with(") ");
    if SessionCommit::is_hash(hash) && is_whole_subject { Some(hash) } else { None }
}

/// Tells whether two hashes name the same commit. Either may be abbreviated.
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
