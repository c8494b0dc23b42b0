//! Reads the calls of Pi's tools, and their results.
//!
//! A call's effect is what it sets out to do, such as edit a file or make a commit. Its subject is
//! what the note shows after the tool's name, such as a command or a path.

use foldhash::HashSet;

use crate::session::{Edit, Kind, Status, Subject, ToolCall};
use crate::source::builder::{CallId, Changes, Effect, ResultDetails, ToolResult, ToolUse};
use crate::source::diff::{self, Diff};
use crate::source::json::Json;
use crate::source::shell::ShellIntent;
use crate::source::values;

pub const EDIT_TOOLS: [&str; 2] = ["edit", "write"];
const SHELL_TOOLS: [&str; 2] = ["bash", "powershell"];

/// A parsed tool call. Its effect is worked out later, once the working directory is known.
pub struct PiCall {
    /// The id that pairs the call with its result, or `None` if the transcript gives none.
    id: Option<CallId>,
    tool: ToolCall,
    /// The change that an `edit` or `write` call asks for.
    edit: Option<Box<Edit>>,
}

/// A call that was made by another tool and not by the model, with its result. For example, the
/// `codemode` tool runs a script that calls other tools.
pub struct NestedCall {
    pub call: PiCall,
    pub result: ToolResult,
}

impl PiCall {
    pub fn read(json: Json<'_>) -> Self {
        let [id, name, arguments] = json.pick(["id", "name", "arguments"]);
        let name = name.string();
        let mut edit = None;
        let subject = match name.as_str() {
            name if SHELL_TOOLS.contains(&name) => Subject::Code(arguments.get("command").string()),
            name if EDIT_TOOLS.contains(&name)
                && let Some(path) = path(arguments) =>
            {
                edit = Some(Box::new(requested_edit(path.clone(), arguments)));
                Subject::Edits(vec![Edit::of_file(path)])
            }
            _ => subject(arguments),
        };
        // A call counts as interrupted until its result comes, because a call gets no result if the
        // model's message was cut short.
        let mut tool = ToolCall::new(values::tool_name(&name), subject);
        tool.status = Status::Interrupted;
        Self { id: CallId::read(id), tool, edit }
    }

    pub fn id(&self) -> Option<CallId> {
        self.id
    }

    /// Tells whether the call's output may show a commit, a pull request or a credential.
    pub fn needs_output(&self) -> bool {
        match self.command() {
            Some(command) => ShellIntent::command_needs_output(command),
            None => self.other_effect().needs_output(),
        }
    }

    /// Converts the call for the session builder, and works out its effect. `cwd` is the session's
    /// working directory, in which Pi starts every shell command.
    pub fn into_tool_use(mut self, cwd: &str) -> ToolUse {
        let effect = if let Some(edit) = self.edit.take() {
            Effect::Edit(edit)
        } else if let Some(command) = self.command() {
            Effect::command(ShellIntent::of_command(command, cwd))
        } else {
            self.other_effect()
        };
        ToolUse { id: self.id, shown_as: Some(Kind::tool(self.tool)), effect }
    }

    /// Returns the effect of a call that is neither an edit nor a command.
    fn other_effect(&self) -> Effect {
        match &self.tool.subject {
            Subject::Path(path) if self.tool.name == "read" => Effect::of_reading(path),
            _ => Effect::of_tool(&self.tool.name),
        }
    }

    /// Returns the command line, if the call runs a shell command.
    fn command(&self) -> Option<&str> {
        match &self.tool.subject {
            Subject::Code(command) if SHELL_TOOLS.contains(&self.tool.name.as_str()) => {
                Some(command)
            }
            _ => None,
        }
    }
}

/// Returns the path argument without a leading `@`. Models copy the `@` from the user's prompt, and
/// Pi ignores it.
fn path(arguments: Json<'_>) -> Option<String> {
    let path = arguments.first_text(&["path", "file_path"])?;
    Some(path.strip_prefix('@').unwrap_or(&path).to_owned())
}

/// Chooses the most descriptive argument as the subject of a call.
fn subject(arguments: Json<'_>) -> Subject {
    let prose_keys = ["description", "title", "query", "question", "task"];
    if let Some(words) = arguments.first_text(&prose_keys) {
        Subject::Words(words)
    } else if let Some(code) = arguments.first_text(&["pattern", "url", "command", "code"]) {
        Subject::Code(code)
    } else {
        path(arguments).map(Subject::Path).unwrap_or_default()
    }
}

/// Returns the change that a `write` or `edit` call asks for. `write` gives the file's whole
/// `content`. `edit` gives either a list of replacements under `edits`, which some models encode as
/// a JSON string, or a single `oldText` and `newText` directly in its arguments.
fn requested_edit(path: String, arguments: Json<'_>) -> Edit {
    let [content, list] = arguments.pick(["content", "edits"]);
    let encoded = list.bytes();
    let mut replacements =
        if list.is_array() { list.items() } else { Json::parse(&encoded).items() };
    replacements.push(arguments);

    let mut diff = Diff::of_file(path);
    diff.replace("", &content.string());
    for replacement in replacements {
        let [old, new] = replacement.pick(["oldText", "newText"]);
        diff.replace(&old.string(), &new.string());
    }
    diff.finish().pop().unwrap_or_default()
}

/// Reads a `toolResult` message. The output's text is kept only if the message has a call id that
/// is missing from `output_is_unneeded`. An id that is in that set is removed from it.
pub fn read_result(
    message: Json<'_>,
    output_is_unneeded: &mut HashSet<CallId>,
) -> (ToolResult, Vec<NestedCall>) {
    let [call, content, is_error, details, nested] =
        message.pick(["toolCallId", "content", "isError", "details", "nestedCalls"]);
    let call = CallId::read(call);
    let mut changes = Changes::default();
    if call.is_some_and(|call| !output_is_unneeded.remove(&call)) {
        changes.output = content.prose();
    }
    changes.applied = diff::of_unified(&details.get("patch").string());

    let mut status = Status::Done;
    if is_error.is_true() {
        // Only the last line of the text says what went wrong.
        let text = content.prose();
        let last_line = text.lines().next_back().unwrap_or_default();
        changes.exited_badly = last_line.starts_with("Command exited with code");
        status = match last_line {
            "Command aborted" | "Operation aborted" => Status::Interrupted,
            "Tool execution was blocked" => Status::Refused,
            _ => Status::Failed,
        };
    }
    let details = ResultDetails { changes, ..ResultDetails::default() };
    (ToolResult::new(call, status, details), nested_calls(nested, content))
}

/// Reads the calls that a tool made. Pi records no output for them, so the outer call's output is
/// given to the last nested call whose output may show a commit, a pull request or a credential.
fn nested_calls(nested: Json<'_>, outer_output: Json<'_>) -> Vec<NestedCall> {
    let mut calls = Vec::new();
    for json in nested.get("calls").items() {
        let call = PiCall::read(json);
        let status = if json.get("status").is("ok") { Status::Done } else { Status::Failed };
        let result = ToolResult::new(call.id, status, ResultDetails::default());
        calls.push(NestedCall { call, result });
    }
    if let Some(last) = calls.iter_mut().rfind(|nested| nested.call.needs_output()) {
        last.result.details_mut().changes.output = outer_output.prose();
    }
    calls
}
