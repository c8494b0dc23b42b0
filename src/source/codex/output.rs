//! Translates what a call returned to the model.

use foldhash::HashSet;

use super::tools::is_failure;
use crate::session::{SessionId, Status};
use crate::source::builder::{CallId, Changes, ProcessId, ResultDetails, ToolResult};
use crate::source::json::Json;

const FAILURES: [&str; 4] =
    ["Script failed", "apply_patch verification failed", "patch rejected", "failed in sandbox"];
/// The client puts at most this many lines of its own before a command's output.
const HEADER_LINES: usize = 6;

pub struct CallOutput {
    pub call: CallId,
    pub result: ToolResult,
    /// The user's answers, each with the id of its question.
    pub answers: Vec<(String, String)>,
}

impl CallOutput {
    /// Reads a call's output. Its text is kept unless the call is in `output_is_unneeded`.
    pub fn read(item: Json<'_>, output_is_unneeded: &mut HashSet<CallId>) -> Self {
        let [call, output] = item.pick(["call_id", "output"]);
        let call = CallId::of(&call.bytes());
        let text = output.prose();
        // Older clients wrap the output in a JSON object.
        let [inner, metadata, answers, agent] =
            Json::parse(text.as_bytes()).pick(["output", "metadata", "answers", "agent_id"]);

        let exit_code =
            header(&text, "Process exited with code ").or_else(|| header(&text, "Exit code: "));
        let exited_badly =
            exit_code.is_some_and(|code| code != "0") || is_failure(metadata.get("exit_code"));
        let running_as = header(&text, "Process running with session ID ").map(ProcessId::of);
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

/// Returns the rest of the header line that starts with `label`.
fn header<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let mut lines = text.lines().take(HEADER_LINES).take_while(|line| *line != "Output:");
    lines.find_map(|line| line.strip_prefix(label))
}

fn status(text: &str, exited_badly: bool) -> Status {
    let first_line = text.lines().next().unwrap_or_default();
    if first_line.contains("rejected by user") {
        Status::Refused
    } else if first_line.starts_with("aborted") {
        Status::Interrupted
    } else if exited_badly || FAILURES.iter().any(|start| text.starts_with(start)) {
        Status::Failed
    } else {
        Status::Done
    }
}

fn answer(json: Json<'_>) -> String {
    let choices: Vec<_> = json.get("answers").items().into_iter().map(Json::string).collect();
    choices.join(", ")
}
