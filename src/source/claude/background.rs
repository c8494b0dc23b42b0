//! Reads what the client says of commands and subagents that run in the background.
//!
//! The model learns how such a command went from a tool such as `TaskOutput`, from a notice, or by
//! reading the file `tasks/<id>.output`.

use crate::path;
use crate::source::builder::{CallId, Changes, CommandState, ProcessId};
use crate::source::json::Json;
use crate::source::{Extras, spans};

const STARTED: &str = "Command running in background with ID: ";
const OUTPUT_FILE: &str = ".output";
/// The result of a poll (a call such as `TaskOutput`) starts with one of these tags.
const POLL_STARTS: [&str; 3] = ["<retrieval_status>", "<task_id>", "<status>"];

/// The notice that a background task has ended.
pub struct TaskNotice {
    pub process: ProcessId,
    /// How the task ended, or `None` if it was killed.
    pub state: Option<CommandState>,
    /// A subagent's report, with the call that started the subagent.
    pub report: Option<(CallId, String)>,
}

impl TaskNotice {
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

fn report(notice: &str) -> Option<(CallId, String)> {
    let call = first_inside(notice, "tool-use-id")?;
    let report = spans::inside(notice, "result")?;
    Some((CallId::of(call.as_bytes()), spans::without_injected(report)))
}

/// Returns the command that a call has left running. Without the structured `task_id`, the text
/// names it.
pub fn started(task_id: Json<'_>, result: Json<'_>) -> Option<ProcessId> {
    if let Some(id) = task_id.text() {
        return Some(ProcessId::of(&id));
    }
    if !result.starts_with(STARTED) {
        return None;
    }
    let text = result.string();
    let id = text.strip_prefix(STARTED)?.split(['.', ' ', '\n']).next()?;
    Some(ProcessId::of(id))
}

/// Sets `exited_badly` or `running_as` if `changes.output` is the result of a poll.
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

/// Returns the command whose output file is named in a path or in a shell command.
pub fn output_file_in(text: &str) -> Option<ProcessId> {
    let (start, _) = text.split_once(OUTPUT_FILE)?;
    let id = path::file_name(start);
    let folder = start.strip_suffix(id)?.trim_end_matches(path::SEPARATORS);
    if path::file_name(folder) == "tasks" { Some(ProcessId::of(id)) } else { None }
}

/// Returns the text in the first element with this tag. Later ones are ignored, since the output or
/// the report that follows may quote the tag.
fn first_inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inside, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inside)
}
