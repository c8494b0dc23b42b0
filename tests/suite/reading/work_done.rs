//! The files and commits that a Claude Code session is credited with, beyond its own edits.

use serde_json::{Value, json};

use crate::sandbox::*;
use crate::transcript::Session;

/// A subagent that writes a file, fails to write another, and commits.
fn subagent(sandbox: &Sandbox) -> Session<'_> {
    let mut agent = sandbox.session();
    let file = |name| json!({ "file_path": format!("/home/dev/shop/{name}"), "content": "a\nb\n" });
    agent.tool("Write", file("failed.rs"), "No such folder");
    agent.records[1]["message"]["content"][0]["is_error"] = true.into();
    agent.tool("Write", file("tax.rs"), "ok");
    agent.tool("Bash", json!({ "command": "git commit -m Tax" }), "[main 1a2b3c4] Tax");
    agent.reply("Chatter.");
    agent
}

/// Starts a subagent after the times, and so the ids, of that one's calls.
fn parent(sandbox: &Sandbox) -> (Session<'_>, Value) {
    let mut session = sandbox.session();
    session.now += 1000;
    session.prompt("Add the tax.").tool("Agent", json!({ "description": "Write it" }), "Started");
    let call = session.records[1]["message"]["content"][0]["id"].clone();
    (session, call)
}

#[track_caller]
fn assert_is_credited(note: &Note) {
    note.has_once(&["`tax.rs` +2 → `1a2b3c4`"]);
    assert_has(&note.text, &["  - tax.rs\n", "1a2b3c4 Tax", "\ntool_calls: 1\n"]);
    assert_lacks(&note.text, &["Chatter", "failed.rs"]);
}

#[test]
fn a_nested_subagents_file_is_noticed_when_it_appears() {
    let sandbox = Sandbox::new();
    let (session, call) = parent(&sandbox);
    session.save(0);
    sandbox.ok(&["backfill"]);
    let folder = session.path().with_extension("").join("subagents");
    write(folder.join("agent-outer.meta.json"), json!({ "toolUseId": call }).to_string());
    write(folder.join("agent-inner.meta.json"), json!({ "parentAgentId": "outer" }).to_string());
    let lines: String = subagent(&sandbox).records.iter().map(|r| format!("{r}\n")).collect();
    write(folder.join("agent-inner.jsonl"), lines);
    sandbox.ok(&["backfill"]);
    assert_is_credited(&session.note());
}

#[test]
fn an_older_client_has_a_subagents_work_in_progress_records() {
    let sandbox = Sandbox::new();
    let (mut session, call) = parent(&sandbox);
    for record in subagent(&sandbox).records {
        let data = json!({ "message": record });
        session.records.push(json!({ "type": "progress", "parentToolUseID": call, "data": data }));
    }
    session.end();
    assert_is_credited(&session.note());
}

#[test]
fn a_shell_command_has_the_files_and_the_commit_that_the_client_recorded() {
    let sandbox = Sandbox::new();
    let hunks = json!([{ "lines": [" kept", "-old", "+new", "+newer"] }]);
    let details = json!({
        "bashEditDiff": {
            "files": [{ "filePath": "/home/dev/shop/a.rs", "hunks": hunks }],
            "changedFiles": ["/home/dev/shop/a.rs", "/home/dev/shop/b.rs"],
        },
        "gitOperation": { "commit": { "sha": "1a2b3c4" } },
    });
    let mut session = sandbox.session();
    session.prompt("Release it.").tool("Bash", json!({ "command": "./release" }), "");
    session.with("toolUseResult", details).end();
    session.note().has_once(&["`a.rs` +2 −1, `b.rs` → `1a2b3c4`"]);
}

#[test]
fn a_server_tool_that_failed_is_marked() {
    let sandbox = Sandbox::new();
    let blocks = json!([
        { "type": "server_tool_use", "id": "s1", "name": "advisor", "input": {} },
        { "tool_use_id": "s1", "content": { "type": "advisor_tool_result_error" } },
    ]);
    let mut session = sandbox.session();
    session.prompt("Ask around.").add("assistant", blocks).end();
    session.note().has_once(&["`advisor` ❌"]);
}

const ANNOUNCEMENT: &str = "[main 1a2b3c4] Tax\n 1 file changed";
const OUTPUT_FILE: &str = "/tmp/claude/shop/tasks/b1.output";

fn committing_in_the_background(sandbox: &Sandbox) -> Session<'_> {
    let mut session = sandbox.session();
    session.prompt("Commit it.").tool("Bash", json!({ "command": "git commit -m Tax" }), "Started");
    session.with("toolUseResult", json!({ "backgroundTaskId": "b1" }));
    session
}

