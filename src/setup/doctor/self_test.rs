//! Tests the `sessnote hook` command that is registered with an agent, by having it export a sample
//! session. The command runs in the shell that the agent would use, with a temporary vault and
//! temporary state. Any other commands on the same shell line are not run.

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

const CHECK_NAME: &str = "self-test";
/// The assistant's reply in the sample session. The test looks for this text in the note.
const SAMPLE_REPLY: &str = "The self-test reply.";
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
pub enum Shell {
    /// A shell such as `sh` or Git Bash, with the path of its executable.
    Posix(PathBuf),
    PowerShell,
}

impl Shell {
    /// Returns the shell in which an agent runs its hooks on this machine.
    pub fn used_by(setup: &AgentSetup<'_>) -> Self {
        if !cfg!(windows) {
            return Self::Posix("/bin/sh".into());
        }
        git_bash(setup).map_or(Self::PowerShell, Self::Posix)
    }

    /// Builds a process that runs `line` in this shell, with no input and with its output
    /// discarded.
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

    /// Tells whether the shell starts and runs a command. The exit code 7 is arbitrary, but
    /// unlikely to come from a shell that failed to start.
    fn works(&self) -> bool {
        run_with_timeout(&mut self.command("exit 7")).is_ok_and(|status| status.code() == Some(7))
    }
}

/// Returns the path of the Git Bash that the agent would use: the one that the agent's environment
/// variable names, or else the one installed with `git.exe`. Returns `None` if the agent does not
/// use Git Bash, or none is found.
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

/// A registered `sessnote hook` command, and the shell to test it in.
pub struct SelfTest {
    command: SimpleCommand,
    shell: Shell,
}

/// Two tests are equal if they have the same shell and the same line, and their commands name the
/// same vault or none.
impl PartialEq for SelfTest {
    fn eq(&self, other: &Self) -> bool {
        self.shell == other.shell
            && self.line() == other.line()
            && self.command.explicit_vault() == other.command.explicit_vault()
    }
}

impl SelfTest {
    pub fn new(command: SimpleCommand, shell: Shell) -> Self {
        Self { command, shell }
    }

    pub fn run(&self, dirs: &Dirs) -> Check {
        if self.command.explicit_vault().is_some() {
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
                    CHECK_NAME,
                    format!("the registered command wrote a sample note in {millis} ms"),
                )
            }
            Err(_) if !self.shell.works() => not_run("the agent's shell does not start here"),
            Err(error) => {
                let remedy = "run `sessnote install` to register this binary";
                Check::fail(CHECK_NAME, format!("{line}: {error:#}"), remedy)
            }
        }
    }

    /// Returns the shell line that the test runs: only the command's program and arguments.
    fn line(&self) -> String {
        let mut words: Vec<_> = self.command.invocation().map(|word| word.raw.as_str()).collect();
        if self.shell == Shell::PowerShell {
            // PowerShell's `&` is harmless before any program, and needed before a quoted path.
            words.insert(0, "&");
        }
        words.join(" ")
    }
}

/// Returns a passing check that says why the test was skipped.
fn not_run(reason: &str) -> Check {
    Check::ok(CHECK_NAME, format!("not run, because {reason}"))
}

/// Runs `hook` on a sample session, and returns how long it took. Fails if the hook fails, times
/// out or writes no note.
fn write_sample_note(mut hook: Command) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let vault = scratch.path().join("vault");
    let transcript = scratch.path().join("session.jsonl");
    let payload = scratch.path().join("payload.json");
    let [prompt, hook_input] = source::sample_turn(&transcript, SAMPLE_REPLY);
    fs::create_dir(&vault)?;
    fs::write(&transcript, format!("{prompt}\n"))?;
    fs::write(&payload, hook_input.to_string())?;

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
    files.any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains(SAMPLE_REPLY)))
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
