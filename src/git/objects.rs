//! Tells whether a repository contains a commit. One git process serves any number of lookups.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Child;

use foldhash::HashMap;

use crate::session::SessionCommit;

/// Starts `git cat-file` at the first lookup, and caches each answer.
pub struct CommitLookup {
    /// The checkout in which git runs.
    root: PathBuf,
    /// The running git. It is `None` before the first lookup, or if git could not be started.
    process: Option<Child>,
    /// What [`Self::holds`] returned for each hash so far.
    answers: HashMap<String, Option<bool>>,
}

impl CommitLookup {
    pub fn new(root: PathBuf) -> Self {
        Self { root, process: None, answers: HashMap::default() }
    }

    /// Tells whether the repository contains the commit with this hash, which may be abbreviated.
    /// Returns `None` if `hash` does not look like a hash, or if git cannot be run.
    pub fn holds(&mut self, hash: &str) -> Option<bool> {
        if !SessionCommit::is_hash(hash) {
            return None;
        }
        if let Some(&answer) = self.answers.get(hash) {
            return answer;
        }
        if self.answers.is_empty() {
            let mut git = super::command(&self.root);
            self.process = git.args(["cat-file", "--batch-check=%(objecttype)"]).spawn().ok();
        }
        let answer = self.type_of(hash).map(|object_type| object_type == "commit");
        self.answers.insert(hash.to_owned(), answer);
        answer
    }

    /// Returns git's answer for a hash, such as the object type `commit`, or `HASH missing`.
    fn type_of(&mut self, hash: &str) -> Option<String> {
        let process = self.process.as_mut()?;
        process.stdin.as_mut()?.write_all(format!("{hash}\n").as_bytes()).ok()?;
        // Git prints exactly one line per hash, so dropping this reader loses no buffered output.
        BufReader::new(process.stdout.as_mut()?).lines().next()?.ok()
    }
}

impl Drop for CommitLookup {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            // `wait` first closes git's stdin, which makes git exit.
            let _ = process.wait();
        }
    }
}
