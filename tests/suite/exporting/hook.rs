//! The hook never blocks or breaks its agent.

use std::io::Write;

use serde_json::{Value, json};

use crate::sandbox::*;

#[track_caller]
fn message(stdout: &str) -> String {
    assert!(stdout.len() <= 4096);
    serde_json::from_str::<Value>(stdout).unwrap()["systemMessage"].as_str().unwrap().to_owned()
}

#[test]
fn a_late_reply_comes_from_the_payload_and_gives_way_to_its_record() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.turn(2).stop(3);
    session.note().has_once(&["Answer 2."]);
    session.end();
    assert_eq!(session.note().text, sandbox.ok(&["export", "--stdout", &session.id]));
}

#[test]
fn a_late_reply_whose_record_never_comes_is_kept() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.turn(2).stop(1);
    session.stop(1);
    session.records.pop();
    session.end();
    session.turn(3).stop(0);
    session.note().has_once(&["Answer 2.", "Answer 3."]);
}

#[test]
fn the_same_reply_twice_appears_twice() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("Once.").reply("All green.").stop(0);
    session.prompt("Again.").reply("All green.").stop(1);
    assert_eq!(session.note().conversation().matches("All green.").count(), 2);
}

#[test]
fn a_prompt_that_never_reaches_the_disk_does_not_hold_the_reply_back() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.prompt("First.").with("promptId", "p1".into()).reply("Done.").stop(0);
    let mut payload = session.payload("Stop");
    payload["prompt_id"] = "p2".into();
    session.send(&payload);
    assert_eq!(session.note().conversation().matches("Done.").count(), 2);
}

#[test]
fn an_api_error_is_marked_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    session.prompt("More.").save(0);
    let mut payload = session.payload("StopFailure");
    payload["last_assistant_message"] = "Overloaded".into();
    session.send(&payload);
    session.note().has_once(&["*API error:* Overloaded"]);
    session.note().edit("More.", "More. Noted.");
    session.reply("API Error: Overloaded").with("isApiErrorMessage", true.into()).end();
    session.note().has_once(&["Overloaded"]);
}

#[test]
fn a_bare_call_and_a_payload_from_powershell_work_too() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    for (n, arguments) in [(1, &[][..]), (2, &["hook"])] {
        let payload = format!(
            "{:#}\r\n",
            json!({ "transcript_path": session.turn(n).save(0).replace(text(&sandbox.home), "~") })
        );
        assert_eq!(
            sandbox
                .pipe(arguments, if n == 1 { payload.into_bytes() } else { utf16(&payload) })
                .success(),
            ""
        );
        session.note().has_once(&[&format!("Answer {n}.")]);
    }
}

#[test]
fn other_events_and_missing_or_empty_transcripts_are_silent() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    assert_eq!(session.send(&session.payload("Stop")), "");
    assert_eq!(session.stop(0), "");
    session.turn(1).save(0);
    for event in ["SubagentStop", "PreCompact", "SessionStart"] {
        assert_eq!(session.send(&session.payload(event)), "");
    }
    assert!(!sandbox.folder.exists());
}

#[test]
fn it_exits_zero_whatever_it_is_given() {
    let sandbox = Sandbox::new();
    for stdin in [
        "",
        "{",
        "[]",
        "null",
        r#"{"transcript_path": 7}"#,
        r#"{"transcript_path": "."}"#,
        &"[".repeat(100_000),
    ] {
        sandbox.pipe(&["hook"], stdin).success();
    }
    for arguments in [&["hook", "--nope"][..], &["hook", "--vault"], &["--oops"], &["hok"]] {
        let stdout =
            sandbox.pipe(arguments, sandbox.session().payload("Stop").to_string()).success();
        assert!(!message(&stdout).is_empty());
    }
    assert_eq!(sandbox.run(&["export", "--nope"]).code, Some(64));
}

