//! Starts an agent, or prints the shell line that would.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts, such as `~/.claude`.
//! An environment variable can select another one.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, io};

use anyhow::{Context, Result};

use crate::cmd::output;
use crate::config::Settings;
use crate::path::shell;
use crate::session::Agent;
use crate::setup::programs;
use crate::store::is_same_profile;

/// An agent's command line, with the folder and the environment to run it in.
pub struct Launch {
    /// The working directory for the agent. `None` keeps the current one.
    pub folder: Option<PathBuf>,
    /// `None` means that the environment already selects the right profile.
    pub variable: Option<ProfileVariable>,
    /// The program's name, and then its arguments.
    pub words: Vec<String>,
}

/// The change to the environment that makes an agent use a session's own profile.
pub enum ProfileVariable {
    /// Sets the variable of this name to the profile's path.
    Set(&'static str, PathBuf),
    /// Removes the variable of this name, because it selects another profile and the session is in
    /// the agent's default one.
    Unset(&'static str),
}

impl ProfileVariable {
    /// Returns the change that makes `agent` use `profile`, or `None` if no change is needed.
    pub fn for_profile(agent: &Agent, profile: &Path, settings: &Settings) -> Option<Self> {
        let name = agent.home.variable;
        if !is_same_profile(profile, &settings.usual_home_of(agent)) {
            return Some(Self::Set(name, profile.to_owned()));
        }
        let value = env::var_os(name).filter(|value| !value.is_empty())?;
        if is_same_profile(profile, Path::new(&value)) { None } else { Some(Self::Unset(name)) }
    }
}

impl Launch {
    /// Prints a shell command line that would start the agent. On Windows, any change of a variable
    /// is described on standard error and is not part of the line.
    pub fn print(&self) -> io::Result<()> {
        let mut words = Vec::new();
        match &self.variable {
            // The shells of Windows have no common way to set or unset a variable.
            Some(ProfileVariable::Set(name, profile)) if cfg!(windows) => {
                output::complain(format_args!("{name} must be set to {}", profile.display()));
            }
            Some(ProfileVariable::Unset(name)) if cfg!(windows) => {
                output::complain(format_args!("{name} must be unset"));
            }
            Some(ProfileVariable::Set(name, profile)) => {
                words.push(format!("{name}={}", shell_quote(&profile.to_string_lossy())));
            }
            Some(ProfileVariable::Unset(name)) => words.push(format!("env -u {name}")),
            None => {}
        }
        words.extend(self.words.iter().map(|word| shell_quote(word)));
        let mut line = words.join(" ");
        if let Some(folder) = &self.folder {
            line = shell::in_folder(&folder.to_string_lossy(), &line);
        }
        output::say(output::safe(line))
    }

    /// Starts the agent directly, with no shell. On Unix it returns only if that fails.
    pub fn run(&self, agent: &Agent) -> Result<ExitCode> {
        let (name, arguments) = self.words.split_first().context("this agent cannot resume")?;
        let program = programs::find(name).with_context(|| {
            format!("found no `{name}` on your PATH; install {}, or use --print", agent.name)
        })?;
        let mut command = Command::new(std::path::absolute(&program)?);
        command.args(arguments);
        match &self.variable {
            Some(ProfileVariable::Set(name, profile)) => {
                command.env(name, profile);
            }
            Some(ProfileVariable::Unset(name)) => {
                command.env_remove(name);
            }
            None => {}
        }
        if let Some(folder) = &self.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        run_in_foreground(&mut command)
            .with_context(|| format!("cannot start {}", program.display()))
    }
}

fn shell_quote(word: &str) -> String {
    shell_escape::unix::escape(word.into()).into_owned()
}

/// Replaces this process with the agent, so that signals and the exit code are the agent's own.
#[cfg(unix)]
fn run_in_foreground(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

/// Waits for the agent and returns its exit code, since only Unix can replace a process.
#[cfg(not(unix))]
fn run_in_foreground(command: &mut Command) -> io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
