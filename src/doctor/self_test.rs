//! Runs the registered command on a sample session, against a temporary vault and state.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::json;
use walkdir::WalkDir;

use super::Check;
use crate::config::VAULT_VARIABLE;

const SESSION: &str = "00000000-0000-4000-8000-000000000000";
const REPLY: &str = "The self-test reply.";
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn run(command: &str) -> Check {
    if command.contains("--vault") || command.contains(VAULT_VARIABLE) {
        return Check::fine(
            "self-test",
            "not run, because the registered command names a vault of its own",
        );
    }
    match try_run(command) {
        Ok(took) => Check::fine(
            "self-test",
            format!("the registered command wrote a sample note in {} ms", took.as_millis()),
        ),
        Err(error) => Check::problem(
            "self-test",
            format!("{command}: {error:#}"),
            "run `sessnote install` to register this binary",
        ),
    }
}

fn try_run(command: &str) -> Result<Duration> {
    let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
    let [vault, transcript, payload] = ["vault", &format!("{SESSION}.jsonl"), "payload.json"]
        .map(|name| scratch.path().join(name));
    fs::create_dir(&vault)?;
    let prompt = json!({
        "type": "user",
        "uuid": "1",
        "cwd": scratch.path().to_string_lossy(),
        "message": { "content": "Self-test" },
    });
    let stop = json!({
        "session_id": SESSION,
        "transcript_path": transcript.to_string_lossy(),
        "last_assistant_message": REPLY,
    });
    fs::write(&transcript, format!("{prompt}\n"))?;
    fs::write(&payload, stop.to_string())?;

    let began = Instant::now();
    let mut child = shell(command)
        .env(VAULT_VARIABLE, &vault)
        .env("XDG_CONFIG_HOME", scratch.path())
        .env("XDG_STATE_HOME", scratch.path())
        .env("XDG_DATA_HOME", scratch.path())
        .env_remove("SESSNOTE_DISABLE")
        .stdin(File::open(&payload)?)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start a shell")?;
    let status = loop {
        match child.try_wait()? {
            Some(status) => break status,
            None if began.elapsed() < TIMEOUT => std::thread::sleep(Duration::from_millis(1)),
            None => {
                child.kill()?;
                bail!("it did not finish within {} s", TIMEOUT.as_secs());
            }
        }
    };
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

#[cfg(not(windows))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]);
    shell
}

#[cfg(windows)]
fn shell(command: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut shell = Command::new("cmd");
    shell.raw_arg(format!("/S /C \"{command}\""));
    shell
}
