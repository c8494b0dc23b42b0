//! Everything that sessnote learns from git.
//!
//! [`Checkout`] reads a few files in `.git` and starts no process, so the hook can afford it.
//! [`Git`] runs the program, under three rules: the user's settings cannot change an answer,
//! nothing is fetched, and a failure is an error that quotes git.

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

/// Values for the settings that would change what our commands print, or start other programs.
/// The user's config is still read, because `safe.directory` counts only there.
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

/// Variables that would point git at another repository, as they do inside one of its own hooks,
/// or change how it reads a path or prints a diff.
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
    is_shallow: bool,
}

impl Git {
    /// Checks that git accepts the checkout at `root`. Returns `None` if git is not installed.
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
        // Git exits with 128 for some names that it cannot resolve, such as `main@{upstream}`.
        // `open` has already ruled out a fault of the repository.
        if !output.status.success() {
            return Ok(None);
        }
        Ok(Some(String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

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

    fn output(&self, arguments: &[&str], input: &str) -> Result<Output> {
        let mut git = command(&self.root);
        git.args(arguments).stderr(Stdio::piped());
        let mut child = git.spawn().context("cannot start git")?;
        let stdin = child.stdin.take();
        thread::scope(|scope| {
            // A thread writes the input, since git may fill its output pipe before it has read all
            // of it. A failed write is ignored, since git's exit code gives the cause.
            if let Some(mut stdin) = stdin.filter(|_| !input.is_empty()) {
                scope.spawn(move || stdin.write_all(input.as_bytes()));
            }
            child.wait_with_output().context("cannot read git's answer")
        })
    }

    fn failure(&self, arguments: &[&str], output: &Output) -> Error {
        let subcommand = arguments.first().unwrap_or(&"");
        let said = String::from_utf8_lossy(&output.stderr);
        let root = self.root.display();
        let mut message = format!("git {subcommand} failed in {root}: {}", said.trim());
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

/// Tells whether a word is a commit's whole hash. Git writes zeros where there is no commit.
fn is_full_hash(word: &str) -> bool {
    matches!(word.len(), 40 | 64)
        && word.bytes().all(|digit| digit.is_ascii_hexdigit())
        && word.bytes().any(|digit| digit != b'0')
}

/// Decodes a path as git prints it, which is in quotes with C's escapes if it holds a quote, a
/// backslash or a control character.
fn unquote_path(printed: &str) -> String {
    if !printed.starts_with('"') {
        return printed.to_owned();
    }
    // JSON has the same escapes for all but the rarest control characters.
    serde_json::from_str(printed).unwrap_or_else(|_| printed.to_owned())
}
