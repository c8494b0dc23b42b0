//! What a tool call sets out to do with git, as far as its command tells.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::shell::{self, Command};

/// These bring in lines that were written earlier, or by someone else.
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
/// Words that can stand before a command's name.
const LEADING: [&str; 9] = ["{", "if", "then", "else", "do", "time", "env", "command", "sudo"];

/// A call's output counts only for what it intends, because `git log` shows commits too.
#[derive(Clone, Default, PartialEq)]
pub struct Intent {
    pub(super) may_commit: bool,
    pub(super) opens_pull_request: bool,
    pub(super) restores_files: bool,
    pub(super) commits: Vec<PlannedCommit>,
    /// The folders in which it starts a repository.
    pub(super) new_repositories: Vec<String>,
    pub(super) new_worktrees: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(super) struct PlannedCommit {
    pub folder: String,
    pub subject: Option<String>,
    /// Git's report of it is turned off, redirected or filtered.
    pub is_quiet: bool,
}

impl Intent {
    /// A quick test for whether a command is worth reading. It may still be JSON-encoded.
    pub fn may_be_in(command: &[u8]) -> bool {
        static WORDS: LazyLock<[Finder<'_>; 2]> =
            LazyLock::new(|| ["git", "r create"].map(Finder::new));
        WORDS.iter().any(|word| word.find(command).is_some())
    }

    /// Reads a shell script that starts in `cwd`.
    pub fn of_command(script: &str, cwd: &str) -> Option<Self> {
        if !Self::may_be_in(script.as_bytes()) {
            return None;
        }
        let has = |word: &&str| script.contains(word);
        let mut intent = Self {
            // Loosely, since git may run within `sh -c` or a function.
            may_commit: has(&"git") && COMMITTING.iter().any(has),
            opens_pull_request: ["pr create", "mr create"].iter().any(has),
            ..Self::default()
        };
        let (mut folders, mut previous) = (vec![join("", cwd)], join("", cwd));
        for command in shell::split(script) {
            // A subshell starts in its parent's folder, and takes its own with it when it ends.
            folders.resize(command.depth.min(16) + 1, folders.last()?.clone());
            let folder = folders.last_mut()?;
            let words = command.words.iter().map(String::as_str);
            let words: Vec<_> =
                words.skip_while(|word| LEADING.contains(word) || word.contains('=')).collect();
            match words[..] {
                ["cd", "-"] | ["popd", ..] => std::mem::swap(folder, &mut previous),
                ["cd" | "pushd", to, ..] => previous = std::mem::replace(folder, join(folder, to)),
                ["git", ref arguments @ ..] => intent.git(arguments, folder.clone(), &command),
                _ => {}
            }
        }
        (intent != Self::default()).then_some(intent)
    }

    /// For a tool other than the shell, by its name.
    pub fn of_tool(name: &str) -> Option<Self> {
        let opens = name.ends_with("create_pull_request") || name.ends_with("create_merge_request");
        opens.then(|| Self { opens_pull_request: true, ..Self::default() })
    }

    pub fn needs_output(&self) -> bool {
        self.may_commit || self.opens_pull_request
    }

    fn git(&mut self, arguments: &[&str], folder: String, command: &Command<'_>) {
        let (mut arguments, mut folder) = (arguments, folder);
        loop {
            arguments = match arguments {
                ["-C", to, rest @ ..] => {
                    folder = join(&folder, to);
                    rest
                }
                ["-c", _, rest @ ..] => rest,
                [flag, rest @ ..] if flag.starts_with('-') => rest,
                _ => break,
            };
        }
        let Some((verb, rest)) = arguments.split_first() else { return };
        self.restores_files |= RESTORING.contains(verb);
        match (*verb, rest) {
            ("init", _) => self.new_repositories.push(join(&folder, operand(rest))),
            ("worktree", ["add", rest @ ..]) => {
                self.new_worktrees.push(join(&folder, operand(rest)));
            }
            _ if COMMITTING.contains(verb) && !rest.contains(&"--dry-run") => {
                let is_silenced = |word: &&str| {
                    *word == "--quiet" || has_flag(word, 'q') || word.starts_with('>')
                };
                self.commits.push(PlannedCommit {
                    folder,
                    subject: subject(rest, command.input).filter(|_| *verb == "commit"),
                    is_quiet: command.is_piped || rest.iter().any(is_silenced),
                });
            }
            _ => {}
        }
    }
}

/// The first argument that is no flag, branch name or redirection.
fn operand<'a>(arguments: &[&'a str]) -> &'a str {
    let mut words = arguments.iter();
    while let Some(&word) = words.next() {
        match word {
            "-b" | "-B" | "--initial-branch" | ">" => _ = words.next(),
            _ if word.starts_with('-') || word.contains('>') => {}
            _ => return word,
        }
    }
    "."
}

/// Whether a word such as `-qam` holds a flag, before the value of `-m`.
fn has_flag(word: &str, flag: char) -> bool {
    let flags = word.strip_prefix('-').filter(|flags| !flags.starts_with('-')).unwrap_or_default();
    let flags = flags.split_inclusive('m').next().unwrap_or_default();
    flags.contains(flag) && flags.bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The first line of a commit's message, unless only the shell knew it.
fn subject(arguments: &[&str], input: &str) -> Option<String> {
    let message = arguments.iter().enumerate().find_map(|(at, word)| {
        let next = arguments.get(at + 1).copied();
        match *word {
            "--message" => next,
            "--file=-" | "-F-" => Some(input),
            _ if has_flag(word, 'm') => {
                word.split_once('m').map(|(_, joined)| joined).filter(|m| !m.is_empty()).or(next)
            }
            _ if has_flag(word, 'F') || *word == "--file" => Some(input),
            _ => word.strip_prefix("--message="),
        }
    })?;
    let message = if message.starts_with('$') { input } else { message };
    message.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}

/// Where `cd to` leads from `from`, with a slash around each name. A variable counts as a root.
pub(super) fn join(from: &str, to: &str) -> String {
    let is_absolute = to.starts_with(['/', '\\', '~', '$']) || to.get(1..2) == Some(":");
    let mut parts = Vec::new();
    for part in [if is_absolute { "" } else { from }, to].iter().flat_map(|p| p.split(['/', '\\']))
    {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.iter().flat_map(|part| ["/", part]).chain(["/"]).collect()
}
