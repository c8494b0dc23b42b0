//! Pi: its folders, its tree of entries, its forks and its extension.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

const ID: &str = "019f3b6c-52e0-7a41-8d07-6be2c94f1a38";
const FORK_ID: &str = "019f3b6c-99aa-7a41-8d07-0000c0ffee00";
const LINE: &str = "total = sum(line.gross_amount for line in receipt.lines)\n";

fn path(sandbox: &Sandbox, id: &str) -> PathBuf {
    let name = format!("2026-07-07T09-00-00-000Z_{id}.jsonl");
    sandbox.home.join(".pi/agent/sessions/--home-dev-shop--").join(name)
}

fn time(minute: u32) -> String {
    format!("2026-07-07T09:{minute:02}:00.000Z")
}

fn header(id: &str, minute: u32) -> Value {
    json!({ "type": "session", "id": id, "timestamp": time(minute), "cwd": "/home/dev/shop" })
}

/// An entry's number is both its id and its minute.
fn message(number: u32, parent: u32, message: Value) -> String {
    let parent = if parent == 0 { Value::Null } else { parent.to_string().into() };
    let entry = json!({
        "type": "message",
        "id": number.to_string(),
        "parentId": parent,
        "timestamp": time(number),
        "message": message,
    });
    format!("{entry}\n")
}

/// The entries `number` and `number + 1`.
fn turn(number: u32, parent: u32) -> String {
    let reply = json!([{ "type": "text", "text": format!("Answer {number}.") }]);
    message(number, parent, json!({ "role": "user", "content": format!("Question {number}.") }))
        + &message(number + 1, number, json!({ "role": "assistant", "content": reply }))
}

/// The entries `number` and `number + 1`, which write [`LINE`] to a file.
fn writing(number: u32, file: &str) -> String {
    let arguments = json!({ "path": file, "content": LINE });
    let call = json!({ "type": "toolCall", "id": file, "name": "write", "arguments": arguments });
    message(number, number - 1, json!({ "role": "assistant", "content": [call] }))
        + &message(number + 1, number, json!({ "role": "toolResult", "toolCallId": file }))
}

fn note_of(sandbox: &Sandbox, entries: &str) -> Note {
    write(path(sandbox, ID), format!("{}\n{entries}", header(ID, 0)));
    let payload = json!({ "hook_event_name": "Stop", "transcript_path": path(sandbox, ID) });
    sandbox.pipe(&["hook"], payload.to_string()).success();
    let mut notes = sandbox.notes();
    assert_eq!(notes.len(), 1);
    notes.remove(0)
}

/// The prompts that the note shows outside a callout for rewound turns.
fn live_questions(note: &Note) -> Vec<&str> {
    note.conversation().lines().filter(|line| line.starts_with("Question")).collect()
}

#[test]
fn turns_are_rewound_while_they_lie_off_the_path_to_the_last_entry() {
    let sandbox = Sandbox::new();
    let mut entries = turn(1, 0) + &turn(3, 2) + &turn(5, 2);
    let note = note_of(&sandbox, &entries);
    assert_eq!(live_questions(&note), ["Question 1.", "Question 5."]);
    note.has_once(&["Rewound: Question 3.", "Answer 3."]);

    entries += &turn(7, 4);
    let note = note_of(&sandbox, &entries);
    assert_eq!(live_questions(&note), ["Question 1.", "Question 3.", "Question 7."]);

    entries += &turn(9, 0);
    assert_eq!(live_questions(&note_of(&sandbox, &entries)), ["Question 9."]);
}

#[test]
fn a_lost_entry_a_repeated_one_and_entries_without_ids_rewind_nothing() {
    let without_ids =
        (turn(1, 0) + &turn(5, 0)).replace("\"id\"", "\"a\"").replace("parentId", "b");
    for entries in [turn(1, 0) + &turn(5, 4), turn(1, 0) + &turn(5, 2) + &turn(1, 0), without_ids] {
        let note = note_of(&Sandbox::new(), &entries);
        assert_eq!(live_questions(&note), ["Question 1.", "Question 5."], "{entries}");
    }
}

#[test]
fn a_fork_names_its_parent_and_has_fingerprints_only_of_its_own_edits() {
    let sandbox = Sandbox::new();
    let copied = turn(1, 0) + &writing(3, "parents.py");
    let mut fork = header(FORK_ID, 10);
    fork["parentSession"] = text(&path(&sandbox, ID)).into();
    let own = turn(11, 4) + &writing(13, "own.py");
    write(path(&sandbox, FORK_ID), format!("{fork}\n{copied}{own}"));
    sandbox.ok(&["backfill"]);
    assert_has(&sandbox.notes()[0].text, &[ID]);
    assert_has(sandbox.notes()[0].name(), &["(c0ffee00)"]);
    let mut stored = files(&sandbox.folder);
    stored.retain(|file| file.extension().is_some_and(|extension| extension == "lines"));
    assert_has(&read(&stored[0]), &["own.py"]);
    assert_lacks(&read(&stored[0]), &["parents.py"]);
}

#[test]
fn backfill_finds_sessions_wherever_they_were_moved() {
    for way in ["variable", "settings", "own folder"] {
        let mut sandbox = Sandbox::new();
        let folder = sandbox.home.join("moved/sessions");
        let session = format!("{}\n{}", header("my-id", 0), turn(1, 0));
        write(folder.join("2026-07-07T09-00-00-000Z_my-id.jsonl"), session);
        write(folder.join("other.jsonl"), "{}\n");
        match way {
            "variable" => sandbox.set("PI_CODING_AGENT_SESSION_DIR", &folder),
            "settings" => {
                let settings = json!({ "sessionDir": folder }).to_string();
                write(sandbox.home.join(".pi/agent/settings.json"), settings);
            }
            _ => sandbox.set("PI_CODING_AGENT_DIR", sandbox.home.join("moved")),
        }
        assert_has(&sandbox.ok(&["backfill"]), &["1 session: 1 created"]);
        assert_has(&sandbox.notes()[0].text, &["\nagent: pi\n", "pi --session my-id"]);
    }
}

#[test]
fn install_writes_one_extension_and_uninstall_removes_it() {
    let sandbox = Sandbox::new();
    let extension = sandbox.home.join(".pi/agent/extensions/sessnote.js");
    sandbox.ok(&["install", "--pi", "--yes"]);
    assert_has(&read(&extension), &["agent_settled", "const PROGRAM = \""]);
    assert_lacks(&read(&extension), &["{program}"]);
    let report = sandbox.run(&["doctor"]).stdout;
    assert!(
        report.lines().any(|line| line.starts_with("ok") && line.contains("pi hook")),
        "{report}"
    );
    sandbox.ok(&["uninstall", "--yes"]);
    assert!(!extension.exists());
}
