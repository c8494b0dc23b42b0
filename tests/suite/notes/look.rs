//! What a note looks like. Whole notes are in [`crate::notes::golden`].

use serde_json::{Value, json};

use crate::sandbox::*;

#[test]
fn a_message_to_a_teammate_names_them_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let input = json!({ "to": "tester", "recipient": "tester", "summary": "Run it" });
    session.turn(1).tool("SendMessage", input, "ok").end();
    session.note().has_once(&["`SendMessage` tester: Run it\n"]);
}

#[test]
fn a_transcript_as_people_save_it_gives_the_same_note() {
    let sandbox = Sandbox::new();
    for case in ["commands-and-tools", "codex-code-mode", "copilot"] {
        let clean = read(source(&format!("testdata/cases/{case}/transcript.jsonl")));
        let records: Vec<Value> =
            clean.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let pretty: String = records.iter().map(|record| format!("{record:#}\n")).collect();
        let reversed = |record: &Value| {
            Value::from_iter(record.as_object().unwrap().clone().into_iter().rev()).to_string()
                + "\n"
        };
        for saved in [
            format!("\u{feff}{clean}").into_bytes(),
            clean.replace('\n', "\r\n").into_bytes(),
            format!("{}{}", "\n".repeat(100), clean.replace('\n', "\n \n")).into_bytes(),
            clean.trim_end().into(),
            utf16(&clean),
            pretty.into_bytes(),
            json!(records).to_string().into_bytes(),
            format!("{:#}", json!(records)).into_bytes(),
            records.iter().map(reversed).collect::<String>().into_bytes(),
        ] {
            write(sandbox.home.join("saved.jsonl"), &saved);
            let note = sandbox.ok(&["export", "--stdout", "saved.jsonl"]);
            assert_eq!(
                note,
                read(source(&format!("testdata/cases/{case}/expected.md"))),
                "{:?}",
                &saved[..20]
            );
        }
    }
}

#[test]
fn a_long_prompt_is_folded_between_its_opening_and_its_question() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    session
        .prompt(&format!("This fails:\n\n{}\nWhy?", "log line\n".repeat(70)))
        .reply("A typo.")
        .stop(0);
    session.note().has_once(&[
        "This fails:\n\n> [!note]- 📎 70 more lines\n> log line\n",
        "> log line\n\nWhy?\n",
    ]);
}

#[test]
fn images_are_saved_only_on_request() {
    let sandbox = Sandbox::new();
    let transcript = source("testdata/cases/commands-and-tools/transcript.jsonl");
    sandbox.ok(&["export", &transcript]);
    assert!(!sandbox.folder.join("_attachments").exists());
    sandbox.configure("images = true");
    sandbox.ok(&["export", &transcript]);
    let [image] = &files(&sandbox.folder.join("_attachments"))[..] else { panic!("not one image") };
    assert_eq!(read(image), "png");
    sandbox.notes()[0].has_once(&[&format!("![[{}]]", image.file_name().unwrap().display())]);
}

#[test]
fn codex_rewinds_continue_a_note_and_forks_start_one() {
    let mut sandbox = Sandbox::new();
    sandbox.set("CODEX_HOME", source("testdata/codex-home"));
    let first = source(
        "testdata/codex-home/sessions/2026/07/05/\
         rollout-2026-07-05T08-00-00-019f3140-0000-7000-8000-0000000000aa.jsonl",
    );
    sandbox
        .pipe(
            &["hook"],
            json!({ "transcript_path": first, "last_assistant_message": "Half-even is on." })
                .to_string(),
        )
        .success();
    assert_has(
        &sandbox.ok(&["backfill"]),
        &["1 created, 1 updated, 0 unchanged, 1 skipped", "1 had no conversation"],
    );
    sandbox.ok(&["export", &first]);
    let [session, fork] = &sandbox.notes()[..] else { panic!("not two notes") };
    assert_eq!(session.name(), "2026-07-05 Cart rounding (000000aa).md");
    session.has_once(&[
        "\nRounded.",
        "⏪ Rewound: Use bankers rounding.",
        "> **Assistant:** Half-even is on.",
        "\nTotals round up.",
    ]);
    assert_has(&fork.text, &["(000000aa)|Cart rounding]]", "This is the fork."]);
    assert_lacks(&fork.text, &["Rounded."]);
}

#[test]
fn words_that_look_like_the_clients_are_kept() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let queue =
        |op, text: Value| json!({ "type": "queue-operation", "operation": op, "content": text });
    session.prompt("Unknown skill: deploy. Why?").prompt("Unknown skill: lint");
    session.records.push(queue("enqueue", "Stranded.".into()));
    session.prompt("<local-command-stdout>Output</local-command-stdout>\nGo on.");
    session.records.push(queue("enqueue", "<my-button>Save</my-button> is broken.".into()));
    session.records.push(queue("remove", Value::Null));
    session.prompt("<bash-input>ls</bash-input><bash-stdout>Output</bash-stdout>");
    let answer = r#"The user answered: "Which?"="Use "a", "b" and c". Continue."#;
    session
        .tool("AskUserQuestion", json!({ "questions": [{ "question": "Which?" }] }), answer)
        .end();
    let note = session.note();
    note.has_once(&["deploy. Why?", "Go on.", "is broken.", "`! ls`", r#"Use "a", "b" and c"#]);
    assert_lacks(&note.text, &["Stranded", "Output", "lint"]);
}

#[test]
fn a_background_subagents_report_goes_under_its_line() {
    let sandbox = Sandbox::new();
    sandbox.configure("subagent_reports = true");
    let mut session = sandbox.session();
    let call = session.turn(1).now;
    session.tool("Agent", json!({ "description": "Audit" }), "Launched").reply("Waiting.");
    let fields = format!("<tool-use-id>toolu_{call}</tool-use-id><result>All fine.</result>");
    session.prompt(&format!("<task-notification>{fields}</task-notification>")).end();
    session.note().has_once(&["Audit\n\n> [!quote]- 📨 Report\n> All fine.\n\nWaiting."]);
}
