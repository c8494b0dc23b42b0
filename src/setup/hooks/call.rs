//! What a call in a hook's line is: our hook, the script that sessnote replaces, or neither.

use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};

use super::OLD_SCRIPT;
use super::line::Call;
use crate::cli::{Cli, Command};
use crate::config::{Dirs, VAULT_VARIABLE};
use crate::path::{self, shell};
use crate::setup::programs;
use crate::text::is_one_of;

/// Where a call's program is.
pub enum Whereabouts {
    At(PathBuf),
    Missing,
    /// It depends on a variable of the agent's.
    Unknown,
}

impl Call {
    /// Whether it runs `sessnote hook`, with any flags and under any file name.
    pub fn is_our_hook(&self, dirs: &Dirs) -> bool {
        let is_a_copy = || matches!(self.whereabouts(dirs), Whereabouts::At(file) if programs::is_sessnote(&file));
        self.has_hook_arguments()
            && (programs::has_our_name(&self.program.text, dirs) || is_a_copy())
    }

    fn has_hook_arguments(&self) -> bool {
        match self.parse_arguments() {
            Ok(cli) => matches!(cli.command, None | Some(Command::Hook)),
            Err(error) => {
                let (cli, mut words) = (Cli::command(), self.arguments.iter());
                let command = words.find(|word| cli.find_subcommand(&word.text).is_some());
                error.use_stderr() && command.is_some_and(|word| word.text == "hook")
            }
        }
    }

    fn parse_arguments(&self) -> Result<Cli, clap::Error> {
        let arguments = self.arguments.iter().map(|word| &*word.text);
        Cli::try_parse_from(["sessnote"].into_iter().chain(arguments))
    }

    /// Whether sessnote accepts its arguments. Any that hold a shell variable are assumed to be
    /// valid.
    pub fn has_valid_flags(&self) -> bool {
        self.parse_arguments().is_ok() || self.arguments.iter().any(|word| word.expands())
    }

    /// The vault that the call itself names, by a flag or a variable.
    pub fn own_vault(&self) -> Option<PathBuf> {
        let mut assignments = self.assignments.iter().filter_map(|word| word.text.split_once('='));
        let assigned = assignments.rfind(|(name, _)| *name == VAULT_VARIABLE);
        let flag = self.parse_arguments().ok().and_then(|cli| cli.settings.vault);
        flag.or(assigned.map(|(_, vault)| vault.into()))
    }

    pub fn whereabouts(&self, dirs: &Dirs) -> Whereabouts {
        let text = &self.program.text;
        let in_home = ["$HOME/", "${HOME}/"].iter().find_map(|home| text.strip_prefix(home));
        let path = match in_home {
            Some(rest) if !rest.contains('$') => dirs.home.join(rest),
            _ if self.program.expands() => return Whereabouts::Unknown,
            _ => dirs.expand_home(Path::new(text)),
        };
        programs::find(path).map_or(Whereabouts::Missing, Whereabouts::At)
    }

    /// PowerShell takes a quoted path for a string, and bash may expand what is in it.
    pub fn has_quoted_windows_path(&self) -> bool {
        self.program.spelt.starts_with(['"', '\'']) && path::is_windows_path(&self.program.text)
    }

    pub fn is_old_script(&self) -> bool {
        let program = programs::name(&self.program.text);
        let interpreter = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_python = is_one_of(interpreter, "python pythonw pypy py uv uvx pipx poetry conda");
        let script = self.arguments.iter().find(|word| word.text.ends_with(".py"));
        // A backslash may be a separator that was read as an escape.
        let is_it = |spelt: &str| programs::name(spelt.trim_matches(['"', '\''])) == OLD_SCRIPT;
        program == OLD_SCRIPT || (is_python && script.is_some_and(|word| is_it(&word.spelt)))
    }

    /// `program` with this call's arguments, or with the usual one if those are wrong or absent.
    pub fn invocation(&self, program: &str) -> String {
        let arguments: Vec<_> = self.arguments.iter().map(|word| &*word.spelt).collect();
        let are_usable = !arguments.is_empty() && self.has_valid_flags();
        format!("{program} {}", if are_usable { arguments.join(" ") } else { "hook".to_owned() })
    }
}
