//! Reads what Claude Code records about background tasks: commands and subagents that go on running
//! after their tool call has returned.
//!
//! The model learns how such a task went in one of three ways: from a poll (a call of a tool such
//! as `TaskOutput`), from a `<task-notification>` message, or by reading the file
//! `tasks/<id>.output`.

use crate::path;
use crate::source::builder::{CallId, Changes, CommandState, ProcessId};
use crate::source::json::Json;
use crate::source::{Extras, spans};

const BEFORE_TASK_ID: &str = "Command running in background with ID: ";
const OUTPUT_EXTENSION: &str = ".output";
/// The result of a poll starts with one of these tags.
const POLL_STARTS: [&str; 3] = ["<retrieval_status>", "<task_id>", "<status>"];

/// The notice that a background task has ended.
pub struct TaskNotice {
    /// Identifies the task.
    pub process: ProcessId,
    /// How the task ended, or `None` if it neither completed nor failed, as when it was killed.
    pub state: Option<CommandState>,
    /// If the task was a subagent: the call that started it, and its final message. This is `None`
    /// unless reports were asked for.
    pub report: Option<(CallId, String)>,
}

impl TaskNotice {
    /// Parses a `<task-notification>` message, and returns `None` for any other text. The report is
    /// read only if `extras` asks for subagents' reports.
    pub fn read(text: Json<'_>, extras: Extras) -> Option<Self> {
        if !text.starts_with("<task-notification>") {
            return None;
        }
        let text = text.string();
        Some(Self {
            process: ProcessId::of(first_inside(&text, "task-id").unwrap_or_default()),
            state: match first_inside(&text, "status") {
                Some("completed") => Some(CommandState::Succeeded),
                Some("failed") => Some(CommandState::Failed),
                _ => None,
            },
            report: if extras.subagent_reports { report(&text) } else { None },
        })
    }
}

/// Returns the value for [`TaskNotice::report`].
fn report(notice: &str) -> Option<(CallId, String)> {
    let call = first_inside(notice, "tool-use-id")?;
    let report = spans::inside(notice, "result")?;
    Some((CallId::of(call.as_bytes()), spans::without_injected(report)))
}

/// Returns the id of the command that a call has left running, if any. `task_id` is the result's
/// `backgroundTaskId` field. If that is absent, the id is looked for in `result`, the result's
/// text.
pub fn started(task_id: Json<'_>, result: Json<'_>) -> Option<ProcessId> {
    if let Some(id) = task_id.text() {
        return Some(ProcessId::of(&id));
    }
    if !result.starts_with(BEFORE_TASK_ID) {
        return None;
    }
    let text = result.string();
    let id = text.strip_prefix(BEFORE_TASK_ID)?.split(['.', ' ', '\n']).next()?;
    Some(ProcessId::of(id))
}

/// If `changes.output` is the result of a poll, copies the task's state from it into `changes`. The
/// status `failed`, or `completed` with an exit code other than 0, sets `exited_badly`. Any status
/// but `failed` and `completed` means that the task is still running, and `running_as` gets its id.
pub fn read_poll_result(changes: &mut Changes) {
    let text = &changes.output;
    if !POLL_STARTS.iter().any(|start| text.starts_with(start)) {
        return;
    }
    match first_inside(text, "status") {
        Some("completed") => {
            changes.exited_badly = first_inside(text, "exit_code").is_some_and(|code| code != "0");
        }
        Some("failed") => changes.exited_badly = true,
        _ => {
            let id = first_inside(text, "task_id").unwrap_or_default();
            changes.running_as = Some(ProcessId::of(id));
        }
    }
}

/// Returns the id in `tasks/<id>.output`, if `text` names such a file. `text` is a path or a shell
/// command. Only the first `.output` in it is examined.
pub fn output_file_in(text: &str) -> Option<ProcessId> {
    let (start, _) = text.split_once(OUTPUT_EXTENSION)?;
    let id = path::file_name(start);
    let folder = start.strip_suffix(id)?.trim_end_matches(path::SEPARATORS);
    if path::file_name(folder) == "tasks" { Some(ProcessId::of(id)) } else { None }
}

/// Returns the text in the first `<tag>…</tag>`. Later elements are ignored, since a task's output
/// or report comes last and may itself contain the tag.
fn first_inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inside)
}
