//! Codex's commands, patches and subagents as tool calls.

use crate::session::{Edit, Kind, Lines, Plan, Question, Status, Subject, ToolCall, Verdict};
use crate::source::json::{Cursor, Json};
use crate::source::values::{self, Announced, Intent};

const SHELL: &str = "Shell";
pub const PATCH: &str = "Patch";
pub const AGENT: &str = "Agent";
pub const SCRIPT: &str = "Script";
const PATCH_START: &str = "*** Begin Patch";

pub struct Call {
    pub id: String,
    pub tool: ToolCall,
    pub intent: Intent,
    /// A code-mode script, whose deeds come as items with unrelated ids.
    pub is_script: bool,
    /// What the call asks the user, each with the id that its answer will carry.
    pub questions: Vec<(String, Question)>,
}

pub struct Output {
    pub call_id: String,
    pub status: Status,
    pub announced: Announced,
    /// The user's answers, by question id.
    pub answers: Vec<(String, String)>,
}

impl Call {
    fn new(item: Json<'_>, tool: ToolCall) -> Self {
        let [call_id, id] = item.pick(["call_id", "id"]);
        let intent = match &tool.subject {
            Subject::Code(command) => Intent::of(command.as_bytes()),
            _ => Intent::default(),
        };
        let id = call_id.text().unwrap_or_else(|| id.string());
        Self { id, tool, intent, is_script: false, questions: Vec::new() }
    }
}

pub fn call(item: Json<'_>) -> Call {
    let [kind, name, arguments, input, action] =
        item.pick(["type", "name", "arguments", "input", "action"]);
    let (name, arguments, input) = (name.string(), arguments.bytes(), input.string());
    let arguments = if action.is_object() { action } else { Json::parse(&arguments) };
    let first = |keys: &[&str]| keys.iter().find_map(|key| arguments.get(key).text());
    let words = |keys: &[&str]| first(keys).map(Subject::Words).unwrap_or_default();
    let tool = match &*name {
        "" if kind.is("web_search_call") => ToolCall::new("WebSearch", words(&["query", "url"])),
        "" | "exec_command" | "shell" | "shell_command" => {
            shell(first(&["cmd"]).unwrap_or_else(|| command_line(arguments.get("command"))))
        }
        "apply_patch" => patch(&first(&["input"]).unwrap_or(input)),
        "exec" => script(&input),
        "spawn_agent" => ToolCall::new(AGENT, words(&["task_name", "agent_type"])),
        "update_plan" => ToolCall::new(&name, values::progress(arguments.get("plan"), "step")),
        _ => {
            let name = name.strip_prefix("mcp__").unwrap_or(&name).replacen("__", ": ", 1);
            ToolCall::new(name, words(&["description", "query", "title", "path", "url"]))
        }
    };
    let question = |json: &Json<'_>| Some((json.get("id").string(), values::question(*json)?));
    let questions = arguments.get("questions").items().iter().filter_map(question).collect();
    Call { is_script: name == "exec", questions, ..Call::new(item, tool) }
}

pub fn output(item: Json<'_>) -> Output {
    let [call_id, output] = item.pick(["call_id", "output"]);
    let text = output.prose();
    let [inner, metadata, answers] =
        Json::parse(text.as_bytes()).pick(["output", "metadata", "answers"]);
    let head: Vec<_> = text.lines().take(6).collect();
    let exit_code = head.iter().find_map(|line| {
        line.strip_prefix("Process exited with code ").or(line.strip_prefix("Exit code: "))
    });
    let status = if head.iter().take(1).any(|line| line.contains("rejected by user")) {
        Status::Refused
    } else if ["Script failed", "apply_patch verification failed", "failed in sandbox"]
        .iter()
        .any(|s| text.starts_with(s))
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
    Output {
        call_id: call_id.string(),
        status,
        announced: Announced::in_output(if inner.is_present() { inner } else { output }),
        answers: answers.entries().into_iter().map(answer).collect(),
    }
}

fn is_failure(exit_code: Json<'_>) -> bool {
    exit_code.is_present() && exit_code.number() != Some(0)
}

fn status(item: Json<'_>) -> Status {
    let [status, exit_code, success] = item.pick(["status", "exit_code", "success"]);
    if status.is("declined") {
        Status::Refused
    } else if status.is("failed") || is_failure(exit_code) || success.raw() == b"false" {
        Status::Failed
    } else {
        Status::Done
    }
}

