//! Reads the output that a Codex tool call returned to the model, and works out how the call ended.

use foldhash::HashSet;

use super::tools::is_failure;
use crate::session::{SessionId, Status};
use crate::source::builder::{CallId, Changes, ProcessId, ResultDetails, ToolResult};
use crate::source::json::Json;

/// An output that starts with one of these texts means that the call failed.
const FAILURE_PREFIXES: [&str; 4] =
    ["Script failed", "apply_patch verification failed", "patch rejected", "failed in sandbox"];
/// Codex puts at most this many header lines, such as `Exit code: 0`, before a command's output.
const MAX_HEADER_LINES: usize = 6;

pub struct CallOutput {
    pub call: CallId,
    pub result: ToolResult,
    /// If the call asked the user questions: each question's id, and the user's answer to it.
    pub answers: Vec<(String, String)>,
}

impl CallOutput {
    /// Reads the record of a call's output. If the call is in `output_is_unneeded`, it is removed
    /// from that set and the output's text is not kept.
    pub fn read(item: Json<'_>, output_is_unneeded: &mut HashSet<CallId>) -> Self {
        let [call, output] = item.pick(["call_id", "output"]);
        let call = CallId::of(&call.bytes());
        let text = output.prose();
        // Some outputs are a JSON object: those of older versions of Codex, the answers to
        // questions, and the id of a new subagent.
        let [inner, metadata, answers, agent] =
            Json::parse(text.as_bytes()).pick(["output", "metadata", "answers", "agent_id"]);

        let exit_code = header_value(&text, "Process exited with code ")
            .or_else(|| header_value(&text, "Exit code: "));
        let exited_badly =
            exit_code.is_some_and(|code| code != "0") || is_failure(metadata.get("exit_code"));
        let running_as = header_value(&text, "Process running with session ID ").map(ProcessId::of);
        let mut changes = Changes { exited_badly, running_as, ..Changes::default() };
        if !output_is_unneeded.remove(&call) {
            changes.output = inner.text().unwrap_or_else(|| text.clone());
        }
        let subagent = SessionId::from_uuid(&agent.string()).map(|id| id.to_string());
        let details = ResultDetails { subagent, changes, ..ResultDetails::default() };
        Self {
            call,
            result: ToolResult::new(Some(call), status(&text, exited_badly), details),
            answers: answers.entries().into_iter().map(|(id, it)| (id, answer(it))).collect(),
        }
    }
}

/// Returns the rest of the header line that starts with `label`. The line `Output:` ends the
/// header.
fn header_value<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let mut lines = text.lines().take(MAX_HEADER_LINES).take_while(|line| *line != "Output:");
    lines.find_map(|line| line.strip_prefix(label))
}

fn status(text: &str, exited_badly: bool) -> Status {
    let first_line = text.lines().next().unwrap_or_default();
    if first_line.contains("rejected by user") {
        Status::Refused
    } else if first_line.starts_with("aborted") {
        Status::Interrupted
    } else if exited_badly || FAILURE_PREFIXES.iter().any(|start| text.starts_with(start)) {
        Status::Failed
    } else {
        Status::Done
    }
}

/// Joins the choices that the user made for one question.
fn answer(json: Json<'_>) -> String {
    let choices: Vec<_> = json.get("answers").items().into_iter().map(Json::string).collect();
    choices.join(", ")
}
