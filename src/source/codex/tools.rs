//! Codex's commands, patches and subagents as tool calls.

use super::patch;
use crate::session::{Kind, Plan, Question, SessionId, Status, Subject, ToolCall, Verdict};
use crate::source::git::Intent;
use crate::source::json::{Cursor, Json};
use crate::source::{diff, values};

const SHELL: &str = "Shell";
const SEARCH: &str = "WebSearch";
pub const PATCH: &str = "Patch";
pub const AGENT: &str = "Agent";
pub const SCRIPT: &str = "Script";
/// Calls that give more work to a subagent.
pub const FOLLOW_UPS: [&str; 3] = ["followup_task", "send_message", "send_input"];
/// The server through which Codex reaches every app. A tool's own name says which.
const APPS: &str = "codex_apps";

#[derive(Default)]
pub struct Call {
    pub id: String,
    pub tool: ToolCall,
    /// The folder that a command runs in, where that is not the turn's.
    pub folder: Option<String>,
    /// What an item printed, if that may announce a commit or a pull request.
    pub output: String,
    /// A code-mode script, whose actions come as items with unrelated ids.
    pub is_script: bool,
    /// The running command that this call writes to or waits for.
    pub process: Option<u64>,
    /// It only waits, and gets no line.
    pub is_poll: bool,
    /// The subagent that it started.
    pub thread: Option<SessionId>,
    /// What the call asks the user, each with the id that its answer will carry.
    pub questions: Vec<(String, Question)>,
}

impl Call {
    fn new(item: Json<'_>, tool: ToolCall) -> Self {
        let [call_id, id] = item.pick(["call_id", "id"]);
        Self { id: call_id.text().unwrap_or_else(|| id.string()), tool, ..Self::default() }
    }

    /// What it sets out to do with git, in a turn that runs in `cwd`.
    pub fn intent(&self, cwd: &str) -> Option<Intent> {
        match &self.tool.subject {
            Subject::Code(command) => {
                Intent::of_command(command, self.folder.as_deref().unwrap_or(cwd))
            }
            _ => Intent::of_tool(&self.tool.name),
        }
    }

    pub fn needs_output(&self) -> bool {
        self.process.is_some() || self.intent("").is_some_and(|intent| intent.needs_output())
    }
}

/// A call as the model made it.
pub fn call(item: Json<'_>) -> Call {
    let [kind, name, namespace, arguments, input, action] =
        item.pick(["type", "name", "namespace", "arguments", "input", "action"]);
    let (name, arguments, input) = (name.string(), arguments.bytes(), input.string());
    let arguments = if action.is_object() { action } else { Json::parse(&arguments) };
    let first = |keys: &[&str]| arguments.first_text(keys);
    let words = |keys: &[&str]| first(keys).map(Subject::Words).unwrap_or_default();
    let namespace = namespace.string();
    let mcp = namespace.strip_prefix("mcp__").map(|server| (server, &*name));
    let mcp = mcp.or_else(|| name.strip_prefix("mcp__")?.rsplit_once("__"));
    let tool = match &*name {
        _ if let Some((server, tool)) = mcp => mcp_tool(server, tool, arguments),
        "" if kind.is("web_search_call") => ToolCall::new(SEARCH, words(&["query", "url"])),
        "" | "exec_command" | "shell" | "shell_command" => {
            shell(first(&["cmd"]).unwrap_or_else(|| command_line(arguments.get("command"))))
        }
        "apply_patch" => patch(&first(&["input"]).unwrap_or(input)),
        "exec" => return script(item, &input),
        "spawn_agent" => ToolCall::new(AGENT, words(&["task_name", "agent_type"])),
        name if FOLLOW_UPS.contains(&name) => {
            ToolCall::new(name, Subject::Words(task_name(arguments.get("target"))))
        }
        "update_plan" => ToolCall::new(&name, values::progress(arguments.get("plan"), "step")),
        _ => ToolCall::new(&name, usual_subject(arguments)),
    };
    let [questions, folder, process, typed, cell] =
        arguments.pick(["questions", "workdir", "session_id", "chars", "cell_id"]);
    let question = |json: &Json<'_>| Some((json.get("id").string(), values::question(*json)?));
    let process = process.number().filter(|_| name == "write_stdin");
    Call {
        folder: folder.text(),
        process,
        is_poll: (process.is_some() && typed.bytes().is_empty())
            || (name == "wait" && cell.is_present()),
        questions: questions.items().iter().filter_map(question).collect(),
        ..Call::new(item, tool)
    }
}

fn usual_subject(arguments: Json<'_>) -> Subject {
    let values = arguments.pick(["description", "query", "title", "path", "url", "objective"]);
    values.into_iter().find_map(Json::text).map(Subject::Words).unwrap_or_default()
}

