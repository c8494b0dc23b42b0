//! Types for a tool's call and its result, into which every agent's records are translated.
//!
//! A tool line is the line that shows a call in a note. A slow command is one that is still running
//! when its call returns. The client is the coding agent's own program.

use xxhash_rust::xxh3::xxh3_64;

use crate::session::{Edit, Kind, Question, Status, ToolCall, Verdict};
use crate::source::json::Json;
use crate::source::shell::{ShellIntent, credential};

/// A hash of the id that pairs a call with its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CallId(u64);

impl CallId {
    pub fn of(id: &[u8]) -> Self {
        Self(xxh3_64(id))
    }

    /// Hashes an id that is a JSON string. Returns `None` if the id is absent or null.
    pub fn read(id: Json<'_>) -> Option<Self> {
        if id.is_present() { Some(Self::of(&id.bytes())) } else { None }
    }
}

/// A hash of the id that the client gives to a slow command. It is not the system's process id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ProcessId(u64);

impl ProcessId {
    pub fn of(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum CommandState {
    Running,
    Succeeded,
    Failed,
}

/// A call as the model made it.
pub struct ToolUse {
    /// The id that pairs the call with its result, or `None` if the transcript gives none.
    pub id: Option<CallId>,
    /// How a note shows the call: as a tool line, a reply, questions or a plan. It is `None` if a
    /// note does not show the call.
    pub shown_as: Option<Kind>,
    pub effect: Effect,
}

/// What a call asks to do. The session records it as done only once a result confirms it.
#[derive(Default)]
pub enum Effect {
    /// The call does nothing that has to be tracked.
    #[default]
    None,
    /// The call changes a file. Its tool line shows only the path until the result comes.
    Edit(Box<Edit>),
    /// The call runs a shell command. Opening a pull request or reading a credential through
    /// another tool is treated as a command too.
    Command(Box<ShellIntent>),
    /// The call asks whether a slow command has ended, and what the command has printed.
    Poll(ProcessId),
    /// The call reads a slow command's output from a file, which does not show if the command has
    /// ended.
    ReadOutput(ProcessId),
    /// The call starts a subagent.
    Subagent,
    /// The call shows the user a reply or a question. The string is the tool's name.
    Delivery(String),
}

impl Effect {
    pub fn command(intent: ShellIntent) -> Self {
        Self::Command(Box::new(intent))
    }

    /// Returns the effect of a tool that is known only by its name, such as one of an MCP server.
    /// The only effect recognised is opening a pull request.
    pub fn of_tool(name: &str) -> Self {
        if name.ends_with("create_pull_request") || name.ends_with("create_merge_request") {
            Self::command(ShellIntent::opening_pull_request())
        } else {
            Self::None
        }
    }

    /// Returns the effect of a tool that reads the file at `path`. Reading matters only if the file
    /// may hold a credential, whose value then has to be masked in the note.
    pub fn of_reading(path: &str) -> Self {
        if credential::is_held_by(path) {
            Self::command(ShellIntent::printing_credential())
        } else {
            Self::None
        }
    }

    /// Tells whether the text of the result may show a commit, a pull request or a credential.
    pub fn needs_output(&self) -> bool {
        match self {
            Self::Command(intent) => intent.needs_output(),
            Self::Poll(_) | Self::ReadOutput(_) => true,
            _ => false,
        }
    }
}

impl ToolUse {
    /// Returns the call's tool line (`None` if it is not shown as one) and its effect.
    pub fn into_tool(self) -> (Option<ToolCall>, Effect) {
        match self.shown_as {
            Some(Kind::Tool(tool)) => (Some(*tool), self.effect),
            _ => (None, self.effect),
        }
    }
}

/// The parts of a tool's result that a note needs.
pub struct ToolResult {
    /// The call that this result answers, or `None` if the transcript gives no id.
    pub call: Option<CallId>,
    pub status: Status,
    /// Most results have no details, so these are boxed to keep a long session small.
    details: Option<Box<ResultDetails>>,
}

#[derive(Default, PartialEq)]
pub struct ResultDetails {
    /// What the user typed when refusing the call, or in place of answers.
    pub feedback: Option<String>,
    /// Questions with their answers. Their `options` may be left empty.
    pub answers: Vec<Question>,
    /// The user's decision on a plan. If this is `None`, a call that succeeded counts as approval.
    pub verdict: Option<Verdict>,
    /// The plan as approved, which the user may have edited.
    pub plan: Option<String>,
    /// The id of the subagent that the call started or continued.
    pub subagent: Option<String>,
    /// The subagent's final message.
    pub report: Option<String>,
    pub changes: Changes,
}

/// What a result says about changed files, commits and pull requests, and about how a command went.
#[derive(Default, PartialEq)]
pub struct Changes {
    /// The call's edit as it was applied. This has whole lines, while the call's arguments may hold
    /// only part of a line.
    pub applied: Option<Edit>,
    /// The files that the client saw a command change.
    pub side_effects: Vec<Edit>,
    /// What a command printed. It is needed only if [`Effect::needs_output`].
    pub output: String,
    /// The hash of a commit that the client itself noticed.
    pub commit: Option<String>,
    /// The URL of a new pull request that the client itself noticed.
    pub pull_request: Option<String>,
    /// The command has not ended, and goes on under this id.
    pub running_as: Option<ProcessId>,
    /// The command's exit code is not 0. Some clients still report the call as a success.
    pub exited_badly: bool,
}

impl Changes {
    /// Returns the state of a command whose result has these changes and this status.
    pub(super) fn state(&self, status: Status) -> CommandState {
        if self.running_as.is_some() {
            CommandState::Running
        } else if self.exited_badly || status != Status::Done {
            CommandState::Failed
        } else {
            CommandState::Succeeded
        }
    }
}

impl ToolResult {
    pub fn new(call: Option<CallId>, status: Status, details: ResultDetails) -> Self {
        let is_empty = details == ResultDetails::default();
        Self { call, status, details: if is_empty { None } else { Some(Box::new(details)) } }
    }

    pub fn details_mut(&mut self) -> &mut ResultDetails {
        self.details.get_or_insert_default()
    }

    pub(super) fn into_details(self) -> ResultDetails {
        self.details.map(|details| *details).unwrap_or_default()
    }
}
