//! Translates Codex's commands, patches and subagents into the tool calls that a note shows.
//!
//! Codex can record an action twice: as the call that the model made, and as an item, which is how
//! the screen showed the finished action. A script is a call whose JavaScript calls other tools. A
//! call's subject is what the note shows after the tool's name, such as a command or a path.

use super::{patch, script};
use crate::session::{Question, SessionId, Status, Subject, ToolCall};
use crate::source::builder::{CallId, Effect, ProcessId};
use crate::source::json::Json;
use crate::source::shell::ShellIntent;
use crate::source::{diff, values};

// These five are the tool names that a note shows.
const SHELL: &str = "Shell";
pub const SEARCH: &str = "WebSearch";
pub const PATCH: &str = "Patch";
pub const AGENT: &str = "Agent";
pub const SCRIPT: &str = "Script";

/// The tools that send a further task or message to a subagent that has already been started.
pub const FOLLOW_UP_TOOLS: [&str; 3] = ["followup_task", "send_message", "send_input"];
/// The MCP server through which Codex reaches every connected app, such as GitHub. The app's name
/// is a suffix of the server's name or a prefix of the tool's, as in `github.fetch_pr`.
const APPS_SERVER: &str = "codex_apps";

/// Either record of an action: the model's call, or the item for the finished action.
#[derive(Default)]
pub struct CodexCall {
    /// A hash of the record's `call_id`, or else of its `id`. It is `None` if the record has
    /// neither.
    pub id: Option<CallId>,
    pub tool: ToolCall,
    /// The working directory of a command, if the record gives one. Otherwise the turn's applies.
    pub folder: Option<String>,
    /// What the finished action printed. It is empty unless [`Self::needs_output`] is true.
    pub output: String,
    /// The call runs a script. Each action of the script gets an item, whose id is not the call's.
    pub is_script: bool,
    /// The running command that this call writes to or waits for.
    pub process: Option<ProcessId>,
    /// The call only waits for a running command, so the note does not show it.
    pub only_waits: bool,
    /// The subagent that the call started.
    pub subagent: Option<SessionId>,
    /// The questions that the call asks the user, each after the id that its answer will carry.
    pub questions: Vec<(String, Question)>,
}

impl CodexCall {
    pub fn new(item: Json<'_>, tool: ToolCall) -> Self {
        let id = item.first_text(&["call_id", "id"]);
        Self { id: id.map(|id| CallId::of(id.as_bytes())), tool, ..Self::default() }
    }

    /// Returns what the call sets out to do, such as make a commit or poll a running command. `cwd`
    /// is the turn's working directory. A script's code is examined as if it were a shell command.
    pub fn effect(&self, cwd: &str) -> Effect {
        if let Some(process) = self.process {
            return Effect::Poll(process);
        }
        match &self.tool.subject {
            Subject::Code(command) => Effect::command(ShellIntent::of_command(
                command,
                self.folder.as_deref().unwrap_or(cwd),
            )),
            _ => Effect::of_tool(&self.tool.name),
        }
    }

    /// Tells whether the call's output may show a commit, a pull request or a credential.
    pub fn needs_output(&self) -> bool {
        match &self.tool.subject {
            Subject::Code(command) => ShellIntent::command_needs_output(command),
            _ => self.effect("").needs_output(),
        }
    }
}

