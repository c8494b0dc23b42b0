//! Finds the sessions that have no note. It does so with a dry run of a backfill, the command that
//! exports every transcript on this machine.

use std::collections::HashSet;
use std::time::Duration;

use super::Check;
use crate::config::Settings;
use crate::export::batch::{self, Item};
use crate::export::{BackfillFilter, Export, Mode, Outcome, Skip, Trigger};
use crate::files;
use crate::session::SessionId;
use crate::setup::agent;
use crate::source::{self, Found, discover};
use crate::text::count;

const CHECK_NAME: &str = "sessions";
const DAY: Duration = Duration::from_hours(24);

/// Returns what exporting each transcript would do, without writing any note.
pub fn dry_backfill(settings: &Settings) -> Vec<Item> {
    let trigger = Trigger::Backfill { force: false, filter: BackfillFilter::default() };
    let export = Export::new(settings, trigger, Mode::DryRun);
    batch::backfill(&export, discover::all(settings), &()).items
}

/// Returns the ids of the sessions that have a transcript, including those whose export failed.
pub fn ids(items: &[Item]) -> HashSet<SessionId> {
    items.iter().filter_map(id_of).collect()
}

fn id_of(item: &Item) -> Option<SessionId> {
    match &item.result {
        Ok(report) => Some(report.session.clone()),
        Err(_) => Found::at(item.transcript.clone()).id,
    }
}

/// Reports the sessions that have no note, and the transcripts that cannot be exported. `items` is
/// the result of [`dry_backfill`].
pub fn check(items: &[Item], settings: &Settings) -> Vec<Check> {
    let mut without_note = Vec::new();
    let mut failures = Vec::new();
    let mut with_sessnote_note = 0;
    let mut with_python_script_note = 0;
    for item in items {
        match item.result.as_ref().map(|report| report.outcome) {
            Ok(Outcome::Created) => without_note.push(item),
            Ok(Outcome::Updated | Outcome::Unchanged) => with_sessnote_note += 1,
            // The note was written by the Python script that sessnote replaces.
            Ok(Outcome::Skipped(Skip::Legacy)) => with_python_script_note += 1,
            Ok(Outcome::Skipped(_)) => {}
            Err(error) => failures.push(format!("{}: {error:#}", item.transcript.display())),
        }
    }

    let mut checks = Vec::new();
    if !without_note.is_empty() {
        let detail = format!(
            "{} with no note, {} of them expiring within a week",
            count(without_note.len(), "session"),
            count_expiring(&without_note, settings)
        );
        checks.push(Check::fail(CHECK_NAME, detail, "run `sessnote backfill`"));
    }
    if let Some(first) = failures.first() {
        let detail =
            format!("{} cannot be exported, such as {first}", count(failures.len(), "file"));
        checks.push(Check::fail(
            CHECK_NAME,
            detail,
            "fix that; `sessnote backfill` names each file",
        ));
    }
    if checks.is_empty() {
        let mut detail = format!(
            "{} with a note",
            count(with_sessnote_note + with_python_script_note, "session")
        );
        if with_python_script_note > 0 {
            detail += &format!(" ({with_python_script_note} from the original script)");
        }
        checks.push(Check::ok(CHECK_NAME, detail + ", none without"));
    }
    checks
}

/// Counts the transcripts that their agents will delete within a week.
pub fn count_expiring(items: &[&Item], settings: &Settings) -> usize {
    let mut expiring = 0;
    for &source in source::ALL {
        let Some(days) = agent::retention_days(source, settings) else { continue };
        // A transcript of this age or more has at most 7 days left.
        let expiring_age = DAY * u32::try_from(days.saturating_sub(7)).unwrap_or(u32::MAX);
        let home = settings.home_of(source.agent());
        for item in items.iter().filter(|item| item.transcript.starts_with(home)) {
            let age = files::modified(&item.transcript).and_then(|time| time.elapsed().ok());
            if age >= Some(expiring_age) {
                expiring += 1;
            }
        }
    }
    expiring
}
