//! Runs `sessnote backfill --quiet`, the command that a scheduler such as cron runs to write the
//! notes of new and changed sessions.
//!
//! Usually nobody sees such a run's output, so a failure is written to sessnote's log, where
//! `sessnote doctor` finds it.

use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use anyhow::Result;
use chrono::SecondsFormat;

use super::backfill;
use crate::cli::Backfill;
use crate::config::{Dirs, Flags, Settings};
use crate::session::Time;
use crate::setup::schedule;
use crate::store::log;
use crate::{source, text};

pub fn run(args: &Backfill, flags: &Flags) -> Result<ExitCode> {
    let began = Instant::now();
    let result = load_and_backfill(args, flags);
    let error = match &result {
        Ok(code) if *code == ExitCode::SUCCESS => return result,
        Ok(_) => "some sessions were not exported; `sessnote backfill` names them".to_owned(),
        Err(error) => text::one_line(&format!("{error:#}")),
    };
    let run = log::Run {
        time: Time::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true),
        event: schedule::LOG_EVENT.to_owned(),
        session: String::new(),
        outcome: "failed".to_owned(),
        millis: (began.elapsed().as_secs_f64() * 1000.0).round(),
        error: Some(error),
    };
    if let Ok(dirs) = Dirs::locate() {
        let _ = log::record(&dirs.state, &run);
    }
    result
}

fn load_and_backfill(args: &Backfill, flags: &Flags) -> Result<ExitCode> {
    let settings = Settings::load(flags, &source::agents())?;
    // A backfill with nothing to export opens no note, and so would succeed even if the scheduler
    // has no permission to read the vault. This check makes it fail.
    settings.require_readable_vault()?;
    backfill::run(args, &settings)
}
