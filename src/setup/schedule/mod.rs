//! Has the system's own scheduler, or cron, run a backfill every hour.

mod cron;
mod launchd;
mod service;
mod systemd;
mod task;

use std::env;

use anyhow::{Result, bail};

use self::service::Service;
use super::{Change, programs};
use crate::config::Settings;

/// The event name under which a failed scheduled backfill is recorded in the hook's log.
pub const LOG_EVENT: &str = "Backfill";

/// The job's name in every scheduler.
const NAME: &str = "sessnote-backfill";
const DESCRIPTION: &str = "Export coding sessions to Obsidian";
const ARGUMENTS: [&str; 2] = ["backfill", "--quiet"];
/// The job starts at this minute past each hour, since many other jobs start on the hour.
const MINUTE: u8 = 17;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scheduler {
    Cron,
    /// launchd, systemd or the Task Scheduler. Each catches up on a run that sleep made it miss.
    Native,
}

/// The backfill as a scheduler is to start it.
struct Job {
    program: String,
    /// The variables that affect an export. A scheduler itself passes almost no environment.
    variables: Vec<(&'static str, String)>,
}

pub struct Schedule<'a> {
    settings: &'a Settings,
    job: Job,
    service: Service,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        // Only `install` uses sessnote's path, and it fails earlier if the path is not UTF-8.
        let job = Job::new(programs::own_path().unwrap_or_default(), settings);
        let service = if cfg!(windows) {
            task::service(&job, &settings.dirs)
        } else if cfg!(target_os = "macos") {
            launchd::service(&job, &settings.dirs)
        } else {
            systemd::service(&job, &settings.dirs)
        };
        Self { settings, job, service }
    }

    /// Returns the best scheduler that this system has.
    pub fn best(&self) -> Scheduler {
        if self.service.is_available() { Scheduler::Native } else { Scheduler::Cron }
    }

    /// Returns the scheduler that has been given the backfill, if any has.
    pub fn in_use(&self) -> Option<Scheduler> {
        if self.service.is_installed() {
            Some(Scheduler::Native)
        } else if cron::has_our_line() {
            Some(Scheduler::Cron)
        } else {
            None
        }
    }

    pub fn name_of(&self, scheduler: Scheduler) -> &'static str {
        match scheduler {
            Scheduler::Cron => "cron",
            Scheduler::Native => self.service.scheduler,
        }
    }

    /// Tells whether the scheduler has our files, but is not acting on them.
    pub fn is_switched_off(&self) -> bool {
        self.service.is_installed() && !self.service.is_active()
    }

    /// Plans to have `scheduler` run the backfill, and no other.
    pub fn install(&self, scheduler: Scheduler) -> Result<Vec<Box<dyn Change>>> {
        if self.job.has_control_character() {
            bail!(
                "a scheduler cannot be given a path with a line break or another control \
                 character; move sessnote or {}",
                self.settings.dirs.home.display()
            );
        }
        let changes = match scheduler {
            Scheduler::Cron => [cron::plan(Some(&self.job))?, self.service.removal()],
            Scheduler::Native => [self.service.installation(), cron::plan(None).unwrap_or(None)],
        };
        Ok(changes.into_iter().flatten().collect())
    }

    /// Plans the removal from each scheduler. One that cannot be asked does not hinder the other.
    pub fn uninstall(&self) -> Vec<Result<Box<dyn Change>>> {
        let mut removals = Vec::new();
        removals.extend(self.service.removal().map(Ok));
        removals.extend(cron::plan(None).transpose());
        removals
    }
}

impl Job {
    fn new(program: String, settings: &Settings) -> Self {
        let mut variables = vec![("HOME", settings.dirs.home.display().to_string())];
        for name in ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
            variables.extend(variable(name));
        }
        for (agent, home) in &settings.agents {
            // The settings have the folder as an absolute path, which the variable need not be.
            if variable(agent.home.variable).is_some() {
                variables.push((agent.home.variable, home.display().to_string()));
            }
        }
        variables.extend(variable("TZ"));
        Self { program, variables }
    }

    fn has_control_character(&self) -> bool {
        self.program.contains(char::is_control)
            || self.variables.iter().any(|(_, value)| value.contains(char::is_control))
    }
}

/// Returns a variable's name and value, if it is set here.
fn variable(name: &'static str) -> Option<(&'static str, String)> {
    let value = env::var(name).ok().filter(|value| !value.is_empty())?;
    Some((name, value))
}

fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// `.ci/schedule` gives these files to each system's parser.
#[cfg(test)]
#[test]
fn each_scheduler_gets_awkward_paths_whole() {
    let home = r#"/home/dev/R&D "100%" $5 it's"#;
    let variables = vec![("HOME", home.to_owned()), ("TZ", "Asia/Tokyo".to_owned())];
    let unix = Job { program: format!("{home}/sessnote"), variables: variables.clone() };
    let windows = Job { program: r"C:\Users\R&D $5 it's\sessnote.exe".to_owned(), variables };
    for (name, text) in [
        ("sessnote-backfill.plist", launchd::property_list(&unix)),
        ("sessnote-backfill.service", systemd::service_unit(&unix)),
        ("sessnote-backfill.timer", systemd::timer_unit()),
        ("sessnote-backfill.xml", task::definition(&windows)),
    ] {
        let path = format!("{}/testdata/schedule/{name}", env!("CARGO_MANIFEST_DIR"));
        if env::var_os("BLESS").is_some() {
            std::fs::write(&path, &text).unwrap();
        }
        assert_eq!(text, std::fs::read_to_string(path).unwrap());
    }
}
