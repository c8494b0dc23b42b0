//! Parses each event in a Copilot session's log, and keeps only what the session's Markdown note
//! needs.

use super::prompt;
use super::result::CopilotResult;
use super::tools::{self, CopilotCall};
use crate::session::{Kind, Mark, Part, RecordId, RecordedGit, SessionId, Time, Tokens};
use crate::source::builder::CallId;
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, spans, values};

pub struct LogEvent {
    pub id: Option<RecordId>,
    pub time: Option<Time>,
    /// For a subagent's event: the id of the call that started the subagent, or else the subagent's
    /// own id. It is `None` for an event of the main agent.
    pub subagent: Option<CallId>,
    pub content: LogContent,
}

impl LogEvent {
    /// Tells whether the event gives the session's working directory.
    pub fn has_cwd(&self) -> bool {
        matches!(&self.content, LogContent::Context(_, context) if context.cwd.is_some())
    }
}

pub enum LogContent {
    /// The session starts, is resumed or changes its working directory. The session's id is `None`
    /// for a change of directory.
    Context(Option<SessionId>, Box<WorkingContext>),
    /// The session started as a copy of the session with this id.
    ForkOf(SessionId),
    /// An event that can be added to the session as it is.
    Event(Kind),
    /// A message from the model.
    Reply {
        text: String,
        model: String,
        /// The message requests no tool calls, so the model's turn is over.
        ends_turn: bool,
    },
    Call(Box<CopilotCall>),
    Result(Box<CopilotResult>),
    /// The full text of a plan that the user was shown. `call` proposed the plan, but has only its
    /// summary.
    PlanShown {
        call: CallId,
        text: String,
    },
    /// A subagent has been started by `call`.
    SubagentStarted {
        call: CallId,
    },
    /// The background command or subagent with this description has ended.
    BackgroundEnded(String),
    /// The tokens that one request used.
    Usage(Tokens),
    /// The tokens that the session has used so far. Older versions of Copilot record no other
    /// count.
    TotalUsage(Tokens),
}

/// The session's working directory, and the state of its Git repository.
pub struct WorkingContext {
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub git: RecordedGit,
}

/// Collects the events of one range of lines. A large log is split into several such parts, which
/// are read in parallel.
pub struct LogPart {
    /// Whether to keep images and subagents' reports.
    extras: Extras,
    pub events: Vec<LogEvent>,
    /// The time of the latest event, whether or not it was kept.
    pub latest: Option<Time>,
}

impl LogPart {
    pub fn new(extras: Extras) -> Self {
        Self { extras, events: Vec::new(), latest: None }
    }
}

impl Sink for LogPart {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, data, id, timestamp, agent] =
            cursor.pick(["type", "data", "id", "timestamp", "agentId"])?;
        let time = values::time(timestamp);
        self.latest = self.latest.max(time);
        let Some(mut content) = content(&kind.bytes(), data, self.extras) else { return Ok(()) };
        let subagent = data.get("parentToolCallId").text().or_else(|| agent.text());
        let subagent = subagent.map(|id| CallId::of(id.as_bytes()));
        if let LogContent::Reply { text, .. } = &mut content
            && subagent.is_some()
            && !self.extras.subagent_reports
        {
            *text = String::new();
        }
        let id = if id.is_present() { Some(RecordId::of(&id.bytes())) } else { None };
        self.events.push(LogEvent { id, time, subagent, content });
        Ok(())
    }
}

/// Parses an event from its `type` and its `data`. Returns `None` if the note does not need it.
fn content(kind: &[u8], data: Json<'_>, extras: Extras) -> Option<LogContent> {
    Some(match kind {
        b"session.start" | b"session.resume" => {
            let [id, place] = data.pick(["sessionId", "context"]);
            LogContent::Context(id.text().map(|id| SessionId::new(&id)), context(place))
        }
        b"session.context_changed" => LogContent::Context(None, context(data)),
        b"user.message" => LogContent::Event(prompt::read(data, extras)?),
        b"tool.user_requested" => {
            let command = data.get("arguments").get("command").text()?;
            LogContent::Event(Kind::typed(vec![Part::Shell(command)]))
        }
        b"assistant.message" => {
            let [content, model, calls] = data.pick(["content", "model", "toolRequests"]);
            let text = spans::without_injected(&content.prose());
            LogContent::Reply { text, model: model.string(), ends_turn: calls.items().is_empty() }
        }
        b"tool.execution_start" => LogContent::Call(Box::new(tools::read_call(data))),
        b"tool.execution_complete" => LogContent::Result(Box::new(CopilotResult::read(data))),
        b"human_response.recorded" => {
            let [call, response] = data.pick(["toolCallId", "response"]);
            let text = response.get("planContent").text()?;
            LogContent::PlanShown { call: CallId::read(call)?, text }
        }
        b"subagent.started" => {
            LogContent::SubagentStarted { call: CallId::read(data.get("toolCallId"))? }
        }
        b"system.notification" => {
            LogContent::BackgroundEnded(data.get("kind").get("description").text()?)
        }
        b"abort" => mark(Mark::Interrupted),
        b"session.error" => mark(Mark::ApiError(data.get("message").text()?)),
        b"session.compaction_complete" if data.get("success").is_true() => mark(Mark::Compacted),
        b"session.info" => session_info(data)?,
        b"session.usage_record" => LogContent::Usage(tokens(data)),
        b"session.shutdown" => {
            let mut total = Tokens::default();
            for (_model, metrics) in data.get("modelMetrics").entries() {
                total = total.plus(tokens(metrics));
            }
            LogContent::TotalUsage(total)
        }
        _ => return None,
    })
}

fn mark(mark: Mark) -> LogContent {
    LogContent::Event(Kind::Mark(mark))
}

fn session_info(data: Json<'_>) -> Option<LogContent> {
    let [topic, message] = data.pick(["infoType", "message"]);
    match &*topic.bytes() {
        b"rewind" => Some(mark(Mark::Rewound)),
        b"fork" => forked_from(&message.string()).map(LogContent::ForkOf),
        _ => None,
    }
}

fn context(json: Json<'_>) -> Box<WorkingContext> {
    let [cwd, branch, root, commit, host, repository] =
        json.pick(["cwd", "branch", "gitRoot", "headCommit", "repositoryHost", "repository"]);
    let remote = host.text().zip(repository.text()).map(|(host, path)| format!("{host}:{path}"));
    Box::new(WorkingContext {
        cwd: cwd.text(),
        // `HEAD` means that no branch is checked out.
        branch: branch.text().filter(|branch| branch != "HEAD"),
        git: RecordedGit { checkout: root.text(), remote, commit: commit.text() },
    })
}

/// Returns the first id, the parent's, in `Forked from "Name" (ID) as "Name (fork)" (ID).` Either
/// name may be missing.
fn forked_from(message: &str) -> Option<SessionId> {
    let mut words = message.strip_prefix("Forked from ")?.split([' ', '(', ')', '.']);
    words.find_map(SessionId::from_uuid)
}

/// Reads the token counts under the `usage` key of `json`.
fn tokens(json: Json<'_>) -> Tokens {
    let [input, output] = json.get("usage").pick(["inputTokens", "outputTokens"]);
    Tokens { input: input.number().unwrap_or(0), output: output.number().unwrap_or(0) }
}
