//! Runs the registered call on a sample session, in the shell that the agent would use, against a
//! temporary vault and state. Nothing else in the hook's line is run.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use super::Check;
use crate::config::{Dirs, VAULT_VARIABLE};
use crate::setup::hooks::{Call, HookFile, Whereabouts};
use crate::setup::programs;
use crate::source;

const NAME: &str = "self-test";
const REPLY: &str = "The self-test reply.";
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, PartialEq)]
pub enum Shell {
    Posix(PathBuf),
    PowerShell,
}

impl Shell {
    /// The shell to which an agent gives its hooks on this machine.
    pub fn of(file: &HookFile<'_>) -> Self {
        if !cfg!(windows) {
            return Self::Posix("/bin/sh".into());
        }
        let git_bash = |variable: &str| {
            let in_file = file.variable(variable).map(|(_, path)| PathBuf::from(path));
            let git = programs::find("git").unwrap_or_default();
            let beside_git = git.ancestors().skip(2).take(2).map(|root| root.join("bin/bash.exe"));
            let named = in_file.or(env::var_os(variable).map(PathBuf::from));
            named.into_iter().chain(beside_git).find(|path| path.is_file())
        };
        file.hooks.git_bash_variable.and_then(git_bash).map_or(Self::PowerShell, Self::Posix)
    }

    pub fn is_powershell(&self) -> bool {
        *self == Self::PowerShell
    }

    fn command(&self, line: &str) -> Command {
        let (program, flags) = match self {
            Self::Posix(program) => (program.clone(), &["-c"][..]),
            Self::PowerShell => (
                programs::find("pwsh").unwrap_or_else(|| "powershell".into()),
                &["-NoProfile", "-NonInteractive", "-Command"][..],
            ),
        };
        let mut command = Command::new(program);
        command.args(flags).arg(line).stdin(Stdio::null());
        command.stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn works(&self) -> bool {
        run_briefly(&mut self.command("exit 7")).is_ok_and(|status| status.code() == Some(7))
    }
}

pub fn run(call: &Call, shell: &Shell, dirs: &Dirs) -> Check {
    let words: Vec<_> = [&call.program].into_iter().chain(&call.arguments).collect();
    let not_run = |reason: &str| Check::fine(NAME, format!("not run, because {reason}"));
    if call.own_vault().is_some() {
        return not_run("the registered command names a vault of its own");
    } else if matches!(call.whereabouts(dirs), Whereabouts::Unknown)
        || call.arguments.iter().any(|word| word.expands())
    {
        return not_run("the registered command depends on a variable or on another command");
    }
    let line = words.iter().map(|word| &*word.spelt).collect::<Vec<_>>().join(" ");
    // The operator is harmless before any command, and needed before a quoted one.
    let line = if shell.is_powershell() { format!("& {line}") } else { line };
    match try_run(shell.command(&line)) {
        Ok(took) => {
            let millis = took.as_millis();
            Check::fine(NAME, format!("the registered command wrote a sample note in {millis} ms"))
        }
        Err(_) if !shell.works() => not_run("the agent's shell does not start here"),
        Err(error) => Check::problem(
            NAME,
            format!("{line}: {error:#}"),
            "run `sessnote install` to register this binary",
        ),
    }
}

fn try_run(mut command: Command) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [vault, transcript, payload] =
        ["vault", "session.jsonl", "payload.json"].map(|name| scratch.path().join(name));
    let [prompt, stop] = source::sample_turn(&transcript, REPLY);
    fs::create_dir(&vault)?;
    fs::write(&transcript, format!("{prompt}\n"))?;
    fs::write(&payload, stop.to_string())?;

    command.env(VAULT_VARIABLE, &vault).env_remove("SESSNOTE_DISABLE").stdin(File::open(&payload)?);
    for variable in ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"] {
        command.env(variable, scratch.path());
    }
    let began = Instant::now();
    let status = run_briefly(&mut command)?;
    let took = began.elapsed();
    if !status.success() {
        bail!("it failed with {status}");
    }
    let mut files = WalkDir::new(&vault).into_iter().flatten();
    if !files.any(|file| fs::read_to_string(file.path()).is_ok_and(|text| text.contains(REPLY))) {
        bail!("it wrote no note");
    }
    Ok(took)
}

fn run_briefly(command: &mut Command) -> Result<ExitStatus> {
    let (mut child, began) = (command.spawn().context("cannot start a shell")?, Instant::now());
    while began.elapsed() < TIMEOUT {
        match child.try_wait()? {
            Some(status) => return Ok(status),
            None => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    child.kill()?;
    bail!("it did not finish within {} s", TIMEOUT.as_secs())
}
