//! Reads a Copilot tool call: how the note shows it, and its effect, which is what the call sets
//! out to do, such as make a commit or poll a running command.

use super::edits;
use super::form::QuestionForm;
use crate::session::{Kind, Plan, Status, Subject, ToolCall};
use crate::source::builder::{CallId, Effect, ProcessId, ToolUse};
use crate::source::json::Json;

pub struct CopilotCall {
    pub id: CallId,
    pub tool_use: ToolUse,
    /// The call runs a shell command. Its effect is filled in later, once the session's working
    /// directory at the time of the call is known.
    pub is_shell: bool,
    /// The questions that the call asks, if the tool is `ask_user`.
    pub form: Option<QuestionForm>,
}

/// Reads the `data` of a `tool.execution_start` event.
pub fn read_call(data: Json<'_>) -> CopilotCall {
    let [id, name, arguments, server, server_tool] =
        data.pick(["toolCallId", "toolName", "arguments", "mcpServerName", "mcpToolName"]);
    let id = CallId::of(&id.bytes());
    let name = name.string();
    let is_shell = matches!(name.as_str(), "bash" | "powershell");
    let mut effect = Effect::of_tool(&name);
    let mut form = None;
    let shown_as = match name.as_str() {
        _ if is_shell => {
            let [description, command] = arguments.pick(["description", "command"]);
            Some(tool_line(name, Subject::shell(command.string(), description.text())))
        }
        "read_bash" | "read_powershell" => {
            effect = Effect::Poll(ProcessId::of(&arguments.get("shellId").string()));
            None
        }
        "ask_user" => {
            effect = Effect::Delivery(name);
            Some(Kind::Questions(form.insert(QuestionForm::read(arguments)).questions()))
        }
        "exit_plan_mode" => {
            Some(Kind::Plan(Plan::proposed(arguments.get("summary").text().unwrap_or_default())))
        }
        "task_complete" => arguments.get("summary").text().map(Kind::Reply),
        // This tool only sets the status text on Copilot's screen, so the note does not show it.
        "report_intent" => None,
        _ => {
            let subject = subject(&name, arguments);
            if let ("view", Subject::Path(path)) = (name.as_str(), &subject) {
                effect = Effect::of_reading(path);
            }
            match (server.text(), server_tool.text()) {
                (Some(server), Some(tool)) => Some(tool_line(format!("{server}: {tool}"), subject)),
                _ => Some(tool_line(name, subject)),
            }
        }
    };
    CopilotCall { id, tool_use: ToolUse { id: Some(id), shown_as, effect }, is_shell, form }
}

/// Returns the event that shows a call as a line in the note. Its status is `Interrupted` until a
/// result changes it, because an aborted call gets no result.
fn tool_line(name: String, subject: Subject) -> Kind {
    Kind::tool(ToolCall { status: Status::Interrupted, ..ToolCall::new(name, subject) })
}

/// Chooses what the note shows after the tool's name: its edits, or its most descriptive argument.
fn subject(name: &str, arguments: Json<'_>) -> Subject {
    let prose_keys = ["description", "title", "query", "question", "summary"];
    if let Some(edits) = edits::requested(name, arguments) {
        Subject::Edits(edits)
    } else if let Some(words) = arguments.first_text(&prose_keys) {
        Subject::Words(words)
    } else if let Some(code) = arguments.first_text(&["pattern", "url"]) {
        Subject::Code(code)
    } else if let Some(path) = arguments.get("path").text() {
        Subject::Path(path)
    } else if let Some(code) = arguments.first_text(&["skill", "agent_id", "command", "name"]) {
        Subject::Code(code)
    } else {
        Subject::None
    }
}
