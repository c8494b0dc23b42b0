//! `sessnote install`.

mod agents;
mod plan;
mod questions;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Result, bail};

use self::plan::Plan;
use self::questions::{choose_archive, choose_vault, confirm};
use super::output::{self, safe};
use crate::cli::{Backfill, Install};
use crate::config::{Flags, Settings};
use crate::query::obsidian_url;
use crate::setup::programs;
use crate::source;
use crate::store::{Milestone, Store};

pub fn run(args: &Install, mut flags: Flags) -> Result<ExitCode> {
    let can_ask = io::stdin().is_terminal() && !args.yes;
    flags.vault = Some(choose_vault(
        &Settings::load(&flags, &source::agents())?,
        can_ask,
        args.yes || args.dry_run,
    )?);
    let settings = Settings::load(&flags, &source::agents())?;
    settings.require_vault()?;
    let agents = agents::choose(&args.agents, &settings, can_ask)?;
    let archive = choose_archive(args.archive, &settings, can_ask)?;
    let Plan { changes, notices, .. } = Plan::new(args, &agents, archive, &settings)?;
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
        notices.iter().try_for_each(|notice| output::say(safe(notice)))?;
        output::say("Dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    if can_ask && !changes.is_empty() && !confirm("Make these changes?")? {
        output::say("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    changes.apply().collect::<Result<()>>()?;
    programs::remember_own_name(&settings.dirs);
    if args.schedule || args.cron {
        let store = Store::new(&settings);
        store.reach(Milestone::Scheduled, SystemTime::now());
    }
    let settings = Settings::load(&flags, &source::agents())?;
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
