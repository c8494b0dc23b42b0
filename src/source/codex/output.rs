//! What a call returned to the model.

use super::tools::is_failure;
use crate::session::{SessionId, Status};
use crate::source::json::Json;

const FAILURES: [&str; 4] =
    ["Script failed", "apply_patch verification failed", "patch rejected", "failed in sandbox"];

pub struct Output {
    pub call_id: String,
    pub status: Status,
    /// The number under which a command goes on running.
    pub process: Option<u64>,
    pub text: String,
    /// The subagent that an older client started.
    pub thread: Option<SessionId>,
    /// The user's answers, by question id.
    pub answers: Vec<(String, String)>,
}

impl Output {
    pub fn read(item: Json<'_>) -> Self {
        let [call_id, output] = item.pick(["call_id", "output"]);
        let text = output.prose();
        let [inner, metadata, answers, agent] =
            Json::parse(text.as_bytes()).pick(["output", "metadata", "answers", "agent_id"]);
        let head = || text.lines().take(6).take_while(|line| *line != "Output:");
        let header = |start: &str| head().find_map(|line| line.strip_prefix(start));
        let exit_code = header("Process exited with code ").or_else(|| header("Exit code: "));
        let first_line = head().next().unwrap_or_default();
        let status = if first_line.contains("rejected by user") {
            Status::Refused
        } else if first_line.starts_with("aborted") {
            Status::Interrupted
        } else if FAILURES.iter().any(|start| text.starts_with(start))
            || exit_code.is_some_and(|code| code != "0")
            || is_failure(metadata.get("exit_code"))
        {
            Status::Failed
        } else {
            Status::Done
        };
        let answer = |(id, answer): (String, Json<'_>)| {
            let words: Vec<_> =
                answer.get("answers").items().iter().map(|word| word.string()).collect();
            (id, words.join(", "))
        };
        Self {
            call_id: call_id.string(),
            status,
            process: header("Process running with session ID ").and_then(|n| n.parse().ok()),
            thread: SessionId::from_uuid(&agent.string()),
            answers: answers.entries().into_iter().map(answer).collect(),
            text: inner.text().unwrap_or(text),
        }
    }
}
