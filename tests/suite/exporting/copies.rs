//! Transcripts that exist twice, or have lost their subagents.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::sandbox::*;
use crate::transcript::Session;

/// A second transcript of a session, which shares its records so far and lies in another folder.
struct Fork<'a> {
    session: Session<'a>,
    path: PathBuf,
}

impl<'a> Fork<'a> {
    fn of(sandbox: &'a Sandbox, original: &Session<'_>) -> Self {
        let mut session = sandbox.session();
        session.id.clone_from(&original.id);
        session.records.clone_from(&original.records);
        let path = sandbox.home.join(format!(".claude/projects/trial/{}.jsonl", session.id));
        Self { session, path }
    }

    fn save(&self) {
        write(
            &self.path,
            self.session.records.iter().map(|it| format!("{it}\n")).collect::<String>(),
        );
    }

    fn stop(&self) {
        self.save();
        let mut payload = self.session.payload("Stop");
        payload["transcript_path"] = json!(self.path);
        assert_eq!(self.session.send(&payload), "");
    }
}

/// The numbers of the answers in a session's note, in order.
fn answers(session: &Session<'_>) -> String {
    let note = session.note();
    note.conversation().split("Answer ").skip(1).map(|rest| &rest[..1]).collect()
}

#[test]
fn a_backfill_keeps_the_turns_of_both_copies_in_order_of_time() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let mut fork = Fork::of(&sandbox, session.turn(1));
    session.turn(2);
    fork.session.now = session.now;
    fork.session.turn(3);
    session.now = fork.session.now;
    session.turn(4).save(0);
    fork.save();
    assert_has(&sandbox.ok(&["backfill"]), &["1 session: 1 created"]);
    assert_eq!(answers(&session), "1234");
    assert_has(&sandbox.ok(&["backfill", "--force"]), &["1 unchanged"]);

    fs::remove_file(&fork.path).unwrap();
    session.turn(5).stop(0);
    session.turn(6).stop(0);
    sandbox.ok(&["backfill"]);
    assert_eq!(answers(&session), "123456");
}

#[test]
fn an_edited_note_gains_the_earlier_turns_of_a_copy_once() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.session();
    let mut fork = Fork::of(&sandbox, session.turn(1));
    fork.session.now = session.now;
    fork.session.turn(2);
    fork.save();
    session.now = fork.session.now;
    session.turn(3).stop(0);
    session.note().edit("Question 3.", "Question 3. ==Mine==");
    sandbox.ok(&["backfill"]);
    session.turn(4).stop(0);
    sandbox.ok(&["export", &session.id]);
    assert_eq!(answers(&session), "1324");
    session.note().has_once(&["==Mine=="]);
}

#[test]
fn hooks_that_take_turns_between_two_copies_keep_the_work_of_both() {
    let sandbox = Sandbox::new();
    let mut session = sandbox.started();
    let mut fork = Fork::of(&sandbox, &session);
    for n in [2, 5] {
        session.turn(n).replace("main.rs", "", "let wombat = burrow();").reply("Done.").stop(0);
        fork.session.now = session.now;
        fork.session.turn(n + 1);
        fork.stop();
        fork.session.turn(n + 2);
        fork.stop();
        session.now = fork.session.now;
    }
    assert_eq!(answers(&session), "1234567");
    assert_has(&session.note().text, &["files_changed:\n  - main.rs"]);
    assert_has(&read(fingerprints(&sandbox, &session)), &["main.rs"]);
}

fn fingerprints(sandbox: &Sandbox, session: &Session<'_>) -> PathBuf {
    sandbox.folder.join(format!("_fingerprints/{}.lines", session.id))
}

/// A session whose subagent edited `vat.py`. It returns the subagents' folder too.
fn delegating(sandbox: &Sandbox) -> (Session<'_>, PathBuf) {
    let mut session = sandbox.session();
    session.prompt("Add VAT.").tool("Agent", json!({ "description": "Write it" }), "Done.");
    session.with("toolUseResult", json!({ "agentId": "a1b2c3", "status": "completed" }));
    let mut agent = sandbox.session();
    agent.now += 1000;
    agent.replace("vat.py", "", "def vat(code, amount): return amount * RATES[code]");
    let folder = session.path().with_extension("");
    let lines: String = agent.records.iter().map(|record| format!("{record}\n")).collect();
    write(folder.join("subagents/agent-a1b2c3.jsonl"), lines);
    (session, folder)
}

#[test]
fn a_transcript_without_its_subagents_shrinks_neither_the_note_nor_its_fingerprints() {
    // A session that edits the same file itself has the same `files_changed` without its subagent.
    for edits_it_too in [false, true] {
        let sandbox = Sandbox::new();
        let (mut session, subagents) = delegating(&sandbox);
        if edits_it_too {
            session.edit("vat.py");
        }
        session.reply("Added.").stop(0);
        let note = session.note();
        let lines = read(fingerprints(&sandbox, &session));
        assert_has(&lines, &["vat.py"]);

        fs::remove_dir_all(subagents).unwrap();
        sandbox.ok(&["export", "--force", &session.id]);
        assert_eq!(session.note().text, note.text);
        session.turn(2).stop(0);
        session.turn(3).stop(0);
        assert_eq!(answers(&session), "23");
        let mentions = session.note().conversation().matches("vat.py").count();
        assert_eq!(mentions, note.conversation().matches("vat.py").count());
        assert_eq!(read(fingerprints(&sandbox, &session)), lines);
    }
}

#[test]
fn a_note_that_never_had_its_subagents_is_rebuilt_as_usual() {
    let sandbox = Sandbox::new();
    let (mut session, subagents) = delegating(&sandbox);
    fs::remove_dir_all(subagents).unwrap();
    session.edit("main.rs").reply("Added.").stop(0);
    session.note().edit("Added.", "Edited.");
    sandbox.ok(&["export", "--force", &session.id]);
    session.note().has_once(&["Added."]);
}
