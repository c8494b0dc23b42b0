//! Installs and removes the hourly `sessnote backfill` job in launchd, systemd or the Task
//! Scheduler. In each scheduler, files define the job, and a tool such as `systemctl` starts and
//! stops it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::files;
use crate::setup::{Change, programs};

/// The files and commands with which one scheduler manages the job.
#[derive(Clone)]
pub struct Service {
    /// The scheduler's name in messages.
    pub scheduler: &'static str,
    /// The path and content of each file that defines the job.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The scheduler's command-line tool. The fields below are arguments for it.
    pub tool: &'static str,
    /// The arguments of a call that succeeds if the scheduler can be used. `None` means that the
    /// scheduler is always usable.
    pub probe: Option<Vec<String>>,
    /// The arguments of a call that succeeds if the job is active.
    pub status: Vec<String>,
    /// The arguments of each call that activates the job, in order.
    pub start: Vec<Vec<String>>,
    /// The arguments of the call that deactivates the job.
    pub stop: Vec<String>,
}

pub fn arguments(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

impl Service {
    /// Tells whether the scheduler can be used on this machine.
    pub fn is_available(&self) -> bool {
        self.probe.as_ref().is_none_or(|probe| self.run(probe).is_ok())
    }

    /// Tells whether any of the job's files exists.
    pub fn is_installed(&self) -> bool {
        self.files.iter().any(|(path, _)| path.exists())
    }

    /// Tells whether the scheduler has loaded the job and will run it.
    pub fn is_active(&self) -> bool {
        self.run(&self.status).is_ok()
    }

    fn has_current_files(&self) -> bool {
        self.files.iter().all(|(path, content)| fs::read(path).is_ok_and(|old| old == *content))
    }

    /// Plans to install the job. Returns `None` if its files are up to date and it is active.
    pub fn installation(&self) -> Option<Box<dyn Change>> {
        if self.has_current_files() && self.is_active() {
            return None;
        }
        Some(self.change(Direction::Install, "write", "run a backfill every hour"))
    }

    /// Plans to remove the job. Returns `None` if it is not installed.
    pub fn removal(&self) -> Option<Box<dyn Change>> {
        if !self.is_installed() {
            return None;
        }
        Some(self.change(Direction::Remove, "remove", "stop the hourly backfill"))
    }

    /// Builds a change, which is described to the user as `effect` and then a line `<verb> <path>`
    /// for each file.
    fn change(&self, direction: Direction, verb: &str, effect: &str) -> Box<dyn Change> {
        let mut steps = vec![effect.to_owned()];
        for (path, _) in &self.files {
            steps.push(format!("{verb} {}", path.display()));
        }
        Box::new(ServiceChange { service: self.clone(), direction, steps })
    }

    fn install(&self) -> Result<()> {
        for (path, content) in &self.files {
            files::write_settings(path, content)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        for command in &self.start {
            self.run(command)?;
        }
        Ok(())
    }

    fn remove_files(&self) -> Result<()> {
        for (path, _) in &self.files {
            if path.exists() {
                fs::remove_file(path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Runs the scheduler's tool, and fails unless it exits with success.
    fn run(&self, arguments: &[String]) -> Result<()> {
        let tool =
            programs::find(self.tool).with_context(|| format!("cannot find {}", self.tool))?;
        let output = Command::new(tool).args(arguments).stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot run {}", self.tool))?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("`{} {}` failed: {}", self.tool, arguments.join(" "), complaint.trim());
        }
        Ok(())
    }
}

enum Direction {
    Install,
    Remove,
}

/// A planned installation or removal of the job.
struct ServiceChange {
    service: Service,
    direction: Direction,
    /// The lines that describe the change to the user.
    steps: Vec<String>,
}

impl Change for ServiceChange {
    fn place(&self) -> String {
        self.service.scheduler.to_owned()
    }

    fn steps(&self) -> &[String] {
        &self.steps
    }

    /// Installs or removes the job. No backup is made, so the returned backup path is `None`.
    fn apply(&self) -> Result<Option<PathBuf>> {
        let service = &self.service;
        // The job is stopped first. Otherwise the scheduler may keep using the old definition.
        if service.is_installed() && service.is_active() {
            service.run(&service.stop)?;
        }
        match self.direction {
            Direction::Remove => service.remove_files()?,
            Direction::Install => {
                if let Err(error) = service.install() {
                    let _ = service.remove_files();
                    let other_way = if cfg!(windows) { "" } else { ", or use --cron" };
                    return Err(
                        error.context(format!("no backfill is scheduled; fix this{other_way}"))
                    );
                }
            }
        }
        Ok(None)
    }
}