/// Names a tool as `github: fetch_pr`, whichever way the record spells it.
fn mcp_tool(server: &str, tool: &str, arguments: Json<'_>) -> ToolCall {
    let (server, tool) = match server.trim_end_matches('_').strip_prefix(APPS) {
        Some("") => tool.split_once('.').unwrap_or((APPS, tool)),
        Some(app) => (app, tool),
        None => (server, tool),
    };
    let name = format!("{}: {}", server.trim_matches('_'), tool.trim_start_matches('_'));
    ToolCall::new(name, usual_subject(arguments))
}

pub fn is_failure(exit_code: Json<'_>) -> bool {
    exit_code.is_present() && exit_code.number() != Some(0)
}

/// A call as the screen showed it, once it had ended.
fn finished(item: Json<'_>, tool: ToolCall) -> Call {
    let [status, exit_code, success] = item.pick(["status", "exit_code", "success"]);
    let status = if status.is("declined") {
        Status::Refused
    } else if status.is("failed") || is_failure(exit_code) || success.raw() == b"false" {
        Status::Failed
    } else {
        tool.status
    };
    Call::new(item, ToolCall { status, ..tool })
}

pub fn command_execution(item: Json<'_>) -> Call {
    let [command, folder, output] = item.pick(["command", "cwd", "aggregated_output"]);
    let folder = folder.text().map(|url| match url.strip_prefix("file://") {
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => url,
    });
    let call = Call { folder, ..finished(item, shell(command_line(command))) };
    Call { output: if call.needs_output() { output.string() } else { String::new() }, ..call }
}

pub fn file_change(item: Json<'_>) -> Call {
    finished(item, ToolCall::new(PATCH, Subject::Edits(patch::applied(item.get("changes")))))
}

/// `invocation` is the part of the item that names the tool.
pub fn mcp_call(item: Json<'_>, invocation: Json<'_>) -> Call {
    let [server, tool, arguments] = invocation.pick(["server", "tool", "arguments"]);
    let mut tool = mcp_tool(&server.string(), &tool.string(), arguments);
    let [result, error] = item.pick(["result", "error"]);
    let [ok, err, is_error] = result.pick(["Ok", "Err", "isError"]);
    if error.is_present() || err.is_present() || is_error.is_true() || ok.get("isError").is_true() {
        tool.status = Status::Failed;
    }
    let mut call = finished(item, tool);
    if call.needs_output() && call.tool.status == Status::Done {
        call.output = String::from_utf8_lossy(result.raw()).into_owned();
    }
    call
}

pub fn search(item: Json<'_>) -> Call {
    finished(item, ToolCall::new(SEARCH, Subject::Words(item.get("query").string())))
}

pub fn other_item(kind: &[u8], item: Json<'_>) -> Option<Call> {
    let tool = match kind {
        b"SubAgentActivity" if item.get("kind").is("started") => {
            let tool = ToolCall::new(AGENT, Subject::Words(task_name(item.get("agent_path"))));
            let thread = SessionId::from_uuid(&item.get("agent_thread_id").string());
            return Some(Call { thread, ..finished(item, tool) });
        }
        b"WebSearch" => return Some(search(item)),
        b"Extension" if item.get("kind").is("web.search") => return Some(search(item)),
        b"McpToolCall" => return Some(mcp_call(item, item)),
        b"ImageView" => ToolCall::new("view_image", Subject::Path(item.get("path").string())),
        b"HookPrompt" => ToolCall::new("Hook", Subject::None),
        _ => return None,
    };
    Some(finished(item, tool))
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
        && command.contains(patch::START)
    {
        patch(&command)
    } else {
        ToolCall::new(SHELL, Subject::Code(command))
    }
}

fn patch(text: &str) -> ToolCall {
    ToolCall::new(PATCH, Subject::Edits(diff::of_patch(text)))
}

/// What a code-mode script set out to do, for when it left no item.
fn script(item: Json<'_>, code: &str) -> Call {
    let value_at = |text| Cursor::new(str::as_bytes(text)).value().ok();
    let argument = |function: &str, key: &str| {
        let (_, rest) = code.split_once(function)?.1.split_once(key)?;
        value_at(rest.split_once(':')?.1)
    };
    let text = |function, key| argument(function, key)?.text();
    let tool = if let Some(at) = code.find(patch::START) {
        let quoted = at.checked_sub(1).and_then(|quote| value_at(code.get(quote..)?)?.text());
        patch(quoted.as_deref().unwrap_or(&code[at..]))
    } else if let Some(command) = text("exec_command(", "cmd") {
        shell(command)
    } else if let Some(query) = text("web__run(", "{\"q\"").or_else(|| text("web__run(", "{q")) {
        ToolCall::new(SEARCH, Subject::Words(query))
    } else {
        ToolCall::new(SCRIPT, Subject::Code(code.to_owned()))
    };
    let only_waits = code.matches("tools.").count() == code.matches("tools.write_stdin(").count()
        && code.contains("tools.")
        && argument("write_stdin(", "chars").is_none_or(|typed| typed.bytes().is_empty());
    Call {
        is_script: true,
        is_poll: only_waits,
        folder: text("exec_command(", "workdir"),
        ..Call::new(item, tool)
    }
}
