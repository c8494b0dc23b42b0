//! What a tool call sets out to do with git and with files, as far as its command tells.

use super::split::{self, ShellCommand};
use super::{credential, here_document};
use crate::path::SEPARATORS;
use crate::session::Edit;

/// These git subcommands bring in lines that were written earlier, or by someone else.
const RESTORING: [&str; 10] = [
    "checkout",
    "switch",
    "pull",
    "merge",
    "rebase",
    "cherry-pick",
    "revert",
    "reset",
    "restore",
    "stash",
];
const COMMITTING: [&str; 3] = ["commit", "cherry-pick", "revert"];
/// These words can stand before a command's name.
const LEADING: [&str; 9] = ["{", "if", "then", "else", "do", "time", "env", "command", "sudo"];
/// Subshells that nest deeper than this share one folder.
const DEEPEST_SUBSHELL: usize = 16;

/// What a call's command sets out to do. Its output is searched only for those things: a commit
/// printed by `git log`, for example, must not count as one that the call made.
#[derive(Default)]
pub struct ShellIntent {
    pub(super) may_commit: bool,
    pub(super) opens_pull_request: bool,
    /// The command prints the value of a credential.
    pub prints_credential: bool,
    /// The command restores lines that the session did not write, as `git checkout` does.
    pub restores_files: bool,
    /// The files that it writes from here-documents.
    pub written: Vec<Edit>,
    /// Another command follows the last here-document, so the exit code is not that of the write.
    pub goes_on: bool,
    pub(super) commits: Vec<PlannedCommit>,
    /// The folders in which it starts a repository.
    pub(super) new_repositories: Vec<String>,
    pub(super) new_worktrees: Vec<String>,
}

/// A git command that makes a commit if it succeeds.
pub struct PlannedCommit {
    pub folder: String,
    pub subject: Option<String>,
    /// Git's announcement of the commit is turned off, redirected or filtered.
    pub is_quiet: bool,
}

impl ShellIntent {
    /// Reads a shell script that starts in `cwd`.
    pub fn of_command(script: &str, cwd: &str) -> Self {
        let runs_git = script.contains("git");
        let mut intent = Self {
            may_commit: runs_git && mentions_commit(script),
            opens_pull_request: mentions_pull_request(script),
            prints_credential: credential::is_printed_by(script),
            ..Self::default()
        };
        if runs_git || script.contains("<<") {
            intent.read_script(script, cwd);
        }
        intent
    }

    /// Returns the intent of a tool that only opens a pull request.
    pub fn opening_pull_request() -> Self {
        Self { opens_pull_request: true, ..Self::default() }
    }

    /// Returns the intent of a tool that reads a file with a credential in it.
    pub fn printing_credential() -> Self {
        Self { prints_credential: true, ..Self::default() }
    }

    /// Tells whether the call's output may show a commit, a pull request or a credential.
    pub fn needs_output(&self) -> bool {
        self.may_commit || self.opens_pull_request || self.prints_credential
    }

    /// Works like [`Self::needs_output`], for a script that has not been read yet.
    pub fn command_needs_output(script: &str) -> bool {
        (script.contains("git") && mentions_commit(script))
            || mentions_pull_request(script)
            || credential::is_printed_by(script)
    }

    /// Marks every planned commit as quiet, because the command's output may never be seen.
    pub fn expect_no_announcement(&mut self) {
        for commit in &mut self.commits {
            commit.is_quiet = true;
        }
    }

    fn read_script(&mut self, script: &str, cwd: &str) {
        let start = resolve_folder("", cwd);
        // This holds the folder of the shell, and that of each subshell within it.
        let mut folders = vec![start.clone()];
        let mut previous_folder = start.clone();
        for command in split::commands(script) {
            self.goes_on = true;
            let depth = command.depth.min(DEEPEST_SUBSHELL);
            let innermost = folders.last().cloned().unwrap_or_default();
            folders.resize(depth + 1, innermost);
            let folder = &mut folders[depth];

            let words = command.words.iter().map(String::as_str);
            let words: Vec<_> =
                words.skip_while(|word| LEADING.contains(word) || word.contains('=')).collect();
            match words[..] {
                ["cd", "-"] | ["popd", ..] => std::mem::swap(folder, &mut previous_folder),
                ["cd" | "pushd", to, ..] => {
                    previous_folder = std::mem::replace(folder, resolve_folder(folder, to));
                }
                ["git", ref arguments @ ..] => self.read_git(arguments, folder.clone(), &command),
                _ if !command.input.is_empty() => {
                    let edits = here_document::edits(&words, &command, folder, &start);
                    self.goes_on = edits.is_empty();
                    self.written.extend(edits);
                }
                _ => {}
            }
        }
    }

