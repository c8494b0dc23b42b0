//! The things that happen in a session.
//!
//! A record is one line of the agent's transcript, and an event is what a note shows of it. The
//! client is the agent's own program, as opposed to the model.

use super::Time;

#[derive(Debug)]
pub struct Event {
    /// The record that completes this event, counted from 1 among the session's `records`.
    pub position: usize,
    pub time: Option<Time>,
    pub rewound: bool,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// A message that opens a turn or arrives during one, whichever record the client put it in.
    Prompt(Origin, Vec<Part>),
    Reply(String),
    Tool(Box<ToolCall>),
    Questions(Vec<Question>),
    Plan(Plan),
    Mark(Mark),
}

impl Kind {
    pub fn tool(call: ToolCall) -> Self {
        Self::Tool(Box::new(call))
    }

    /// Returns a prompt of the user's own.
    pub fn typed(parts: Vec<Part>) -> Self {
        Self::Prompt(Origin::User, parts)
    }

    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Prompt(Origin::User, _))
    }
}

/// Who a prompt comes from. Unless that is the user, both the name and the prompt may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    User,
    /// A teammate or another session, by name.
    Agent(String),
    /// A loop, a heartbeat or a scheduled task, by name.
    Schedule(String),
    /// The end of a background command or subagent, with the client's summary of it.
    Background(String),
}

#[derive(Debug)]
pub enum Part {
    Text(String),
    Paste(String),
    /// A plan that the user handed over for implementation.
    Plan(String),
    Command(SlashCommand),
    Shell(String),
    /// An attached image. Its content is read only when images are to be saved.
    Image(Option<Image>),
    /// An attached file, such as a PDF, by its name if it has one.
    Document(String),
}

/// A slash command. Its name includes the slash.
#[derive(Clone, Debug)]
pub struct SlashCommand {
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
    /// The files that the call changed indirectly, as a shell command or a subagent does.
    pub side_effects: Vec<Edit>,
    pub commits: Vec<SessionCommit>,
    pub pull_requests: Vec<String>,
    /// The values printed by a command such as `printenv DB_PASSWORD`, for redaction to remove.
    pub credentials: Vec<String>,
    /// A subagent's final report.
    pub report: Option<String>,
}

impl ToolCall {
    pub fn new(name: impl Into<String>, subject: Subject) -> Self {
        Self { name: name.into(), subject, ..Self::default() }
    }

    /// Returns the changes to the project that really happened.
    pub fn changes(&self) -> impl Iterator<Item = &Edit> {
        let own = match &self.subject {
            Subject::Edits(edits) if self.status == Status::Done => &edits[..],
            _ => &[],
        };
        own.iter().chain(&self.side_effects).filter(|edit| !edit.is_draft)
    }

    /// Returns every edit of the call, whether or not the edit was applied.
    pub fn edits_mut(&mut self) -> impl Iterator<Item = &mut Edit> {
        let own = match &mut self.subject {
            Subject::Edits(edits) => &mut edits[..],
            _ => &mut [],
        };
        own.iter_mut().chain(&mut self.side_effects)
    }
}

/// What a tool was used on, at full length: shortening comes after redaction.
#[derive(Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    None,
    Words(String),
    Code(String),
    /// A shell command, with the agent's own account of what it is for.
    Described {
        description: String,
        command: String,
    },
    Path(String),
    Edits(Vec<Edit>),
}

impl Subject {
    pub fn shell(command: String, description: Option<String>) -> Self {
        match description {
            Some(description) => Self::Described { description, command },
            None => Self::Code(command),
        }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    pub path: String,
    pub lines: Lines,
    /// The lines that the edit added, in order, without those in `repeated`. No note shows them.
    pub added: String,
    /// Lines that it wrote but the file already had, as in a move or a rewrite of the whole file.
    pub repeated: String,
    /// When it was made, if not at the time of its call, as in a subagent.
    pub time: Option<Time>,
    /// The file is one of the agent's own drafts, such as a plan, and no part of the project.
    pub is_draft: bool,
}

impl Edit {
    /// Returns an edit whose lines are not known yet.
    pub fn of_file(path: String) -> Self {
        Self { path, ..Self::default() }
    }

    /// Keeps the path and the line counts but drops the lines' text, so that `sessnote why` does
    /// not credit this session with lines that it only copied or restored.
    pub fn disown_lines(&mut self) {
        self.added = String::new();
        self.repeated = String::new();
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lines {
    pub added: usize,
    pub removed: usize,
}

impl Lines {
    pub fn plus(self, other: Self) -> Self {
        Self { added: self.added + other.added, removed: self.removed + other.removed }
    }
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
pub struct SessionCommit {
    pub hash: String,
    pub subject: String,
}

impl SessionCommit {
    /// Shown in place of the hash when git printed none, as under `--quiet`.
    pub const UNKNOWN_HASH: &str = "(quiet)";

    /// Returns the hash and the subject in an entry of a note's `commits` property.
    pub fn split_entry(entry: &str) -> (&str, &str) {
        entry.split_once(' ').unwrap_or((entry, ""))
    }

    /// Tells whether a word is a commit's hash, whole or abbreviated.
    pub fn is_hash(word: &str) -> bool {
        (7..=64).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Question {
    pub text: String,
    pub options: Vec<String>,
    pub answer: Option<String>,
    /// What the user added to the answer.
    pub remark: Option<String>,
}

impl Question {
    pub fn answered(text: String, answer: String) -> Self {
        Self { text, answer: Some(answer), ..Self::default() }
    }
}

#[derive(Debug)]
pub struct Plan {
    pub text: String,
    pub verdict: Verdict,
}

impl Plan {
    pub fn proposed(text: String) -> Self {
        Self { text, verdict: Verdict::Proposed }
    }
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
    /// The user went back, and the client deleted the turns in between from its file.
    Rewound,
    ApiError(String),
    /// A slash command that the client handled without asking the model.
    Command(SlashCommand),
}

/// Returns the number at the end of a pull request's address.
pub fn pull_request_number(url: &str) -> Option<u64> {
    url.trim_end_matches('/').rsplit('/').next()?.parse().ok()
}
