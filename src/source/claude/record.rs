//! Reads each line of a transcript into a [`ClaudeRecord`], which keeps only what a note needs.
//!
//! A line can be read without the earlier lines, so the parts of a large file can be read in
//! parallel. "The client" is Claude Code, which writes the transcript.

use xxhash_rust::xxh3::xxh3_64;

use super::background::TaskNotice;
use super::fields::{ContentBlock, RawRecord, RecordFields, record_id};
use super::metadata::SessionMetadata;
use super::result::{self, ToolReader};
use super::sender::RecordSender;
use super::subagents::SubagentSteps;
use super::usage::MessageUsage;
use super::user_content::UserContent;
use crate::session::{Kind, Mark, Origin, RecordId, Time};
use crate::source::builder::{ToolResult, ToolUse};
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::Sink;
use crate::source::{Extras, payload, spans, values};

/// The client writes these placeholder replies after a crash or for an empty block. They are
/// dropped.
const PLACEHOLDER_REPLIES: [&str; 3] = ["No response requested.", "(no content)", ""];

/// The records of one part of the file, and what they say about the session.
#[derive(Default)]
pub struct ClaudePart {
    /// Whether to read images and subagents' reports.
    extras: Extras,
    tools: ToolReader,
    records: Vec<ClaudeRecord>,
    pub metadata: SessionMetadata,
    /// The subagents' tool calls and results that the client wrote among the session's own records.
    pub subagent_steps: SubagentSteps,
}

pub struct ClaudeRecord {
    pub uuid: Option<RecordId>,
    pub time: Option<Time>,
    pub content: ClaudeContent,
}

pub enum ClaudeContent {
    User(UserRecord),
    /// A slash command that the client handled without the model, or the output of such a command.
    LocalCommand(UserContent),
    /// A scheduled task has started a turn. The task's prompt comes in a later record.
    ScheduleFired,
    /// The summary that replaces the earlier conversation for the model after a compaction.
    CompactSummary,
    Assistant(AssistantRecord),
    Queue(QueueOperation),
    /// The client compacted the conversation here: it replaced the earlier turns with a summary.
    Compacted,
}

pub struct UserRecord {
    /// The record that this one follows in the conversation.
    pub parent: Option<RecordId>,
    /// The client counts this as the session's first prompt.
    pub is_first: bool,
    /// The record says explicitly that a person typed it.
    pub is_human: bool,
    /// The client hides this record from the conversation.
    pub is_meta: bool,
    /// The client says that a turn starts here.
    pub opens_turn: bool,
    /// A hash of the `promptId` of the record's turn.
    pub turn: Option<u64>,
    /// The results of tool calls, which are recorded in the user's role.
    pub results: Vec<ToolResult>,
    pub message: UserMessage,
}

pub struct AssistantRecord {
    /// A hash of the id of the model's message. One message may be spread over several records.
    pub message_id: Option<u64>,
    pub usage: MessageUsage,
    pub ends_turn: bool,
    pub blocks: Vec<AssistantBlock>,
}

pub enum AssistantBlock {
    /// A reply, or an error that stands in for one.
    Text(Kind),
    Call(ToolUse),
    /// The result of a tool that runs on the server.
    ServerResult(ToolResult),
}

/// A change to the client's queue, in which messages wait that arrive while the model is working.
pub enum QueueOperation {
    Added(UserMessage),
    /// The message with this text hash left the queue and reached the model within the running
    /// turn. Older clients do not say which message it was, and then the hash is `None`.
    Delivered(Option<u64>),
    /// A message left the queue to start the next turn. A later record has it as an ordinary
    /// prompt.
    Dequeued,
    /// The user moved all queued messages back into the input box, which empties the queue.
    TakenBack,
    /// A delivered message, which newer clients record a second time in an `attachment` record.
    Attached(UserMessage),
}

pub struct UserMessage {
    /// A hash of the text, which shows whether two records hold the same message. It is 0 in a
    /// `user` record that has no prompt.
    pub text_hash: u64,
    pub content: UserContent,
}

