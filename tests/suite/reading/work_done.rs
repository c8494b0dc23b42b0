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
