//! What Codex's apps wrap around words, and how Codex records slow and delegated work.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::*;

struct Rollout<'a> {
    sandbox: &'a Sandbox,
    id: String,
    lines: Vec<String>,
}

impl<'a> Rollout<'a> {
    fn new(sandbox: &'a Sandbox, number: u8, source: Value) -> Self {
        let id = format!("019f0000-0000-7000-8000-{number:012}");
        let meta = json!({ "id": id, "cwd": "/home/dev/shop", "source": source });
        let mut rollout = Self { sandbox, id, lines: Vec::new() };
        rollout.add("session_meta", meta);
        rollout
    }

    fn typed_in(sandbox: &'a Sandbox) -> Self {
        Self::new(sandbox, 1, "cli".into())
    }

    fn add(&mut self, kind: &str, payload: Value) -> &mut Self {
        let timestamp = format!("2026-07-03T05:{:02}:00Z", self.lines.len());
        let record = json!({ "timestamp": timestamp, "type": kind, "payload": payload });
        self.lines.push(format!("{record}\n"));
        self
    }

    fn user(&mut self, text: &str) -> &mut Self {
        self.add("event_msg", json!({ "type": "user_message", "message": text }))
    }

    fn reply(&mut self, text: &str) -> &mut Self {
        self.add("event_msg", json!({ "type": "agent_message", "message": text }))
    }

    fn goal(&mut self, objective: &str, status: &str) -> &mut Self {
        let goal = json!({ "objective": objective, "status": status });
        self.add("event_msg", json!({ "type": "thread_goal_updated", "goal": goal }))
    }

    fn call(&mut self, name: &str, arguments: Value, output: &str) -> &mut Self {
        let (id, arguments) = (format!("call_{}", self.lines.len()), arguments.to_string());
        let call =
            json!({ "type": "function_call", "name": name, "call_id": id, "arguments": arguments });
        let result = json!({ "type": "function_call_output", "call_id": id, "output": output });
        self.add("response_item", call).add("response_item", result)
    }

    fn save(&self) -> PathBuf {
        let name = format!(".codex/sessions/2026/07/03/rollout-2026-07-03T05-00-00-{}", self.id);
        let path = self.sandbox.home.join(name + ".jsonl");
        write(&path, self.lines.concat());
        path
    }

    fn exported(&self) -> Note {
        self.sandbox.ok(&["export", text(&self.save())]);
        self.sandbox.notes().remove(0)
    }
}

#[test]
fn context_stays_out_and_comments_stay_in() {
    let sandbox = Sandbox::new();
    let mut rollout = Rollout::typed_in(&sandbox);
    rollout.user(
        "<in-app-browser-context a=\"b\">\nAmbient.\n</in-app-browser-context>\n\n\
         ## My request:\nShip it with [$release](/skills/release/SKILL.md)",
    );
    rollout.user(
        "# Diff comments:\n\n## User Comment 1\nFile: a.rs\nLines: 7\nDiff hunk:\n+Ambient\n\
         Comment:\nRename this.\n\nIt misleads.\n\n## User Comment 2\nComment:\nDrop that.\n\n\
         # Response annotations:\n<response-annotations>\n\
         [{\"text\":\"floats\",\"annotation\":\"Why these?\"}]\n</response-annotations>\n\n\
         ## My request:\n",
    );
    let note = rollout.user("# Background\nWe sell tea.\n## My request:\nAdd VAT.").exported();
    note.has_once(&["Rename this.\n\nIt misleads.\n\n↳ `a.rs:7`", "Drop that.", "Why these?"]);
    assert_has(&note.text, &["\ntitle: Ship it with $release\n", "We sell tea.", "Add VAT."]);
    assert_lacks(&note.text, &["Ambient", "My request", "SKILL"]);
}

#[test]
fn each_goal_is_one_prompt_and_a_heartbeat_is_none() {
    let sandbox = Sandbox::new();
    let heartbeat = "<heartbeat><automation_id>ci</automation_id>\
                     <instructions>Look at CI.</instructions></heartbeat>";
    let mut rollout = Rollout::typed_in(&sandbox);
    rollout
        .goal("Halve the build.", "active")
        .reply("Halved.")
        .goal("Halve the build.", "complete");
    rollout.goal("Halve the tests.", "active").user(heartbeat).reply("Red.").user(heartbeat);
    let note = rollout.reply("<heartbeat decision=\"NOTIFY\" message=\"Green.\"/>").exported();
    note.has_once(&["Halve the build.", "Halve the tests.", "Look at CI.", ": ci\n\nGreen."]);
    assert_has(&note.text, &["\nprompts: 2\n"]);
}

#[test]
fn a_late_answer_is_shown_with_its_question_where_it_was_given() {
    let sandbox = Sandbox::new();
    let questions =
        json!({ "questions": [{ "title": "Which format?", "options": ["CSV", "XML"] }] });
    let mut rollout = Rollout::typed_in(&sandbox);
    rollout
        .user("Add an export.")
        .call("request_user_input_async", questions, "{}")
        .reply("Begun.");
    rollout.user(
        "<send_user_message_question_reply>[{\"question\":\"Which format?\",\"answer\":\"CSV\"}]\
         </send_user_message_question_reply>",
    );
    let note = rollout.reply("Written.").exported();
    note.has_once(&["Which format?", "Begun.\n\n> [!question]", "**CSV**", "XML"]);
    assert_has(&note.text, &["\nprompts: 1\n", "\ntool_calls: 1\n"]);
}