    fn read_git(&mut self, mut arguments: &[&str], mut folder: String, command: &ShellCommand<'_>) {
        // Git's own options come before the subcommand.
        loop {
            arguments = match arguments {
                ["-C", to, rest @ ..] => {
                    folder = resolve_folder(&folder, to);
                    rest
                }
                ["-c", _, rest @ ..] => rest,
                [flag, rest @ ..] if flag.starts_with('-') => rest,
                _ => break,
            };
        }
        let Some((&subcommand, rest)) = arguments.split_first() else { return };
        self.restores_files |= RESTORING.contains(&subcommand);
        match (subcommand, rest) {
            ("init", _) => self.new_repositories.push(resolve_folder(&folder, operand(rest))),
            ("worktree", ["add", rest @ ..]) => {
                self.new_worktrees.push(resolve_folder(&folder, operand(rest)));
            }
            _ if COMMITTING.contains(&subcommand) && !rest.contains(&"--dry-run") => {
                let subject =
                    if subcommand == "commit" { subject(rest, command.input) } else { None };
                let is_quiet = command.is_piped || rest.iter().any(|word| silences(word));
                self.commits.push(PlannedCommit { folder, subject, is_quiet });
            }
            _ => {}
        }
    }
}

/// Looks for a committing subcommand anywhere in the text, since git may run within `sh -c` or a
/// function.
fn mentions_commit(script: &str) -> bool {
    COMMITTING.iter().any(|subcommand| script.contains(subcommand))
}

fn mentions_pull_request(script: &str) -> bool {
    script.contains("r create") && (script.contains("pr create") || script.contains("mr create"))
}

fn silences(argument: &str) -> bool {
    argument == "--quiet" || has_flag(argument, 'q') || argument.starts_with('>')
}

/// Returns the first argument that is no flag, branch name or redirection.
fn operand<'a>(arguments: &[&'a str]) -> &'a str {
    let mut words = arguments.iter();
    while let Some(&word) = words.next() {
        if matches!(word, "-b" | "-B" | "--initial-branch" | ">") {
            words.next();
        } else if !word.starts_with('-') && !word.contains('>') {
            return word;
        }
    }
    "."
}

/// Tells whether a word such as `-qam` holds a flag. What follows an `m` is the message, not flags.
fn has_flag(word: &str, flag: char) -> bool {
    let Some(letters) = word.strip_prefix('-') else { return false };
    let flags = letters.split_inclusive('m').next().unwrap_or_default();
    flags.contains(flag) && flags.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Returns the first line of a commit's message, or `None` if the script does not spell it out, as
/// in `-m "$MESSAGE"`. `input` is the command's here-document.
fn subject(arguments: &[&str], input: &str) -> Option<String> {
    let mut message = message(arguments, input)?;
    // The usual form is `-m "$(cat <<EOF …)"`.
    if message.starts_with('$') {
        message = input;
    }
    message.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}

fn message<'a>(arguments: &[&'a str], input: &'a str) -> Option<&'a str> {
    for (index, &word) in arguments.iter().enumerate() {
        if let Some(message) = word.strip_prefix("--message=") {
            return Some(message);
        }
        if word == "--message" || has_flag(word, 'm') {
            return match word.split_once('m') {
                Some((_, attached)) if word != "--message" && !attached.is_empty() => {
                    Some(attached)
                }
                _ => arguments.get(index + 1).copied(),
            };
        }
        if matches!(word, "--file" | "--file=-" | "-F-") || has_flag(word, 'F') {
            return Some(input);
        }
    }
    None
}

/// Returns where `cd to` leads from `from`, with a slash around each name, as in `/home/dev/`. A
/// variable counts as a root, since its value is not known.
pub(super) fn resolve_folder(from: &str, to: &str) -> String {
    let has_drive = to.get(1..2) == Some(":");
    let is_absolute = has_drive || to.starts_with(SEPARATORS) || to.starts_with(['~', '$']);
    let from = if is_absolute { "" } else { from };
    let mut names = Vec::new();
    for name in from.split(SEPARATORS).chain(to.split(SEPARATORS)) {
        if name == ".." {
            names.pop();
        } else if !matches!(name, "" | ".") {
            names.push(name);
        }
    }
    let mut folder = String::from("/");
    for name in names {
        folder.extend([name, "/"]);
    }
    folder
}