/// Reads a call as the model made it.
pub fn read_call(item: Json<'_>) -> CodexCall {
    let [kind, name, namespace, arguments, input, action] =
        item.pick(["type", "name", "namespace", "arguments", "input", "action"]);
    let name = name.string();
    let namespace = namespace.string();
    let encoded_arguments = arguments.bytes();
    let arguments = if action.is_object() { action } else { Json::parse(&encoded_arguments) };

    let tool = match name.as_str() {
        name if let Some(server) = namespace.strip_prefix("mcp__") => {
            mcp_tool(server, name, arguments)
        }
        name if let Some(qualified) = name.strip_prefix("mcp__")
            && let Some((server, tool)) = qualified.rsplit_once("__") =>
        {
            mcp_tool(server, tool, arguments)
        }
        // Codex's built-in web search and its built-in shell are recorded with no name.
        "" if kind.is("web_search_call") => {
            ToolCall::new(SEARCH, words_subject(arguments, &["query", "url"]))
        }
        "" | "exec_command" | "shell" | "shell_command" => {
            let [text, list] = arguments.pick(["cmd", "command"]);
            shell_call(text.text().unwrap_or_else(|| command_line(list)))
        }
        "apply_patch" => {
            patch_call(&arguments.get("input").text().unwrap_or_else(|| input.string()))
        }
        "exec" => return script::read(item, &input.string()),
        "spawn_agent" => {
            ToolCall::new(AGENT, words_subject(arguments, &["task_name", "agent_type"]))
        }
        name if FOLLOW_UP_TOOLS.contains(&name) => {
            ToolCall::new(name, Subject::Words(task_name(arguments.get("target"))))
        }
        "update_plan" => ToolCall::new(&name, values::progress(arguments.get("plan"), "step")),
        _ => ToolCall::new(&name, default_subject(arguments)),
    };

    let [questions, folder, process, typed, cell] =
        arguments.pick(["questions", "workdir", "session_id", "chars", "cell_id"]);
    let mut call = CodexCall::new(item, tool);
    call.folder = folder.text();
    call.only_waits = name == "wait" && cell.is_present();
    if name == "write_stdin"
        && let Some(number) = process.number()
    {
        call.process = Some(ProcessId::of(&number.to_string()));
        call.only_waits = typed.bytes().is_empty();
    }
    for json in questions.items() {
        if let Some(question) = values::question(json) {
            call.questions.push((json.get("id").string(), question));
        }
    }
    call
}

/// Returns the text under the first of `keys` that has any in `arguments`, as a subject in plain
/// words.
fn words_subject(arguments: Json<'_>, keys: &[&str]) -> Subject {
    arguments.first_text(keys).map(Subject::Words).unwrap_or_default()
}

/// Returns the subject for a tool that has no rule of its own.
fn default_subject(arguments: Json<'_>) -> Subject {
    words_subject(arguments, &["description", "query", "title", "path", "url", "objective"])
}

/// Returns a call of an MCP tool, named as in `github: fetch_pr`. For a connected app, the app's
/// name replaces the server's.
fn mcp_tool(server: &str, tool: &str, arguments: Json<'_>) -> ToolCall {
    let (server, tool) = match server.trim_end_matches('_').strip_prefix(APPS_SERVER) {
        Some("") => tool.split_once('.').unwrap_or((APPS_SERVER, tool)),
        Some(app) => (app, tool),
        None => (server, tool),
    };
    let name = format!("{}: {}", server.trim_matches('_'), tool.trim_start_matches('_'));
    ToolCall::new(name, default_subject(arguments))
}

pub fn is_failure(exit_code: Json<'_>) -> bool {
    exit_code.is_present() && exit_code.number() != Some(0)
}

/// Returns `tool` as a call with the item's id, marked as refused or failed if the item says so.
fn finished_call(item: Json<'_>, mut tool: ToolCall) -> CodexCall {
    let [status, exit_code, success] = item.pick(["status", "exit_code", "success"]);
    if status.is("declined") {
        tool.status = Status::Refused;
    } else if status.is("failed") || is_failure(exit_code) || success.raw() == b"false" {
        tool.status = Status::Failed;
    }
    CodexCall::new(item, tool)
}

/// Reads the item of a finished shell command.
pub fn command_execution(item: Json<'_>) -> CodexCall {
    let [command, folder, output] = item.pick(["command", "cwd", "aggregated_output"]);
    let mut call = finished_call(item, shell_call(command_line(command)));
    call.folder = folder.text().map(path_from_url);
    if call.needs_output() {
        call.output = output.string();
    }
    call
}

