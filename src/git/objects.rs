//! Asks whether a repository holds a commit, for many commits with one process.

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Child;

use foldhash::HashMap;

use crate::session::SessionCommit;

/// Starts `git cat-file` at the first question, and remembers each answer.
pub struct CommitLookup {
    root: PathBuf,
    process: Option<Child>,
    answers: HashMap<String, Option<bool>>,
}

impl CommitLookup {
    pub fn new(root: PathBuf) -> Self {
        Self { root, process: None, answers: HashMap::default() }
    }

    /// Tells whether the repository holds the commit with this hash, which may be abbreviated.
    /// Returns `None` if it is no hash, or git cannot be asked.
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

    fn type_of(&mut self, hash: &str) -> Option<String> {
        let process = self.process.as_mut()?;
        process.stdin.as_mut()?.write_all(format!("{hash}\n").as_bytes()).ok()?;
        // Git answers each question with one line, so the reader never holds back a later answer.
        BufReader::new(process.stdout.as_mut()?).lines().next()?.ok()
    }
}

impl Drop for CommitLookup {
    fn drop(&mut self) {
        if let Some(process) = &mut self.process {
            // Waiting closes the process's input, which ends it.
            let _ = process.wait();
        }
    }
}
