//! What happened in a session, in terms that hold for every agent.
//!
//! Sources build this model and everything downstream reads it. It imports no sibling.

use std::fmt;

use chrono::{DateTime, Utc};
use xxhash_rust::xxh3::xxh3_64;

pub type Time = DateTime<Utc>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agent {
    #[default]
    Claude,
    Codex,
}

/// A session's identity. It holds only characters that are safe in a file name and a shell line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SessionId(String);

impl SessionId {
    /// Takes an id as the agent gave it, or its hash when it could act as a path or a flag.
    pub fn new(raw: &str) -> Self {
        let is_plain = raw.len() <= 128
            && raw.starts_with(|c: char| c.is_ascii_alphanumeric())
            && raw.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-' || b == b'_');
        Self(if is_plain { raw.to_owned() } else { format!("{:016x}", xxh3_64(raw.as_bytes())) })
    }

    pub fn from_uuid(text: &str) -> Option<Self> {
        let fits = |(at, byte): (usize, u8)| match at {
            8 | 13 | 18 | 23 => byte == b'-',
            _ => byte.is_ascii_hexdigit(),
        };
        (text.len() == 36 && text.bytes().enumerate().all(fits)).then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Eight characters for a file name. Codex ids start with a clock, so theirs come from the end.
    pub fn short(&self, agent: Agent) -> &str {
        match agent {
            Agent::Claude => &self.0[..self.0.len().min(8)],
            Agent::Codex => &self.0[self.0.len().saturating_sub(8)..],
        }
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Names a transcript record the same way in every export. Notes store it, so it must stay stable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RecordId(pub u64);

impl RecordId {
    pub fn of(name: &[u8]) -> Self {
        Self(xxh3_64(name) >> 16)
    }
}

#[derive(Debug, Default)]
pub struct Session {
    pub id: SessionId,
    pub agent: Agent,
    /// A title that the user or the agent gave.
    pub title: Option<String>,
    /// The first working directory.
    pub cwd: Option<String>,
    /// The checkout that `cwd` is a worktree of, when the transcript says so.
    pub main_checkout: Option<String>,
    pub branch: Option<String>,
    pub forked_from: Option<SessionId>,
    /// Run by a script and never opened interactively.
    pub headless: bool,
    pub models: Vec<String>,
    pub tool_calls: u64,
    pub tokens: Tokens,
    /// Pull requests that the agent linked to the session as a whole.
    pub pull_requests: Vec<String>,
    /// The conversation's records in file order, whether or not they gave an event.
    pub records: Vec<RecordId>,
    pub events: Vec<Event>,
    /// The turn's last words, known from the hook's payload but not yet from the transcript.
    pub late: Option<Kind>,
}

impl Session {
    /// Appends an event that comes from the latest record, and returns its index.
    pub fn push(&mut self, time: Option<Time>, kind: Kind) -> usize {
        self.events.push(Event { position: self.records.len(), time, rewound: false, kind });
        self.events.len() - 1
    }

    pub fn add_model(&mut self, model: &str) {
        if !model.is_empty() && !self.models.iter().any(|known| known == model) {
            self.models.push(model.to_owned());
        }
    }

    pub fn last_kind(&self) -> Option<&Kind> {
        self.events.last().map(|event| &event.kind)
    }

    pub fn has_conversation(&self) -> bool {
        self.events.iter().any(|event| !matches!(event.kind, Kind::Mark(_)))
    }

    pub fn started(&self) -> Option<Time> {
        self.events.iter().find_map(|event| event.time)
    }

    pub fn updated(&self) -> Option<Time> {
        self.events.iter().filter_map(|event| event.time).max()
    }

    /// The user's turns, rewound ones included, so that the count never falls.
    pub fn turns(&self) -> usize {
        self.events.iter().filter(|event| matches!(event.kind, Kind::Prompt(_))).count()
    }
}

/// Where a session ran. Paths are text, because they may be another machine's.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub name: String,
    pub cwd: String,
    /// The main repository's root.
    pub repository: Option<String>,
    /// The root of the checkout that holds `cwd`, which may be a worktree.
    pub checkout: Option<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Tokens {
    pub fn minus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_sub(other.input),
            output: self.output.saturating_sub(other.output),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}

#[derive(Debug)]
pub struct Event {
    /// How many of [`Session::records`] it takes to know this event, counted from 1.
    pub position: usize,
    pub time: Option<Time>,
    pub rewound: bool,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// One turn of the user's, wherever the client filed it.
    Prompt(Vec<Part>),
    Reply(String),
    Tool(Box<ToolCall>),
    Questions(Vec<Question>),
    Plan(Plan),
    Mark(Mark),
}

#[derive(Debug)]
pub enum Part {
    Text(String),
    Paste(String),
    /// A plan that the user handed over for implementation.
    Plan(String),
    Command(Command),
    Shell(String),
    /// The content is read only when images are to be saved.
    Image(Option<Image>),
}

/// A slash command. Its name includes the slash.
#[derive(Clone, Debug)]
pub struct Command {
    pub name: String,
    pub arguments: String,
}

#[derive(Debug)]
pub struct Image {
    /// A hash of the content, with an extension.
    pub file_name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub struct ToolCall {
    pub name: String,
    pub subject: Subject,
    pub status: Status,
    pub commits: Vec<Commit>,
    pub pull_request: Option<String>,
    /// A subagent's final report.
    pub report: Option<String>,
}

impl ToolCall {
    pub fn new(name: impl Into<String>, subject: Subject) -> Self {
        Self { name: name.into(), subject, ..Self::default() }
    }
}

/// What a tool was used on, at full length: shortening comes after redaction.
#[derive(Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    None,
    Words(String),
    Code(String),
    Path(String),
    Edits(Vec<Edit>),
}

#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    pub path: String,
    pub lines: Lines,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lines {
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Done,
    Failed,
    Refused,
    Interrupted,
}

#[derive(Debug)]
pub struct Commit {
    pub hash: String,
    pub subject: String,
}

#[derive(Debug, Default)]
pub struct Question {
    pub text: String,
    pub options: Vec<String>,
    pub answer: Option<String>,
    /// What the user added to the answer.
    pub remark: Option<String>,
}

#[derive(Debug)]
pub struct Plan {
    pub text: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Proposed,
    Approved,
    Rejected,
}

#[derive(Debug)]
pub enum Mark {
    Compacted,
    Interrupted,
    ApiError(String),
    /// A command that the client ran by itself, with no turn of the model's.
    Command(Command),
}