/// Returns a folder's path. Newer versions of Codex record a `file://` URL, and older ones a path.
fn path_from_url(url: String) -> String {
    match url.strip_prefix("file://") {
        Some(path) => percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned(),
        None => url,
    }
}

/// Reads the item of a patch.
pub fn file_change(item: Json<'_>) -> CodexCall {
    let edits = patch::applied_edits(item.get("changes"));
    finished_call(item, ToolCall::new(PATCH, Subject::Edits(edits)))
}

/// Reads a finished call of an MCP tool. `invocation` is the part of the item that names the tool.
pub fn mcp_call(item: Json<'_>, invocation: Json<'_>) -> CodexCall {
    let [server, tool, arguments] = invocation.pick(["server", "tool", "arguments"]);
    let mut tool = mcp_tool(&server.string(), &tool.string(), arguments);
    let [result, error] = item.pick(["result", "error"]);
    let [ok, err, is_error] = result.pick(["Ok", "Err", "isError"]);
    if error.is_present() || err.is_present() || is_error.is_true() || ok.get("isError").is_true() {
        tool.status = Status::Failed;
    }
    let mut call = finished_call(item, tool);
    if call.needs_output() && call.tool.status == Status::Done {
        call.output = String::from_utf8_lossy(result.raw()).into_owned();
    }
    call
}

/// Reads the item of a web search.
pub fn web_search(item: Json<'_>) -> CodexCall {
    finished_call(item, ToolCall::new(SEARCH, Subject::Words(item.get("query").string())))
}

/// Reads an item that is neither a message, a command nor a patch. `kind` is the item's `type`.
/// Returns `None` for a kind that a note does not show.
pub fn other_item(kind: &[u8], item: Json<'_>) -> Option<CodexCall> {
    match kind {
        b"SubAgentActivity" if item.get("kind").is("started") => {
            let task = Subject::Words(task_name(item.get("agent_path")));
            let mut call = finished_call(item, ToolCall::new(AGENT, task));
            call.subagent = SessionId::from_uuid(&item.get("agent_thread_id").string());
            Some(call)
        }
        b"WebSearch" => Some(web_search(item)),
        b"Extension" if item.get("kind").is("web.search") => Some(web_search(item)),
        b"McpToolCall" => Some(mcp_call(item, item)),
        b"ImageView" => {
            let image = Subject::Path(item.get("path").string());
            Some(finished_call(item, ToolCall::new("view_image", image)))
        }
        b"HookPrompt" => Some(finished_call(item, ToolCall::new("Hook", Subject::None))),
        _ => None,
    }
}

/// Returns a subagent's name from its path: `/root/count_lines` gives `count_lines`.
pub fn task_name(path: Json<'_>) -> String {
    path.string().rsplit('/').next().unwrap_or_default().to_owned()
}

/// Returns a command as one string. A list such as `["bash", "-lc", text]` gives `text`, any other
/// list is joined with spaces, and a string is returned as it is.
pub fn command_line(command: Json<'_>) -> String {
    let words: Vec<_> = command.items().into_iter().map(Json::string).collect();
    match &words[..] {
        [] => command.string(),
        [_, .., flag, text] if matches!(flag.as_str(), "-lc" | "-c" | "-Command") => text.clone(),
        _ => words.join(" "),
    }
}

/// Returns a shell call, or a patch call if the command passes a patch to `apply_patch`.
pub fn shell_call(command: String) -> ToolCall {
    let applies_patch = command.starts_with("apply_patch") || command.starts_with("applypatch");
    if applies_patch && command.contains(patch::START) {
        patch_call(&command)
    } else {
        ToolCall::new(SHELL, Subject::Code(command))
    }
}

pub fn patch_call(text: &str) -> ToolCall {
    ToolCall::new(PATCH, Subject::Edits(diff::of_patch(text)))
}
