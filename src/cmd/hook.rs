//! Runs `sessnote hook`, which a coding agent calls on events such as the end of a turn. It writes
//! the session's note and tells the user of any failure. At the start of a session it may instead
//! print the recall digest, a summary of the repository's recent sessions for the model to read.
//!
//! The payload is the JSON object that the agent sends on standard input to describe the event.
//!
//! The hook exits with 0 whatever happens, because exit code 2 makes the model run another turn.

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

/// The limit on a message to the user. It keeps the printed JSON within 4 KB, even if escaping
/// doubles every byte.
const MAX_MESSAGE_BYTES: usize = 1500;

const PANIC_MESSAGE: &str =
    "sessnote has a bug; please report what `sessnote export` prints for this session";

/// How one run of the hook ended.
struct HookResult {
    /// One word for the log of hook runs, such as "created" or "failed".
    outcome: &'static str,
    /// Messages about what the user should fix.
    problems: Vec<String>,
}

/// Runs the hook on the payload in `input`. If the command line was wrong, `flags` holds the
/// parser's error message.
pub fn run(flags: Result<Flags, &str>, input: &[u8]) -> ExitCode {
    // A panic's location goes to the debug output. Its message is never printed, because it may
    // quote the conversation.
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

/// Unless the call is to be ignored, does the hook's work, shows any problems to the user, and adds
/// the run to the log. A message that the state folder records as already shown in this session is
/// not shown again.
fn run_and_report(flags: Result<Flags, &str>, input: &[u8]) {
    let began = Instant::now();
    let payload = panic::catch_unwind(|| Payload::parse(input)).unwrap_or_default();
    let payload = payload.as_ref();
    if let Some(reason) = reason_to_do_nothing(payload, input, flags.is_ok()) {
        output::debug(format_args!("skipped: {reason}"));
        return;
    }
    let result = match panic::catch_unwind(AssertUnwindSafe(|| recall_or_export(flags, payload))) {
        Ok(Ok(result)) => result,
        Ok(Err(error)) => HookResult { outcome: "failed", problems: vec![format!("{error:#}")] },
        Err(_) => HookResult { outcome: "failed", problems: vec![PANIC_MESSAGE.to_owned()] },
    };

    let session_id = payload.and_then(|payload| payload.session_id.as_ref());
    let run = log::Run {
        time: Time::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true),
        event: payload.map(|payload| format!("{:?}", payload.event)).unwrap_or_default(),
        session: session_id.map(ToString::to_string).unwrap_or_default(),
        outcome: result.outcome.to_owned(),
        // The duration is rounded to a tenth of a millisecond.
        millis: (began.elapsed().as_secs_f64() * 1e4).round() / 10.0,
        error: message_for(&result.problems),
    };
    let state_folder = Dirs::locate().ok().map(|dirs| dirs.state);
    if let Some(message) = &run.error {
        output::debug(message);
        if state_folder
            .as_ref()
            .is_none_or(|folder| log::is_first_warning(folder, &run.session, message))
        {
            show_to_user(message, payload);
        }
    }
    if let Some(state_folder) = &state_folder {
        let _ = log::record(state_folder, &run);
    }
}

/// Returns why this call is to be ignored, or `None` if the hook should run. `payload` is `input`
/// after parsing, and is `None` if parsing failed.
fn reason_to_do_nothing(
    payload: Option<&Payload>,
    input: &[u8],
    has_valid_flags: bool,
) -> Option<&'static str> {
    if config::switch(config::DISABLE_VARIABLE) {
        Some("SESSNOTE_DISABLE is set")
    } else if payload.is_some_and(|payload| payload.event == HookEvent::Other) {
        Some("only Stop, StopFailure, Interrupt and SessionEnd are exported")
    } else if input.trim_ascii().is_empty() && has_valid_flags {
        Some("no payload came on stdin")
    } else {
        None
    }
}

/// Joins the problems into one short line, without secrets. Returns `None` if there are none.
fn message_for(problems: &[String]) -> Option<String> {
    if problems.is_empty() {
        return None;
    }
    let mut message = problems.join("; ");
    Redactor::default().switched_on().clean(&mut message);
    Some(text::cut_to_bytes(&text::one_line(&message), MAX_MESSAGE_BYTES).to_owned())
}

/// Prints a message in the form that the calling agent shows to the user. `payload` is the hook's
/// input, or `None` if that could not be parsed. The default agent's form is then used.
fn show_to_user(message: &str, payload: Option<&Payload>) {
    let sender = payload.and_then(Payload::sender).unwrap_or(source::DEFAULT);
    let line = (sender.hooks().user_message)(&format!("sessnote: {message}"));
    let _ = writeln!(io::stdout(), "{line}");
}

fn recall_or_export(flags: Result<Flags, &str>, payload: Option<&Payload>) -> Result<HookResult> {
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

/// Prints the recall digest, if `recall::digest` gives one for the payload's working directory.
fn print_recall(payload: &Payload, settings: &Settings) -> HookResult {
    if let Some(cwd) = &payload.cwd
        && let Some(digest) = recall::digest(cwd, payload.session_id.as_ref(), settings)
    {
        let _ = writeln!(io::stdout(), "{digest}");
        return HookResult { outcome: "recalled", problems: Vec::new() };
    }
    HookResult { outcome: "skipped", problems: Vec::new() }
}

fn export_session(payload: &Payload, settings: &Settings) -> Result<HookResult> {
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
    // `broken` counts the transcript lines that are not whole records. They are not reported as a
    // problem. An incomplete last line is normal while the agent is writing, and the user cannot
    // fix it.
    let mut problems = Damage { broken: 0, ..report.damage }.describe();
    problems.extend(report.warnings);
    Ok(HookResult { outcome: report.outcome.name(), problems })
}
