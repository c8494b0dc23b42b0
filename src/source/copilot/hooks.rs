//! Copilot's hook file, and what sets its payloads apart.

use std::path::PathBuf;

use crate::session::{SessionId, Time};
use crate::source::hooks::{Hooks, Layout};
use crate::source::json::Json;
use crate::source::payload::{HookEvent, Payload};
use crate::source::values;

/// Copilot loads every file in its `hooks` folder. Events that are spelt as Claude Code spells them
/// get a payload with that client's field names.
pub const HOOKS: Hooks = Hooks {
    file: "hooks/sessnote.json",
    layout: Layout {
        blank: "{\n  \"version\": 1\n}\n",
        is_own_file: true,
        has_groups: false,
        command_key: if cfg!(windows) { "powershell" } else { "bash" },
        timeout_key: "timeoutSec",
    },
    events: &[("Stop", 10), ("SessionEnd", 10)],
    ..Hooks::BASIC
};

/// Adds the payload's time, and reads the camel-case payloads of `agentStop` and `sessionEnd`.
/// Those do not name their event.
pub fn complete_payload(json: Json<'_>, payload: &mut Payload) {
    let [timestamp, id, transcript, stop_reason, end_reason] =
        json.pick(["timestamp", "sessionId", "transcriptPath", "stopReason", "reason"]);
    let from_millis = || Time::from_timestamp_millis(timestamp.number()?.try_into().ok()?);
    payload.time = values::time(timestamp).or_else(from_millis);
    let Some(id) = id.text().filter(|_| payload.session_id.is_none()) else { return };
    payload.session_id = Some(SessionId::new(&id));
    payload.transcript = transcript.text().map(PathBuf::from);
    payload.event = if stop_reason.is_present() || transcript.is_present() {
        HookEvent::Stop
    } else if end_reason.is_present() {
        HookEvent::SessionEnd
    } else {
        HookEvent::Other
    };
}
