//! GitHub Copilot CLI: its folder, its hooks, and what the other commands make of its sessions.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

const ID: &str = "4c0f1b7e-6a52-4d39-b1c8-2e9f70d3a845";

fn log(sandbox: &Sandbox) -> PathBuf {
    sandbox.home.join(format!(".copilot/session-state/{ID}/events.jsonl"))
}

fn sample() -> String {
    read(source("testdata/cases/copilot/transcript.jsonl"))
}

fn time(minute: u32) -> String {
    format!("2026-07-06T10:{minute:02}:00.000Z")
}

fn event(minute: u32, kind: &str, data: Value) -> String {
    let id = format!("{kind}-{minute}");
    json!({ "type": kind, "data": data, "id": id, "timestamp": time(minute) }).to_string() + "\n"
}

fn opening() -> String {
    event(0, "session.start", json!({ "sessionId": ID, "context": { "cwd": "/home/dev/shop" } }))
}

fn turn(n: u32) -> String {
    event(n, "user.message", json!({ "content": format!("Question {n}.") }))
        + &event(n, "assistant.message", json!({ "content": format!("Answer {n}.") }))
        + &event(n, "hook.start", json!({ "hookType": "agentStop" }))
}

fn stop(sandbox: &Sandbox, minute: u32) -> String {
    let (path, time) = (log(sandbox), time(minute));
    json!({ "hook_event_name": "Stop", "session_id": ID, "transcript_path": path, "timestamp": time })
        .to_string()
}

#[track_caller]
fn note(sandbox: &Sandbox) -> Note {
    let mut notes = sandbox.notes();
    assert_eq!(notes.len(), 1);
    notes.remove(0)
}

#[test]
fn backfill_scans_its_folder_wherever_that_is() {
    for by_variable in [false, true] {
        let mut sandbox = Sandbox::new();
        let folder = sandbox.home.join(format!("moved/session-state/{ID}"));
        write(folder.join("events.jsonl"), sample());
        write(folder.join("other.jsonl"), "{}\n");
        if by_variable {
            sandbox.set("COPILOT_HOME", sandbox.home.join("moved"));
        } else {
            sandbox.configure("copilot_dir = '~/moved'");
        }
        assert_has(&sandbox.ok(&["backfill"]), &["1 session: 1 created"]);
        assert_has(&note(&sandbox).text, &["\nagent: copilot\n", "tags:\n  - copilot\n"]);
        assert_has(&read(sandbox.folder.join("Claude Code Sessions.base")), &["\"copilot\""]);
    }
}

#[test]
fn the_sessions_name_is_its_title_unless_it_is_a_cut_prompt() {
    let sandbox = Sandbox::new();
    write(log(&sandbox), opening() + &turn(1));
    for (yaml, title) in [
        ("name: Questio...\nuser_named: false\n", "Question 1"),
        ("\u{feff}name: 'VAT: the basics'\r\nuser_named: false\r\n", "VAT: the basics"),
        ("name: Quest\nuser_named: true\n", "Quest\n"),
        ("name: [broken", "Question 1"),
    ] {
        write(log(&sandbox).with_file_name("workspace.yaml"), yaml);
        sandbox.ok(&["backfill"]);
        assert_has(&note(&sandbox).text, &[&format!("\n# {title}")]);
    }
}

#[test]
fn stop_waits_for_its_turn_although_the_file_ends_in_a_reply() {
    let sandbox = Sandbox::new();
    write(log(&sandbox), opening() + &turn(1));
    assert_eq!(sandbox.pipe(&["hook"], stop(&sandbox, 2)).success(), "");
    sandbox.assert_hook_waited();
    note(&sandbox).has_once(&["Answer 1."]);
}

