//! Guesses a script's main action from its code. The note shows that guess if Codex records none of
//! the script's actions.
//!
//! A script is JavaScript that the model writes, in Codex's code mode, in order to call tools, as
//! in `await tools.exec_command({cmd: "ls"})`.

use super::patch;
use super::tools::{self, CodexCall, SCRIPT, SEARCH};
use crate::session::{Subject, ToolCall};
use crate::source::json::{Cursor, Json};

/// Reads a tool call that runs a script. `item` is the call's JSON, and `code` is its JavaScript.
pub fn read(item: Json<'_>, code: &str) -> CodexCall {
    let mut call = CodexCall::new(item, main_action(code));
    call.is_script = true;
    call.only_waits = only_waits(code);
    call.folder = argument(code, "exec_command(", "workdir").text();
    call
}

/// Returns the script's first patch, or else its first shell command, or else its first web search.
/// A command or a query counts only if it is a JSON string, and later ones are not tried. If none
/// is found, the call is shown as a script with its whole code.
fn main_action(code: &str) -> ToolCall {
    if let Some(start) = code.find(patch::START) {
        // The patch is either in a double-quoted string, whose escapes must be decoded, or in a
        // template literal, which is taken as it stands.
        let from_quote = start.checked_sub(1).and_then(|quote| code.get(quote..));
        let quoted = value_at_start(from_quote.unwrap_or_default()).text();
        return tools::patch_call(quoted.as_deref().unwrap_or(&code[start..]));
    }
    if let Some(command) = argument(code, "exec_command(", "cmd").text() {
        return tools::shell_call(command);
    }
    // A search's query is under the key `q`, which may be written with or without quotes.
    for key in ["{\"q\"", "{q"] {
        if let Some(query) = argument(code, "web__run(", key).text() {
            return ToolCall::new(SEARCH, Subject::Words(query));
        }
    }
    ToolCall::new(SCRIPT, Subject::Code(code.to_owned()))
}

/// Guesses whether the script only waits for running commands, which it does by calling
/// `write_stdin` with no `chars` to write. Every `tools.` in the code must start such a call, but
/// only the first `chars` is read, and it counts as empty unless it is a JSON string. So a script
/// that waits and then writes, or that writes `'y'` or a variable, also gives true.
fn only_waits(code: &str) -> bool {
    let calls = code.matches("tools.").count();
    let polls = code.matches("tools.write_stdin(").count();
    calls > 0 && calls == polls && argument(code, "write_stdin(", "chars").bytes().is_empty()
}

/// Returns the value after the first `key` that follows `call_start`, such as `exec_command(`, in
/// the code. The result is an absent value if there is no such key, or its value is not valid JSON.
/// This is a plain text search, so the key may belong to a later call or be part of a string.
fn argument<'a>(code: &'a str, call_start: &str, key: &str) -> Json<'a> {
    if let Some((_, arguments)) = code.split_once(call_start)
        && let Some((_, after_key)) = arguments.split_once(key)
        && let Some((_, value)) = after_key.split_once(':')
    {
        return value_at_start(value);
    }
    Json::default()
}

/// Parses the JSON value that `text` starts with, and ignores the rest of the text.
fn value_at_start(text: &str) -> Json<'_> {
    Cursor::new(text.as_bytes()).value().unwrap_or_default()
}
