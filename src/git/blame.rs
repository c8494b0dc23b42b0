//! Asks which commit last changed each line of a file.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{Commit, Git, is_full_hash, unquote_path};

/// The commit that last changed a line. Changes to white space alone do not count.
pub struct Blame {
    pub commit: Arc<Commit>,
    /// The file's path in that commit.
    pub path: String,
}

/// A committed line, as `git blame` lists it.
struct BlamedLine<'a> {
    /// The line's number in the file as it is now, counted from 1.
    number: usize,
    /// The hash of the commit that last changed the line.
    hash: &'a str,
    /// The file's path in that commit.
    path: String,
}

impl Git {
    /// Returns the blame of each of `lines`, keyed by line number (counted from 1). Lines that are
    /// not committed are left out.
    pub fn blame(
        &self,
        file: &str,
        lines: &RangeInclusive<usize>,
    ) -> Result<HashMap<usize, Blame>> {
        let range = format!("-L{},{}", lines.start(), lines.end());
        let flags = ["--line-porcelain", "-w", "--no-ignore-revs-file", "--no-textconv"];
        let porcelain = match self.run(&[&["blame"], &flags[..], &[&range, "--", file]].concat()) {
            Ok(porcelain) => porcelain,
            Err(error) if self.resolve(&format!("HEAD:{file}"))?.is_some() => return Err(error),
            // `git blame` fails on a file that is not in `HEAD`. No line of such a file is
            // committed.
            Err(_) => return Ok(HashMap::default()),
        };
        let blamed = parse_porcelain(&porcelain);

        let hashes: HashSet<_> = blamed.iter().map(|line| line.hash).collect();
        let mut commits = HashMap::default();
        for commit in self.commits(&Vec::from_iter(hashes))? {
            commits.insert(commit.hash.clone(), Arc::new(commit));
        }
        let mut blames = HashMap::default();
        for BlamedLine { number, hash, path } in blamed {
            if let Some(commit) = commits.get(hash) {
                blames.insert(number, Blame { commit: commit.clone(), path });
            }
        }
        Ok(blames)
    }
}

/// Parses the output of `git blame --line-porcelain`. Each line's record starts with the header
/// `HASH OLD_NUMBER NUMBER`, and later has `filename PATH`. An uncommitted line is left out,
/// because its hash is all zeros, which `is_full_hash` rejects.
fn parse_porcelain(porcelain: &str) -> Vec<BlamedLine<'_>> {
    let mut blamed = Vec::new();
    let mut header = None;
    for line in porcelain.lines() {
        if let Some(found) = parse_header(line) {
            header = Some(found);
        } else if let Some(path) = line.strip_prefix("filename ")
            && let Some((hash, number)) = header.take()
        {
            blamed.push(BlamedLine { number, hash, path: unquote_path(path) });
        }
    }
    blamed
}

/// Returns the commit's hash and the line's current number, if `line` is a record's header.
fn parse_header(line: &str) -> Option<(&str, usize)> {
    let mut fields = line.split(' ');
    let hash = fields.next().filter(|word| is_full_hash(word))?;
    let number = fields.nth(1)?.parse().ok()?;
    Some((hash, number))
}
