//! `sessnote install`.

mod plan;
mod questions;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::plan::Plan;
use self::questions::{ask, choose_vault};
use super::output::{self, safe};
use crate::cli::{Backfill, Install};
use crate::config::{Flags, Settings};
use crate::query::obsidian_url;

pub fn run(args: &Install, mut flags: Flags) -> Result<ExitCode> {
    let can_ask = io::stdin().is_terminal() && !args.yes;
    flags.vault = Some(choose_vault(
        &Settings::load(&flags, &crate::source::agents())?,
        can_ask,
        args.yes || args.dry_run,
    )?);
    let settings = Settings::load(&flags, &crate::source::agents())?;
    settings.require_vault()?;
    let Plan { changes, notices, .. } = Plan::new(args, &settings)?;
    if !changes.is_empty() && !can_ask && !args.yes && !args.dry_run {
        bail!(
            "there is no terminal to ask in; add --yes to go ahead, or --dry-run to see the changes"
        );
    }
    changes.show()?;
    if changes.is_empty() {
        output::say("Already set up; nothing to change.")?;
    }
    if args.dry_run {
        output::say("Dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    if can_ask
        && !changes.is_empty()
        && !matches!(&*ask("Make these changes? [Y/n]")?.to_lowercase(), "" | "y" | "yes")
    {
        output::say("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    changes.apply()?;
    let settings = Settings::load(&flags, &crate::source::agents())?;
    let code = if args.no_backfill {
        ExitCode::SUCCESS
    } else {
        super::backfill::run(&Backfill::default(), &settings)?
    };
    notices.iter().try_for_each(|notice| output::say(safe(notice)))?;
    output::say(format_args!("Done. Notes go to {}", safe(settings.sessions_folder().display())))?;
    output::say(obsidian_url(&settings.vault))?;
    Ok(code)
}