#[test]
fn a_failure_is_told_once_per_session_and_cause() {
    let mut sandbox = Sandbox::new();
    sandbox.set("OBSIDIAN_VAULT_DIR", sandbox.root.join("unmounted"));
    let mut session = sandbox.session();
    assert_has(&message(&session.turn(1).stop(0)), &["unmounted", "OBSIDIAN_VAULT_DIR"]);
    assert_eq!(session.turn(2).stop(0), "");
    assert_has(&message(&sandbox.session().turn(1).stop(0)), &["unmounted"]);
    sandbox.configure("\nvalt = 1");
    assert_has(&message(&session.stop(0)), &["config.toml, line 3", "valt"]);
    assert!(!sandbox.root.join("unmounted").exists());
}

#[test]
fn a_stdin_that_never_closes_does_not_hang_it() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session.turn(1).save(0);
    for payload in [session.payload("Stop").to_string(), "{".to_owned()] {
        let mut child = sandbox.command(PROGRAM).arg("hook").spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(payload.as_bytes()).unwrap();
        finish(child).success();
    }
    session.note().has_once(&["Answer 1."]);
}

#[cfg(unix)]
#[test]
fn a_fifo_or_a_device_does_not_hang_it() {
    let sandbox = Sandbox::new();
    finish(start(sandbox.command("mkfifo").arg("fifo.jsonl"), "")).success();
    for path in ["fifo.jsonl", "/dev/zero"] {
        let stdout = sandbox
            .pipe(&["hook"], json!({ "session_id": path, "transcript_path": path }).to_string())
            .success();
        assert_has(&message(&stdout), &["not a regular file"]);
    }
}

#[test]
fn it_can_be_silenced_and_made_to_explain() {
    let mut sandbox = Sandbox::new();
    sandbox.set("SESSNOTE_DISABLE", "1");
    sandbox.set("SESSNOTE_DEBUG", "1");
    let mut session = sandbox.session();
    session.turn(1).save(0);
    assert_has(
        &sandbox.pipe(&["hook"], session.payload("Stop").to_string()).stderr,
        &["SESSNOTE_DISABLE"],
    );
    assert!(sandbox.notes().is_empty());
}

#[test]
fn a_first_line_that_is_still_being_written_is_no_fault() {
    let sandbox = Sandbox::new();
    let session = sandbox.session();
    write(session.path(), r#"{"type":"user","mess"#);
    assert_eq!(session.send(&session.payload("Stop")), "");
    write(session.path(), "one\ntwo\n");
    assert_has(
        &session.send(&session.payload("Stop")),
        &["not a Claude Code, Codex, Copilot CLI or Pi transcript"],
    );
}

#[test]
fn a_failure_is_told_to_copilot_in_the_form_that_it_shows() {
    let sandbox = Sandbox::new();
    sandbox.configure("vault = [");
    let id = "5309e79f-0000-4000-8000-000000000000";
    let transcript = sandbox.home.join(format!(".copilot/session-state/{id}/events.jsonl"));
    for payload in [
        json!({ "hook_event_name": "Stop", "session_id": id, "transcript_path": transcript }),
        json!({ "hook_event_name": "SessionEnd", "session_id": "b", "timestamp": "2026-07-03T05:00:00Z" }),
    ] {
        let line = sandbox.pipe(&["hook"], payload.to_string()).success();
        let line: serde_json::Value = serde_json::from_str(&line).unwrap();
        assert_eq!(line["type"], "progress");
        assert_has(line["message"].as_str().unwrap(), &["sessnote: ", "config.toml"]);
    }
}

#[test]
fn a_session_that_is_read_and_rendered_on_several_cores_keeps_its_order() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let mut expected = Vec::new();
    for n in 1..=400 {
        session.prompt(&format!("Question {n}."));
        session.tool("Bash", json!({ "command": format!("step {n}") }), &"output ".repeat(1600));
        session.reply(&format!("Answer {n}."));
        expected.extend([format!("Question {n}."), format!("`step {n}`"), format!("Answer {n}.")]);
    }
    session.stop(1);
    let note = session.note();
    let mut rest = note.conversation();
    for phrase in expected {
        rest = rest.split_once(&phrase).expect(&phrase).1;
    }
    assert_eq!(note.conversation().matches("## 🧑 User").count(), 400);
}