#[test]
fn each_of_its_payloads_leads_to_the_note() {
    let sandbox = Sandbox::new();
    let mut written = opening();
    let payloads = [
        json!({ "hook_event_name": "SessionEnd", "session_id": ID, "reason": "complete" }),
        // A subagent's Stop names its parent's file.
        json!({ "session_id": "helper", "transcript_path": log(&sandbox) }),
    ];
    for (n, payload) in (1..).zip(payloads) {
        written += &turn(n);
        write(log(&sandbox), &written);
        let marks = "\u{feff}".repeat(n as usize - 1);
        assert_eq!(sandbox.pipe(&["hook"], format!("{marks}{payload}")).success(), "");
        note(&sandbox).has_once(&["Question 1.", &format!("Answer {n}.")]);
    }
}

#[test]
fn a_rewind_takes_nothing_out_of_the_note() {
    let sandbox = Sandbox::new();
    let rewound = opening() + &turn(1) + &event(3, "session.info", json!({ "infoType": "rewind" }));
    for (minute, written) in [
        (2, opening() + &turn(1) + &turn(2)),
        (4, rewound.clone() + &turn(4)),
        (5, rewound + &turn(4) + &turn(5)),
    ] {
        write(log(&sandbox), written);
        assert_eq!(sandbox.pipe(&["hook"], stop(&sandbox, minute)).success(), "");
    }
    let note = note(&sandbox);
    note.has_once(&["Question 1.", "Question 2.", "Answer 2.\n\n*⏪ Rewound*", "Answer 4."]);
    note.has_once(&["Answer 5."]);
}

#[test]
fn a_subagents_report_is_shown_on_request() {
    let sandbox = Sandbox::new();
    sandbox.configure("subagent_reports = true");
    write(log(&sandbox), sample());
    sandbox.ok(&["export", &ID[..8]]);
    note(&sandbox).has_once(&["The test passes."]);
    assert_lacks(&note(&sandbox).text, &["CHATTER", "INJECTED", "THINKING", "TOOL-OUTPUT"]);
}

#[test]
fn why_knows_the_lines_that_it_and_its_subagent_wrote() {
    let sandbox = Sandbox::new();
    let shop = sandbox.root.join("shop");
    let (own, delegated) = ("REDUCED_RATE = Decimal(7) / 100", "assert total([100]) == 107.0");
    let create = |minute, call: &str, file: &str, line: &str, parent: Option<&str>| {
        write(shop.join(file), format!("{line}\n"));
        let arguments = json!({ "path": shop.join(file), "file_text": line });
        let start = json!({
            "toolCallId": call, "toolName": "create", "arguments": arguments,
            "parentToolCallId": parent,
        });
        event(minute, "tool.execution_start", start)
            + &event(
                minute,
                "tool.execution_complete",
                json!({ "toolCallId": call, "success": true }),
            )
    };
    let events = [
        event(0, "session.start", json!({ "sessionId": ID, "context": { "cwd": shop } })),
        event(1, "user.message", json!({ "content": "Add the reduced rate." })),
        create(2, "a", "tax.py", own, None),
        event(3, "user.message", json!({ "content": "Have it tested." })),
        event(4, "tool.execution_start", json!({ "toolCallId": "b", "toolName": "task" })),
        create(5, "c", "test_tax.py", delegated, Some("b")),
    ];
    write(log(&sandbox), events.concat());
    sandbox.ok(&["backfill"]);
    for (file, request) in [("tax.py", "Add the reduced rate."), ("test_tax.py", "Have it tested.")]
    {
        let answer = &sandbox.json(&["why", &format!("{}:1", text(&shop.join(file)))])[0];
        assert_eq!([&answer["evidence"], &answer["request"]], ["line", request]);
    }
    assert_eq!(sandbox.json(&["search", "reduced"])[0]["session_id"], ID);
}

#[test]
fn an_archived_session_is_put_back_to_be_resumed() {
    let sandbox = Sandbox::new();
    sandbox.configure("archive = true");
    write(log(&sandbox), sample());
    write(log(&sandbox).with_file_name("workspace.yaml"), "name: Tax work\n");
    sandbox.ok(&["backfill"]);
    fs::remove_dir_all(sandbox.home.join(".copilot")).unwrap();
    sandbox.ok(&["backfill"]);
    assert_has(&sandbox.ok(&["export", "--stdout", &ID[..8]]), &["\n# Tax work\n"]);
    let command = sandbox.ok(&["resume", &ID[..8], "--print"]);
    assert_has(&command, &["copilot", &format!("--resume={ID}")]);
    assert_eq!(read(log(&sandbox)), sample());
}

