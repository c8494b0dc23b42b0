//! Works out, from the text of a shell script that a coding agent ran, what the script tries to do:
//! commit, open a pull request, write files or print a credential. The output is not read here.

use super::split::{self, ShellCommand};
use super::{credential, here_document};
use crate::path::SEPARATORS;
use crate::session::Edit;

/// These git subcommands can fill files with lines that were written earlier, or by someone else.
const RESTORING_SUBCOMMANDS: [&str; 10] = [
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
const COMMITTING_SUBCOMMANDS: [&str; 3] = ["commit", "cherry-pick", "revert"];
/// These words are skipped to find the program that a command runs, as in `sudo git commit`.
const WORDS_BEFORE_PROGRAM: [&str; 9] =
    ["{", "if", "then", "else", "do", "time", "env", "command", "sudo"];
/// The working folder is tracked separately for each level of subshell, up to this depth. Deeper
/// levels share one working folder.
const MAX_SUBSHELL_DEPTH: usize = 16;

/// What one tool call of an agent, usually a shell script, tries to do. The call's output is later
/// searched only for what is recorded here. For example, a commit that `git log` prints must not
/// count as one that the call made.
#[derive(Default)]
pub struct ShellIntent {
    /// The script's text contains `git` and a subcommand that commits, such as `cherry-pick`.
    pub(super) may_commit: bool,
    pub(super) opens_pull_request: bool,
    /// The call seems to print the value of a credential.
    pub prints_credential: bool,
    /// The script runs one of the `RESTORING_SUBCOMMANDS`, such as `git checkout`, so files may
    /// gain lines that the call did not write.
    pub restores_files: bool,
    /// The files that the script writes from here-documents.
    pub written: Vec<Edit>,
    /// Another command follows the last one that wrote a file in `written`. A failing exit code may
    /// then come from that later command. This has no meaning if `written` is empty.
    pub goes_on: bool,
    /// The git commands in the script that would make a commit, in order.
    pub(super) commits: Vec<PlannedCommit>,
    /// The folders of the repositories that the script creates with `git init`.
    pub(super) new_repositories: Vec<String>,
    /// The folders that the script creates with `git worktree add`.
    pub(super) new_worktrees: Vec<String>,
}

/// A git command that makes a commit if it succeeds.
pub struct PlannedCommit {
    /// The folder in which git runs, in the form that `resolve_folder` returns.
    pub folder: String,
    /// The first line of the commit message, if the script spells it out.
    pub subject: Option<String>,
    /// The line that git prints for a new commit, `[main 3f9a1c2] Subject`, may be missing from the
    /// output because of `--quiet`, a redirection or a pipe.
    pub is_quiet: bool,
}

impl ShellIntent {
    /// Returns the intent of a shell script that starts in the folder `cwd`.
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

    /// Returns what [`Self::needs_output`] would for this script, without building its intent.
    pub fn command_needs_output(script: &str) -> bool {
        (script.contains("git") && mentions_commit(script))
            || mentions_pull_request(script)
            || credential::is_printed_by(script)
    }

    /// Sets `is_quiet` on every planned commit. It is for a call whose output may never be seen.
    pub fn expect_no_announcement(&mut self) {
        for commit in &mut self.commits {
            commit.is_quiet = true;
        }
    }

    /// Records the script's git commands and here-documents, following `cd` to know the folder of
    /// each.
    fn read_script(&mut self, script: &str, cwd: &str) {
        let start = resolve_folder("", cwd);
        // `folders[0]` is the shell's working folder, and `folders[n]` is that of the subshell at
        // depth n.
        let mut folders = vec![start.clone()];
        let mut previous_folder = start.clone();
        for command in split::commands(script) {
            self.goes_on = true;
            let depth = command.depth.min(MAX_SUBSHELL_DEPTH);
            let innermost = folders.last().cloned().unwrap_or_default();
            folders.resize(depth + 1, innermost);
            let folder = &mut folders[depth];

            let words = command.words.iter().map(String::as_str);
            let words: Vec<_> = words
                .skip_while(|word| WORDS_BEFORE_PROGRAM.contains(word) || word.contains('='))
                .collect();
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

    /// Records what one git command does. `arguments` are the words after `git`, and `folder` is
    /// the shell's working folder.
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
        self.restores_files |= RESTORING_SUBCOMMANDS.contains(&subcommand);
        match (subcommand, rest) {
            ("init", _) => {
                self.new_repositories.push(resolve_folder(&folder, folder_operand(rest)));
            }
            ("worktree", ["add", rest @ ..]) => {
                self.new_worktrees.push(resolve_folder(&folder, folder_operand(rest)));
            }
            _ if COMMITTING_SUBCOMMANDS.contains(&subcommand) && !rest.contains(&"--dry-run") => {
                let subject =
                    if subcommand == "commit" { subject(rest, command.input) } else { None };
                let is_quiet = command.is_piped || rest.iter().any(|word| hides_output(word));
                self.commits.push(PlannedCommit { folder, subject, is_quiet });
            }
            _ => {}
        }
    }
}

/// Looks for a committing subcommand anywhere in the text, since git may run within `sh -c` or a
/// function.
fn mentions_commit(script: &str) -> bool {
    COMMITTING_SUBCOMMANDS.iter().any(|subcommand| script.contains(subcommand))
}

/// Looks for `pr create` (GitHub) or `mr create` (GitLab). Their common ending is searched for
/// first, so that most scripts are scanned only once.
fn mentions_pull_request(script: &str) -> bool {
    script.contains("r create") && (script.contains("pr create") || script.contains("mr create"))
}

/// Tells whether an argument of git is `--quiet`, `-q` or a redirection that starts with `>`.
fn hides_output(argument: &str) -> bool {
    argument == "--quiet" || has_flag(argument, 'q') || argument.starts_with('>')
}

/// Returns the folder that the arguments of `git init` or `git worktree add` name: the first
/// argument that is not a flag, a flag's branch name or a redirection. The default is `.`.
fn folder_operand<'a>(arguments: &[&'a str]) -> &'a str {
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

/// Tells whether a group of short flags, such as `-qam`, includes `flag`. Letters after an `m` or an
/// `F` are that flag's value, so `-mquick` does not include `q`.
fn has_flag(word: &str, flag: char) -> bool {
    let Some(letters) = word.strip_prefix('-') else { return false };
    let flags = letters.split_inclusive(['m', 'F']).next().unwrap_or_default();
    flags.contains(flag) && flags.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// Returns the first line of a commit's message, or `None` if the script does not spell it out, as
/// in `-m "$MESSAGE"`. `input` is the command's here-document.
fn subject(arguments: &[&str], input: &str) -> Option<String> {
    let mut message = message(arguments, input)?;
    // A message that starts with `$` is usually `-m "$(cat <<EOF …)"`, so the here-document holds
    // the text.
    if message.starts_with('$') {
        message = input;
    }
    message.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}

/// Returns the message that the arguments of `git commit` give with their first `-m`. With `-F`,
/// returns `input`, the command's here-document, whichever file is named.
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
        if word == "--file" || word.starts_with("--file=") || has_flag(word, 'F') {
            return Some(input);
        }
    }
    None
}

/// Returns the folder that `cd to` reaches from the folder `from`. The result starts and ends with
/// a slash, as in `/home/dev/` or `/C:/shop/`. A `to` that starts with `~` or a variable is treated
/// as absolute and is not expanded, so `$D/src` gives `/$D/src/`.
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
