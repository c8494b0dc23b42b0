//! Runs `sessnote uninstall`, which removes sessnote's hooks and skill (its instructions for an
//! agent) from each agent, and its periodic job from the scheduler. If something cannot be removed,
//! the user is told, and the rest is still removed.

use std::process::ExitCode;

use anyhow::{Error, Result};

use super::changes::PlannedChanges;
use super::output::{self, safe};
use crate::archive::Archive;
use crate::cli::Uninstall;
use crate::config::{Flags, Settings};
use crate::setup::agent::{AgentSetup, Registration};
use crate::setup::schedule::Schedule;
use crate::setup::skill::Skill;
use crate::source::{self, Source};
use crate::text::count;

#[derive(Default)]
struct UninstallPlan {
    changes: PlannedChanges,
    /// A message for each hook or plugin that will still run sessnote, and that only the user can
    /// remove.
    leftovers: Vec<String>,
    /// The errors from reading an agent's files while planning.
    failures: Vec<Error>,
}

pub fn run(args: &Uninstall, flags: &Flags) -> Result<ExitCode> {
    // A broken config file is ignored, so that it cannot prevent an uninstall.
    let settings = Settings::load(flags, &source::agents())
        .or_else(|_| Settings::without_file(flags, &source::agents()))?;
    let mut plan = UninstallPlan::default();
    for &source in source::ALL {
        plan.add_agent(source, &settings);
    }
    plan.add_schedule(&settings);

    let UninstallPlan { changes, leftovers, mut failures } = plan;
    changes.show()?;
    if !args.dry_run {
        failures.extend(changes.apply().filter_map(Result::err));
    }
    for leftover in &leftovers {
        output::say(safe(leftover))?;
    }
    for failure in &failures {
        output::complain(format_args!("{failure:#}"));
    }
    let archived_count = Archive::new(&settings).all().len();
    if archived_count > 0 {
        output::say(safe(format_args!(
            "The archive stays in {}, with {}, unredacted. Delete that folder to be rid of it.",
            settings.archive_dir.display(),
            count(archived_count, "transcript")
        )))?;
    }
    let is_complete = leftovers.is_empty() && failures.is_empty();
    output::say(if changes.is_empty() && is_complete {
        "sessnote is not registered, so there is nothing to remove."
    } else if args.dry_run {
        "Dry run: nothing was changed."
    } else if is_complete {
        "Done. Your notes and config are still there."
    } else {
        "Done, apart from that. Your notes and config are still there."
    })?;
    Ok(super::exit_code(failures.is_empty()))
}

impl UninstallPlan {
    /// Plans to remove one agent's hooks and skill.
    fn add_agent(&mut self, source: &'static dyn Source, settings: &Settings) {
        match AgentSetup::read(source, settings) {
            Ok(mut setup) => {
                setup.unregister();
                self.add_leftovers(&setup);
                self.changes.add(Box::new(setup.into_edit()));
            }
            Err(error) => self.failures.push(error),
        }
        match Skill::read(source, settings) {
            Ok(skill) => self.changes.add(Box::new(skill.removal())),
            Err(error) => self.failures.push(error),
        }
    }

    fn add_leftovers(&mut self, setup: &AgentSetup<'_>) {
        if let Registration::Commands(file) = &setup.registration {
            for entry in file.entries_that_run_sessnote() {
                self.leftovers.push(format!(
                    "Your own {} hook in {} still runs sessnote; edit it yourself: {}",
                    entry.event(),
                    file.path().display(),
                    entry.line.text
                ));
            }
        }
        if setup.has_plugin() {
            let agent = setup.source.agent().name;
            self.leftovers.push(format!(
                "The sessnote plugin is still enabled in {agent}; remove it to stop its hooks."
            ));
        }
    }

    /// Plans to remove sessnote's periodic job from every scheduler that has it.
    fn add_schedule(&mut self, settings: &Settings) {
        for removal in Schedule::new(settings).uninstall() {
            match removal {
                Ok(change) => self.changes.add(change),
                // The error here is a crontab that cannot be read. It is a warning, not a failure.
                // Most likely the user is not allowed to use cron, and so has no sessnote line to
                // remove.
                Err(error) => output::complain(format_args!(
                    "{error:#}; remove any sessnote line there yourself"
                )),
            }
        }
    }
}
