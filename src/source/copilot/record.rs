//! Keeps what a note needs of each event in the log.

use super::result::ToolResult;
use super::tools::{self, Call};
use crate::session::{Kind, Mark, Origin, Part, RecordId, RecordedGit, SessionId, Time, Tokens};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, spans, values};

pub struct Record {
    pub id: Option<RecordId>,
    pub time: Option<Time>,
    /// For a subagent's event: the id of the call that started it, or else its own.
    pub subagent: Option<String>,
    pub body: Body,
}

pub enum Body {
    /// The session starts, is resumed or changes its folder.
    Context(Option<SessionId>, Box<Context>),
    ForkOf(SessionId),
    Said(Kind),
    Reply {
        text: String,
        model: String,
        ends_turn: bool,
    },
    Call(Box<Call>),
    Result(Box<ToolResult>),
    /// The whole plan that the user was shown. Its call holds only a summary.
    PlanShown {
        call: String,
        text: String,
    },
    SubagentStarted {
        call: String,
    },
    /// Background work has ended, by its description.
    Notice(String),
    /// The cost of one request.
    Usage(Tokens),
    /// The cost so far. Older clients record nothing else.
    TotalUsage(Tokens),
}

pub struct Context {
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub git: RecordedGit,
}

pub struct Records {
    extras: Extras,
    pub records: Vec<Record>,
    /// The time of the latest event, kept or not.
    pub latest: Option<Time>,
}

impl Records {
    pub fn new(extras: Extras) -> Self {
        Self { extras, records: Vec::new(), latest: None }
    }
}

impl Sink for Records {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [kind, data, id, timestamp, agent] =
            cursor.pick(["type", "data", "id", "timestamp", "agentId"])?;
        let time = values::time(timestamp);
        self.latest = self.latest.max(time);
        let Some(mut body) = body(&kind.bytes(), data, self.extras) else { return Ok(()) };
        let subagent = data.get("parentToolCallId").text().or_else(|| agent.text());
        if let Body::Reply { text, .. } = &mut body
            && subagent.is_some()
            && !self.extras.subagent_reports
        {
            *text = String::new();
        }
        let id = id.is_present().then(|| RecordId::of(&id.bytes()));
        self.records.push(Record { id, time, subagent, body });
        Ok(())
    }
}

fn body(kind: &[u8], data: Json<'_>, extras: Extras) -> Option<Body> {
    let mark = |mark| Body::Said(Kind::Mark(mark));
    Some(match kind {
        b"session.start" | b"session.resume" => {
            let [id, place] = data.pick(["sessionId", "context"]);
            Body::Context(id.text().map(|id| SessionId::new(&id)), context(place))
        }
        b"session.context_changed" => Body::Context(None, context(data)),
        b"user.message" => Body::Said(prompt(data, extras)?),
        b"tool.user_requested" => {
            let command = data.get("arguments").get("command").text()?;
            Body::Said(Kind::typed(vec![Part::Shell(command)]))
        }
        b"assistant.message" => {
            let [content, model, calls] = data.pick(["content", "model", "toolRequests"]);
            let text = spans::without_injected(&content.prose());
            Body::Reply { text, model: model.string(), ends_turn: calls.items().is_empty() }
        }
        b"tool.execution_start" => Body::Call(Box::new(tools::call(data))),
        b"tool.execution_complete" => Body::Result(Box::new(ToolResult::read(data))),
        b"human_response.recorded" => {
            let [call, response] = data.pick(["toolCallId", "response"]);
            Body::PlanShown { call: call.string(), text: response.get("planContent").text()? }
        }
        b"subagent.started" => Body::SubagentStarted { call: data.get("toolCallId").text()? },
        b"system.notification" => Body::Notice(data.get("kind").get("description").text()?),
        b"abort" => mark(Mark::Interrupted),
        b"session.error" => mark(Mark::ApiError(data.get("message").text()?)),
        b"session.compaction_complete" if data.get("success").is_true() => mark(Mark::Compacted),
        b"session.info" => match data.pick(["infoType", "message"]) {
            [topic, _] if topic.is("rewind") => mark(Mark::Rewound),
            [topic, message] if topic.is("fork") => Body::ForkOf(original(&message.string())?),
            _ => return None,
        },
        b"session.usage_record" => Body::Usage(tokens(data)),
        b"session.shutdown" => {
            let models = data.get("modelMetrics").entries();
            let each = models.iter().map(|(_, metrics)| tokens(*metrics));
            Body::TotalUsage(each.fold(Tokens::default(), Tokens::plus))
        }
        _ => return None,
    })
}

fn context(json: Json<'_>) -> Box<Context> {
    let [cwd, branch, root, commit, host, repository] =
        json.pick(["cwd", "branch", "gitRoot", "headCommit", "repositoryHost", "repository"]);
    let remote = host.text().zip(repository.text()).map(|(host, path)| format!("{host}:{path}"));
    Box::new(Context {
        cwd: cwd.text(),
        branch: branch.text().filter(|branch| branch != "HEAD"),
        git: RecordedGit { checkout: root.text(), remote, commit: commit.text() },
    })
}

/// The client shows the same messages, and hides those of any other source, such as a skill's text.
fn prompt(data: Json<'_>, extras: Extras) -> Option<Kind> {
    let [content, source, continues, attachments] =
        data.pick(["content", "source", "isAutopilotContinuation", "attachments"]);
    if continues.is_true() {
        return Some(Kind::Prompt(Origin::Schedule("autopilot".to_owned()), Vec::new()));
    }
    let source = source.string();
    let origin = match source.split_once('-').unwrap_or((&source, "")) {
        ("" | "user" | "command", _) | ("autopilot", "objective") => Origin::User,
        ("schedule" | "autopilot", _) => Origin::Schedule(String::new()),
        ("agent", _) => Origin::Agent(String::new()),
        _ => return None,
    };
    let text = spans::without_injected(&content.prose());
    let items = attachments.items();
    let attached: Vec<_> = items.iter().filter_map(|a| attachment(*a, &text, extras)).collect();
    let words = (!text.is_empty()).then_some(Part::Text(text));
    let parts: Vec<_> = words.into_iter().chain(attached).collect();
    (!parts.is_empty()).then_some(Kind::Prompt(origin, parts))
}

/// `None` for an editor's context, and for a file that the prompt's `text` already names.
fn attachment(json: Json<'_>, text: &str, extras: Extras) -> Option<Part> {
    let [kind, name, url, media_type, data] =
        json.pick(["type", "displayName", "url", "mimeType", "data"]);
    if media_type.bytes().starts_with(b"image/") {
        let is_wanted = extras.images && data.is_present();
        let image = is_wanted.then(|| values::image(&media_type.string(), &data.bytes()));
        return Some(Part::Image(image.flatten()));
    }
    let name = name.text().or_else(|| url.text()).filter(|_| !kind.is("selection"))?;
    (!text.contains(&name)).then_some(Part::Document(name))
}

/// Reads `Forked from "Name" (ID) as "Name (fork)" (ID).` A name may be left out.
fn original(message: &str) -> Option<SessionId> {
    let words = message.strip_prefix("Forked from ")?.split([' ', '(', ')', '.']);
    words.into_iter().find_map(SessionId::from_uuid)
}

fn tokens(holder: Json<'_>) -> Tokens {
    let [input, output] = holder.get("usage").pick(["inputTokens", "outputTokens"]);
    Tokens { input: input.number().unwrap_or(0), output: output.number().unwrap_or(0) }
}
