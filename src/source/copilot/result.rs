//! The little that a note needs of a tool's result, above all the user's words inside it.

use crate::session::{Status, Verdict};
use crate::source::git;
use crate::source::json::Json;

const ANSWERED: [&str; 2] = ["User responded:", "User selected:"];
const APPROVED: &str = "Plan approved";
const NOT_APPROVED: &str = "Plan not approved";
const BEFORE_FEEDBACK: &str = "User feedback:";
const AFTER_FEEDBACK: &str = "\n\nPlease update the plan";
const NO_FEEDBACK: &str = "User requested changes but did not provide";
/// The client's remark at the end of a command's output is no longer than this.
const LONGEST_REMARK: usize = 600;

pub struct ToolResult {
    pub call: String,
    pub status: Status,
    /// The shell that the command ran in, or still runs in.
    pub shell: Option<String>,
    /// A command that fails is a call that succeeded, so only its exit code tells.
    pub exited_badly: bool,
    pub is_running: bool,
    /// The lines that may tell of a commit or a pull request.
    pub output: String,
    pub diff: Option<String>,
    pub answer: Option<String>,
    pub verdict: Option<Verdict>,
    /// What the user typed when refusing a call or a plan.
    pub feedback: Option<String>,
}

impl ToolResult {
    pub fn read(data: Json<'_>) -> Self {
        let [call, success, result, error, execution] =
            data.pick(["toolCallId", "success", "result", "error", "shellExecution"]);
        let [content, detailed] = result.pick(["content", "detailedContent"]);
        let [message, code] = error.pick(["message", "code"]);
        let status = match &*code.bytes() {
            _ if success.is_true() => Status::Done,
            b"denied" | b"rejected" => Status::Refused,
            _ => Status::Failed,
        };
        // Most results are large, and are never decoded.
        let said = if content.is_present() { content } else { message };
        let is_edit = said.starts_with("File ") && detailed.raw().starts_with(br#""\ndiff --git"#);
        let answer = ANSWERED.iter().any(|start| said.starts_with(start)).then(|| {
            let text = detailed.text().unwrap_or_else(|| said.string());
            text.split_once(':').map(|(_, answer)| answer.to_owned())
        });
        let verdicts = [(APPROVED, Verdict::Approved), (NOT_APPROVED, Verdict::Rejected)];
        let verdict = verdicts.iter().find(|(start, _)| said.starts_with(start)).map(|(_, v)| *v);
        let is_refusal = status == Status::Refused || verdict == Some(Verdict::Rejected);
        let remark = closing_remark(content).unwrap_or_default();
        let exit_code = match execution.get("exitCode") {
            code if code.is_present() => str::from_utf8(code.raw()).ok(),
            _ => word_after(remark, "exit code "),
        };
        let is_command = execution.is_present() || !remark.is_empty();
        let may_tell = is_command || memchr::memmem::find(content.raw(), b"/pull/").is_some();
        Self {
            call: call.string(),
            status,
            shell: word_after(remark, "shellId: ").map(str::to_owned),
            exited_badly: exit_code.and_then(|code| code.parse().ok()).unwrap_or(0.0) != 0.0,
            is_running: is_command && exit_code.is_none(),
            output: if may_tell { git::relevant_lines(&content.prose()) } else { String::new() },
            diff: is_edit.then(|| detailed.string()),
            answer: answer.flatten(),
            verdict,
            feedback: is_refusal.then(|| feedback(&said.string())).flatten(),
        }
    }
}

/// The inside of `<shellId: 0 completed with exit code 2>`, or of a like remark, ending an output.
fn closing_remark(output: Json<'_>) -> Option<&str> {
    let raw = output.raw().strip_suffix(b">\"")?;
    let tail = &raw[raw.len().saturating_sub(LONGEST_REMARK)..];
    str::from_utf8(&tail[memchr::memrchr(b'<', tail)? + 1..]).ok()
}

fn word_after<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    text.split_once(label)?.1.split([' ', ',']).next()
}

fn feedback(result: &str) -> Option<String> {
    let (_, rest) = result.split_once(BEFORE_FEEDBACK)?;
    let words = rest.rsplit_once(AFTER_FEEDBACK).map_or(rest, |(words, _)| words).trim();
    (!words.is_empty() && !words.starts_with(NO_FEEDBACK)).then(|| words.to_owned())
}