fn notice(status: &str) -> String {
    format!(
        "<task-notification>\n<task-id>b1</task-id>\n<status>{status}</status>\n</task-notification>"
    )
}

/// The entries of the note's `commits` property.
fn commits(session: &Session<'_>) -> Vec<String> {
    session.end();
    let text = session.note().text;
    let list = text.lines().skip_while(|line| *line != "commits:").skip(1);
    let entries = list.map_while(|line| line.strip_prefix("  - "));
    entries.map(|entry| entry.trim_matches('"').to_owned()).collect()
}

#[test]
fn a_commit_in_the_background_is_listed_once_however_its_output_is_read() {
    let poll = format!("<status>completed</status>\n\n<output>\n{ANNOUNCEMENT}\n</output>");
    let file = json!({ "file": { "filePath": OUTPUT_FILE, "content": ANNOUNCEMENT } });
    for (tool, input, result, details) in [
        ("TaskOutput", json!({ "task_id": "b1" }), poll.as_str(), Value::Null),
        ("BashOutput", json!({ "bash_id": "b1" }), poll.as_str(), Value::Null),
        ("Bash", json!({ "command": format!("tail {OUTPUT_FILE}") }), ANNOUNCEMENT, Value::Null),
        ("Read", json!({ "file_path": OUTPUT_FILE }), "1→[main", file),
    ] {
        let sandbox = Sandbox::new();
        let mut session = committing_in_the_background(&sandbox);
        session.prompt(&notice("completed"));
        for _ in 0..2 {
            session.tool(tool, input.clone(), result).with("toolUseResult", details.clone());
        }
        assert_eq!(commits(&session), ["1a2b3c4 Tax"], "{tool}");
    }
}

#[test]
fn a_commit_whose_output_is_never_read_counts_only_if_its_command_succeeded() {
    for (status, expected) in
        [("completed", &["(quiet) Tax"][..]), ("failed", &[]), ("killed", &[])]
    {
        let sandbox = Sandbox::new();
        let mut session = committing_in_the_background(&sandbox);
        session.prompt(&notice(status));
        assert_eq!(commits(&session), expected, "{status}");
    }
}

#[test]
fn a_here_document_counts_once_and_only_if_it_was_written() {
    let script = "cat > tax.py <<'EOF'\nrate = 19\nnet = 100\nEOF";
    let diff = json!({ "files": [{ "filePath": "/home/dev/shop/tax.py", "hunks": [{ "lines": ["+net = 100"] }] }] });
    for (rest, error, client_diff, counts) in [
        ("", None, Value::Null, Some("+2")),
        ("", None, json!({ "changedFiles": ["/home/dev/shop/tax.py"] }), Some("+2")),
        ("", None, diff, Some("+1")),
        ("\npytest", Some("Exit code 1"), Value::Null, Some("+2")),
        ("", Some("Exit code 1"), Value::Null, None),
        ("\npytest", Some("A hook blocked it"), Value::Null, None),
    ] {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        let input = json!({ "command": format!("{script}{rest}") });
        session.prompt("Add the tax.").tool("Bash", input, error.unwrap_or("ok"));
        session.with("toolUseResult", json!({ "bashEditDiff": client_diff }));
        session.records[2]["message"]["content"][0]["is_error"] = error.is_some().into();
        session.end();
        match counts {
            Some(counts) => session.note().has_once(&[&format!("`tax.py` {counts}")]),
            None => assert_lacks(&session.note().text, &["`tax.py`"]),
        }
    }
}

#[test]
fn a_count_of_tokens_that_was_never_completed_is_left_out() {
    for (tokens, stop_reason, is_known) in
        [(2, Value::Null, false), (300, Value::Null, true), (2, json!("end_turn"), true)]
    {
        let sandbox = Sandbox::new();
        let mut session = sandbox.session();
        session.prompt("Explain it.").reply(&"Some words. ".repeat(100));
        let message = &mut session.records[1]["message"];
        message["usage"] = json!({ "input_tokens": 50, "output_tokens": tokens });
        message["stop_reason"] = stop_reason;
        session.end();
        let text = session.note().text;
        assert_has(&text, &["\ntokens_in: 50\n"]);
        assert_eq!(text.contains("\ntokens_out:"), is_known, "{text}");
    }
}

#[test]
fn an_edit_whose_result_lies_in_another_part_of_a_large_file_keeps_its_lines() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Add the tax.").replace("tax.rs", "a", "b\nc");
    session.records[1]["padding"] = "x".repeat(5 << 20).into();
    session.end();
    session.note().has_once(&["`tax.rs` +2 −1"]);
}
