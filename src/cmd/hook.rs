//! `sessnote hook`: exports the session that an agent names, and tells the user of any failure.
//!
//! It exits 0 whatever happens, because exit 2 makes the model run another turn.
//!
//! The payload is the JSON object that the agent sends on standard input.

use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::time::{Instant, SystemTime};

use anyhow::{Result, anyhow, bail};
use chrono::SecondsFormat;

use super::output;
use crate::config::{self, Dirs, Flags, Settings};
use crate::export::{self, Outcome};
use crate::query::recall;
use crate::redact::Redactor;
use crate::session::Time;
use crate::source::payload::{HookEvent, Payload};
use crate::source::{self, Damage};
use crate::store::log;
use crate::text;

/// Even if every character needs a JSON escape, the message stays within 4 KB.
const LONGEST_MESSAGE: usize = 1500;

const BUG: &str =
    "sessnote has a bug; please report what `sessnote export` prints for this session";

/// How a run ended.
struct RunResult {
    /// One word, for the log.
    outcome: &'static str,
    /// What the user should fix.
    problems: Vec<String>,
}

/// Runs the hook on the payload in `input`. If the command line was wrong, `flags` holds the
/// parser's error message.
pub fn run(flags: Result<Flags, &str>, input: &[u8]) -> ExitCode {
    // Only a panic's location is printed, because its message may quote the conversation.
    panic::set_hook(Box::new(|panic| {
        if let Some(location) = panic.location() {
            output::debug(location);
        }
    }));
    // Handling SIGXFSZ makes a write past the file size limit fail, rather than kill the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());

    let _ = panic::catch_unwind(AssertUnwindSafe(|| run_and_report(flags, input)));
    ExitCode::SUCCESS
}

fn run_and_report(flags: Result<Flags, &str>, input: &[u8]) {
    let began = Instant::now();
    let payload = panic::catch_unwind(|| Payload::parse(input)).unwrap_or_default();
    let payload = payload.as_ref();
    if let Some(reason) = reason_to_do_nothing(payload, input, flags.is_ok()) {
        output::debug(format_args!("skipped: {reason}"));
        return;
    }
    let result = match panic::catch_unwind(AssertUnwindSafe(|| handle(flags, payload))) {
        Ok(Ok(result)) => result,
        Ok(Err(error)) => RunResult { outcome: "failed", problems: vec![format!("{error:#}")] },
        Err(_) => RunResult { outcome: "failed", problems: vec![BUG.to_owned()] },
    };

    let session_id = payload.and_then(|payload| payload.session_id.as_ref());
    let run = log::Run {
        time: Time::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true),
        event: payload.map(|payload| format!("{:?}", payload.event)).unwrap_or_default(),
        session: session_id.map(ToString::to_string).unwrap_or_default(),
        outcome: result.outcome.to_owned(),
        millis: (began.elapsed().as_secs_f64() * 1e4).round() / 10.0,
        error: message_for(&result.problems),
    };
    let state = Dirs::locate().ok().map(|dirs| dirs.state);
    if let Some(message) = &run.error {
        output::debug(message);
        if state.as_ref().is_none_or(|state| log::is_first_warning(state, &run.session, message)) {
            show(message, payload);
        }
    }
    if let Some(state) = &state {
        let _ = log::record(state, &run);
    }
}

fn reason_to_do_nothing(
    payload: Option<&Payload>,
    input: &[u8],
    has_valid_flags: bool,
) -> Option<&'static str> {
    if config::switch("SESSNOTE_DISABLE") {
        Some("SESSNOTE_DISABLE is set")
    } else if payload.is_some_and(|payload| payload.event == HookEvent::Other) {
        Some("only Stop, StopFailure, Interrupt and SessionEnd are exported")
    } else if input.trim_ascii().is_empty() && has_valid_flags {
        Some("no payload came on stdin")
    } else {
        None
    }
}

/// Returns the problems as one short line, without secrets.
fn message_for(problems: &[String]) -> Option<String> {
    if problems.is_empty() {
        return None;
    }
    let mut message = problems.join("; ");
    Redactor::default().switched_on().clean(&mut message);
    Some(text::cut_to_bytes(&text::one_line(&message), LONGEST_MESSAGE).to_owned())
}

/// Prints a message in the form that the calling agent shows to the user.
fn show(message: &str, payload: Option<&Payload>) {
    let sender = payload.and_then(Payload::sender).unwrap_or(source::DEFAULT);
    let line = (sender.hooks().user_message)(&format!("sessnote: {message}"));
    let _ = writeln!(io::stdout(), "{line}");
}

fn handle(flags: Result<Flags, &str>, payload: Option<&Payload>) -> Result<RunResult> {
    let flags = flags.map_err(|cause| {
        anyhow!("{cause} in the hook's command; `sessnote install` registers a correct one")
    })?;
    let Some(payload) = payload else {
        bail!(
            "the hook's input is not a whole JSON object in UTF-8; \
             to export a file, use `sessnote export`"
        );
    };
    let settings = Settings::load(&flags, &source::agents())?;
    if payload.event == HookEvent::SessionStart {
        Ok(print_recall(payload, &settings))
    } else {
        export_session(payload, &settings)
    }
}

fn print_recall(payload: &Payload, settings: &Settings) -> RunResult {
    if let Some(cwd) = &payload.cwd
        && let Some(digest) = recall::digest(cwd, payload.session_id.as_ref(), settings)
    {
        let _ = writeln!(io::stdout(), "{digest}");
        return RunResult { outcome: "recalled", problems: Vec::new() };
    }
    RunResult { outcome: "skipped", problems: Vec::new() }
}

fn export_session(payload: &Payload, settings: &Settings) -> Result<RunResult> {
    let report = export::hook::export(payload, settings)?;
    if let Outcome::Skipped(reason) = report.outcome {
        output::debug(format_args!("skipped: {}", reason.describe()));
    }
    for remark in output::remarks(&report) {
        output::debug(remark);
    }
    for backup in &report.backups {
        output::debug(format_args!("saved a backup as {}", backup.display()));
    }
    // Broken lines are not reported. A cut last line is normal while the agent is writing, and the
    // user cannot fix it.
    let mut problems = Damage { broken: 0, ..report.damage }.describe();
    problems.extend(report.warnings);
    Ok(RunResult { outcome: report.outcome.name(), problems })
}
