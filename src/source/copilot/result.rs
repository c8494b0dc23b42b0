//! Translates a tool's result. What matters most in it is the user's words: feedback and answers.
//!
//! Most results are large, so one is decoded only if its start or its end shows that it matters.

use memchr::{memmem, memrchr};

use crate::session::{Status, Verdict};
use crate::source::builder::{CallId, Changes, ProcessId, ResultDetails, ToolResult};
use crate::source::json::Json;
use crate::source::{diff, shell};

const ANSWERED: [&str; 2] = ["User responded:", "User selected:"];
const APPROVED: &str = "Plan approved";
const NOT_APPROVED: &str = "Plan not approved";
const BEFORE_FEEDBACK: &str = "User feedback:";
const AFTER_FEEDBACK: &str = "\n\nPlease update the plan";
const NO_FEEDBACK: &str = "User requested changes but did not provide";
/// The client ends a command's output with a remark such as `<shellId: 0 completed …>`, which has
/// at most this many bytes.
const LONGEST_REMARK: usize = 600;
/// An output up to this length is kept whole, since it may be a credential.
const LONGEST_BARE_VALUE: usize = 400;

pub struct CopilotResult {
    pub call: CallId,
    pub result: ToolResult,
    /// The user's response to a form. It stays one text here, because splitting it into answers
    /// needs the form's field names, which are in the call.
    pub response: Option<String>,
}

impl CopilotResult {
    pub fn read(data: Json<'_>) -> Self {
        let [call, success, result, error, execution] =
            data.pick(["toolCallId", "success", "result", "error", "shellExecution"]);
        let [content, detailed] = result.pick(["content", "detailedContent"]);
        let [error_message, error_code] = error.pick(["message", "code"]);
        let call = CallId::of(&call.bytes());
        let text = if content.is_present() { content } else { error_message };

        let status = if success.is_true() {
            Status::Done
        } else if error_code.is("denied") || error_code.is("rejected") {
            Status::Refused
        } else {
            Status::Failed
        };
        let verdict = verdict(text);
        let mut details = ResultDetails {
            verdict: Some(verdict),
            changes: command_changes(content, execution),
            ..ResultDetails::default()
        };
        if status == Status::Refused || verdict == Verdict::Rejected {
            details.feedback = feedback(&text.string());
        }
        if text.starts_with("File ") && detailed.raw().starts_with(br#""\ndiff --git"#) {
            details.changes.applied = diff::of_unified(&detailed.string());
        }
        let response = response(text, detailed);
        Self { call, result: ToolResult::new(Some(call), status, details), response }
    }
}

fn verdict(text: Json<'_>) -> Verdict {
    if text.starts_with(APPROVED) {
        Verdict::Approved
    } else if text.starts_with(NOT_APPROVED) {
        Verdict::Rejected
    } else {
        Verdict::Proposed
    }
}

fn response(text: Json<'_>, detailed: Json<'_>) -> Option<String> {
    if !ANSWERED.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    let whole = detailed.text().unwrap_or_else(|| text.string());
    let (_, response) = whole.split_once(':')?;
    Some(response.to_owned())
}

/// Returns how a command ended, and the lines of its output that may mention a commit or a pull
/// request.
fn command_changes(content: Json<'_>, execution: Json<'_>) -> Changes {
    let remark = closing_remark(content).unwrap_or_default();
    let is_command = execution.is_present() || !remark.is_empty();
    let recorded_code = execution.get("exitCode");
    let exit_code = if recorded_code.is_present() {
        str::from_utf8(recorded_code.raw()).ok()
    } else {
        word_after(remark, "exit code ")
    };

    let mut changes = Changes::default();
    if let Some(code) = exit_code {
        changes.exited_badly = code.parse::<f64>().is_ok_and(|code| code != 0.0);
    } else if is_command {
        let shell = word_after(remark, "shellId: ").unwrap_or_default();
        changes.running_as = Some(ProcessId::of(shell));
    }
    if content.raw().len() <= LONGEST_BARE_VALUE {
        changes.output = content.prose();
    } else if is_command || memmem::find(content.raw(), b"/pull/").is_some() {
        changes.output = shell::relevant_lines(&content.prose());
    }
    changes
}

/// Returns the inside of a remark that ends an output, such as
/// `<shellId: 0 completed with exit code 2>`.
fn closing_remark(output: Json<'_>) -> Option<&str> {
    let raw = output.raw().strip_suffix(b">\"")?;
    let tail = &raw[raw.len().saturating_sub(LONGEST_REMARK)..];
    let start = memrchr(b'<', tail)? + 1;
    str::from_utf8(&tail[start..]).ok()
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(label)?;
    rest.split([' ', ',']).next()
}

/// Returns what the user typed when refusing a call or a plan.
fn feedback(result: &str) -> Option<String> {
    let (_, rest) = result.split_once(BEFORE_FEEDBACK)?;
    let words = rest.rsplit_once(AFTER_FEEDBACK).map_or(rest, |(words, _)| words).trim();
    if words.is_empty() || words.starts_with(NO_FEEDBACK) { None } else { Some(words.to_owned()) }
}
