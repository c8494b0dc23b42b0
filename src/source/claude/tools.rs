//! Translates a tool call of Claude Code into how a note shows the call, and into the call's
//! effect: what it will have done if it succeeds, such as editing a file.
//!
//! Most calls are shown as a tool line, which has the tool's name and a subject. The subject is the
//! most telling part of the call's input, such as a path or a command.

use super::fields::ContentBlock;
use super::{background, edits};
use crate::session::{Edit, Kind, Plan, Subject, ToolCall};
use crate::source::builder::{CallId, Effect, ProcessId, ToolUse};
use crate::source::json::Json;
use crate::source::shell::ShellIntent;
use crate::source::{spans, values};

const SUBAGENT_TOOLS: [&str; 2] = ["Agent", "Task"];
/// The keys under which a call's input may give the id of a task, such as a background command.
const TASK_ID_KEYS: [&str; 4] = ["bash_id", "shell_id", "task_id", "taskId"];
const PATH_KEYS: [&str; 3] = ["file_path", "notebook_path", "path"];

/// Tells whether an event of this kind is a call that starts a subagent.
pub fn starts_subagent(kind: &Kind) -> bool {
    matches!(kind, Kind::Tool(call) if SUBAGENT_TOOLS.contains(&call.name.as_str()))
}

/// Reads a `tool_use` block. `cwd` is the working directory at the time of the call.
pub fn read_call(block: &ContentBlock<'_>, cwd: Json<'_>) -> ToolUse {
    let name = block.name.string();
    let input = block.input;
    let mut shown_as = None;
    let mut effect = Effect::None;
    match name.as_str() {
        "AskUserQuestion" => shown_as = questions(input),
        "ExitPlanMode" | "exit_plan_mode" => {
            shown_as = Some(Kind::Plan(Plan::proposed(input.get("plan").string())));
        }
        // These tools send text to the user, so their calls are shown as replies. In Claude Code's
        // "brief" mode, or through a chat app, the user sees no other text from the model.
        name if matches!(name, "SendUserMessage" | "Brief") || name.ends_with("__reply") => {
            if let Some(words) = input.first_text(&["message", "text"]) {
                shown_as = Some(Kind::Reply(spans::without_injected(&words)));
            }
            effect = Effect::Delivery(values::tool_name(name));
        }
        "Bash" | "PowerShell" => {
            let [description, command] = input.pick(["description", "command"]);
            let command = command.string();
            effect = command_effect(&command, &cwd.as_str());
            shown_as = Some(tool_line(&name, Subject::shell(command, description.text())));
        }
        name if edits::TOOLS.contains(&name) => {
            let path = input.first_text(&PATH_KEYS).unwrap_or_default();
            if !path.is_empty() {
                shown_as = Some(tool_line(name, Subject::Edits(vec![Edit::of_file(path.clone())])));
            }
            // Only the path is read here. `ToolReader` adds the changed lines later, and can often
            // take them from the call's result without decoding the input.
            effect = Effect::Edit(Box::new(Edit::of_file(path)));
        }
        "TaskOutput" | "BashOutput" => {
            let id = input.first_text(&TASK_ID_KEYS).unwrap_or_default();
            effect = Effect::Poll(ProcessId::of(&id));
        }
        "Read" => {
            let path = input.get("file_path").as_str();
            effect = match background::output_file_in(&path) {
                Some(process) => Effect::ReadOutput(process),
                None => Effect::of_reading(&path),
            };
        }
        name if SUBAGENT_TOOLS.contains(&name) => effect = Effect::Subagent,
        name => effect = Effect::of_tool(name),
    }
    if shown_as.is_none() {
        shown_as = Some(tool_line(&name, subject(&name, input).unwrap_or_default()));
    }
    ToolUse { id: CallId::read(block.id), shown_as, effect }
}

fn tool_line(name: &str, subject: Subject) -> Kind {
    Kind::tool(ToolCall::new(values::tool_name(name), subject))
}

/// Returns the effect of a shell command. A command that names a background command's output file,
/// as `tail tasks/x.output` does, counts as reading that output, unless the command itself may
/// commit, open a pull request, print a credential or write a here-document to a file.
fn command_effect(command: &str, cwd: &str) -> Effect {
    let intent = ShellIntent::of_command(command, cwd);
    match background::output_file_in(command) {
        Some(process) if !intent.needs_output() && intent.written.is_empty() => {
            Effect::ReadOutput(process)
        }
        _ => Effect::command(intent),
    }
}

/// Returns the subject for a call of the tool `name`, or `None` if `input` has nothing to show.
fn subject(name: &str, input: Json<'_>) -> Option<Subject> {
    match name {
        "Read" | "NotebookRead" | "LS" => input.first_text(&PATH_KEYS).map(Subject::Path),
        "Grep" | "Glob" => input.get("pattern").text().map(Subject::Code),
        "Agent" | "Task" => input.first_text(&["description", "subagent_type"]).map(Subject::Words),
        "Skill" => {
            let skill = joined(input, &["skill", "args"], " ");
            skill.or_else(|| input.get("command").text()).map(Subject::Code)
        }
        "TodoWrite" => Some(values::progress(input.get("todos"), "content")),
        "TaskUpdate" => {
            let update = joined(input, &["taskId", "subject", "status", "owner"], " · ")?;
            Some(Subject::Words(format!("Task {update}")))
        }
        "SendMessage" => {
            let addressee = if input.get("to").is_present() { "to" } else { "recipient" };
            joined(input, &[addressee, "summary"], ": ").map(Subject::Words)
        }
        "BashOutput" | "KillBash" | "KillShell" | "TaskOutput" | "TaskStop" | "TaskGet" => {
            input.first_text(&TASK_ID_KEYS).map(Subject::Code)
        }
        "CronCreate" | "ScheduleWakeup" | "ProposeGoal" | "PushNotification" => {
            input.first_text(&["reason", "prompt", "condition", "message"]).map(Subject::Words)
        }
        "ReportFindings" => {
            let findings = input.get("findings").items();
            findings.first()?.get("summary").text().map(Subject::Words)
        }
        "WebFetch" => input.get("url").text().map(Subject::Code),
        _ => usual_subject(input),
    }
}

/// Returns the subject for a tool that [`subject`] does not list, from common argument names.
fn usual_subject(input: Json<'_>) -> Option<Subject> {
    let prose_keys = ["subject", "description", "title", "query", "question", "summary"];
    if let Some(words) = input.first_text(&prose_keys) {
        return Some(Subject::Words(words));
    }
    if let Some(path) = input.first_text(&PATH_KEYS) {
        return Some(Subject::Path(path));
    }
    input.first_text(&["url", "uri", "command", "pattern", "name"]).map(Subject::Code)
}

/// Joins the texts that `input` has under `keys`. Returns `None` if no key has a text.
fn joined(input: Json<'_>, keys: &[&str], separator: &str) -> Option<String> {
    let texts: Vec<_> = keys.iter().filter_map(|key| input.get(key).text()).collect();
    if texts.is_empty() { None } else { Some(texts.join(separator)) }
}

/// Returns the questions in the input of an `AskUserQuestion` call, or `None` if it has none.
fn questions(input: Json<'_>) -> Option<Kind> {
    let items = input.get("questions").items();
    let questions: Vec<_> = items.into_iter().filter_map(values::question).collect();
    if questions.is_empty() { None } else { Some(Kind::Questions(questions)) }
}
