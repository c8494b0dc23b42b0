//! `sessnote uninstall`. What cannot be removed is named, and does not stop the rest.

use std::process::ExitCode;

use anyhow::Result;

use super::changes::Changes;
use super::output::{self, safe};
use crate::archive::Archive;
use crate::cli::Uninstall;
use crate::config::{Flags, Settings};
use crate::setup::hooks::HookFile;
use crate::setup::schedule::{self, Schedule};
use crate::source;
use crate::text::count;

pub fn run(args: &Uninstall, flags: &Flags) -> Result<ExitCode> {
    // A broken config must not keep anyone from leaving.
    let settings = Settings::load(flags, &source::agents())
        .or_else(|_| Settings::without_file(flags, &source::agents()))?;
    let (mut changes, mut left, mut failures) = (Changes::default(), Vec::new(), Vec::new());
    for source in source::ALL {
        match HookFile::read(*source, &settings) {
            Ok(mut file) => {
                file.unregister(|_| true);
                left.extend(what_is_left(&file));
                changes.add(Box::new(file.into_edit()));
            }
            Err(error) => failures.push(error),
        }
    }
    let removals = Schedule::new(&settings).uninstall();
    let may_have_own_task = cfg!(windows) && removals.is_empty();
    for removal in removals {
        match removal {
            Ok(change) => changes.add(change),
            // Most likely this user may not use cron, and so has no line in it.
            Err(error) => {
                output::complain(format_args!(
                    "{error:#}; remove any sessnote line there yourself"
                ));
            }
        }
    }

    changes.show()?;
    if !args.dry_run {
        failures.extend(changes.apply().filter_map(Result::err));
    }
    left.iter().try_for_each(|line| output::say(safe(line)))?;
    failures.iter().for_each(|error| output::complain(format_args!("{error:#}")));
    if may_have_own_task {
        let command = schedule::HOW_TO_DELETE;
        output::say(format_args!(
            "If you scheduled the backfill yourself, remove it with: {command}"
        ))?;
    }
    if let kept @ 1.. = Archive::new(&settings).all().len() {
        output::say(safe(format_args!(
            "The archive stays in {}, with {}, unredacted. Delete that folder to be rid of it.",
            settings.archive_dir.display(),
            count(kept, "transcript")
        )))?;
    }
    output::say(if changes.is_empty() && left.is_empty() && failures.is_empty() {
        "sessnote is not registered, so there is nothing to remove."
    } else if args.dry_run {
        "Dry run: nothing was changed."
    } else if left.is_empty() && failures.is_empty() {
        "Done. Your notes and config are still there."
    } else {
        "Done, apart from that. Your notes and config are still there."
    })?;
    Ok(super::exit_code(failures.is_empty()))
}

/// The ways in which an agent will go on calling sessnote.
fn what_is_left(file: &HookFile<'_>) -> Vec<String> {
    let path = file.path().display();
    let commands = file.callers().into_iter().map(|entry| {
        let (event, command) = (entry.event, entry.line.text);
        format!("Your own {event} hook in {path} still runs sessnote; edit it yourself: {command}")
    });
    let plugin =
        format!("The sessnote plugin is still enabled in {path}; remove it to stop its hooks.");
    commands.chain(file.has_our_plugin().then_some(plugin)).collect()
}
