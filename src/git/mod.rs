//! Everything that sessnote learns from git.
//!
//! [`Checkout`] reads a few files in `.git` and normally starts no process, so it is fast enough to
//! use after each of an agent's turns. [`Git`] runs the git program, under three rules: the user's
//! settings cannot change an answer, nothing is fetched, and the error for a failed command quotes
//! git's message.

mod blame;
mod checkout;
mod commit;
mod diff;
mod objects;
mod remote;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::thread;

use anyhow::{Context, Error, Result};

pub use self::blame::Blame;
pub use self::checkout::{Checkout, default_branch};
pub use self::commit::Commit;
pub use self::diff::AddedLines;
pub use self::objects::CommitLookup;
pub use self::remote::{remote_name, repository_name, repository_path};

/// Overrides for the git settings that would change what git prints, or make it start other
/// programs. The user's config cannot simply be turned off, because git needs its `safe.directory`.
const FIXED_SETTINGS: &[&str] = &[
    "color.ui=false",
    "core.attributesFile=",
    "core.bigFileThreshold=512m",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "diff.algorithm=myers",
    "diff.indentHeuristic=true",
    "diff.orderFile=/dev/null",
    "diff.renameLimit=1000",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
];

/// Environment variables that are removed before git runs. They would point git at another
/// repository, as when sessnote runs inside a git hook, or change how git reads a path or prints a
/// diff.
const REMOVED_VARIABLES: &[&str] = &[
    "GIT_COMMON_DIR",
    "GIT_DIFF_OPTS",
    "GIT_DIR",
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_INDEX_FILE",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_WORK_TREE",
];

/// The git program, run in one checkout.
pub struct Git {
    root: PathBuf,
    /// Whether the repository is a shallow clone, which lacks the older history.
    is_shallow: bool,
}

impl Git {
    /// Prepares to run git in the checkout at `root`. Fails if git rejects the checkout, and
    /// returns `None` if git is not installed.
    pub fn open(root: &Path) -> Result<Option<Self>> {
        let mut git = Self { root: root.to_owned(), is_shallow: false };
        match git.run(&["rev-parse", "--is-shallow-repository"]) {
            Ok(answer) => git.is_shallow = answer.trim() == "true",
            Err(error) if is_not_found(&error) => return Ok(None),
            Err(error) => return Err(error),
        }
        Ok(Some(git))
    }

    /// Returns the full hash of the object that a name such as `HEAD~2` stands for, if any.
    fn resolve(&self, name: &str) -> Result<Option<String>> {
        let arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", name];
        let output = self.output(&arguments, "")?;
        // Any failure is taken to mean that the name is unknown, even the fatal exit code 128,
        // which git gives for `main@{upstream}` without an upstream. `open` has already checked
        // that the repository is usable.
        if !output.status.success() {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    /// Runs git and returns its stdout. Fails if git exits with an error.
    fn run(&self, arguments: &[&str]) -> Result<String> {
        self.run_with_input(arguments, "")
    }

    fn run_with_input(&self, arguments: &[&str], input: &str) -> Result<String> {
        let output = self.output(arguments, input)?;
        if !output.status.success() {
            return Err(self.failure(arguments, &output));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Runs git with `input` on its stdin, and returns the output whatever the exit code.
    fn output(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut git = command(&self.root);
        git.args(arguments).stderr(Stdio::piped());
        let mut child = git.spawn().context("cannot start git")?;
        let stdin = child.stdin.take();
        thread::scope(|scope| {
            // A separate thread writes the input, since git could otherwise block on a full output
            // pipe while we block on its input. A failed write is ignored, since git's exit code
            // reports the failure.
            if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
                scope.spawn(move || stdin.write_all(input.as_bytes()));
            }
            child.wait_with_output().context("cannot read git's answer")
        })
    }

    /// Builds the error for a git command that failed.
    fn failure(&self, arguments: &[&str], output: &Output) -> Error {
        let subcommand = arguments.first().unwrap_or(&"");
        let stderr_text = String::from_utf8_lossy(&output.stderr);
        let root = self.root.display();
        let mut message = format!("git {subcommand} failed in {root}: {}", stderr_text.trim());
        if self.is_partial_clone() {
            message += "; this is a partial clone, and sessnote never fetches what it lacks, so \
                        run `git blame FILE` or `git log -p COMMIT` once";
        }
        Error::msg(message)
    }

    fn is_partial_clone(&self) -> bool {
        let answer =
            self.output(&["config", "--local", "--get-regexp", r"^remote\..*\.promisor$"], "");
        answer.is_ok_and(|answer| answer.status.success())
    }
}

/// Builds a git command that runs in `folder`, with its input and output piped.
fn command(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder);
    git.args(["--no-pager", "--no-optional-locks", "--no-replace-objects", "--literal-pathspecs"]);
    for setting in FIXED_SETTINGS {
        git.args(["-c", setting]);
    }
    for variable in REMOVED_VARIABLES {
        git.env_remove(variable);
    }
    // These stop a partial clone from fetching the objects that it lacks. Git before 2.45 knows
    // only the second variable.
    git.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "none");
    git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    git
}

fn is_not_found(error: &Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::NotFound)
}

/// Tells whether a word is a whole SHA-1 or SHA-256 hash. A hash of only zeros does not count,
/// because git prints that to mean "no commit".
fn is_full_hash(word: &str) -> bool {
    matches!(word.len(), 40 | 64)
        && word.bytes().all(|digit| digit.is_ascii_hexdigit())
        && word.bytes().any(|digit| digit != b'0')
}

/// Decodes a path that git printed. Git puts a path in quotes, with C-style escapes, if it contains
/// a quote, a backslash or a control character.
fn unquote_path(printed: &str) -> String {
    if !printed.starts_with('"') {
        return printed.to_owned();
    }
    // JSON has the same escapes for all but the rarest control characters.
    serde_json::from_str(printed).unwrap_or_else(|_| printed.to_owned())
}
