//! Invented transcripts in the proportions of real ones: mostly tool output, little conversation.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const WORDS: &str = "\
    the a to of and in is that it for this we should now because test parser cache request \
    handler config error retry index module build query schema timeout buffer token 設定 修正";

/// A Claude Code transcript that can go on growing. The same seed gives the same bytes.
pub struct Transcript {
    pub id: String,
    pub path: PathBuf,
    pub last_reply: String,
    pub last_edit: Option<Edit>,
    cwd: String,
    random: fastrand::Rng,
    out: BufWriter<File>,
    /// When the session began, in Unix seconds.
    started: i64,
    records: i64,
    bytes: usize,
}

pub struct Edit {
    pub file: String,
    pub added_lines: String,
}

impl Transcript {
    /// Writes session number `seed`, of at least `bytes` bytes. Each starts an hour after the last.
    pub fn create(home: &Path, seed: u32, bytes: usize) -> Self {
        let project = format!("project-{}", seed % 50);
        let id = format!("{:08x}-0000-4000-8000-000000000000", seed.wrapping_mul(0x9e37_79b1));
        let path = home.join(format!(".claude/projects/{project}/{id}.jsonl"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut transcript = Self {
            id,
            out: BufWriter::new(File::create(&path).unwrap()),
            path,
            last_reply: String::new(),
            last_edit: None,
            cwd: format!("/home/dev/{project}"),
            random: fastrand::Rng::with_seed(seed.into()),
            started: 1_700_000_000 + i64::from(seed) * 3600,
            records: 0,
            bytes: 0,
        };
        let calls_per_turn = if bytes < 50_000 { 1 } else { 12 };
        while transcript.bytes < bytes {
            transcript.turn(calls_per_turn);
        }
        transcript
    }

    /// Appends a prompt, some tool calls and a reply.
    pub fn turn(&mut self, tool_calls: usize) {
        let prompt = self.words(25);
        self.record("user", prompt.into(), Value::Null);
        let longest_output = if tool_calls > 1 { 150 } else { 10 };
        for _ in 0..tool_calls {
            self.tool_call(longest_output);
        }
        let reply = format!(
            "{}\n\n## {}\n\n- `Vec<u8>`: {}\n\n```rust\n{}```",
            self.words(60),
            self.words(2),
            self.words(20),
            self.code(4)
        );
        self.reply(reply);
    }

    pub fn reply(&mut self, text: String) {
        self.record("assistant", json!([{ "type": "text", "text": text }]), Value::Null);
        self.last_reply = text;
        self.out.flush().unwrap();
    }

    /// What the agent would send to its Stop hook now.
    pub fn stop_payload(&self) -> String {
        let payload = json!({
            "session_id": self.id,
            "transcript_path": self.path,
            "last_assistant_message": self.last_reply,
        });
        payload.to_string()
    }

    fn tool_call(&mut self, longest_output: usize) {
        let id = format!("toolu_{}", self.records);
        let module = self.words(1);
        let file = format!("{}/src/{module}.rs", self.cwd);
        let (name, input) = match self.random.u8(..3) {
            0 => ("Bash", json!({ "command": "cargo test", "description": self.words(5) })),
            1 => ("Read", json!({ "file_path": file })),
            _ => ("Edit", self.edit_input(file)),
        };
        let call = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
        self.record("assistant", call, Value::Null);

        let lines = self.random.usize(5..longest_output);
        let output = self.code(lines);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        self.record("user", result, json!({ "stdout": output }));
    }

    fn edit_input(&mut self, file: String) -> Value {
        let old = self.code(4);
        let new = self.unique_code(6);
        let input = json!({ "file_path": file, "old_string": old, "new_string": new });
        self.last_edit = Some(Edit { file, added_lines: new });
        input
    }

    fn words(&mut self, count: usize) -> String {
        let vocabulary: Vec<&str> = WORDS.split(' ').collect();
        let mut chosen = Vec::new();
        for _ in 0..count {
            chosen.push(vocabulary[self.random.usize(..vocabulary.len())]);
        }
        chosen.join(" ")
    }

    fn code(&mut self, lines: usize) -> String {
        let key = self.words(1);
        let comment = self.words(3);
        format!("    let value = source.get(\"{key}\")?; // {comment}\n").repeat(lines)
    }

    /// Returns lines that no other edit has, so that `why` can trace them.
    fn unique_code(&mut self, lines: usize) -> String {
        let mut code = String::new();
        for _ in 0..lines {
            let number = self.random.u32(..);
            let key = self.words(1);
            code += &format!("    let value_{number} = source.get(\"{key}\")?;\n");
        }
        code
    }

    fn record(&mut self, role: &str, content: Value, details: Value) {
        self.records += 1;
        let time = chrono::DateTime::from_timestamp(self.started + self.records * 5, 0).unwrap();
        let line = json!({
            "cwd": self.cwd,
            "sessionId": self.id,
            "gitBranch": "main",
            "type": role,
            "message": { "role": role, "content": content },
            "uuid": format!("{}{:012x}", &self.id[..24], self.records),
            "timestamp": time.to_rfc3339_opts(chrono::SecondsFormat::Millis, true),
            "toolUseResult": details,
        })
        .to_string();
        self.bytes += line.len();
        writeln!(self.out, "{line}").unwrap();
    }
}
