//! What launchd, systemd and the Task Scheduler have in common: some files, and a tool that is
//! told about them.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use crate::files;
use crate::setup::{Change, programs};

#[derive(Clone)]
pub struct Service {
    /// As messages spell it.
    pub scheduler: &'static str,
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// The program that the other fields hold arguments for.
    pub tool: &'static str,
    /// Succeeds if the scheduler can be used. `None` if it is part of the system.
    pub probe: Option<Vec<String>>,
    /// Succeeds if the scheduler has the job.
    pub status: Vec<String>,
    pub start: Vec<Vec<String>>,
    pub stop: Vec<String>,
}

/// A command's arguments, owned.
pub fn arguments(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

impl Service {
    pub fn is_available(&self) -> bool {
        self.probe.as_ref().is_none_or(|probe| self.run(probe).is_ok())
    }

    pub fn is_installed(&self) -> bool {
        self.files.iter().any(|(path, _)| path.exists())
    }

    pub fn is_active(&self) -> bool {
        self.run(&self.status).is_ok()
    }

    /// `None` if all is in place.
    pub fn installation(&self) -> Option<Box<dyn Change>> {
        let is_current = |(path, content): &(_, _)| fs::read(path).is_ok_and(|old| old == *content);
        let is_needed = !self.files.iter().all(is_current) || !self.is_active();
        is_needed.then(|| self.change(Direction::Install, "write", "run a backfill every hour"))
    }

    /// `None` if there is nothing to remove.
    pub fn removal(&self) -> Option<Box<dyn Change>> {
        let is_needed = self.is_installed();
        is_needed.then(|| self.change(Direction::Remove, "remove", "stop the hourly backfill"))
    }

    fn change(&self, direction: Direction, verb: &str, effect: &str) -> Box<dyn Change> {
        let files = self.files.iter().map(|(path, _)| format!("{verb} {}", path.display()));
        let steps = [effect.to_owned()].into_iter().chain(files).collect();
        Box::new(ServiceChange { service: self.clone(), direction, steps })
    }

    fn install(&self) -> Result<()> {
        for (path, content) in &self.files {
            files::write_settings(path, content)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        self.start.iter().try_for_each(|command| self.run(command))
    }

    fn remove_files(&self) -> Result<()> {
        let mut present = self.files.iter().filter(|(path, _)| path.exists());
        present.try_for_each(|(path, _)| {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))
        })
    }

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

struct ServiceChange {
    service: Service,
    direction: Direction,
    steps: Vec<String>,
}

impl Change for ServiceChange {
    fn place(&self) -> String {
        self.service.scheduler.to_owned()
    }

    fn steps(&self) -> &[String] {
        &self.steps
    }

    fn apply(&self) -> Result<Option<PathBuf>> {
        let service = &self.service;
        // Stop it first, or the scheduler may go on with the definition that it has loaded.
        if service.is_installed() && service.is_active() {
            service.run(&service.stop)?;
        }
        match self.direction {
            Direction::Remove => service.remove_files()?,
            Direction::Install => service
                .install()
                .inspect_err(|_| _ = service.remove_files())
                .context("no backfill is scheduled; fix this, or use --cron")?,
        }
        Ok(None)
    }
}
