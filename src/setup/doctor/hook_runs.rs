//! Summarises the latest runs of `sessnote hook` from its log. The check fails if the last run
//! failed.

use super::Check;
use crate::config::Settings;
use crate::setup::schedule;
use crate::store::log;
use crate::text::count;

const CHECK_NAME: &str = "hook runs";
/// The summary covers at most this many runs.
const RECENT_RUNS: usize = 100;

pub fn check(settings: &Settings) -> Check {
    let mut runs = log::runs(&settings.dirs.state);
    // Failures of the hourly scheduled export are in the same log, but are not runs of the hook.
    runs.retain(|run| run.event != schedule::LOG_EVENT);
    let runs = &runs[runs.len().saturating_sub(RECENT_RUNS)..];
    let Some(last) = runs.last() else { return Check::ok(CHECK_NAME, "none yet") };

    let mut millis: Vec<f64> = runs.iter().map(|run| run.millis).collect();
    millis.sort_by(f64::total_cmp);
    let mut detail = format!(
        "{}, last at {}, median {:.1} ms, slowest {:.1} ms",
        count(runs.len(), "recent run"),
        last.time,
        millis[millis.len() / 2],
        millis[millis.len() - 1],
    );
    for run in runs.iter().rev() {
        if let Some(error) = &run.error {
            detail += &format!("; last error at {}: {error}", run.time);
            break;
        }
    }
    if last.outcome != "failed" {
        return Check::ok(CHECK_NAME, detail);
    }
    let log = log::path(&settings.dirs.state);
    let remedy =
        format!("fix that error; the next good run clears this. The log is {}", log.display());
    Check::fail(CHECK_NAME, detail, remedy)
}