#[cfg(unix)]
#[test]
fn install_owns_one_hook_file_which_doctor_checks_and_uninstall_removes() {
    let sandbox = Sandbox::new();
    let [ours, theirs] =
        ["sessnote", "mine"].map(|name| sandbox.home.join(format!(".copilot/hooks/{name}.json")));
    write(&theirs, "{}");
    sandbox.ok(&["install", "--yes", "--copilot", "--vault", text(&sandbox.vault)]);
    let file: Value = serde_json::from_str(&read(&ours)).unwrap();
    assert_eq!(file["version"], 1);
    write(log(&sandbox), opening() + &turn(1));
    for event in ["Stop", "SessionEnd"] {
        let line = file["hooks"][event][0]["bash"].as_str().unwrap();
        finish(start(sandbox.command("sh").args(["-c", line]), stop(&sandbox, 1))).success();
        note(&sandbox).has_once(&["Answer 1."]);
    }
    assert_has(&sandbox.ok(&["doctor"]), &["copilot hooks"]);
    sandbox.ok(&["uninstall"]);
    assert!(!ours.exists() && theirs.exists());
}

fn note_of_log(events: &str) -> Note {
    let sandbox = Sandbox::new();
    write(log(&sandbox), opening() + events);
    sandbox.ok(&["backfill"]);
    note(&sandbox)
}

#[test]
fn a_prompt_is_shown_once_without_what_was_added_for_the_model() {
    for data in [
        json!({ "content": "", "transformedContent":
            "<current_datetime>Added</current_datetime>\n\nShip it.\n\n<reminder>\nAdded\n</reminder>" }),
        json!({ "content": "Ship it.\n<attachments>\nAdded\n</attachments>\n<userRequest>\nShip it.\n</userRequest>" }),
        json!({ "content": "<reminder>Added</reminder>\n<user_query>Ship it.</user_query>" }),
    ] {
        let skill = json!({ "content": "<skill-context name=\"x\">\nAdded\n</skill-context>" });
        let note =
            note_of_log(&(event(1, "user.message", data) + &event(2, "user.message", skill)));
        note.has_once(&["Ship it."]);
        assert_has(&note.text, &["\nprompts: 1\n"]);
        assert_lacks(&note.text, &["Added", "userRequest", "user_query"]);
    }
}

#[test]
fn a_tag_that_the_user_asks_about_stays() {
    let words = "Is <reminder>soon</reminder> valid?\n```\n<attachments>later</attachments>\n```";
    note_of_log(&event(1, "user.message", json!({ "content": words })))
        .has_once(&["soon", "later"]);
}

#[test]
fn an_older_session_has_its_title_and_folder_beside_the_log() {
    let sandbox = Sandbox::new();
    write(log(&sandbox), event(0, "session.start", json!({ "sessionId": ID })) + &turn(1));
    write(
        log(&sandbox).with_file_name("workspace.yaml"),
        "cwd: /home/dev/till\nsummary: Mend it\n",
    );
    sandbox.ok(&["backfill"]);
    assert_has(&note(&sandbox).text, &["\ntitle: Mend it\n", "\nproject: till\n"]);
}

#[test]
fn a_flat_file_is_a_session_until_a_folder_replaces_it() {
    let sandbox = Sandbox::new();
    write(sandbox.home.join(format!(".copilot/session-state/{ID}.jsonl")), opening() + &turn(1));
    sandbox.ok(&["backfill"]);
    assert_has(&note(&sandbox).text, &["\nagent: copilot\n", "Answer 1."]);
    write(log(&sandbox), opening() + &turn(1) + &turn(2));
    assert_has(&sandbox.ok(&["backfill"]), &["1 session:"]);
    note(&sandbox).has_once(&["Answer 1.", "Answer 2."]);
}
