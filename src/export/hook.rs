//! One session's export while its agent waits.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Export, Outcome, Policy, Report, Skip};
use crate::config::{Extras, Settings};
use crate::source::payload::{HookEvent, Payload};
use crate::source::{self, Found, Loaded, Unrecognised};

const LONGEST_WAIT: Duration = Duration::from_millis(280);
const POLL: Duration = Duration::from_millis(10);
/// After these times from the start, the hook leaves the rest to the next backfill.
const SEARCH_DEADLINE: Duration = Duration::from_millis(500);
const PROJECT_NOTE_DEADLINE: Duration = Duration::from_millis(800);

pub fn export(payload: &Payload, settings: &Settings) -> Result<Report> {
    let began = Instant::now();
    let Some(path) = payload.transcript(settings) else {
        return Ok(Report::default().skipped(Skip::Empty));
    };
    let mut found = Found::at(path);
    found.id = found.id.or_else(|| payload.session_id.clone());
    let load = || load_with_pending_reply(&found, payload, settings.extras);
    let wait = || (began.elapsed() < LONGEST_WAIT).then(|| std::thread::sleep(POLL)).is_some();
    let Some(loaded) = load_when_ready(&found, payload, load, wait)? else {
        return Ok(Report::default().skipped(Skip::Empty));
    };

    let ends_turn = payload.event != HookEvent::SessionEnd;
    let mut export = Export::new(settings, Policy::hook(ends_turn));
    export.search_only_since_start_of(&loaded.transcript.session);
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
    extras: Extras,
) -> Result<Option<Loaded>> {
    let mut loaded = match source::load(found, extras) {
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

/// Waits for the transcript while it lacks something that the payload cannot supply. `wait` returns
/// false once the time is up.
fn load_when_ready(
    found: &Found,
    payload: &Payload,
    load: impl Fn() -> Result<Option<Loaded>>,
    mut wait: impl FnMut() -> bool,
) -> Result<Option<Loaded>> {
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
        if !is_behind || !wait() {
            return Ok(latest);
        }
    }
}

#[cfg(test)]
#[test]
fn a_transcript_that_arrives_piece_by_piece_is_loaded_once_it_has_the_turn() {
    let folder = tempfile::tempdir().unwrap();
    let found = Found::at(folder.path().join("transcript.jsonl"));
    let [record, mut payload] = source::sample_turn(&found.path, "Done.");
    payload["prompt_id"] = "p1".into();
    let payload = Payload::parse(payload.to_string().as_bytes()).unwrap();
    let record = record.to_string();
    let mut pieces = ["", &record[..20], &record].into_iter();
    let wait = || std::fs::write(&found.path, pieces.next().unwrap()).is_ok();
    let load = || load_with_pending_reply(&found, &payload, Extras::default());
    let loaded = load_when_ready(&found, &payload, load, wait).unwrap().unwrap();
    assert_eq!((loaded.transcript.session.turns(), pieces.next()), (1, None));
}