pub fn command_execution(item: Json<'_>) -> Call {
    let [command, output] = item.pick(["command", "aggregated_output"]);
    let mut call =
        Call::new(item, ToolCall { status: status(item), ..shell(command_line(command)) });
    Announced::in_output(output).credit(&mut call.tool, call.intent);
    call
}

pub fn file_change(item: Json<'_>) -> Call {
    let edit = |(path, change): (String, Json<'_>)| {
        let [kind, diff, content] = change.pick(["type", "unified_diff", "content"]);
        let whole = content.line_count();
        let mut lines = match &*kind.bytes() {
            b"delete" => Lines { added: 0, removed: whole },
            _ => Lines { added: whole, removed: 0 },
        };
        for line in diff.string().lines().skip_while(|line| !line.starts_with("@@")) {
            values::count_line(&mut lines, line.as_bytes().first());
        }
        Edit { path, lines, ..Edit::default() }
    };
    let mut edits: Vec<_> = item.get("changes").entries().into_iter().map(edit).collect();
    // Codex writes them from a hash map.
    edits.sort_by(|a, b| a.path.cmp(&b.path));
    Call::new(
        item,
        ToolCall { status: status(item), ..ToolCall::new(PATCH, Subject::Edits(edits)) },
    )
}

pub fn other_item(kind: &[u8], item: Json<'_>) -> Option<Call> {
    let field = |key| item.get(key).string();
    let tool = match kind {
        b"SubAgentActivity" if item.get("kind").is("started") => {
            ToolCall::new(AGENT, Subject::Words(task_name(item.get("agent_path"))))
        }
        b"WebSearch" => ToolCall::new("WebSearch", Subject::Words(field("query"))),
        b"McpToolCall" => {
            ToolCall::new(format!("{}: {}", field("server"), field("tool")), Subject::None)
        }
        b"ImageView" => ToolCall::new("view_image", Subject::Path(field("path"))),
        b"HookPrompt" => ToolCall::new("Hook", Subject::None),
        _ => return None,
    };
    Some(Call::new(item, ToolCall { status: status(item), ..tool }))
}

pub fn plan(item: Json<'_>) -> Option<Kind> {
    Some(Kind::Plan(Plan { text: item.get("text").text()?, verdict: Verdict::Proposed }))
}

/// The last part of an agent's path, such as `/root/count_lines`.
pub fn task_name(path: Json<'_>) -> String {
    path.string().rsplit('/').next().unwrap_or_default().to_owned()
}

/// The text of `["bash", "-lc", text]`, or else all the words.
pub fn command_line(command: Json<'_>) -> String {
    let words: Vec<_> = command.items().iter().map(|word| word.string()).collect();
    match &words[..] {
        [] => command.string(),
        [_, .., flag, text] if matches!(&**flag, "-lc" | "-c" | "-Command") => text.clone(),
        _ => words.join(" "),
    }
}

fn shell(command: String) -> ToolCall {
    if ["apply_patch", "applypatch"].iter().any(|name| command.starts_with(name))
        && command.contains(PATCH_START)
    {
        patch(&command)
    } else {
        ToolCall::new(SHELL, Subject::Code(command))
    }
}

fn patch(text: &str) -> ToolCall {
    let mut edits: Vec<Edit> = Vec::new();
    for line in text.lines() {
        if let Some((_, path)) =
            line.strip_prefix("*** ").and_then(|rest| rest.split_once(" File: "))
        {
            edits.push(Edit { path: path.to_owned(), ..Edit::default() });
        } else if let Some(edit) = edits.last_mut() {
            values::count_line(&mut edit.lines, line.as_bytes().first());
        }
    }
    ToolCall::new(PATCH, Subject::Edits(edits))
}

/// What a code-mode script set out to do, for when it left no item.
fn script(code: &str) -> ToolCall {
    let string_at = |text: &str| Cursor::new(text.as_bytes()).value().ok()?.text();
    let command = || {
        let (_, rest) = code.split_once("exec_command(")?.1.split_once("cmd")?;
        string_at(rest.split_once(':')?.1)
    };
    match code.find(PATCH_START) {
        Some(at) => {
            let quoted = at.checked_sub(1).and_then(|quote| string_at(code.get(quote..)?));
            patch(quoted.as_deref().unwrap_or(&code[at..]))
        }
        None => {
            command().map_or_else(|| ToolCall::new(SCRIPT, Subject::Code(code.to_owned())), shell)
        }
    }
}