#[test]
fn a_payloads_reply_loses_its_markup_like_the_transcripts() {
    let sandbox = Sandbox::new();
    let reply = "Pushed.\n\n::git-push{branch=\"main\"}";
    let path = Rollout::typed_in(&sandbox).user("Push it.").reply(reply).save();
    let payload = json!({ "transcript_path": path, "last_assistant_message": reply });
    sandbox.pipe(&["hook"], payload.to_string()).success();
    sandbox.notes()[0].has_once(&["Pushed."]);
    assert_lacks(&sandbox.stored().replace(&read(path), ""), &["git-push"]);
}

#[test]
fn an_import_gets_a_note_only_for_words_that_no_other_note_has() {
    for (original_is_here, goes_on, notes) in [(true, false, 1), (false, false, 1), (true, true, 2)]
    {
        let sandbox = Sandbox::new();
        let (mut original, mut import) = (sandbox.session(), Rollout::typed_in(&sandbox));
        import.user("Question 1.").reply("Answer 1.").reply("<EXTERNAL SESSION IMPORTED>");
        if original_is_here {
            original.turn(1).save(0);
        }
        if goes_on {
            import.user("Question 2.");
        }
        import.save();
        let record = json!({ "source_path": original.path(), "imported_thread_id": import.id });
        let ledger = format!("{:#}", json!({ "records": [record] }));
        write(sandbox.home.join(".codex/external_agent_session_imports.json"), ledger);
        sandbox.ok(&["backfill"]);
        assert_eq!(sandbox.notes().len(), notes);
        for note in sandbox.notes() {
            assert_has(&note.text, &["Question 1.", &original.id[..8]]);
            assert_lacks(&note.text, &["IMPORTED"]);
        }
    }
}

#[test]
fn a_slow_command_has_one_line_with_its_outcome() {
    let sandbox = Sandbox::new();
    let mut rollout = Rollout::typed_in(&sandbox);
    rollout.user("Test and commit.");
    for (command, code, output) in [("make", 2, ""), ("git commit -m VAT", 0, "[main 1a2b3c4] VAT")]
    {
        let (poll, running) = (json!({ "session_id": 7 }), "Process running with session ID 7");
        rollout.call("exec_command", json!({ "cmd": command }), running);
        rollout.call("write_stdin", poll.clone(), running);
        rollout.call(
            "write_stdin",
            poll,
            &format!("Process exited with code {code}\nOutput:\n{output}"),
        );
    }
    let note = rollout.call("mcp__github__get_issue", json!({}), "").exported();
    note.has_once(&["`make` ❌\n", "VAT` → `1a2b3c4`\n", "`github: get_issue`"]);
    assert_lacks(&note.text, &["write_stdin"]);
}

#[test]
fn a_subagents_rename_counts_under_both_names() {
    let sandbox = Sandbox::new();
    let patch = "*** Begin Patch\n*** Update File: old.rs\n*** Move to: new.rs\n+x\n*** End Patch";
    let mut helper = Rollout::new(&sandbox, 2, json!({ "subagent": {} }));
    helper.call("apply_patch", json!({ "input": patch }), "Success.").reply("Chatter.").save();
    let started = json!({ "agent_id": helper.id }).to_string();
    let mut rollout = Rollout::typed_in(&sandbox);
    let note = rollout.user("Rename it.").call("spawn_agent", json!({}), &started).exported();
    assert_has(&note.text, &["  - old.rs\n", "  - new.rs\n", "\ntool_calls: 1\n"]);
    assert_lacks(&note.text, &["Chatter"]);
}

#[test]
fn a_compressed_file_is_read_and_restored_past_its_first_frame() {
    let sandbox = Sandbox::with_archive();
    let mut rollout = Rollout::typed_in(&sandbox);
    let whole = rollout.user("Question 1.").reply("Answer 1.").exported().text;
    let compress = |line: &String| {
        ruzstd::encoding::compress_to_vec(
            line.as_bytes(),
            ruzstd::encoding::CompressionLevel::Fastest,
        )
    };
    let skippable_frame = [0x50, 0x2a, 0x4d, 0x18, 1, 0, 0, 0, 0];
    let frames = skippable_frame.into_iter().chain(rollout.lines.iter().flat_map(compress));
    let (plain, compressed) = (rollout.save(), rollout.save().with_added_extension("zst"));
    write(&compressed, Vec::from_iter(frames));
    fs::remove_file(&plain).unwrap();
    assert_eq!(sandbox.ok(&["export", "--stdout", text(&compressed)]), whole);

    fs::remove_dir_all(sandbox.data().join("archive")).unwrap();
    sandbox.ok(&["export", text(&compressed)]);
    fs::remove_file(compressed).unwrap();
    sandbox.ok(&["resume", &rollout.id, "--print"]);
    assert_eq!(read(plain), rollout.lines.concat());
}

#[test]
fn an_interruption_is_marked_once_although_its_hook_comes_before_its_record() {
    let sandbox = Sandbox::new();
    let mut rollout = Rollout::typed_in(&sandbox);
    let path = rollout.user("Run the slow tests.").save();
    let payload = json!({ "hook_event_name": "Interrupt", "transcript_path": path });
    sandbox.pipe(&["hook"], payload.to_string()).success();
    let early = sandbox.notes().remove(0);
    early.has_once(&["Interrupted"]);
    rollout.add("event_msg", json!({ "type": "turn_aborted" }));
    rollout.exported().has_once(&["Interrupted"]);
}
