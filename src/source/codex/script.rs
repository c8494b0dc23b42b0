//! Guesses a script's main action from its code, to be shown if Codex records none of its actions.
//!
//! In Codex's code mode, the model writes JavaScript that calls tools, as in
//! `await tools.exec_command({cmd: "ls"})`.

use super::patch;
use super::tools::{self, CodexCall, SCRIPT, SEARCH};
use crate::session::{Subject, ToolCall};
use crate::source::json::{Cursor, Json};

pub fn read(item: Json<'_>, code: &str) -> CodexCall {
    let mut call = CodexCall::new(item, main_action(code));
    call.is_script = true;
    call.only_waits = only_waits(code);
    call.folder = argument(code, "exec_command(", "workdir").text();
    call
}

fn main_action(code: &str) -> ToolCall {
    if let Some(start) = code.find(patch::START) {
        // The patch is either a quoted string with escapes, or a template literal without.
        let from_quote = start.checked_sub(1).and_then(|quote| code.get(quote..));
        let quoted = value_at_start(from_quote.unwrap_or_default()).text();
        return tools::patch_call(quoted.as_deref().unwrap_or(&code[start..]));
    }
    if let Some(command) = argument(code, "exec_command(", "cmd").text() {
        return tools::shell_call(command);
    }
    for key in ["{\"q\"", "{q"] {
        if let Some(query) = argument(code, "web__run(", key).text() {
            return ToolCall::new(SEARCH, Subject::Words(query));
        }
    }
    ToolCall::new(SCRIPT, Subject::Code(code.to_owned()))
}

/// Tells whether the script does nothing but poll running commands.
fn only_waits(code: &str) -> bool {
    let calls = code.matches("tools.").count();
    let polls = code.matches("tools.write_stdin(").count();
    calls > 0 && calls == polls && argument(code, "write_stdin(", "chars").bytes().is_empty()
}

/// Returns the value under `key` in the first call of `function`, if it is written as JSON.
fn argument<'a>(code: &'a str, function: &str, key: &str) -> Json<'a> {
    if let Some((_, arguments)) = code.split_once(function)
        && let Some((_, after_key)) = arguments.split_once(key)
        && let Some((_, value)) = after_key.split_once(':')
    {
        return value_at_start(value);
    }
    Json::default()
}

fn value_at_start(text: &str) -> Json<'_> {
    Cursor::new(text.as_bytes()).value().unwrap_or_default()
}
