//! Asks git where lines and commits come from.

use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use foldhash::HashMap;

use crate::session::Time;

pub struct Commit {
    pub hash: String,
    /// When it was first written, which a rebase keeps.
    pub authored: Time,
    /// When it last changed. Nothing in it was written later.
    pub committed: Time,
    pub message: String,
    /// A shallow clone ends here, so it holds every older line too.
    pub is_boundary: bool,
}

/// The commit that last changed a line.
#[derive(Clone)]
pub struct Blame {
    pub commit: Arc<Commit>,
    /// The file's path in that commit.
    pub path: String,
}

/// A checkout. Where git is missing or fails, it knows nothing, and fingerprints have to do.
pub struct Git<'a>(pub &'a Path);

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }
}

impl Git<'_> {
    /// By line number. A line that is not committed has none.
    pub fn blame(&self, file: &str, lines: &RangeInclusive<usize>) -> HashMap<usize, Blame> {
        let range = format!("{},{}", lines.start(), lines.end());
        let porcelain = self.run(&["blame", "--line-porcelain", "-w", "-L", &range, "--", file]);
        let (mut places, mut place) = (Vec::new(), None);
        for line in porcelain.iter().flat_map(|text| text.lines()) {
            if let Some(path) = line.strip_prefix("filename ") {
                places.extend(place.take().map(|(hash, number)| (hash, number, path)));
            } else if let [hash, _, number, ..] = line.splitn(4, ' ').collect::<Vec<_>>()[..]
                && hash.len() >= 40
                && hash.bytes().all(|b| b.is_ascii_hexdigit())
                && hash.bytes().any(|b| b != b'0')
            {
                place = number.parse::<usize>().ok().map(|number| (hash, number));
            }
        }
        let hashes = crate::text::distinct(places.iter().map(|(hash, ..)| hash));
        let commits = hashes.chunks(200).flat_map(|hashes| self.log(&["--no-walk"], hashes));
        let commits: HashMap<_, _> = commits.map(|c| (c.hash.clone(), Arc::new(c))).collect();
        let blame = |(hash, number, path): (&str, usize, &str)| {
            Some((number, Blame { commit: commits.get(hash)?.clone(), path: path.to_owned() }))
        };
        places.into_iter().filter_map(blame).collect()
    }

    /// The commit that a hash, a branch or the like names.
    pub fn commit(&self, name: &str) -> Option<Commit> {
        self.log(&["-1"], &[format!("{name}^{{commit}}")]).pop()
    }

    /// The commit that a forge made of a pull request.
    pub fn merge_of(&self, number: u64) -> Option<Commit> {
        let grep = format!(r"--grep=\(#{number}\)$|^Merge pull request #{number} ");
        self.log(&["-1", "-E", &grep], &[]).pop()
    }

    /// Each file that a commit added lines to, with those lines.
    pub fn additions(&self, commit: &Commit) -> Vec<(String, Vec<String>)> {
        let flags =
            ["--format=", "-U0", "-M", "--first-parent", "-m", "--no-prefix", "--no-ext-diff"];
        let arguments =
            [&["show", "--no-color", "--output-indicator-new=>"], &flags[..], &[&commit.hash]];
        let mut files: Vec<(String, Vec<String>)> = Vec::new();
        for line in self.run(&arguments.concat()).iter().flat_map(|diff| diff.lines()) {
            if let Some(path) = line.strip_prefix("+++ ") {
                files.push((path.trim_end().to_owned(), Vec::new()));
            } else if let Some((added, (_, lines))) = line.strip_prefix('>').zip(files.last_mut()) {
                lines.push(added.to_owned());
            }
        }
        files
    }

    fn log(&self, flags: &[&str], revisions: &[String]) -> Vec<Commit> {
        let mut arguments = vec!["log", "-z", "--no-show-signature", "--format=%H %at %ct %P%n%B"];
        arguments.extend(flags.iter().chain(&["--end-of-options"]));
        arguments.extend(revisions.iter().map(String::as_str).chain(["--"]));
        let is_shallow = || {
            self.run(&["rev-parse", "--is-shallow-repository"])
                .is_some_and(|it| it.trim() == "true")
        };
        let parse = |entry: &str| {
            let (head, message) = entry.split_once('\n')?;
            let mut fields = head.split_whitespace();
            let hash = fields.next()?.to_owned();
            let mut time = || Time::from_timestamp_secs(fields.next()?.parse().ok()?);
            let (authored, committed) = (time()?, time()?);
            let is_boundary = fields.next().is_none() && is_shallow();
            Some(Commit { hash, authored, committed, message: message.to_owned(), is_boundary })
        };
        self.run(&arguments).iter().flat_map(|log| log.split('\0')).filter_map(parse).collect()
    }

    fn run(&self, arguments: &[&str]) -> Option<String> {
        let mut git = Command::new("git");
        git.args(["-c", "core.quotePath=false"]).args(arguments).current_dir(self.0);
        let output = git.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