impl Sink for ClaudePart {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let mut raw = RawRecord::default();
        raw.read(cursor)?;
        let fields = &raw.fields;
        if fields.is_sidechain.is_true() {
            self.metadata.has_sidechain = true;
            self.subagent_steps.read(&raw, fields);
            return Ok(());
        }
        let uuid = record_id(fields.uuid);
        self.metadata.read_common_fields(fields, uuid);
        // A `progress` record wraps a record of a subagent.
        if let Some(nested) = &raw.nested {
            self.subagent_steps.read(nested, fields);
        }

        if let Some(content) = self.read_content(&raw) {
            self.records.push(ClaudeRecord { uuid, time: values::time(fields.timestamp), content });
        }
        Ok(())
    }
}

impl ClaudePart {
    pub fn new(extras: Extras) -> Self {
        Self { extras, ..Self::default() }
    }

    /// Returns the part's records. Call it only after the whole part has been read, because it
    /// fills in the lines of the edits whose results were not in the part.
    pub fn into_records(mut self) -> Vec<ClaudeRecord> {
        for record in &mut self.records {
            let ClaudeContent::Assistant(assistant) = &mut record.content else { continue };
            for block in &mut assistant.blocks {
                if let AssistantBlock::Call(call) = block {
                    self.tools.fill_in_pending_edit(call);
                }
            }
        }
        self.records
    }

    /// Returns what a record adds to the conversation, if anything. Facts about the whole session,
    /// such as a title, go into `self.metadata`.
    fn read_content(&mut self, raw: &RawRecord<'_>) -> Option<ClaudeContent> {
        let fields = &raw.fields;
        match &*fields.kind.bytes() {
            b"user" if fields.is_compact_summary.is_true() => Some(ClaudeContent::CompactSummary),
            b"user" => Some(ClaudeContent::User(self.read_user(raw))),
            b"assistant" => Some(ClaudeContent::Assistant(self.read_assistant(raw))),
            b"attachment" => self.read_attachment(fields.attachment).map(ClaudeContent::Queue),
            b"queue-operation" => self.read_queue_operation(fields).map(ClaudeContent::Queue),
            b"system" => self.read_system(fields),
            kind => {
                self.metadata.read_bookkeeping(kind, fields);
                None
            }
        }
    }

