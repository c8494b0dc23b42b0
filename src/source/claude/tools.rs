//! What to show of each tool's input.

use xxhash_rust::xxh3::xxh3_64;

use super::edits;
use super::fields::Block;
use crate::session::{Edit, Kind, Plan, Subject, ToolCall, Verdict};
use crate::source::git::Intent;
use crate::source::json::Json;
use crate::source::{spans, values};

pub struct Call {
    pub id: Option<u64>,
    pub kind: Kind,
    pub effect: Option<Box<Effect>>,
}

/// What a call sets out to do. It counts only once its result confirms it.
pub enum Effect {
    Edit(Edit),
    Git(Intent),
    /// Sends a reply to the user, through the tool of this name.
    Delivery(String),
}

impl Call {
    pub fn needs_output(&self) -> bool {
        matches!(self.effect.as_deref(), Some(Effect::Git(intent)) if intent.needs_output())
    }
}

pub fn call_id(id: Json<'_>) -> Option<u64> {
    id.is_present().then(|| hash_id(&id.bytes()))
}

/// The key that matches a call with its result, and with a later background notice.
pub fn hash_id(id: &[u8]) -> u64 {
    xxh3_64(id)
}

pub fn is_subagent(call: &ToolCall) -> bool {
    matches!(&*call.name, "Agent" | "Task")
}

pub fn call(block: &Block<'_>, cwd: Json<'_>) -> Call {
    let (name, input) = (block.name.string(), block.input);
    let tool = |subject| Kind::Tool(Box::new(ToolCall::new(display_name(&name), subject)));
    let (kind, effect) = match &*name {
        "AskUserQuestion" => (questions(input), None),
        "ExitPlanMode" | "exit_plan_mode" => {
            let plan = Plan { text: input.get("plan").string(), verdict: Verdict::Proposed };
            (Some(Kind::Plan(plan)), None)
        }
        // In brief mode and through a channel, these are all that the user reads.
        name if matches!(name, "SendUserMessage" | "Brief") || name.ends_with("__reply") => {
            let words = input.pick(["message", "text"]).into_iter().find_map(Json::text);
            let reply = words.map(|words| Kind::Reply(spans::without_injected(&words)));
            (reply, Some(Effect::Delivery(display_name(name))))
        }
        "Bash" | "PowerShell" => {
            let [description, command] = input.pick(["description", "command"]);
            let intent = Intent::may_be_in(command.raw())
                .then(|| Intent::of_command(&command.string(), &cwd.string()));
            let subject = Subject::shell(command.string(), description.text());
            (Some(tool(subject)), intent.flatten().map(Effect::Git))
        }
        name if edits::TOOLS.contains(&name) => {
            let edit = edits::requested(input);
            let file = Edit { path: edit.path.clone(), ..Edit::default() };
            let kind = (!file.path.is_empty()).then(|| tool(Subject::Edits(vec![file])));
            (kind, Some(Effect::Edit(edit)))
        }
        name => (None, Intent::of_tool(name).map(Effect::Git)),
    };
    let kind = kind.unwrap_or_else(|| tool(subject(&name, input).unwrap_or_default()));
    Call { id: call_id(block.id), kind, effect: effect.map(Box::new) }
}

/// `mcp__github__create_issue` reads better as `github: create_issue`.
fn display_name(name: &str) -> String {
    match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
        Some((server, tool)) => format!("{server}: {tool}"),
        None => name.to_owned(),
    }
}

fn subject(name: &str, input: Json<'_>) -> Option<Subject> {
    let first = |keys: &[&str]| input.first_text(keys);
    let joined = |keys: &[&str], separator: &str| {
        let values: Vec<_> = keys.iter().filter_map(|key| input.get(key).text()).collect();
        Some(values.join(separator)).filter(|text| !text.is_empty())
    };
    let path = || first(&["file_path", "notebook_path", "path"]);
    match name {
        "Read" | "NotebookRead" | "LS" => path().map(Subject::Path),
        "Grep" | "Glob" => first(&["pattern"]).map(Subject::Code),
        "Agent" | "Task" => first(&["description", "subagent_type"]).map(Subject::Words),
        "Skill" => {
            joined(&["skill", "args"], " ").or_else(|| first(&["command"])).map(Subject::Code)
        }
        "TodoWrite" => Some(values::progress(input.get("todos"), "content")),
        "TaskUpdate" => joined(&["taskId", "subject", "status", "owner"], " · ")
            .map(|text| Subject::Words(format!("Task {text}"))),
        "SendMessage" => {
            let addressee = if input.get("to").is_present() { "to" } else { "recipient" };
            joined(&[addressee, "summary"], ": ").map(Subject::Words)
        }
        "BashOutput" | "KillBash" | "KillShell" | "TaskOutput" | "TaskStop" | "TaskGet" => {
            first(&["bash_id", "shell_id", "task_id", "taskId"]).map(Subject::Code)
        }
        "CronCreate" | "ScheduleWakeup" | "ProposeGoal" | "PushNotification" => {
            first(&["reason", "prompt", "condition", "message"]).map(Subject::Words)
        }
        "ReportFindings" => {
            input.get("findings").items().first()?.get("summary").text().map(Subject::Words)
        }
        "WebFetch" => first(&["url"]).map(Subject::Code),
        // Known or not, a tool usually has one of these.
        _ => first(&["subject", "description", "title", "query", "question", "summary"])
            .map(Subject::Words)
            .or_else(|| path().map(Subject::Path))
            .or_else(|| first(&["url", "uri", "command", "pattern", "name"]).map(Subject::Code)),
    }
}

fn questions(input: Json<'_>) -> Option<Kind> {
    let questions: Vec<_> =
        input.get("questions").items().into_iter().filter_map(values::question).collect();
    (!questions.is_empty()).then_some(Kind::Questions(questions))
}
