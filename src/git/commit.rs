//! Finds commits by name, by range, by their message and by the file that they renamed.

use anyhow::Result;

use super::Git;
use crate::session::Time;

#[cfg_attr(test, derive(Default))]
pub struct Commit {
    pub hash: String,
    /// The hashes of the commit's parents. A merge has several.
    pub parents: Vec<String>,
    /// The author date, which a rebase keeps.
    pub authored: Time,
    /// The committer date. All of the commit's changes were made before this time.
    pub committed: Time,
    pub message: String,
    /// Whether the commit has no parents in a shallow clone. The history is cut off there, so the
    /// commit seems to add all the lines that older commits wrote.
    pub is_boundary: bool,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Git {
    /// Returns the commit that `name` refers to, such as a hash, a branch or `HEAD~2`.
    pub fn commit(&self, name: &str) -> Result<Option<Commit>> {
        let Some(hash) = self.resolve_commit(name)? else { return Ok(None) };
        Ok(self.commits(&[&hash])?.pop())
    }

    pub(super) fn commits(&self, hashes: &[&str]) -> Result<Vec<Commit>> {
        // Given no commit, git would show `HEAD`.
        if hashes.is_empty() {
            return Ok(Vec::new());
        }
        self.log(&["--no-walk", "--stdin"], &(hashes.join("\n") + "\n"))
    }

    /// Returns the commits of `base..tip` without the merges, the oldest first. Returns `None` if
    /// either name does not resolve to a commit.
    pub fn commits_between(&self, base: &str, tip: &str) -> Result<Option<Vec<Commit>>> {
        let Some(base) = self.resolve_commit(base)? else { return Ok(None) };
        let Some(tip) = self.resolve_commit(tip)? else { return Ok(None) };
        let range = format!("{base}..{tip}");
        Ok(Some(self.log(&["--no-merges", "--topo-order", "--reverse", &range], "")?))
    }

    /// Returns the commits on any branch whose message contains one of `phrases`, the oldest first.
    /// `phrases` must not be empty.
    pub fn commits_mentioning(&self, phrases: &[String]) -> Result<Vec<Commit>> {
        let patterns: Vec<_> = phrases.iter().map(|phrase| format!("--grep={phrase}")).collect();
        let mut arguments = vec!["--reverse", "--branches", "--remotes", "--fixed-strings"];
        arguments.extend(patterns.iter().map(String::as_str));
        // `HEAD` is added because it may be detached. In a new repository it has no commit, which
        // `--ignore-missing` allows for.
        arguments.extend(["--ignore-missing", "HEAD"]);
        self.log(&arguments, "")
    }

    /// Returns the paths that a file had before it was renamed, the latest first, each with the
    /// time of the rename.
    pub fn earlier_paths(&self, file: &str) -> Result<Vec<(String, Time)>> {
        if self.resolve_commit("HEAD")?.is_none() {
            return Ok(Vec::new());
        }
        let only_renames = ["--follow", "--find-renames", "--diff-filter=R", "--name-status"];
        let format = ["-z", "--format=%ct", "--no-textconv", "--", file];
        let printed = self.run(&[&["log"], &only_renames[..], &format].concat())?;
        // A rename has four fields: the time, the status, the old path and the new one.
        let fields: Vec<_> = printed.split('\0').collect();
        let mut paths = Vec::new();
        for [time, _, old_path, _] in fields.as_chunks().0 {
            if let Some(time) = parse_time(time.trim()) {
                paths.push(((*old_path).to_owned(), time));
            }
        }
        Ok(paths)
    }

    /// Returns the full hash of the commit that `name` refers to, if any.
    fn resolve_commit(&self, name: &str) -> Result<Option<String>> {
        let hash = self.resolve(&format!("{name}^{{commit}}"))?;
        // Git also accepts a name such as `^main` and answers `^HASH`, which is rejected here.
        Ok(hash.filter(|hash| super::is_full_hash(hash)))
    }

    /// Runs `git log` with `selection`, the arguments that choose the commits, and with `input` on
    /// its stdin.
    fn log(&self, selection: &[&str], input: &str) -> Result<Vec<Commit>> {
        let arguments = [&["log", "-z", "--format=%H %at %ct %P%n%B"], selection, &["--"]].concat();
        let printed = self.run_with_input(&arguments, input)?;
        Ok(printed.split('\0').filter_map(|record| self.parse_commit(record)).collect())
    }

    /// Parses one commit as [`Self::log`] has git print it: a line with the hash, the author time,
    /// the committer time and the parents, and then the message.
    fn parse_commit(&self, record: &str) -> Option<Commit> {
        let (head, message) = record.split_once('\n')?;
        let mut fields = head.split_whitespace();
        let hash = fields.next()?.to_owned();
        let authored = parse_time(fields.next()?)?;
        let committed = parse_time(fields.next()?)?;
        let parents: Vec<_> = fields.map(str::to_owned).collect();
        let is_boundary = self.is_shallow && parents.is_empty();
        let message = message.to_owned();
        Some(Commit { hash, parents, authored, committed, message, is_boundary })
    }
}

fn parse_time(unix_seconds: &str) -> Option<Time> {
    Time::from_timestamp_secs(unix_seconds.parse().ok()?)
}
