//! Builds a Claude Code session and plays its hooks.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::sandbox::{Note, Sandbox, write};

pub struct Session<'a> {
    sandbox: &'a Sandbox,
    pub id: String,
    pub cwd: String,
    pub records: Vec<Value>,
    /// The time of the latest record, in Unix seconds.
    pub now: i64,
    last_reply: String,
}

impl Sandbox {
    /// A session on 2025-07-03 at 05:00 UTC.
    pub fn session(&self) -> Session<'_> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let id = format!(
            "{:08x}-0000-4000-8000-000000000000",
            0xa000_0000 + COUNT.fetch_add(1, Ordering::Relaxed)
        );
        Session {
            sandbox: self,
            id,
            cwd: "/home/dev/shop".into(),
            records: Vec::new(),
            now: 1_751_518_800,
            last_reply: String::new(),
        }
    }

    /// A session with one turn, a title and a note.
    pub fn started(&self) -> Session<'_> {
        let mut session = self.session();
        assert_eq!(session.turn(1).title("First title").stop(0), "");
        session
    }
}

impl Session<'_> {
    pub fn add(&mut self, role: &str, content: Value) -> &mut Self {
        self.now += 20;
        self.records.push(json!({
            "type": role,
            "message": { "role": role, "content": content },
            "uuid": format!("{}-{}", self.id, self.now),
            "timestamp": chrono::DateTime::from_timestamp(self.now, 0).unwrap().to_rfc3339(),
            "cwd": self.cwd,
            "sessionId": self.id,
            "gitBranch": "main",
        }));
        self
    }

    /// Sets a field of the latest record.
    pub fn with(&mut self, key: &str, value: Value) -> &mut Self {
        self.records.last_mut().unwrap()[key] = value;
        self
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.add("user", text.into())
    }

    pub fn reply(&mut self, text: &str) -> &mut Self {
        text.clone_into(&mut self.last_reply);
        self.add("assistant", json!([{ "type": "text", "text": text }]))
    }

    pub fn tool(&mut self, name: &str, input: Value, result: &str) -> &mut Self {
        let id = format!("toolu_{}", self.now);
        self.add(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]),
        );
        self.add("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": result }]))
    }

    pub fn edit(&mut self, file: &str) -> &mut Self {
        self.tool("Edit", json!({ "file_path": format!("{}/{file}", self.cwd) }), "ok")
    }

    /// An edit that replaces the lines `old` with `new`.
    pub fn replace(&mut self, file: &str, old: &str, new: &str) -> &mut Self {
        let path = format!("{}/{file}", self.cwd);
        self.tool("Edit", json!({ "file_path": path, "old_string": old, "new_string": new }), "ok")
    }

    /// The prompt that opens a session when a plan is approved with a cleared context.
    pub fn implement(&mut self, plan: &str, planner: &Self) -> &mut Self {
        self.prompt(&format!(
            "Implement the following plan:\n\n{plan}\n\nIf you need specific details from before \
             exiting plan mode (like exact code snippets, error messages, or content you \
             generated), read the full transcript at: {}",
            planner.path().display()
        ))
        .with("planContent", plan.into())
    }

    pub fn decide(&mut self, question: &str, answer: &str) -> &mut Self {
        self.tool("AskUserQuestion", json!({ "questions": [{ "question": question }] }), "ok");
        self.with("toolUseResult", json!({ "answers": { question: answer } }))
    }

    pub fn title(&mut self, title: &str) -> &mut Self {
        self.records.push(json!({ "type": "ai-title", "aiTitle": title }));
        self
    }

    /// Four records: a prompt, a tool call, its result and a reply.
    pub fn turn(&mut self, n: usize) -> &mut Self {
        self.prompt(&format!("Question {n}."));
        self.tool("Bash", json!({ "description": format!("Step {n}.") }), "ok")
            .reply(&format!("Answer {n}."))
    }

    pub fn path(&self) -> PathBuf {
        self.sandbox.home.join(format!(".claude/projects/shop/{}.jsonl", self.id))
    }

    /// Writes the transcript, less its last `lag` records, and returns its path.
    pub fn save(&self, lag: usize) -> String {
        let lines: String = self.records[..self.records.len() - lag]
            .iter()
            .map(|record| format!("{record}\n"))
            .collect();
        let draft = self.path().with_extension("draft");
        write(&draft, lines);
        fs::rename(draft, self.path()).unwrap();
        self.path().to_str().unwrap().to_owned()
    }

    pub fn payload(&self, event: &str) -> Value {
        let mut payload = json!({
            "session_id": self.id,
            "transcript_path": self.path(),
            "cwd": self.cwd,
            "hook_event_name": event,
        });
        if event == "Stop" {
            payload["last_assistant_message"] = self.last_reply.clone().into();
        }
        payload
    }

    /// Fires Stop while the last `lag` records are not yet on disk, and returns what it printed.
    #[track_caller]
    pub fn stop(&self, lag: usize) -> String {
        self.save(lag);
        self.send(&self.payload("Stop"))
    }

    #[track_caller]
    pub fn end(&self) -> String {
        self.save(0);
        self.send(&self.payload("SessionEnd"))
    }

    #[track_caller]
    pub fn send(&self, payload: &Value) -> String {
        self.sandbox.pipe(&["hook"], payload.to_string()).success()
    }

    pub fn notes(&self) -> Vec<Note> {
        let line = format!("\nsession_id: {}", self.id);
        self.sandbox.notes().into_iter().filter(|note| note.text.contains(&line)).collect()
    }

    #[track_caller]
    pub fn note(&self) -> Note {
        let mut notes = self.notes();
        assert_eq!(notes.len(), 1, "{:?}", notes.iter().map(|note| &note.path).collect::<Vec<_>>());
        notes.remove(0)
    }
}
