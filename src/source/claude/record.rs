//! Keeps what a note needs of each line. Lines are read without context, so in parallel.

use xxhash_rust::xxh3::xxh3_64;

use super::about::About;
use super::fields::{Block, Line, Top, record_id};
use super::result::{self, ToolReader, ToolResult};
use super::subagents::Steps;
use super::tools::Call;
use super::typed::{self, Typed};
use crate::session::{Kind, Mark, RecordId, Time, Tokens};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, payload, spans, values};

/// What the client writes in the model's name after a crash, and for an empty block.
const FILLER: [&str; 3] = ["No response requested.", "(no content)", ""];

/// The records of one stretch of the file, and what it says about the session.
pub struct Part {
    extras: Extras,
    tools: ToolReader,
    pub records: Vec<Record>,
    pub about: About,
    /// What subagents did, where the client files that among the session's own records.
    pub steps: Steps,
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
    pub turn: Option<u64>,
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
            self.steps.read(&line, top);
            return Ok(());
        }
        let uuid = record_id(top.uuid);
        self.about.uuids.extend(uuid);
        self.about.take_common(top, uuid);
        if let Some(inner) = &line.inner {
            self.steps.read(inner, top);
        }
        if self.extras.subagent_reports {
            let texts = line
                .blocks
                .iter()
                .map(|block| block.text)
                .chain([top.content, top.attachment.get("prompt")]);
            self.about.reports.extend(texts.filter_map(result::background_report));
        }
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
            self.records.push(Record { uuid, time: values::time(top.timestamp), body });
        }
        Ok(())
    }
}

impl Part {
    pub fn new(extras: Extras) -> Self {
        Self {
            extras,
            tools: ToolReader::default(),
            records: Vec::new(),
            about: About::default(),
            steps: Steps::default(),
        }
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
            turn: turn_id,
            results: results.map(|block| self.tools.result(block, line, self.extras)).collect(),
            typed: typed::read(&line.blocks, top.origin.get("kind"), self.extras),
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
                return Some(Said::Call(self.tools.call(block, line.top.cwd)));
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
        let typed = typed::read(&Block::list(content), origin, self.extras);
        Message { text_hash: text_hash(content), typed }
    }
}

fn text_hash(content: Json<'_>) -> u64 {
    xxh3_64(content.prose().trim().as_bytes())
}
