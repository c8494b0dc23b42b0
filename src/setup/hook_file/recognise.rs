//! Classifies a shell command from an agent's hook file: it runs `sessnote hook` ("our hook"), the
//! Python script that sessnote replaces ("the old script"), or neither. The command is never run.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};

use super::OLD_SCRIPT;
use crate::cli::{Cli, Command};
use crate::config::{Dirs, VAULT_VARIABLE};
use crate::path;
use crate::setup::programs;
use crate::setup::shell_line::{ShellWord, SimpleCommand};

/// The programs that can run a Python script. A version suffix, as in `python3.12`, is removed
/// before a name is looked up here.
const PYTHON_RUNNERS: [&str; 9] =
    ["python", "pythonw", "pypy", "py", "uv", "uvx", "pipx", "poetry", "conda"];

/// The result of looking for the executable that a command runs.
pub enum ProgramLocation {
    At(PathBuf),
    Missing,
    /// The path contains another command's output, or a variable other than a leading `$HOME`, so
    /// it cannot be resolved here.
    Unknown,
}

impl SimpleCommand {
    /// Tells whether the command runs `sessnote hook`, even with invalid flags or through a renamed
    /// executable.
    pub fn is_our_hook(&self, dirs: &Dirs) -> bool {
        if !self.has_hook_arguments() {
            return false;
        }
        if programs::has_our_name(&self.program.text, dirs) {
            return true;
        }
        matches!(self.locate(dirs), ProgramLocation::At(file) if programs::is_sessnote(&file))
    }

    /// Tells whether the arguments select sessnote's `hook` subcommand. Giving no subcommand also
    /// selects it.
    fn has_hook_arguments(&self) -> bool {
        let error = match self.parse_arguments() {
            Ok(cli) => return matches!(cli.command, None | Some(Command::Hook)),
            Err(error) => error,
        };
        let asks_for_help = !error.use_stderr();
        if asks_for_help {
            return false;
        }
        // The arguments did not parse, but `hook --typo` is still meant as our hook.
        let cli = Cli::command();
        let subcommand =
            self.arguments.iter().find(|word| cli.find_subcommand(&word.text).is_some());
        subcommand.is_some_and(|word| word.text == "hook")
    }

    /// Parses the command's arguments as sessnote's own command line.
    fn parse_arguments(&self) -> Result<Cli, clap::Error> {
        let mut words = vec!["sessnote"];
        words.extend(self.arguments.iter().map(|word| word.text.as_str()));
        Cli::try_parse_from(words)
    }

    /// Tells whether sessnote accepts the command's arguments. If any argument holds a shell
    /// variable, they are all assumed to be valid.
    pub fn has_valid_flags(&self) -> bool {
        self.parse_arguments().is_ok() || self.arguments.iter().any(ShellWord::expands)
    }

    /// Returns the Obsidian vault that the command itself names, with `--vault` or by assigning the
    /// vault's environment variable before the program.
    pub fn explicit_vault(&self) -> Option<PathBuf> {
        if let Ok(cli) = self.parse_arguments()
            && cli.settings.vault.is_some()
        {
            return cli.settings.vault;
        }
        let prefix = format!("{VAULT_VARIABLE}=");
        let vault = self.assignments.iter().rev().find_map(|word| word.text.strip_prefix(&prefix));
        vault.map(PathBuf::from)
    }

    /// Finds the program's file as a shell would.
    pub fn locate(&self, dirs: &Dirs) -> ProgramLocation {
        let text = &self.program.text;
        let in_home = ["$HOME/", "${HOME}/"].iter().find_map(|home| text.strip_prefix(home));
        let path = match in_home {
            Some(rest) if !rest.contains('$') => dirs.home.join(rest),
            _ if self.program.expands() => return ProgramLocation::Unknown,
            _ => dirs.expand_home(Path::new(text)),
        };
        programs::find(path).map_or(ProgramLocation::Missing, ProgramLocation::At)
    }

    /// Tells whether the program is a Windows path in quotes, such as `"C:\Tools\a.exe"`.
    /// PowerShell treats that as a string and does not run it, and bash may expand a `$` in it.
    pub fn has_quoted_windows_path(&self) -> bool {
        self.program.raw.starts_with(['"', '\'']) && path::is_windows_path(&self.program.text)
    }

    pub fn is_old_script(&self) -> bool {
        let program = programs::name(&self.program.text);
        if program == OLD_SCRIPT {
            return true;
        }
        let runner = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        if !PYTHON_RUNNERS.contains(&runner) {
            return false;
        }
        let script = self.arguments.iter().find(|word| word.text.ends_with(".py"));
        // The word is taken as written, because unquoting would drop the `\` in `hooks\a.py`.
        script.is_some_and(|word| programs::name(word.raw.trim_matches(['"', '\''])) == OLD_SCRIPT)
    }

    /// Returns `program` followed by this command's arguments. If the arguments are absent or
    /// invalid, `hook` is used in their place.
    pub fn line_with_program(&self, program: &str) -> String {
        if self.arguments.is_empty() || !self.has_valid_flags() {
            return format!("{program} hook");
        }
        let arguments: Vec<_> = self.arguments.iter().map(|word| word.raw.as_str()).collect();
        format!("{program} {}", arguments.join(" "))
    }
}