    /// Collects the notices that a background task has ended. Such a notice may come as a prompt, a
    /// queued message or an attachment.
    fn read_task_notices(&mut self, blocks: &[ContentBlock<'_>]) {
        for block in blocks {
            self.metadata.task_notices.extend(TaskNotice::read(block.text, self.extras));
        }
    }

    fn read_user(&mut self, raw: &RawRecord<'_>) -> UserRecord {
        let fields = &raw.fields;
        let sender = sender(fields);
        let is_meta = fields.is_meta.is_true();
        self.read_task_notices(&raw.blocks);
        let content = UserContent::read(&raw.blocks, &sender, self.extras);
        let has_prompt = !content.prompts.is_empty();

        let turn = if has_prompt || !is_meta { payload::turn_id(fields.prompt_id) } else { None };
        if turn.as_ref() != self.metadata.turn_ids.last() {
            self.metadata.turn_ids.extend(turn);
        }
        let mut results = Vec::new();
        for block in &raw.blocks {
            if block.kind.is("tool_result") {
                results.reserve_exact(1);
                results.push(self.tools.read_result(block, raw, self.extras));
            }
        }
        let [prompt_index, turn_index] = fields.turn_position.pick(["promptIndex", "turnIndex"]);
        let text_hash = if has_prompt { text_hash(&raw.blocks) } else { 0 };
        UserRecord {
            parent: record_id(fields.parent),
            is_first: prompt_index.number() == Some(1) && turn_index.number() <= Some(1),
            is_human: sender == RecordSender::Human,
            is_meta,
            opens_turn: fields.turn_origin.is_present(),
            turn,
            results,
            message: UserMessage { text_hash, content },
        }
    }

    fn read_assistant(&mut self, raw: &RawRecord<'_>) -> AssistantRecord {
        let message = &raw.message;
        self.metadata.read_model(message.model);
        let mut blocks = Vec::with_capacity(raw.blocks.len());
        let has_stop_reason = message.stop_reason.is_present();
        let mut usage = MessageUsage { tokens: raw.tokens, bytes_written: 0, has_stop_reason };
        for block in &raw.blocks {
            usage.bytes_written += (block.text.raw().len() + block.input.raw().len()) as u64;
            blocks.extend(self.read_assistant_block(block, &raw.fields));
        }
        let has_id = message.id.is_present();
        AssistantRecord {
            message_id: if has_id { Some(xxh3_64(&message.id.bytes())) } else { None },
            usage,
            ends_turn: message.stop_reason.is("end_turn"),
            blocks,
        }
    }

    fn read_assistant_block(
        &mut self,
        block: &ContentBlock<'_>,
        fields: &RecordFields<'_>,
    ) -> Option<AssistantBlock> {
        if block.input.is_present() || block.name.is_present() {
            return Some(AssistantBlock::Call(self.tools.read_call(block, fields.cwd)));
        }
        if block.call_id.is_present() {
            return Some(AssistantBlock::ServerResult(result::of_server_tool(block)));
        }
        let text = spans::without_injected(&block.text.text()?);
        if fields.is_api_error.is_true() {
            Some(AssistantBlock::Text(Kind::Mark(Mark::ApiError(text))))
        } else if PLACEHOLDER_REPLIES.contains(&text.as_str()) {
            None
        } else {
            Some(AssistantBlock::Text(Kind::Reply(text)))
        }
    }

    fn read_system(&mut self, fields: &RecordFields<'_>) -> Option<ClaudeContent> {
        match &*fields.subtype.bytes() {
            b"compact_boundary" => Some(ClaudeContent::Compacted),
            b"scheduled_task_fire" => Some(ClaudeContent::ScheduleFired),
            b"local_command" => {
                let mut content =
                    self.read_message(fields.content, &RecordSender::Unstated).content;
                content.prompts.clear();
                Some(ClaudeContent::LocalCommand(content))
            }
            _ => None,
        }
    }

    /// Returns the queued message in an `attachment` record, or `None` for any other attachment.
    fn read_attachment(&mut self, attachment: Json<'_>) -> Option<QueueOperation> {
        let [kind, mode, prompt, origin, is_meta] =
            attachment.pick(["type", "commandMode", "prompt", "origin", "isMeta"]);
        if !kind.is("queued_command") {
            return None;
        }
        let sender = match RecordSender::of(origin, is_meta.is_true()) {
            _ if mode.is("task-notification") => {
                RecordSender::Other(Origin::Background(String::new()))
            }
            RecordSender::Client => RecordSender::Other(Origin::Schedule(String::new())),
            sender => sender,
        };
        Some(QueueOperation::Attached(self.read_message(prompt, &sender)))
    }

    fn read_queue_operation(&mut self, fields: &RecordFields<'_>) -> Option<QueueOperation> {
        let content = fields.content;
        match &*fields.operation.bytes() {
            b"enqueue" => {
                // Older clients queue the notice that a background task has ended as a JSON object.
                let sender = if Json::parse(content.prose().as_bytes()).is_object() {
                    RecordSender::Other(Origin::Background(String::new()))
                } else {
                    RecordSender::Unstated
                };
                Some(QueueOperation::Added(self.read_message(content, &sender)))
            }
            b"remove" if content.is_present() => {
                Some(QueueOperation::Delivered(Some(text_hash(&ContentBlock::list(content)))))
            }
            b"remove" => Some(QueueOperation::Delivered(None)),
            b"dequeue" => Some(QueueOperation::Dequeued),
            b"popAll" => Some(QueueOperation::TakenBack),
            _ => None,
        }
    }

    /// Reads `content`, which is a string or a list of blocks, and collects any task notices in it.
    fn read_message(&mut self, content: Json<'_>, sender: &RecordSender) -> UserMessage {
        let blocks = ContentBlock::list(content);
        self.read_task_notices(&blocks);
        let content = UserContent::read(&blocks, sender, self.extras);
        UserMessage { text_hash: text_hash(&blocks), content }
    }
}

fn sender(fields: &RecordFields<'_>) -> RecordSender {
    if fields.scheduled_task.is_present() || fields.turn_origin.is("scheduled") {
        RecordSender::Other(Origin::Schedule(String::new()))
    } else {
        RecordSender::of(fields.origin, fields.is_meta.is_true())
    }
}

/// Returns the value for [`UserMessage::text_hash`].
fn text_hash(blocks: &[ContentBlock<'_>]) -> u64 {
    let texts: Vec<_> = blocks.iter().filter_map(|block| block.text.text()).collect();
    xxh3_64(texts.join("\n").trim().as_bytes())
}
