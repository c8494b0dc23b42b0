//! Reads the result of a Copilot tool call: its status, what it changed, and any text from the
//! user, such as answers or the reason for a refusal.
//!
//! Most results are large, so a long text is decoded only if a search of its raw JSON shows that it
//! is needed.

use memchr::{memmem, memrchr};

use crate::session::{Status, Verdict};
use crate::source::builder::{CallId, Changes, ProcessId, ResultDetails, ToolResult};
use crate::source::json::Json;
use crate::source::{diff, shell};

/// A result that holds the user's answers starts with one of these texts.
const ANSWER_PREFIXES: [&str; 2] = ["User responded:", "User selected:"];
/// The result of a plan that the user approved starts with this text.
const APPROVED: &str = "Plan approved";
/// The result of a plan that the user rejected starts with this text.
const NOT_APPROVED: &str = "Plan not approved";
/// This text comes before what the user typed when refusing a call or a plan.
const BEFORE_FEEDBACK: &str = "User feedback:";
/// Copilot's instruction to the model, which follows what the user typed about a plan.
const AFTER_FEEDBACK: &str = "\n\nPlease update the plan";
/// Copilot writes this text in place of the feedback if the user typed nothing.
const NO_FEEDBACK: &str = "User requested changes but did not provide";
/// Copilot ends a command's output with a remark such as `<shellId: 0 completed …>`. The remark is
/// looked for in this many bytes at the end of the output.
const MAX_REMARK_BYTES: usize = 600;
/// An output of up to this many bytes of raw JSON is kept whole, since it may be a credential that
/// must be redacted.
const MAX_WHOLE_OUTPUT_BYTES: usize = 400;

pub struct CopilotResult {
    pub call: CallId,
    pub result: ToolResult,
    /// The user's response to a form of questions. It stays one text here, because splitting it
    /// into answers needs the form's field names, which are in the call.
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
        // The result of an edit starts with `File `, and its `detailedContent` is the diff that was
        // applied.
        if text.starts_with("File ") && detailed.raw().starts_with(br#""\ndiff --git"#) {
            details.changes.applied = diff::of_unified(&detailed.string());
        }
        let response = response(text, detailed);
        Self { call, result: ToolResult::new(Some(call), status, details), response }
    }
}

/// Returns the user's decision on a plan, or `Proposed` if the result's text holds no decision.
fn verdict(text: Json<'_>) -> Verdict {
    if text.starts_with(APPROVED) {
        Verdict::Approved
    } else if text.starts_with(NOT_APPROVED) {
        Verdict::Rejected
    } else {
        Verdict::Proposed
    }
}

/// Returns what follows `User responded:` or `User selected:`, or `None` for any other result.
/// `detailed` is the result's fuller text, which is preferred if it is present.
fn response(text: Json<'_>, detailed: Json<'_>) -> Option<String> {
    if !ANSWER_PREFIXES.iter().any(|start| text.starts_with(start)) {
        return None;
    }
    let whole = detailed.text().unwrap_or_else(|| text.string());
    let (_, response) = whole.split_once(':')?;
    Some(response.to_owned())
}

/// Returns whether a command failed or is still running, with its output. Of a long output, only
/// the lines that may mention a commit or a pull request are kept. Another tool's long output is
/// dropped altogether unless it contains `/pull/`.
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
    if content.raw().len() <= MAX_WHOLE_OUTPUT_BYTES {
        changes.output = content.prose();
    } else if is_command || memmem::find(content.raw(), b"/pull/").is_some() {
        changes.output = shell::relevant_lines(&content.prose());
    }
    changes
}

/// Returns the text between the angle brackets of a remark that ends an output, such as
/// `<shellId: 0 completed with exit code 2>`.
fn closing_remark(output: Json<'_>) -> Option<&str> {
    let raw = output.raw().strip_suffix(b">\"")?;
    let tail = &raw[raw.len().saturating_sub(MAX_REMARK_BYTES)..];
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
