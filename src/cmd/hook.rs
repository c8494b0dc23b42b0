//! `sessnote hook`. It exits 0 whatever happens, because exit 2 makes the model run another turn.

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
use crate::source::Damage;
use crate::source::payload::{HookEvent, Payload};
use crate::store::log;
use crate::text;

/// Even if every character needs a JSON escape, the message stays within 4 KB.
const LONGEST_MESSAGE: usize = 1500;

/// How a run ended, and what the user should fix.
type Ending = (String, Vec<String>);

/// `flags` is the parser's complaint if the command line was wrong.
pub fn run(flags: Result<Flags, &str>, input: &[u8]) -> ExitCode {
    // A panic's own message may quote the conversation.
    panic::set_hook(Box::new(|panic| panic.location().into_iter().for_each(output::debug)));
    #[cfg(unix)]
    {
        // Past a file size limit, a write should fail rather than kill us.
        let _ =
            signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    }
    let _ = panic::catch_unwind(AssertUnwindSafe(|| run_and_report(flags, input)));
    ExitCode::SUCCESS
}

fn run_and_report(flags: Result<Flags, &str>, input: &[u8]) {
    let began = Instant::now();
    let payload = panic::catch_unwind(|| Payload::parse(input)).unwrap_or_default();
    let event = payload.as_ref().map(|payload| payload.event);
    if config::switch("SESSNOTE_DISABLE") {
        return output::debug("skipped: SESSNOTE_DISABLE is set");
    } else if event == Some(HookEvent::Other) {
        return output::debug(
            "skipped: only Stop, StopFailure, Interrupt and SessionEnd are exported",
        );
    } else if input.trim_ascii().is_empty() && flags.is_ok() {
        return output::debug("skipped: no payload came on stdin");
    }
    let ending = panic::catch_unwind(AssertUnwindSafe(|| handle(flags, payload.as_ref())));
    let ending = ending.unwrap_or_else(|_| {
        Err(anyhow!(
            "sessnote has a bug; please report what `sessnote export` prints for this session"
        ))
    });
    let (outcome, problems) =
        ending.unwrap_or_else(|error| ("failed".to_owned(), vec![format!("{error:#}")]));
    let message = (!problems.is_empty()).then(|| {
        let mut message = problems.join("; ");
        Redactor::default().switched_on().clean(&mut message);
        text::cut_to_bytes(&text::one_line(&message), LONGEST_MESSAGE).to_owned()
    });

    let session = payload
        .as_ref()
        .and_then(|payload| payload.session_id.as_ref())
        .map(ToString::to_string)
        .unwrap_or_default();
    let state = Dirs::locate().ok().map(|dirs| dirs.state);
    if let Some(message) = &message {
        output::debug(message);
        if state.as_ref().is_none_or(|state| log::is_first_warning(state, &session, message)) {
            let _ = writeln!(
                io::stdout(),
                "{}",
                serde_json::json!({ "systemMessage": format!("sessnote: {message}") })
            );
        }
    }
    let run = log::Run {
        time: Time::from(SystemTime::now()).to_rfc3339_opts(SecondsFormat::Secs, true),
        event: event.map(|event| format!("{event:?}")).unwrap_or_default(),
        session,
        outcome,
        millis: (began.elapsed().as_secs_f64() * 1e4).round() / 10.0,
        error: message,
    };
    let _ = state.map(|state| log::record(&state, &run));
}

fn handle(flags: Result<Flags, &str>, payload: Option<&Payload>) -> Result<Ending> {
    let flags = flags.map_err(|cause| {
        anyhow!("{cause} in the hook's command; `sessnote install` registers a correct one")
    })?;
    let Some(payload) = payload else {
        bail!(
            "the hook's input is not a whole JSON object in UTF-8; to export a file, use `sessnote export`"
        );
    };
    let settings = Settings::load(&flags, &crate::source::agents())?;
    if payload.event == HookEvent::SessionStart {
        let digest = payload
            .cwd
            .as_ref()
            .and_then(|cwd| recall::digest(cwd, payload.session_id.as_ref(), &settings));
        let _ = digest.as_ref().map(|digest| writeln!(io::stdout(), "{digest}"));
        return Ok((if digest.is_some() { "recalled" } else { "skipped" }.to_owned(), Vec::new()));
    }
    let report = export::hook::export(payload, &settings)?;
    if let Outcome::Skipped(skip) = report.outcome {
        output::debug(format_args!("skipped: {}", skip.describe()));
    }
    output::remarks(&report).into_iter().for_each(output::debug);
    report
        .backups
        .iter()
        .for_each(|backup| output::debug(format_args!("saved a backup as {}", backup.display())));
    // A cut last line is normal while the agent is writing, and nothing that the user can fix.
    let oversized = Damage { broken: 0, ..report.damage }.describe();
    Ok((report.outcome.to_string(), [oversized, report.warnings].concat()))
}
