//! Checks that the hourly backfill, a scheduled export of all sessions, is running. The check is
//! needed because schedulers do not show a job's failures to the user.

use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat};

use super::Check;
use crate::config::Settings;
use crate::session::Time;
use crate::setup::schedule::{self, Schedule};
use crate::store::{Milestone, Store, log};

const CHECK_NAME: &str = "schedule";
/// A backfill is overdue after this long without a success. The time allows for a computer that is
/// off over a long weekend.
const OVERDUE_AFTER: Duration = Duration::from_hours(4 * 24);

pub fn check(settings: &Settings) -> Check {
    let store = Store::new(settings);
    let last_success = store.reached(Milestone::QuietBackfill);
    let history = match last_success {
        Some(time) => {
            let time = Time::from(time).to_rfc3339_opts(SecondsFormat::Secs, true);
            format!("last succeeded at {time}")
        }
        None => "has not succeeded yet".to_owned(),
    };
    let schedule = Schedule::new(settings);
    let Some(scheduler) = schedule.in_use() else {
        if last_success.is_some() {
            return Check::ok(
                CHECK_NAME,
                format!("none of sessnote's; `backfill --quiet` {history}"),
            );
        }
        return Check::ok(
            CHECK_NAME,
            "none; `sessnote install --schedule` adds an hourly backfill",
        );
    };

    let detail = format!("the hourly backfill from {} {history}", schedule.name_of(scheduler));
    if schedule.is_switched_off() {
        let remedy = "run `sessnote install --schedule`";
        return Check::fail(CHECK_NAME, format!("{detail}, and is switched off"), remedy);
    }
    if let Some(failure) = failure_since(last_success, settings) {
        let remedy = "fix that error; the next good run clears this";
        return Check::fail(CHECK_NAME, format!("{detail}, and {failure}"), remedy);
    }
    let waiting_since = last_success.max(store.reached(Milestone::Scheduled));
    if waiting_since.and_then(|time| time.elapsed().ok()) > Some(OVERDUE_AFTER) {
        let remedy =
            "see whether `sessnote backfill` fails; if not, run `sessnote install --schedule`";
        return Check::fail(CHECK_NAME, detail, remedy);
    }
    Check::ok(CHECK_NAME, detail)
}

/// Describes the latest scheduled backfill in the log, which records only those that failed.
/// Returns `None` if there is none, or if it came before `last_success`.
fn failure_since(last_success: Option<SystemTime>, settings: &Settings) -> Option<String> {
    let runs = log::runs(&settings.dirs.state);
    let run = runs.into_iter().rfind(|run| run.event == schedule::LOG_EVENT)?;
    let failed = SystemTime::from(DateTime::parse_from_rfc3339(&run.time).ok()?);
    if last_success > Some(failed) {
        return None;
    }
    Some(format!("failed at {}: {}", run.time, run.error?))
}
