//! Whether the hourly backfill runs. No scheduler shows its failures where the user would look.

use std::time::{Duration, SystemTime};

use chrono::SecondsFormat;

use super::Check;
use crate::config::Settings;
use crate::session::Time;
use crate::setup::schedule::Schedule;
use crate::store::{Milestone, Store};

const NAME: &str = "schedule";
/// Longer than a computer is off over a long weekend.
const OVERDUE_AFTER: Duration = Duration::from_hours(4 * 24);

pub fn check(settings: &Settings) -> Check {
    let store = Store::new(settings);
    let succeeded = store.reached(Milestone::QuietBackfill);
    let spelt = |time: SystemTime| Time::from(time).to_rfc3339_opts(SecondsFormat::Secs, true);
    let history = succeeded.map_or("has not succeeded yet".to_owned(), |time| {
        format!("last succeeded at {}", spelt(time))
    });
    let schedule = Schedule::new(settings);
    let Some(scheduler) = schedule.in_use() else {
        return Check::fine(
            NAME,
            match succeeded {
                Some(_) => format!("none of sessnote's; `backfill --quiet` {history}"),
                None => "none; `sessnote install --schedule` adds an hourly backfill".to_owned(),
            },
        );
    };
    let detail = format!("the hourly backfill from {} {history}", schedule.name_of(scheduler));
    let waiting_since = succeeded.max(store.reached(Milestone::Scheduled));
    if schedule.is_switched_off() {
        Check::problem(NAME, detail + ", and is switched off", "run `sessnote install --schedule`")
    } else if waiting_since.and_then(|time| time.elapsed().ok()) > Some(OVERDUE_AFTER) {
        let remedy =
            "see whether `sessnote backfill` fails; if not, run `sessnote install --schedule`";
        Check::problem(NAME, detail, remedy)
    } else {
        Check::fine(NAME, detail)
    }
}
