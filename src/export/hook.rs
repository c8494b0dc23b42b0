//! Exports one session from a hook, a command that the agent runs and waits for after each turn and
//! at the end of a session.
//!
//! The payload is the JSON that the agent passes to the hook. The agent may not have written the
//! whole turn to the transcript yet. A final reply that so far is only in the payload is called the
//! pending reply.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{Export, Mode, Outcome, Report, Trigger, relink};
use crate::config::{Extras, Settings};
use crate::files::Stamp;
use crate::source::payload::{HookEvent, Payload};
use crate::source::{self, Found, Loaded, Unrecognised};

/// How long to wait for a transcript that lags behind the hook's payload.
const LONGEST_WAIT: Duration = Duration::from_millis(280);
/// How long to sleep between two checks of such a transcript.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// This long after the hook began, it abandons optional searches of the notes, such as for links.
/// The next `sessnote backfill` does the remaining work.
const SEARCH_DEADLINE: Duration = Duration::from_millis(500);
/// The same kind of limit for updating the project note, which lists a project's sessions.
const PROJECT_NOTE_DEADLINE: Duration = Duration::from_millis(800);

/// Exports the session that `payload` names.
pub fn export(payload: &Payload, settings: &Settings) -> Result<Report> {
    let began = Instant::now();
    let Some(path) = payload.transcript(settings) else { return Ok(Report::empty()) };
    let mut found = Found::at(path);
    if found.id.is_none() {
        found.id.clone_from(&payload.session_id);
    }
    if Stamp::of(&found.path).is_some_and(|stamp| stamp.len >= source::WORTH_THREADS) {
        work_on_this_thread_too();
    }
    let extras = settings.extras;
    let loaded =
        load_when_ready(&found, payload, extras, || sleep_unless_past(began + LONGEST_WAIT))?;
    let Some(loaded) = loaded else { return Ok(Report::empty()) };

    let ends_session = payload.event == HookEvent::SessionEnd;
    let trigger = if ends_session { Trigger::SessionEnd } else { Trigger::Stop };
    let mut export = Export::new(settings, trigger, Mode::Apply);
    export.narrow_to(&loaded);
    export.vault.stop_searching_at(began + SEARCH_DEADLINE);
    let mut report = export
        .export_session(&found, loaded, |found| load_with_pending_reply(found, payload, extras))?;

    relink::after_rename(&export, &report);

    // To keep the agent's wait short, the project note is not updated after an ordinary turn. It is
    // updated when the session ends, or when a note was created, renamed, removed or backed up.
    let changes_project_note = ends_session
        || report.outcome == Outcome::Created
        || !report.gone.is_empty()
        || !report.backups.is_empty();
    if changes_project_note
        && let Some(change) = report.change()
        && let Err(error) =
            export.project_notes().refresh(&[change], Some(began + PROJECT_NOTE_DEADLINE))
    {
        report.warnings.push(format!("{error:#}"));
    }
    Ok(report)
}

/// Makes this thread one of the workers for parallel steps, where it would otherwise only wait.
/// Each thread has a heap of its own, so this also lets the later steps reuse the reader's memory.
fn work_on_this_thread_too() {
    // This fails only if the workers have been started already, which is harmless.
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
}

/// Sleeps for a moment and returns true, unless the deadline has passed.
fn sleep_unless_past(deadline: Instant) -> bool {
    if Instant::now() >= deadline {
        return false;
    }
    std::thread::sleep(POLL_INTERVAL);
    true
}

/// Loads the transcript, and adds the payload's reply if the transcript lacks it. Returns `None` if
/// the transcript has no complete record yet.
fn load_with_pending_reply(
    found: &Found,
    payload: &Payload,
    extras: Extras,
) -> Result<Option<Loaded>> {
    let mut loaded = match source::load(found, extras) {
        // A file with no record and at most one broken line is not an error, because the agent may
        // be halfway through writing its first line.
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

/// Loads the transcript, and keeps reloading it while it lacks a part of the turn that the payload
/// cannot supply, such as the prompt. `wait` pauses between attempts, and returns false once the
/// time is up. The result is the last version that was loaded.
fn load_when_ready(
    found: &Found,
    payload: &Payload,
    extras: Extras,
    mut wait: impl FnMut() -> bool,
) -> Result<Option<Loaded>> {
    let mut latest: Option<Loaded> = None;
    loop {
        let has_changed = latest.as_ref().is_none_or(|loaded| loaded.revision != found.revision());
        if has_changed && found.path.exists() {
            // The previous version is freed first, so that two versions are never in memory at
            // once.
            drop(latest.take());
            latest = load_with_pending_reply(found, payload, extras)?;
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
    let loaded = load_when_ready(&found, &payload, Extras::default(), || {
        std::fs::write(&found.path, pieces.next().unwrap()).is_ok()
    });
    let loaded = loaded.unwrap().unwrap();
    assert_eq!((loaded.transcript.session.turns(), pieces.next()), (1, None));
}
