//! Keeps what a note needs of each line. Lines are read without context, so in parallel.

use xxhash_rust::xxh3::xxh3_64;

use super::fields::{Block, Line, Top};
use super::result::ToolResult;
use super::tools::{self, Call};
use super::typed::{self, Typed};
use crate::session::{Kind, Mark, RecordId, Time, Tokens};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Options, payload, spans, values};

/// What the client writes in the model's name after a crash, and for an empty block.
const FILLER: [&str; 3] = ["No response requested.", "(no content)", ""];

/// The records of one stretch of the file, and what it says about the session.
pub struct Part {
    options: Options,
    pub records: Vec<Record>,
    pub about: About,
}

#[derive(Default)]
pub struct About {
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub custom_title: Option<String>,
    pub ai_title: Option<String>,
    /// Each with the record that it sums up, which is often another session's.
    pub summaries: Vec<(RecordId, String)>,
    /// Worktree paths, each with the checkout that it was made from.
    pub worktrees: Vec<(String, String)>,
    /// Sessions that records were copied from.
    pub origins: Vec<String>,
    pub pull_requests: Vec<String>,
    pub models: Vec<String>,
    pub uuids: Vec<RecordId>,
    pub turn_ids: Vec<u64>,
    pub scripted: bool,
    pub interactive: bool,
    pub sidechain: bool,
    pub recognised: bool,
    /// JSON objects that are nobody's record.
    pub strays: usize,
}

pub struct Record {
    pub uuid: Option<RecordId>,
    pub time: Option<Time>,
    pub body: Body,
}

pub enum Body {
    User(User),
    /// Client text in the user's role.
    Meta,
    /// What a compaction leaves for the model.
    Recap,

    Assistant(Assistant),
    Queue(Queue),
    Compacted,
}

pub struct User {
    pub parent: Option<RecordId>,
    /// The client counts this as the session's first prompt.
    pub is_first: bool,
    pub results: Vec<ToolResult>,
    pub typed: Typed,
}

pub struct Assistant {
    pub message_id: Option<u64>,
    pub tokens: Tokens,
    pub ends_turn: bool,
    pub said: Vec<Said>,
}

pub enum Said {
    Words(Kind),
    Call(Call),
}

/// What happens to a message typed while the agent works.
pub enum Queue {
    Added(Message),
    /// It reached the model within the turn. Older clients do not say which message.
    Delivered(Option<u64>),
    /// It left the queue to come back as an ordinary prompt.
    Dequeued,
    TakenBack,
    /// Newer clients also keep the delivered message as an attachment.
    Attached(Message),
}

pub struct Message {
    pub text_hash: u64,
    pub typed: Typed,
}

impl Sink for Part {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut line = Line::default();
        line.read(cursor)?;
        let top = &line.top;
        if top.is_sidechain.is_true() {
            self.about.sidechain = true;
            self.about.recognised = true;
            return Ok(());
        }
        let uuid = record_id(top.uuid);
        self.about.uuids.extend(uuid);
        self.about.take_common(top);
        let body = match &*top.kind.bytes() {
            b"user" if top.is_meta.is_true() => Some(Body::Meta),
            b"user" if top.is_compact_summary.is_true() => Some(Body::Recap),
            b"user" => Some(self.user(&line)),
            b"assistant" => Some(self.assistant(&line)),
            b"attachment" => self.attachment(top.attachment),
            b"queue-operation" => self.queue_operation(top),
            b"system" => top.subtype.is("compact_boundary").then_some(Body::Compacted),
            kind => {
                self.about.take_bookkeeping(kind, top);
                None
            }
        };
        if let Some(body) = body {
            self.about.recognised = true;
            self.records.push(Record { uuid, time: values::time(top.timestamp), body });
        }
        Ok(())
    }
}

impl Part {
    pub fn new(options: Options) -> Self {
        Self { options, records: Vec::new(), about: About::default() }
    }

    fn user(&mut self, line: &Line<'_>) -> Body {
        let top = &line.top;
        let turn_id = payload::turn_id(top.prompt_id);
        if turn_id.as_ref() != self.about.turn_ids.last() {
            self.about.turn_ids.extend(turn_id);
        }
        let results = line.blocks.iter().filter(|block| block.kind.is("tool_result"));
        let [prompt_index, turn_index] = top.turn_position.pick(["promptIndex", "turnIndex"]);
        Body::User(User {
            parent: record_id(top.parent),
            is_first: prompt_index.number() == Some(1) && turn_index.number() <= Some(1),
            results: results.map(|block| ToolResult::read(block, line, self.options)).collect(),
            typed: typed::read(&line.blocks, top.origin.get("kind"), self.options),
        })
    }

