//! Runs the registered command on a sample session, in the shell that the agent would use, against
//! a temporary vault and state. Nothing else in the hook's line is run.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::Check;
use crate::config::{DISABLE_VARIABLE, Dirs, VAULT_VARIABLE};
use crate::setup::agent::{AgentSetup, Registration};
use crate::setup::hook_file::ProgramLocation;
use crate::setup::programs;
use crate::setup::shell_line::{ShellWord, SimpleCommand};
use crate::source;

const NAME: &str = "self-test";
const REPLY: &str = "The self-test reply.";
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
pub enum Shell {
    Posix(PathBuf),
    PowerShell,
}

impl Shell {
    /// Returns the shell to which an agent gives its hooks on this machine.
    pub fn of(setup: &AgentSetup<'_>) -> Self {
        if !cfg!(windows) {
            return Self::Posix("/bin/sh".into());
        }
        git_bash(setup).map_or(Self::PowerShell, Self::Posix)
    }

    fn command(&self, line: &str) -> Command {
        let mut command;
        match self {
            Self::Posix(program) => {
                command = Command::new(program);
                command.arg("-c");
            }
            Self::PowerShell => {
                command = Command::new(programs::find("pwsh").unwrap_or("powershell".into()));
                command.args(["-NoProfile", "-NonInteractive", "-Command"]);
            }
        }
        command.arg(line).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn works(&self) -> bool {
        run_with_timeout(&mut self.command("exit 7")).is_ok_and(|status| status.code() == Some(7))
    }
}

/// Finds Git Bash as an agent that prefers it does: by a variable, or else beside `git.exe`.
fn git_bash(setup: &AgentSetup<'_>) -> Option<PathBuf> {
    let Registration::Commands(file) = &setup.registration else { return None };
    let name = file.format.git_bash_variable?;
    let mut candidates = Vec::new();
    match file.variable(name) {
        Some(variable) => candidates.push(PathBuf::from(variable.value)),
        None => candidates.extend(env::var_os(name).map(PathBuf::from)),
    }
    if let Some(git) = programs::find("git") {
        // Git is at `Git/cmd/git.exe` or `Git/mingw64/bin/git.exe`, and bash is in `Git/bin`.
        let roots = git.ancestors().skip(2).take(2);
        candidates.extend(roots.map(|root| root.join("bin/bash.exe")));
    }
    candidates.into_iter().find(|path| path.is_file())
}

pub struct SelfTest {
    command: SimpleCommand,
    shell: Shell,
}

/// Two tests are equal if they would run the same line in the same shell.
impl PartialEq for SelfTest {
    fn eq(&self, other: &Self) -> bool {
        self.shell == other.shell
            && self.line() == other.line()
            && self.command.own_vault() == other.command.own_vault()
    }
}

impl SelfTest {
    pub fn new(command: SimpleCommand, shell: Shell) -> Self {
        Self { command, shell }
    }

    pub fn run(&self, dirs: &Dirs) -> Check {
        if self.command.own_vault().is_some() {
            return not_run("the registered command names a vault of its own");
        }
        if matches!(self.command.locate(dirs), ProgramLocation::Unknown)
            || self.command.arguments.iter().any(ShellWord::expands)
        {
            return not_run("the registered command depends on a variable or on another command");
        }
        let line = self.line();
        match write_sample_note(self.shell.command(&line)) {
            Ok(took) => {
                let millis = took.as_millis();
                Check::ok(
                    NAME,
                    format!("the registered command wrote a sample note in {millis} ms"),
                )
            }
            Err(_) if !self.shell.works() => not_run("the agent's shell does not start here"),
            Err(error) => {
                let remedy = "run `sessnote install` to register this binary";
                Check::fail(NAME, format!("{line}: {error:#}"), remedy)
            }
        }
    }

    fn line(&self) -> String {
        let mut words: Vec<_> = self.command.invocation().map(|word| word.raw.as_str()).collect();
        if self.shell == Shell::PowerShell {
            // The call operator is harmless before any command, and needed before a quoted one.
            words.insert(0, "&");
        }
        words.join(" ")
    }
}

fn not_run(reason: &str) -> Check {
    Check::ok(NAME, format!("not run, because {reason}"))
}

/// Has the hook export a sample session, and returns how long that took.
fn write_sample_note(mut hook: Command) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let vault = scratch.path().join("vault");
    let transcript = scratch.path().join("session.jsonl");
    let payload = scratch.path().join("payload.json");
    let [prompt, stop] = source::sample_turn(&transcript, REPLY);
    fs::create_dir(&vault)?;
    fs::write(&transcript, format!("{prompt}\n"))?;
    fs::write(&payload, stop.to_string())?;

    hook.env(VAULT_VARIABLE, &vault).env_remove(DISABLE_VARIABLE).stdin(File::open(&payload)?);
    for variable in ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"] {
        hook.env(variable, scratch.path());
    }
    let began = Instant::now();
    let status = run_with_timeout(&mut hook)?;
    let took = began.elapsed();
    if !status.success() {
        bail!("it failed with {status}");
    }
    if !has_sample_note(&vault) {
        bail!("it wrote no note");
    }
    Ok(took)
}

fn has_sample_note(vault: &Path) -> bool {
    let mut files = WalkDir::new(vault).into_iter().flatten();
    files.any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains(REPLY)))
}

fn run_with_timeout(command: &mut Command) -> Result<ExitStatus> {
    let mut child = command.spawn().context("cannot start a shell")?;
    let began = Instant::now();
    while began.elapsed() < TIMEOUT {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    child.kill()?;
    bail!("it did not finish within {} s", TIMEOUT.as_secs())
}
