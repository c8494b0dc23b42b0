//! Checks that the hourly backfill runs. No scheduler shows its failures where the user would look.

use std::time::{Duration, SystemTime};

use chrono::{DateTime, SecondsFormat};

use super::Check;
use crate::config::Settings;
use crate::session::Time;
use crate::setup::schedule::{self, Schedule};
use crate::store::{Milestone, Store, log};

const NAME: &str = "schedule";
/// A backfill is overdue after this long without a success. The time allows for a computer that is
/// off over a long weekend.
const OVERDUE_AFTER: Duration = Duration::from_hours(4 * 24);

pub fn check(settings: &Settings) -> Check {
    let store = Store::new(settings);
    let succeeded = store.reached(Milestone::QuietBackfill);
    let history = match succeeded {
        Some(time) => {
            let time = Time::from(time).to_rfc3339_opts(SecondsFormat::Secs, true);
            format!("last succeeded at {time}")
        }
        None => "has not succeeded yet".to_owned(),
    };
    let schedule = Schedule::new(settings);
    let Some(scheduler) = schedule.in_use() else {
        if succeeded.is_some() {
            return Check::ok(NAME, format!("none of sessnote's; `backfill --quiet` {history}"));
        }
        return Check::ok(NAME, "none; `sessnote install --schedule` adds an hourly backfill");
    };

    let detail = format!("the hourly backfill from {} {history}", schedule.name_of(scheduler));
    if schedule.is_switched_off() {
        let remedy = "run `sessnote install --schedule`";
        return Check::fail(NAME, format!("{detail}, and is switched off"), remedy);
    }
    if let Some(failure) = failure_since(succeeded, settings) {
        let remedy = "fix that error; the next good run clears this";
        return Check::fail(NAME, format!("{detail}, and {failure}"), remedy);
    }
    let waiting_since = succeeded.max(store.reached(Milestone::Scheduled));
    if waiting_since.and_then(|time| time.elapsed().ok()) > Some(OVERDUE_AFTER) {
        let remedy =
            "see whether `sessnote backfill` fails; if not, run `sessnote install --schedule`";
        return Check::fail(NAME, detail, remedy);
    }
    Check::ok(NAME, detail)
}

/// Describes the latest scheduled backfill in the log, if it failed and none has succeeded since.
fn failure_since(succeeded: Option<SystemTime>, settings: &Settings) -> Option<String> {
    let runs = log::runs(&settings.dirs.state);
    let run = runs.into_iter().rfind(|run| run.event == schedule::LOG_EVENT)?;
    let failed = SystemTime::from(DateTime::parse_from_rfc3339(&run.time).ok()?);
    if succeeded > Some(failed) {
        return None;
    }
    Some(format!("failed at {}: {}", run.time, run.error?))
}