    fn assistant(&mut self, line: &Line<'_>) -> Body {
        let message = &line.message;
        let model = message.model.bytes();
        let is_synthetic = *model == *b"<synthetic>";
        if !is_synthetic && self.about.models.last().is_none_or(|last| *last.as_bytes() != *model) {
            self.about.models.extend(message.model.text());
        }
        let said = |block: &Block<'_>| {
            if block.input.is_present() || block.name.is_present() {
                return Some(Said::Call(tools::call(block)));
            }
            let text = spans::without_injected(&block.text.text()?);
            if line.top.is_api_error.is_true() {
                Some(Said::Words(Kind::Mark(Mark::ApiError(text))))
            } else if FILLER.contains(&&*text) {
                None
            } else {
                Some(Said::Words(Kind::Reply(text)))
            }
        };
        Body::Assistant(Assistant {
            message_id: message.id.is_present().then(|| xxh3_64(&message.id.bytes())),
            tokens: line.tokens,
            ends_turn: message.stop_reason.is("end_turn"),
            said: line.blocks.iter().filter_map(said).collect(),
        })
    }

    fn attachment(&self, attachment: Json<'_>) -> Option<Body> {
        let [kind, mode, prompt, origin] =
            attachment.pick(["type", "commandMode", "prompt", "origin"]);
        (kind.is("queued_command") && !mode.is("task-notification"))
            .then(|| Body::Queue(Queue::Attached(self.message(prompt, origin.get("kind")))))
    }

    fn queue_operation(&self, top: &Top<'_>) -> Option<Body> {
        Some(Body::Queue(match &*top.operation.bytes() {
            b"enqueue" => {
                let mut message = self.message(top.content, Json::default());
                if typed::is_notice(&top.content.prose()) {
                    message.typed = Typed::default();
                }
                Queue::Added(message)
            }
            b"remove" => Queue::Delivered(top.content.is_present().then(|| text_hash(top.content))),
            b"dequeue" => Queue::Dequeued,
            b"popAll" => Queue::TakenBack,
            _ => return None,
        }))
    }

    fn message(&self, content: Json<'_>, origin: Json<'_>) -> Message {
        let typed = typed::read(&Block::list(content), origin, self.options);
        Message { text_hash: text_hash(content), typed }
    }
}

impl About {
    fn take_common(&mut self, top: &Top<'_>) {
        self.recognised |= top.session_id.is_present();
        if self.session_id.is_none() {
            self.session_id = top.session_id.text().or_else(|| top.stream_session_id.text());
        }
        if self.cwd.is_none() {
            self.cwd = top.cwd.text();
        }
        let branch = top.branch.bytes();
        if !matches!(&*branch, b"" | b"HEAD")
            && self.branch.as_ref().is_none_or(|b| *b.as_bytes() != *branch)
        {
            self.branch = top.branch.text();
        }
        match &*top.entrypoint.bytes() {
            b"" => {}
            b"sdk-cli" => self.scripted = true,
            _ => self.interactive = true,
        }
        if top.forked_from.is_present() || top.request_session_id.is_present() {
            let origin =
                top.forked_from.get("sessionId").text().or_else(|| top.request_session_id.text());
            if origin.as_ref() != self.origins.last() {
                self.origins.extend(origin);
            }
        }
    }

    fn take_bookkeeping(&mut self, kind: &[u8], top: &Top<'_>) {
        match kind {
            b"custom-title" => self.custom_title = Some(top.custom_title.string()),
            b"ai-title" => self.ai_title = top.ai_title.text().or(self.ai_title.take()),
            b"summary" => self.summaries.extend(record_id(top.leaf).zip(top.summary.text())),
            b"pr-link" => self.pull_requests.extend(top.pull_request.text()),
            b"worktree-state" => {
                let [path, entered_from, original] =
                    top.worktree.pick(["worktreePath", "preEnterOriginalCwd", "originalCwd"]);
                let checkout = original.text().or_else(|| entered_from.text());
                self.worktrees.extend(checkout.map(|checkout| (path.string(), checkout)));
            }
            b"file-history-snapshot" => {}
            _ => return self.strays += 1,
        }
        self.recognised = true;
    }

    /// Adds what a later stretch of the file says.
    pub fn extend(&mut self, later: Self) {
        self.session_id = self.session_id.take().or(later.session_id);
        self.cwd = self.cwd.take().or(later.cwd);
        self.branch = later.branch.or(self.branch.take());
        self.custom_title = later.custom_title.or(self.custom_title.take());
        self.ai_title = later.ai_title.or(self.ai_title.take());
        self.summaries.extend(later.summaries);
        self.worktrees.extend(later.worktrees);
        self.origins.extend(later.origins);
        self.pull_requests.extend(later.pull_requests);
        self.models.extend(later.models);
        self.uuids.extend(later.uuids);
        self.turn_ids.extend(later.turn_ids);
        self.scripted |= later.scripted;
        self.interactive |= later.interactive;
        self.sidechain |= later.sidechain;
        self.recognised |= later.recognised;
        self.strays += later.strays;
    }
}

fn record_id(uuid: Json<'_>) -> Option<RecordId> {
    Some(uuid.bytes()).filter(|uuid| !uuid.is_empty()).map(|uuid| RecordId::of(&uuid))
}

fn text_hash(content: Json<'_>) -> u64 {
    xxh3_64(content.prose().trim().as_bytes())
}
