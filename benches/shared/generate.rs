//! Invented transcripts in the proportions of real ones: mostly tool output, little conversation.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const WORDS: &str = "\
    the a to of and in is that it for this we should now because test parser cache request \
    handler config error retry index module build query schema timeout buffer token 設定 修正";

pub struct Transcript {
    pub id: String,
    pub path: PathBuf,
    pub last_reply: String,
    /// The file, and the lines that were added to it.
    pub last_edit: Option<(String, String)>,
    cwd: String,
    dice: fastrand::Rng,
    out: BufWriter<File>,
    /// In Unix seconds.
    started: i64,
    records: i64,
    bytes: usize,
}

impl Transcript {
    /// Session number `seed`, of at least `bytes` bytes. Each starts an hour after the last.
    pub fn create(home: &Path, seed: u32, bytes: usize) -> Self {
        let project = format!("project-{}", seed % 50);
        let id = format!("{:08x}-0000-4000-8000-000000000000", seed.wrapping_mul(0x9e37_79b1));
        let path = home.join(format!(".claude/projects/{project}/{id}.jsonl"));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let out = BufWriter::new(File::create(&path).unwrap());
        let (cwd, dice) = (format!("/home/dev/{project}"), fastrand::Rng::with_seed(seed.into()));
        let started = 1_700_000_000 + i64::from(seed) * 3600;
        let mut transcript = Self {
            id,
            path,
            last_reply: String::new(),
            last_edit: None,
            cwd,
            dice,
            out,
            started,
            records: 0,
            bytes: 0,
        };
        while transcript.bytes < bytes {
            transcript.turn(if bytes < 50_000 { 1 } else { 12 });
        }
        transcript
    }

    pub fn turn(&mut self, tool_calls: usize) {
        let prompt = self.words(25);
        self.record("user", prompt.into(), Value::Null);
        for _ in 0..tool_calls {
            let (id, module) = (format!("toolu_{}", self.records), self.words(1));
            let file = format!("{}/src/{module}.rs", self.cwd);
            let (name, input) = match self.dice.u8(..3) {
                0 => ("Bash", json!({ "command": "cargo test", "description": self.words(5) })),
                1 => ("Read", json!({ "file_path": file })),
                _ => {
                    let (old, new) = (self.code(4), self.new_code(6));
                    self.last_edit = Some((file.clone(), new.clone()));
                    ("Edit", json!({ "file_path": file, "old_string": old, "new_string": new }))
                }
            };
            self.record(
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]),
                Value::Null,
            );
            let lines = self.dice.usize(5..if tool_calls > 1 { 150 } else { 10 });
            let output = self.code(lines);
            let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
            self.record("user", result, json!({ "stdout": output }));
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

    fn words(&mut self, count: usize) -> String {
        let words: Vec<_> = WORDS.split(' ').collect();
        (0..count).map(|_| words[self.dice.usize(..words.len())]).collect::<Vec<_>>().join(" ")
    }

    fn code(&mut self, lines: usize) -> String {
        let line =
            format!("    let value = source.get(\"{}\")?; // {}\n", self.words(1), self.words(3));
        line.repeat(lines)
    }

    /// Lines that no other edit has.
    fn new_code(&mut self, lines: usize) -> String {
        let line = |_| {
            format!("    let value_{} = source.get(\"{}\")?;\n", self.dice.u32(..), self.words(1))
        };
        (0..lines).map(line).collect()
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
