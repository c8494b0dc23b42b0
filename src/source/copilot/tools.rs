//! What to show of each tool's input.

use super::asking::{self, Field};
use super::edits;
use crate::session::{Kind, Plan, Status, Subject, ToolCall, Verdict};
use crate::source::git::Intent;
use crate::source::json::Json;

pub struct Call {
    pub id: String,
    /// `None` for a call that gets no line.
    pub kind: Option<Kind>,
    pub role: Role,
}

/// What a call's result will mean.
pub enum Role {
    Plain(Intent),
    /// With its text, if that may run git.
    Command(String),
    /// It asks for more output of the command that runs in this shell.
    Poll(String),
    Form(Vec<Field>),
}

pub fn call(data: Json<'_>) -> Call {
    let [id, name, arguments, server, tool] =
        data.pick(["toolCallId", "toolName", "arguments", "mcpServerName", "mcpToolName"]);
    let name = name.string();
    let plain = Role::Plain(Intent::of_tool(&name).unwrap_or_default());
    let summary = || arguments.get("summary").text();
    let (kind, role) = match &*name {
        "bash" | "powershell" => {
            let [description, command] = arguments.pick(["description", "command"]);
            let subject = Subject::shell(command.string(), description.text());
            let script = Intent::may_be_in(command.raw()).then(|| command.string());
            (Some(line(name, subject)), Role::Command(script.unwrap_or_default()))
        }
        "read_bash" | "read_powershell" => (None, Role::Poll(arguments.get("shellId").string())),
        "ask_user" => {
            let (questions, fields) = asking::form(arguments);
            (Some(Kind::Questions(questions)), Role::Form(fields))
        }
        "exit_plan_mode" => {
            let plan = Plan { text: summary().unwrap_or_default(), verdict: Verdict::Proposed };
            (Some(Kind::Plan(plan)), plain)
        }
        "task_complete" => (summary().map(Kind::Reply), plain),
        // It only sets the spinner's text.
        "report_intent" => (None, plain),
        _ => {
            let subject = subject(&name, arguments).unwrap_or_default();
            let of_server = server.text().zip(tool.text());
            let name = of_server.map_or(name, |(server, tool)| format!("{server}: {tool}"));
            (Some(line(name, subject)), plain)
        }
    };
    Call { id: id.string(), kind, role }
}

/// An aborted call gets no result, so a call counts as interrupted until it has one.
fn line(name: String, subject: Subject) -> Kind {
    Kind::Tool(Box::new(ToolCall { status: Status::Interrupted, ..ToolCall::new(name, subject) }))
}

fn subject(name: &str, arguments: Json<'_>) -> Option<Subject> {
    if let Some(edits) = edits::requested(name, arguments) {
        return Some(Subject::Edits(edits));
    }
    let first = |keys: &[&str]| arguments.first_text(keys);
    first(&["description", "title", "query", "question", "summary"])
        .map(Subject::Words)
        .or_else(|| first(&["pattern", "url"]).map(Subject::Code))
        .or_else(|| first(&["path"]).map(Subject::Path))
        .or_else(|| first(&["skill", "agent_id", "command", "name"]).map(Subject::Code))
}
