//! Which sessions have no note, found by a backfill that changes nothing.

use std::collections::HashSet;
use std::time::Duration;

use super::Check;
use crate::config::Settings;
use crate::export::batch::Item;
use crate::export::{Export, Filter, Mode, Outcome, Skip, Trigger, batch};
use crate::files;
use crate::session::SessionId;
use crate::setup::agent;
use crate::source::{self, Found, discover};
use crate::text::count;

const NAME: &str = "sessions";
const DAY: Duration = Duration::from_hours(24);

pub fn dry_backfill(settings: &Settings) -> Vec<Item> {
    let trigger = Trigger::Backfill { force: false, filter: Filter::default() };
    batch::backfill(&Export::new(settings, trigger, Mode::DryRun), discover::all(settings), &())
        .items
}

/// The sessions that have a transcript, whether or not it can be exported.
pub fn ids(items: &[Item]) -> HashSet<SessionId> {
    let id = |item: &Item| match &item.result {
        Ok(report) => Some(report.session.clone()),
        Err(_) => Found::at(item.transcript.clone()).id,
    };
    items.iter().filter_map(id).collect()
}

pub fn check(items: &[Item], settings: &Settings) -> Vec<Check> {
    let with = |wanted: &[Outcome]| -> Vec<&Item> {
        let has_it = |item: &&Item| item.result.as_ref().is_ok_and(|r| wanted.contains(&r.outcome));
        items.iter().filter(has_it).collect()
    };
    let mut checks = Vec::new();
    if let missing @ [_, ..] = &*with(&[Outcome::Created]) {
        let (all, expiring) = (count(missing.len(), "session"), expiring(missing, settings));
        let detail = format!("{all} with no note, {expiring} of them expiring within a week");
        checks.push(Check::fail(NAME, detail, "run `sessnote backfill`"));
    }
    let mut failures = items
        .iter()
        .filter_map(|item| Some((item.transcript.display(), item.result.as_ref().err()?)));
    if let Some((path, error)) = failures.next() {
        let all = count(failures.count() + 1, "file");
        let detail = format!("{all} cannot be exported, such as {path}: {error:#}");
        checks.push(Check::fail(NAME, detail, "fix that; `sessnote backfill` names each file"));
    }
    if checks.is_empty() {
        let noted = with(&[Outcome::Updated, Outcome::Unchanged]).len();
        let legacy = with(&[Outcome::Skipped(Skip::Legacy)]).len();
        let mut detail = format!("{} with a note", count(noted + legacy, "session"));
        if legacy > 0 {
            detail += &format!(" ({legacy} from the original script)");
        }
        checks.push(Check::ok(NAME, detail + ", none without"));
    }
    checks
}

/// Counts the transcripts that their agents will delete within a week.
pub fn expiring(items: &[&Item], settings: &Settings) -> usize {
    let mut expiring = 0;
    for &source in source::ALL {
        let Some(days) = agent::retention_days(source, settings) else { continue };
        let safe_for = DAY * u32::try_from(days.saturating_sub(7)).unwrap_or(u32::MAX);
        let home = settings.home_of(source.agent());
        for item in items.iter().filter(|item| item.transcript.starts_with(home)) {
            let age = files::modified(&item.transcript).and_then(|time| time.elapsed().ok());
            if age >= Some(safe_for) {
                expiring += 1;
            }
        }
    }
    expiring
}
