//! The things that happen in a session.
//!
//! A record is one line of the agent's transcript, and an event is something in the records that a
//! note shows. The client is the agent's own program, as opposed to the model. Redaction is the
//! later stage that removes secrets from a session.

use super::Time;

#[derive(Debug)]
pub struct Event {
    /// The number of the record that this event comes from, counted from 1 in `Session::records`.
    /// It is no line number, since that list may omit lines such as a title. A tool call keeps its
    /// position when its result arrives. Questions and plans take the position of the record with
    /// their answer or verdict.
    pub position: usize,
    pub time: Option<Time>,
    /// Whether the user undid this event's turn by going back to an earlier point in the
    /// conversation.
    pub rewound: bool,
    pub kind: Kind,
}

/// The kind of an event, with its content.
#[derive(Debug)]
pub enum Kind {
    /// A message to the model, which starts a turn or arrives during one.
    Prompt(Origin, Vec<Part>),
    /// Text that the model wrote to the user.
    Reply(String),
    Tool(Box<ToolCall>),
    /// Questions that the model asked the user through a tool, with any answers.
    Questions(Vec<Question>),
    /// A plan that the model put to the user for approval.
    Plan(Plan),
    Mark(Mark),
}

impl Kind {
    pub fn tool(call: ToolCall) -> Self {
        Self::Tool(Box::new(call))
    }

    /// Returns a prompt that comes from the user.
    pub fn typed(parts: Vec<Part>) -> Self {
        Self::Prompt(Origin::User, parts)
    }

    /// Tells whether this is a prompt that comes from the user.
    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Prompt(Origin::User, _))
    }
}

/// Who or what sent a prompt. For any origin but `User`, the string may be empty, and so may the
/// prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    User,
    /// Another agent, such as a teammate in an agent team or another session. Holds its name.
    Agent(String),
    /// The client itself, either on a timer, as for a scheduled task, or to keep the model working
    /// without the user. Holds the name of the task or the mode, such as `autopilot`.
    Schedule(String),
    /// The notice that a background command or subagent has ended. Holds the client's summary of
    /// the result.
    Background(String),
}

/// One piece of a prompt.
#[derive(Debug)]
pub enum Part {
    Text(String),
    /// Text that was pasted or attached, as opposed to typed.
    Paste(String),
    /// The text of a plan that the user told the agent to implement.
    Plan(String),
    Command(SlashCommand),
    /// A shell command that the user ran directly from the prompt, as with `!ls`.
    Shell(String),
    /// An attached image. Its content is `None` unless the settings ask for images to be saved.
    Image(Option<Image>),
    /// An attached file, such as a PDF. Holds the file's name, or is empty if it has none.
    Document(String),
}

/// A command to the client, such as `/model opus`. `name` includes the slash.
#[derive(Clone, Debug)]
pub struct SlashCommand {
    pub name: String,
    pub arguments: String,
}

#[derive(Debug)]
pub struct Image {
    /// The name to save the image under: a hash of the content, with an extension.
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
    /// The git commits that the call made.
    pub commits: Vec<SessionCommit>,
    /// The URLs of the pull requests that the call opened.
    pub pull_requests: Vec<String>,
    /// The values printed by a command such as `printenv DB_PASSWORD`, for redaction to remove.
    pub credentials: Vec<String>,
    /// The subagent's final report, if the call ran a subagent.
    pub report: Option<String>,
}

impl ToolCall {
    pub fn new(name: impl Into<String>, subject: Subject) -> Self {
        Self { name: name.into(), subject, ..Self::default() }
    }

