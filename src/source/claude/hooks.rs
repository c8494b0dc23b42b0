//! Claude Code's hooks, and a session to try them on.

use std::cmp::Reverse;
use std::path::Path;

use chrono::TimeDelta;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::Claude;
use crate::files;
use crate::session::Time;
use crate::source::hooks::{Hooks, NewerEvent, Retention};
use crate::source::json::{Cursor, Parsed};
use crate::source::jsonl::{self, Sink};
use crate::source::{Source, values};

pub const HOOKS: Hooks = Hooks {
    file: "settings.json",
    events: &[("Stop", 10), ("StopFailure", 10), ("SessionEnd", 10)],
    newer_event: Some(NewerEvent { event: ("Interrupt", 10), is_tolerated: skips_unknown_events }),
    recall_event: Some(("SessionStart", 10)),
    git_bash_variable: Some("CLAUDE_CODE_GIT_BASH_PATH"),
    off_key: Some("disableAllHooks"),
    environment_key: Some("env"),
    plugins_key: Some("enabledPlugins"),
    retention: Some(Retention { key: "cleanupPeriodDays", default_days: 30 }),
    ..Hooks::BASIC
};

/// Before this version, an unknown event made the client ignore all of `settings.json`.
const FIRST_TOLERANT: [u32; 3] = [2, 1, 101];
/// An editor's extension has a client of its own, so the latest session does not speak for all.
const IN_USE_FOR: TimeDelta = TimeDelta::days(14);
const MOST_SESSIONS: usize = 200;

fn skips_unknown_events(home: &Path) -> Option<bool> {
    let mut sessions = Claude.discover(home);
    sessions.sort_by_cached_key(|found| Reverse(files::modified(&found.path)));
    sessions.truncate(MOST_SESSIONS);
    let last_use = |path: &Path| {
        let mut last = LastUse(None);
        jsonl::read_last(path, &mut last).ok()?;
        last.0
    };
    let uses: Vec<_> = sessions.par_iter().filter_map(|found| last_use(&found.path)).collect();
    let latest = uses.iter().map(|(time, _)| *time).max()?;
    let mut recent = uses.iter().filter(|(time, _)| latest - *time <= IN_USE_FOR);
    Some(recent.all(|(_, version)| version[..] >= FIRST_TOLERANT[..]))
}

/// When a session was last written to, and by which version of the client.
struct LastUse(Option<(Time, Vec<u32>)>);

impl Sink for LastUse {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [timestamp, version] = cursor.pick(["timestamp", "version"])?;
        let numbers = |text: String| text.split(['.', '-']).map_while(|n| n.parse().ok()).collect();
        self.0 = values::time(timestamp).zip(version.text().map(numbers)).or(self.0.take());
        Ok(())
    }
}

/// The only record of a transcript that is to be saved at `path`, and the payload that ends its
/// turn with `reply`.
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
