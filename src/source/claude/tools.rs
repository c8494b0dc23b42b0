//! What to show of each tool's input.

use xxhash_rust::xxh3::xxh3_64;

use super::fields::Block;
use crate::session::{Edit, Kind, Plan, Subject, ToolCall, Verdict};
use crate::source::json::Json;
use crate::source::values::{self, Intent};

pub const EDIT_TOOLS: [&str; 4] = ["Edit", "MultiEdit", "Write", "NotebookEdit"];

pub struct Call {
    pub id: Option<u64>,
    pub kind: Kind,
    pub intent: Intent,
}

pub fn call_id(id: Json<'_>) -> Option<u64> {
    id.is_present().then(|| hash_id(&id.bytes()))
}

/// What a call is known by, to its result and to a later notice alike.
pub fn hash_id(id: &[u8]) -> u64 {
    xxh3_64(id)
}

pub fn is_subagent(call: &ToolCall) -> bool {
    matches!(&*call.name, "Agent" | "Task")
}

pub fn call(block: &Block<'_>) -> Call {
    let (name, input) = (block.name.string(), block.input);
    let mut intent = Intent::default();
    let kind = match &*name {
        "AskUserQuestion" => questions(input),
        "ExitPlanMode" | "exit_plan_mode" => {
            Some(Kind::Plan(Plan { text: input.get("plan").string(), verdict: Verdict::Proposed }))
        }
        "Bash" | "PowerShell" => {
            let [description, command] = input.pick(["description", "command"]);
            intent = Intent::of(command.raw());
            let subject =
                description.text().map_or_else(|| Subject::Code(command.string()), Subject::Words);
            Some(Kind::Tool(Box::new(ToolCall::new(&name, subject))))
        }
        _ => {
            intent.pull_request =
                name.ends_with("create_pull_request") || name.ends_with("create_merge_request");
            None
        }
    };
    let kind = kind.unwrap_or_else(|| {
        let subject = subject(&name, input).unwrap_or_default();
        Kind::Tool(Box::new(ToolCall::new(display_name(name), subject)))
    });
    Call { id: call_id(block.id), kind, intent }
}

/// `mcp__github__create_issue` reads better as `github: create_issue`.
fn display_name(name: String) -> String {
    match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
        Some((server, tool)) => format!("{server}: {tool}"),
        None => name,
    }
}

fn subject(name: &str, input: Json<'_>) -> Option<Subject> {
    let first = |keys: &[&str]| keys.iter().find_map(|key| input.get(key).text());
    let joined = |keys: &[&str], separator: &str| {
        let values: Vec<_> = keys.iter().filter_map(|key| input.get(key).text()).collect();
        Some(values.join(separator)).filter(|text| !text.is_empty())
    };
    let path = || first(&["file_path", "notebook_path", "path"]);
    match name {
        "Read" | "NotebookRead" | "LS" => path().map(Subject::Path),
        _ if EDIT_TOOLS.contains(&name) => {
            path().map(|path| Subject::Edits(vec![Edit { path, ..Edit::default() }]))
        }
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
