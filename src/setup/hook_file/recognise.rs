//! Tells what a command in a hook's line is: our hook, the script that sessnote replaces, or
//! neither. Nothing is run to find out.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};

use super::OLD_SCRIPT;
use crate::cli::{Cli, Command};
use crate::config::{Dirs, VAULT_VARIABLE};
use crate::path;
use crate::setup::programs;
use crate::setup::shell_line::{ShellWord, SimpleCommand};

/// The programs that run a Python script, without a version number.
const PYTHON_RUNNERS: [&str; 9] =
    ["python", "pythonw", "pypy", "py", "uv", "uvx", "pipx", "poetry", "conda"];

pub enum ProgramLocation {
    At(PathBuf),
    Missing,
    /// The path depends on a variable that only the agent knows.
    Unknown,
}

impl SimpleCommand {
    /// Tells whether the command runs `sessnote hook`, with any flags and under any file name.
    pub fn is_our_hook(&self, dirs: &Dirs) -> bool {
        if !self.has_hook_arguments() {
            return false;
        }
        if programs::has_our_name(&self.program.text, dirs) {
            return true;
        }
        matches!(self.locate(dirs), ProgramLocation::At(file) if programs::is_sessnote(&file))
    }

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

    fn parse_arguments(&self) -> Result<Cli, clap::Error> {
        let mut words = vec!["sessnote"];
        words.extend(self.arguments.iter().map(|word| word.text.as_str()));
        Cli::try_parse_from(words)
    }

    /// Tells whether sessnote accepts its arguments. Any that hold a shell variable are assumed to
    /// be valid.
    pub fn has_valid_flags(&self) -> bool {
        self.parse_arguments().is_ok() || self.arguments.iter().any(ShellWord::expands)
    }

    /// Returns the vault that the command itself names, by a flag or a variable.
    pub fn own_vault(&self) -> Option<PathBuf> {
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

    /// Tells whether the program is written as in `"C:\Tools\a.exe"`. PowerShell takes that for a
    /// string, and bash may expand what is in it.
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
        // The raw word is used because unquoting takes the `\` of `hooks\a.py` for an escape.
        script.is_some_and(|word| programs::name(word.raw.trim_matches(['"', '\''])) == OLD_SCRIPT)
    }

    /// Returns `program` with this command's arguments, or with `hook` if those are wrong or
    /// absent.
    pub fn with_program(&self, program: &str) -> String {
        if self.arguments.is_empty() || !self.has_valid_flags() {
            return format!("{program} hook");
        }
        let arguments: Vec<_> = self.arguments.iter().map(|word| word.raw.as_str()).collect();
        format!("{program} {}", arguments.join(" "))
    }
}
