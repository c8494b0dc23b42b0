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
/// The first command or query is passed over unless it is written as a JSON string. If no action is
/// found, the call is shown as a script with its whole code.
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

/// Tells whether the script calls tools, and every call only waits for a running command. Each
/// `tools.` in the code is taken as a call.
fn only_waits(code: &str) -> bool {
    code.contains("tools.") && code.split("tools.").skip(1).all(is_wait)
}

/// Tells whether the code after a `tools.` calls `write_stdin` with no `chars`, or with an empty
/// string for them. That is how a script waits for a command's output.
fn is_wait(call: &str) -> bool {
    let Some(arguments) = call.strip_prefix("write_stdin(") else { return false };
    let Some((_, after_key)) = arguments.split_once("chars") else { return true };
    let value = after_key.trim_start_matches(['"', '\'']).trim_start().trim_start_matches(':');
    ["\"\"", "''", "``"].iter().any(|empty| value.trim_start().starts_with(empty))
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

#[cfg(test)]
#[test]
fn a_script_that_writes_anything_does_more_than_wait() {
    let wait = r#"await tools.write_stdin({"session_id": 7, "chars": ""});"#;
    assert!(only_waits(&format!("{wait} await tools.write_stdin({{session_id: 7}});")));
    for chars in [r#"chars: "y\n""#, "chars: 'y'", "chars: answer", "chars"] {
        assert!(!only_waits(&format!("{wait} tools.write_stdin({{{chars}}});")), "{chars}");
    }
}
