//! Describes how sessnote is registered as a hook of Claude Code, which is a command that Claude
//! Code runs at an event such as the end of a turn. Also makes a sample session for testing the
//! hook.
//!
//! "The client" is the Claude Code program.

use std::cmp::Reverse;
use std::path::Path;

use chrono::TimeDelta;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Claude;
use crate::files;
use crate::session::Time;
use crate::source::hooks::{self, CommandHooks, HookKind, Hooks, NewerEvent, Retention, on};
use crate::source::json::{Cursor, Parsed};
use crate::source::jsonl::{self, Sink};
use crate::source::{Source, values};

pub const HOOKS: Hooks = Hooks {
    file: "settings.json",
    kind: HookKind::Commands(&CommandHooks {
        // The second argument of `on` is the hook's timeout in seconds.
        events: &[on("Stop", 10), on("StopFailure", 10), on("SessionEnd", 10)],
        // Older clients do not know this event, so it is registered only if that is safe.
        newer_event: Some(NewerEvent {
            subscription: on("Interrupt", 10),
            is_tolerated: clients_skip_unknown_events,
        }),
        // At this event the hook can give the model a summary of earlier sessions.
        recall_event: Some(on("SessionStart", 10)),
        git_bash_variable: Some("CLAUDE_CODE_GIT_BASH_PATH"),
        environment_key: Some("env"),
        retention: Some(Retention { key: "cleanupPeriodDays", default_days: 30 }),
        ..CommandHooks::BASIC
    }),
    has_plugin: hooks::settings_enable_our_plugin,
    obstacle: |home, _| hooks::all_hooks_disabled_in(home.join("settings.json")),
    ..Hooks::BASIC
};

/// Before this version, an unknown event made the client ignore all of `settings.json`.
const FIRST_TOLERANT_VERSION: [u32; 3] = [2, 1, 101];
/// A version of the client counts as in use if it ran within this time before the latest session.
/// Several can be in use at once, since an editor's extension bundles its own.
const IN_USE_FOR: TimeDelta = TimeDelta::days(14);
/// Only this many of the newest sessions are read to find the versions in use.
const MAX_SESSIONS_READ: usize = 200;

/// Tells whether every version of the client that is in use tolerates an unknown hook event in
/// `settings.json`. `home` is the client's folder, such as `~/.claude`. Returns `None` if none of
/// the sessions that are read shows a version.
fn clients_skip_unknown_events(home: &Path) -> Option<bool> {
    let mut sessions = Claude.discover(home);
    sessions.sort_by_cached_key(|found| Reverse(files::modified(&found.path)));
    sessions.truncate(MAX_SESSIONS_READ);
    let runs: Vec<_> = sessions.par_iter().filter_map(|found| last_run(&found.path)).collect();
    let latest = runs.iter().map(|run| run.time).max()?;
    let mut recent = runs.iter().filter(|run| latest - run.time <= IN_USE_FOR);
    Some(recent.all(|run| run.version[..] >= FIRST_TOLERANT_VERSION[..]))
}

/// When a session was last written to, and by which version of the client.
struct ClientRun {
    time: Time,
    /// The numbers in the version, such as `[2, 1, 101]`.
    version: Vec<u32>,
}

fn last_run(transcript: &Path) -> Option<ClientRun> {
    let mut last = None;
    jsonl::read_last(transcript, &mut last).ok()?;
    last
}

impl Sink for Option<ClientRun> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [timestamp, version] = cursor.pick(["timestamp", "version"])?;
        if let (Some(time), Some(version)) = (values::time(timestamp), version.text()) {
            let numbers = version.split(['.', '-']).map_while(|number| number.parse().ok());
            *self = Some(ClientRun { time, version: numbers.collect() });
        }
        Ok(())
    }
}

/// Returns two values for a test of the hook: the only record of a transcript that is to be saved
/// at `path`, and the JSON that the client would send to the hook after answering with `reply`.
pub fn sample_turn(path: &Path, reply: &str) -> [Value; 2] {
    let cwd = path.parent().map(Path::to_string_lossy);
    [
        json!({ "type": "user", "uuid": "1", "cwd": cwd, "message": { "content": "Self-test" } }),
        json!({
            "session_id": "00000000-0000-4000-8000-000000000000",
            "transcript_path": path.to_string_lossy(),
            "last_assistant_message": reply,
        }),
    ]
}
