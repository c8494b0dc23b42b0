//! The hourly backfill, run by the system's own scheduler or by cron.

mod cron;
mod launchd;
mod service;
mod systemd;
mod task;

use std::env;

use anyhow::{Result, bail};

use self::service::Service;
pub use self::task::{HOW_TO_DELETE, command_to_create};
use super::{Change, programs};
use crate::config::Settings;

/// What each scheduler calls the job.
const NAME: &str = "sessnote-backfill";
const DESCRIPTION: &str = "Export coding sessions to Obsidian";
const ARGUMENTS: [&str; 2] = ["backfill", "--quiet"];
/// Past the hour, when fewer other jobs start.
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
    /// A scheduler starts it with almost no environment, so whatever shapes an export is here.
    variables: Vec<(&'static str, String)>,
}

pub struct Schedule<'a> {
    settings: &'a Settings,
    job: Job,
    service: Service,
}

impl<'a> Schedule<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        // Only `install` uses the path, and it has already failed if that is not UTF-8.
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

    /// The best scheduler that this system has.
    pub fn best(&self) -> Scheduler {
        if self.service.is_available() { Scheduler::Native } else { Scheduler::Cron }
    }

    /// The scheduler that has been given the backfill, if any has.
    pub fn in_use(&self) -> Option<Scheduler> {
        let native = self.service.is_installed().then_some(Scheduler::Native);
        native.or_else(|| cron::has_our_line().then_some(Scheduler::Cron))
    }

    pub fn name_of(&self, scheduler: Scheduler) -> &'static str {
        match scheduler {
            Scheduler::Cron => "cron",
            Scheduler::Native => self.service.scheduler,
        }
    }

    /// Whether the scheduler has our files, but is not acting on them.
    pub fn is_switched_off(&self) -> bool {
        self.service.is_installed() && !self.service.is_active()
    }

    /// Plans to have `scheduler` run the backfill, and no other.
    pub fn install(&self, scheduler: Scheduler) -> Result<Vec<Box<dyn Change>>> {
        let mut values = self.job.variables.iter().map(|(_, value)| value);
        let has_control = |text: &String| text.contains(char::is_control);
        if has_control(&self.job.program) || values.any(has_control) {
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
        self.service.removal().map(Ok).into_iter().chain(cron::plan(None).transpose()).collect()
    }
}

impl Job {
    fn new(program: String, settings: &Settings) -> Self {
        let given = |name| Some((name, env::var(name).ok().filter(|value| !value.is_empty())?));
        let agents = settings.agents.iter().filter_map(|(agent, home)| {
            given(agent.home.variable).map(|(name, _)| (name, home.display().to_string()))
        });
        let variables = [("HOME", settings.dirs.home.display().to_string())]
            .into_iter()
            .chain(
                ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]
                    .into_iter()
                    .filter_map(given),
            )
            .chain(agents)
            .chain(given("TZ"));
        Self { program, variables: variables.collect() }
    }
}

fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// `.ci/schedule` gives these files to each system's parser.
#[cfg(test)]
#[test]
fn each_scheduler_gets_awkward_paths_whole() {
    let home = r#"/home/dev/R&D "100%" $5 it's"#;
    let job = |program: &str| Job {
        program: program.to_owned(),
        variables: vec![("HOME", home.to_owned()), ("TZ", "Asia/Tokyo".to_owned())],
    };
    let unix = job(&format!("{home}/sessnote"));
    let windows = job(r"C:\Users\R&D $5 it's\sessnote.exe");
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
