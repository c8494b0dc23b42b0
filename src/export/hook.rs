//! One session's export while its agent waits.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Export, Outcome, Policy, Report, Skip};
use crate::config::Settings;
use crate::source::payload::{HookEvent, Payload};
use crate::source::{self, Found, Loaded, Unrecognised};

const LONGEST_WAIT: Duration = Duration::from_millis(280);
const POLL: Duration = Duration::from_millis(10);
const SEARCH_DEADLINE: Duration = Duration::from_millis(500);
const PROJECT_NOTE_DEADLINE: Duration = Duration::from_millis(800);

pub fn export(payload: &Payload, settings: &Settings) -> Result<Report> {
    let began = Instant::now();
    let Some(path) = payload.transcript(settings) else {
        return Ok(Report::default().skipped(Skip::Empty));
    };
    let mut found = Found::at(path);
    found.id = found.id.or_else(|| payload.session_id.clone());
    let load = || load_with_pending_reply(&found, payload, settings);
    let Some(loaded) = load_when_ready(&found, payload, load)? else {
        return Ok(Report::default().skipped(Skip::Empty));
    };

    let ends_turn = payload.event != HookEvent::SessionEnd;
    let mut export = Export::new(settings, Policy::hook(ends_turn));
    export.look_back_to(&loaded.transcript.session);
    export.vault.stop_searching_at(began + SEARCH_DEADLINE);
    let mut report = export.under_lock(&found, loaded, load)?;

    let changes_project_note = !ends_turn
        || report.outcome == Outcome::Created
        || !report.gone.is_empty()
        || !report.backups.is_empty();
    if let Some(changed) = report.change().filter(|_| changes_project_note) {
        let refreshed =
            export.project_notes().refresh(&[changed], Some(began + PROJECT_NOTE_DEADLINE));
        report.warnings.extend(refreshed.err().map(|error| format!("{error:#}")));
    }
    Ok(report)
}

fn load_with_pending_reply(
    found: &Found,
    payload: &Payload,
    settings: &Settings,
) -> Result<Option<Loaded>> {
    let mut loaded = match source::load(found, settings.extras) {
        // The agent may be halfway through its first line.
        Err(error) if matches!(error.downcast_ref(), Some(Unrecognised { broken_lines: ..=1 })) => {
            None
        }
        result => result?,
    };
    if let Some(Loaded { transcript, .. }) = &mut loaded {
        transcript.session.pending_reply = payload.pending_reply(transcript);
    }
    Ok(loaded)
}

/// Waits a moment for the transcript, if it lacks something that the payload cannot supply.
fn load_when_ready(
    found: &Found,
    payload: &Payload,
    load: impl Fn() -> Result<Option<Loaded>>,
) -> Result<Option<Loaded>> {
    let deadline = Instant::now() + LONGEST_WAIT;
    let mut latest: Option<Loaded> = None;
    loop {
        if latest.as_ref().is_none_or(|loaded| loaded.revision != found.revision())
            && found.path.exists()
        {
            // Freed first, so that two sessions are never in memory.
            drop(latest.take());
            latest = load()?;
        }
        let is_behind = match &latest {
            Some(loaded) => payload.is_ahead_of(&loaded.transcript),
            None => payload.names_a_turn(),
        };
        if !is_behind || Instant::now() >= deadline {
            return Ok(latest);
        }
        std::thread::sleep(POLL);
    }
}
