//! Runs `sessnote install`, which asks its questions, shows the planned changes, makes them, and
//! then writes notes for the existing sessions (the backfill).
//!
//! The vault is the Obsidian folder that receives the notes. The skill is a file of instructions
//! that teaches an agent to read the notes. The archive keeps transcripts after the agents delete
//! their own.

mod agents;
mod plan;
pub mod questions;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::{Result, bail};

use self::plan::{Choices, InstallPlan};
use super::output::{self, safe};
use crate::cli::{Backfill, Install};
use crate::config::{Flags, Settings};
use crate::query::obsidian_url;
use crate::setup::{programs, skill};
use crate::source;
use crate::store::{Milestone, Store};

pub fn run(args: &Install, mut flags: Flags) -> Result<ExitCode> {
    if cfg!(windows) && args.cron {
        bail!("Windows has no cron; use --schedule, which adds a scheduled task");
    }
    let can_ask = io::stdin().is_terminal() && !args.yes;
    let may_assume_answers = args.yes || args.dry_run;
    let settings = Settings::load(&flags, &source::agents())?;
    flags.vault = Some(questions::choose_vault(&settings, can_ask, may_assume_answers)?);
    let settings = Settings::load(&flags, &source::agents())?;
    settings.require_vault()?;

    let agents = agents::choose(&args.agents, &settings, can_ask)?;
    let skill = questions::offer_skill(args.skill, &agents, &settings, can_ask)?;
    let archive = questions::choose_archive(args.archive, &settings, can_ask)?;
    let choices = Choices { agents, skill, archive };
    let InstallPlan { changes, notices, .. } = InstallPlan::new(args, &choices, &settings)?;
    if !changes.is_empty() && !can_ask && !may_assume_answers {
        bail!(
            "there is no terminal to ask in; add --yes to go ahead, or --dry-run to see the changes"
        );
    }
    changes.show()?;
    if changes.is_empty() {
        output::say("Already set up; nothing to change.")?;
    }
    if args.dry_run {
        show_notices(&notices)?;
        output::say("Dry run: nothing was changed.")?;
        return Ok(ExitCode::SUCCESS);
    }
    if can_ask && !changes.is_empty() && !questions::ask_default_yes("Make these changes?")? {
        output::say("Nothing was changed.")?;
        return Ok(ExitCode::FAILURE);
    }
    changes.apply().collect::<Result<()>>()?;
    record_installation(args, &choices, &settings);

    // The config may have changed, so it is read again.
    let settings = Settings::load(&flags, &source::agents())?;
    let mut exit_code = ExitCode::SUCCESS;
    if !args.no_backfill {
        exit_code = super::backfill::run(&Backfill::default(), &settings)?;
    }
    show_notices(&notices)?;
    output::say(format_args!("Done. Notes go to {}", safe(settings.sessions_folder().display())))?;
    output::say(obsidian_url(&settings.vault))?;
    Ok(exit_code)
}

/// Records what `doctor` and a later `install` need to know: this program's file name, the agents
/// for which the skill was offered, and when the backfill was scheduled.
fn record_installation(args: &Install, choices: &Choices, settings: &Settings) {
    programs::remember_own_name(&settings.dirs);
    for agent in &choices.skill.offered_to {
        skill::remember_offer(agent, &settings.dirs);
    }
    if args.schedule || args.cron {
        let store = Store::new(settings);
        store.reach(Milestone::Scheduled, SystemTime::now());
    }
}

fn show_notices(notices: &[String]) -> io::Result<()> {
    for notice in notices {
        output::say(safe(notice))?;
    }
    Ok(())
}
