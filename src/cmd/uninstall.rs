//! `sessnote uninstall`.

use std::process::ExitCode;

use anyhow::Result;

use super::changes::Changes;
use super::output;
use crate::cli::Uninstall;
use crate::config::{Flags, Settings};
use crate::setup::hooks::{self, HookFile};
use crate::setup::schedule;
use crate::source;

pub fn run(args: &Uninstall, flags: &Flags) -> Result<ExitCode> {
    // A broken config must not keep anyone from leaving.
    let settings = Settings::load(flags, &crate::source::agents())
        .or_else(|_| Settings::without_file(flags, &crate::source::agents()))?;
    let mut changes = Changes::default();
    for agent in [source::ALL[0], source::ALL[1]] {
        let mut file = HookFile::read(&hooks::file_of(agent, &settings))?;
        file.remove_ours();
        changes.files.push(file.into_edit());
    }
    if cfg!(windows) {
        output::say(
            "If you scheduled the backfill, remove it with: schtasks /Delete /TN sessnote-backfill",
        )?;
    } else {
        match schedule::plan(None) {
            Ok(edit) => {
                changes.cron = edit.map(|edit| (edit, "remove the hourly backfill".to_owned()))
            }
            Err(error) => {
                output::complain(format_args!("{error:#}; remove any sessnote line there yourself"))
            }
        }
    }
    changes.show()?;
    if changes.is_empty() {
        output::say("sessnote is not registered, so there is nothing to remove.")?;
    } else if args.dry_run {
        output::say("Dry run: nothing was changed.")?;
    } else {
        changes.apply()?;
        output::say("Done. Your notes and config are still there.")?;
    }
    Ok(ExitCode::SUCCESS)
}