    /// Returns the edits that changed the project: the call's own edits if it succeeded, and its
    /// side effects. Edits with `is_draft` are left out.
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

/// What a tool was used on. The text is never shortened here, because redaction would not recognise
/// a secret that was cut in half.
#[derive(Debug, Default, PartialEq)]
pub enum Subject {
    #[default]
    None,
    /// Text that a note shows as prose, such as a web search's query.
    Words(String),
    /// Text that a note shows as code, such as a shell command or a search pattern.
    Code(String),
    /// A shell command, with the agent's own account of what it is for.
    Described {
        description: String,
        command: String,
    },
    /// The path of a file or folder, such as one that the tool read.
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

/// A change to one file.
#[derive(Debug, Default, PartialEq)]
pub struct Edit {
    pub path: String,
    pub lines: Lines,
    /// The text of the lines that the edit added, in order, without those in `repeated`. It is used
    /// to trace a line of code back to its session, and is never shown in a note.
    pub added: String,
    /// The text of the lines that the edit wrote but the file already had, as when lines are moved
    /// or the whole file is rewritten.
    pub repeated: String,
    /// When the edit was made, if that differs from the time of its tool call, as for a subagent's
    /// edit.
    pub time: Option<Time>,
    /// Whether the file is one of the agent's own working files, such as a plan, and so is not part
    /// of the project.
    pub is_draft: bool,
}

impl Edit {
    /// Returns an edit whose lines are not known yet.
    pub fn of_file(path: String) -> Self {
        Self { path, ..Self::default() }
    }

    /// Keeps the path and the line counts but drops the lines' text. `sessnote why`, which finds
    /// the session that wrote a line, then does not credit this session with lines that it only
    /// copied or restored.
    pub fn disown_lines(&mut self) {
        self.added = String::new();
        self.repeated = String::new();
    }
}

/// How many lines an edit added and removed.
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

/// How a tool call ended. A call whose result is not in the transcript is `Done` for Claude Code
/// and Codex, and `Interrupted` for Copilot and Pi, whose aborted calls may get no result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    /// The call succeeded.
    #[default]
    Done,
    Failed,
    /// The call did not run, because the user or a permission rule denied it.
    Refused,
    Interrupted,
}

/// A git commit that the session made.
#[derive(Debug)]
pub struct SessionCommit {
    pub hash: String,
    /// The first line of the commit's message.
    pub subject: String,
}

impl SessionCommit {
    /// The digits in git's usual abbreviation of a hash. A note never shows fewer.
    pub const SHORTEST_HASH: usize = 7;

    /// The value of `hash` when git printed none, as under `git commit --quiet`.
    pub const UNKNOWN_HASH: &str = "(quiet)";

    /// Splits an item of a note's `commits` property, such as `1a2b3c4 Fix VAT`, into the hash and
    /// the subject.
    pub fn split_entry(entry: &str) -> (&str, &str) {
        entry.split_once(' ').unwrap_or((entry, ""))
    }

    /// Tells whether a word looks like a commit's hash, from git's usual abbreviation of 7 digits
    /// up to a whole SHA-256.
    pub fn is_hash(word: &str) -> bool {
        (Self::SHORTEST_HASH..=64).contains(&word.len())
            && word.bytes().all(|byte| byte.is_ascii_hexdigit())
    }
}

/// A question that the model asked the user.
#[derive(Debug, Default, PartialEq)]
pub struct Question {
    pub text: String,
    /// The answers that the user was offered.
    pub options: Vec<String>,
    /// The answer, or `None` if the user has given none.
    pub answer: Option<String>,
    /// A comment that the user wrote in addition to the answer.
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

/// What the user decided about a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No decision is recorded yet.
    Proposed,
    Approved,
    Rejected,
}

/// A notice about the session itself, as opposed to a message or a tool call.
#[derive(Debug)]
pub enum Mark {
    /// The client replaced the earlier conversation with a summary, to free up the model's context.
    Compacted,
    /// The user stopped the model during a turn.
    Interrupted,
    /// The user went back to an earlier point, and the undone turns are not in the transcript,
    /// because the client deleted them or did not copy them into a forked session.
    Rewound,
    /// A request to the model failed with this message.
    ApiError(String),
    /// A slash command that the client handled without asking the model.
    Command(SlashCommand),
}

/// Returns the number at the end of a pull request's URL.
pub fn pull_request_number(url: &str) -> Option<u64> {
    url.trim_end_matches('/').rsplit('/').next()?.parse().ok()
}
