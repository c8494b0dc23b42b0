//! Describes Claude Code's hooks, and makes a session to try them on.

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
        events: &[on("Stop", 10), on("StopFailure", 10), on("SessionEnd", 10)],
        newer_event: Some(NewerEvent {
            subscription: on("Interrupt", 10),
            is_tolerated: clients_skip_unknown_events,
        }),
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
const MOST_SESSIONS_READ: usize = 200;

fn clients_skip_unknown_events(home: &Path) -> Option<bool> {
    let mut sessions = Claude.discover(home);
    sessions.sort_by_cached_key(|found| Reverse(files::modified(&found.path)));
    sessions.truncate(MOST_SESSIONS_READ);
    let runs: Vec<_> = sessions.par_iter().filter_map(|found| last_run(&found.path)).collect();
    let latest = runs.iter().map(|run| run.time).max()?;
    let mut recent = runs.iter().filter(|run| latest - run.time <= IN_USE_FOR);
    Some(recent.all(|run| run.version[..] >= FIRST_TOLERANT_VERSION[..]))
}

/// When a session was last written to, and by which version of the client.
struct ClientRun {
    time: Time,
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

/// Returns the only record of a transcript that is to be saved at `path`, and the payload that
/// ends its turn with `reply`.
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
