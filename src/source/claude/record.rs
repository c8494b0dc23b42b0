//! Keeps what a note needs of each line. Lines are read without context, so in parallel.

use xxhash_rust::xxh3::xxh3_64;

use super::about::About;
use super::fields::{Block, Line, Top, record_id};
use super::result::{self, ToolReader, ToolResult};
use super::sender::Sender;
use super::subagents::Steps;
use super::tools::Call;
use super::typed::{self, Typed};
use crate::session::{Kind, Mark, Origin, RecordId, Time, Tokens};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, payload, spans, values};

/// What the client writes in the model's name after a crash, and for an empty block.
const FILLER: [&str; 3] = ["No response requested.", "(no content)", ""];

/// The records of one stretch of the file, and what it says about the session.
pub struct Records {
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
    /// A built-in command, or its output, that the model never saw.
    Aside(Typed),
    /// A schedule has opened a turn. Its prompt comes next.
    Fired,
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
    pub is_human: bool,
    /// The client hides it from the conversation.
    pub is_meta: bool,
    /// The client says that a turn starts here.
    pub opens_turn: bool,
    pub turn: Option<u64>,
    pub results: Vec<ToolResult>,
    pub message: Message,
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
    /// Of a tool that runs on the server.
    Result(ToolResult),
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

impl Sink for Records {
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
            b"user" if top.is_compact_summary.is_true() => Some(Body::Recap),
            b"user" => Some(self.user(&line)),
            b"assistant" => Some(self.assistant(&line)),
            b"attachment" => self.attachment(top.attachment),
            b"queue-operation" => self.queue_operation(top),
            b"system" => self.system(top),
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

impl Records {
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
        let (sender, is_meta) = (sender(top), top.is_meta.is_true());
        let typed = typed::read(&line.blocks, &sender, self.extras);
        let text_hash = if typed.prompts.is_empty() { 0 } else { text_hash(&line.blocks) };
        let is_spoken = !is_meta || !typed.prompts.is_empty();
        let turn_id = payload::turn_id(top.prompt_id).filter(|_| is_spoken);
        if turn_id.as_ref() != self.about.turn_ids.last() {
            self.about.turn_ids.extend(turn_id);
        }
        let results = line.blocks.iter().filter(|block| block.kind.is("tool_result"));
        let [prompt_index, turn_index] = top.turn_position.pick(["promptIndex", "turnIndex"]);
        Body::User(User {
            parent: record_id(top.parent),
            is_first: prompt_index.number() == Some(1) && turn_index.number() <= Some(1),
            is_human: sender == Sender::Human,
            is_meta,
            opens_turn: top.turn_origin.is_present(),
            turn: turn_id,
            results: results.map(|block| self.tools.result(block, line, self.extras)).collect(),
            message: Message { text_hash, typed },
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
            if block.call_id.is_present() {
                return Some(Said::Result(result::of_server_tool(block)));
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

    fn system(&self, top: &Top<'_>) -> Option<Body> {
        match &*top.subtype.bytes() {
            b"compact_boundary" => Some(Body::Compacted),
            b"scheduled_task_fire" => Some(Body::Fired),
            b"local_command" => {
                let typed = self.message(top.content, &Sender::Unstated).typed;
                Some(Body::Aside(Typed { prompts: Vec::new(), ..typed }))
            }
            _ => None,
        }
    }

    fn attachment(&self, attachment: Json<'_>) -> Option<Body> {
        let [kind, mode, prompt, origin, is_meta] =
            attachment.pick(["type", "commandMode", "prompt", "origin", "isMeta"]);
        if !kind.is("queued_command") {
            return None;
        }
        let sender = match Sender::of(origin, is_meta.is_true()) {
            _ if mode.is("task-notification") => Sender::Other(Origin::Background(String::new())),
            Sender::Client => Sender::Other(Origin::Schedule(String::new())),
            sender => sender,
        };
        Some(Body::Queue(Queue::Attached(self.message(prompt, &sender))))
    }

    fn queue_operation(&self, top: &Top<'_>) -> Option<Body> {
        let hash = || text_hash(&Block::list(top.content));
        Some(Body::Queue(match &*top.operation.bytes() {
            b"enqueue" => {
                // Older clients queue notices of their own as JSON.
                let is_notice = Json::parse(top.content.prose().as_bytes()).is_object();
                let notice = Sender::Other(Origin::Background(String::new()));
                let sender = if is_notice { notice } else { Sender::Unstated };
                Queue::Added(self.message(top.content, &sender))
            }
            b"remove" => Queue::Delivered(top.content.is_present().then(hash)),
            b"dequeue" => Queue::Dequeued,
            b"popAll" => Queue::TakenBack,
            _ => return None,
        }))
    }

    fn message(&self, content: Json<'_>, sender: &Sender) -> Message {
        let blocks = Block::list(content);
        Message { text_hash: text_hash(&blocks), typed: typed::read(&blocks, sender, self.extras) }
    }
}

fn sender(top: &Top<'_>) -> Sender {
    if top.scheduled_task.is_present() || top.turn_origin.is("scheduled") {
        Sender::Other(Origin::Schedule(String::new()))
    } else {
        Sender::of(top.origin, top.is_meta.is_true())
    }
}

fn text_hash(blocks: &[Block<'_>]) -> u64 {
    let texts: Vec<_> = blocks.iter().filter_map(|block| block.text.text()).collect();
    xxh3_64(texts.join("\n").trim().as_bytes())
}
