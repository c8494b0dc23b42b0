//! Schedules an hourly backfill, which is a run of `sessnote backfill` that exports every session.
//! The scheduler is either the system's own or cron.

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

/// The event name under which a failed scheduled backfill is recorded in `hook.log`.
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
    /// The system's own scheduler: launchd, systemd or the Task Scheduler. Unlike cron, each makes
    /// up for a run that was missed while the computer slept.
    Native,
}

/// What a scheduler needs to know to start the backfill.
struct Job {
    /// The path of the sessnote executable.
    program: String,
    /// The names and values of the environment variables that affect an export. A scheduler passes
    /// almost no environment of its own.
    variables: Vec<(&'static str, String)>,
}

/// Inspects, installs and removes the hourly backfill on this machine.
pub struct Schedule<'a> {
    settings: &'a Settings,
    job: Job,
    /// The job's files and commands for the system's own scheduler.
    service: Service,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        // The path is needed only to install the job, and `sessnote install` has already failed by
        // then if the path cannot be found or is not UTF-8.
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

    /// Returns the system's own scheduler if it can be used, and otherwise cron.
    pub fn best(&self) -> Scheduler {
        if self.service.is_available() { Scheduler::Native } else { Scheduler::Cron }
    }

    /// Returns the scheduler in which the job is installed, if there is one.
    pub fn in_use(&self) -> Option<Scheduler> {
        if self.service.is_installed() {
            Some(Scheduler::Native)
        } else if cron::has_job() {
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

    /// Tells whether the job's files for the system's own scheduler exist, but the job is not
    /// active.
    pub fn is_switched_off(&self) -> bool {
        self.service.is_installed() && !self.service.is_active()
    }

    /// Plans to install the job in `scheduler`, and to remove it from the other scheduler. When the
    /// job goes to the system's own scheduler, an unreadable crontab is ignored.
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

    /// Plans to remove the job from both schedulers. Each removal has its own `Result`, so an
    /// unreadable crontab does not prevent the removal from the system's own scheduler.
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
            // The path is taken from the settings, where it is absolute. The variable's own value
            // may be relative.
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

/// Returns an environment variable's name and value, if it is set and not empty.
fn variable(name: &'static str) -> Option<(&'static str, String)> {
    let value = env::var(name).ok().filter(|value| !value.is_empty())?;
    Some((name, value))
}

/// Escapes text for use inside an XML element.
fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Compares each job definition with its file in `testdata/schedule`. Setting `BLESS` rewrites the
/// files. The script `.ci/schedule` checks them with each system's own parser.
#[cfg(test)]
#[test]
fn each_scheduler_escapes_special_characters_in_paths() {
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
