//! One session's export while its agent waits.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;

use super::{Outcome, Reading, Report, Run, Skip};
use crate::config::Settings;
use crate::files::Stamp;
use crate::memory::summary;
use crate::source::payload::{HookEvent, Payload};
use crate::vault::Vault;

const LONGEST_WAIT: Duration = Duration::from_millis(280);
const POLL: Duration = Duration::from_millis(10);
/// Claude Code ends a SessionEnd hook after 1.5 s.
const LOCK_PATIENCE: Duration = Duration::from_millis(1200);
const PROJECT_NOTE_DEADLINE: Duration = Duration::from_millis(800);
/// Clocks differ between the machines that sync a vault.
const CLOCK_SLACK: Duration = Duration::from_secs(3600);

pub fn export(payload: &Payload, settings: &Settings) -> Result<Report> {
    let began = Instant::now();
    let path = settings.dirs.expand_home(payload.transcript.as_deref().unwrap_or(Path::new("")));
    let read = || {
        let mut reading = Reading::unchecked(&path, payload.session_id.as_ref(), settings)?;
        // The agent may be halfway through its first line.
        if reading.transcript.damage.broken > 1 {
            reading.require_transcript(&path, settings)?;
        }
        reading.transcript.session.late = payload.late_words(&reading.transcript);
        Ok(reading)
    };
    let Some(reading) = read_when_ready(payload, &path, read)? else {
        return Ok(Report::default().skipped(Skip::Empty));
    };

    let is_stop = payload.event != HookEvent::SessionEnd;
    let mut run = Run { patience: LOCK_PATIENCE, is_hurried: is_stop, ..Run::new(settings) };
    run.policy.take_over = true;
    run.policy.restore = is_stop;
    run.policy.retry_rename = false;
    let started = reading
        .transcript
        .session
        .started()
        .map(SystemTime::from)
        .filter(|time| *time < SystemTime::now());
    let vault = Vault::since(settings, started.and_then(|time| time.checked_sub(CLOCK_SLACK)));
    let mut report = run.store(reading, &path, read, payload.cwd.as_deref(), &vault)?;

    let is_milestone = !is_stop
        || report.outcome == Outcome::Created
        || report.renamed_from.is_some()
        || !report.backups.is_empty();
    if let (true, Some(project)) = (is_milestone, &report.project) {
        let change = summary::Change {
            project,
            note: report.note.as_deref(),
            renamed_from: report.renamed_from.as_deref(),
        };
        let refreshed = summary::refresh_one(
            &change,
            &vault,
            settings,
            &run.state,
            began + PROJECT_NOTE_DEADLINE,
        );
        report.warnings.extend(refreshed.err().map(|error| format!("{error:#}")));
    }
    Ok(report)
}

/// Gives a transcript a moment to catch up, but only with what the payload cannot supply.
fn read_when_ready(
    payload: &Payload,
    path: &Path,
    read: impl Fn() -> Result<Reading>,
) -> Result<Option<Reading>> {
    let deadline = Instant::now() + LONGEST_WAIT;
    let mut latest: Option<Reading> = None;
    loop {
        let stamp = Stamp::of(path);
        if stamp.is_some() && stamp != latest.as_ref().and_then(|reading| reading.stamp) {
            drop(latest.take());
            latest = Some(read()?);
        }
        let is_behind = match &latest {
            Some(reading) => payload.is_ahead_of(&reading.transcript),
            None => payload.transcript.is_some() && payload.names_a_turn(),
        };
        if !is_behind || Instant::now() >= deadline {
            return Ok(latest);
        }
        std::thread::sleep(POLL);
    }
}
