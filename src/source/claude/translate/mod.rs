//! Gives Claude Code's records to the session builder, in file order. The builder keeps a list of
//! events, and an event is referred to by its index in that list.
//!
//! This file makes the decisions that depend on neighbouring records: whether a prompt follows the
//! last turn or rewinds (replaces) earlier turns, and whether a slash command was handled by the
//! client (Claude Code itself) or answered by the model.
//!
//! To show something is to add an event for it. A mark is an event that is neither a message nor a
//! tool call, such as an interruption or a command that the client handled.

mod mid_turn;

use foldhash::{HashMap, HashSet};

use self::mid_turn::ShownMessage;
use super::queue::MessageQueue;
use super::record::{
    AssistantBlock, AssistantRecord, ClaudeContent, ClaudeRecord, UserMessage, UserRecord,
};
use super::subagents::TurnStart;
use super::usage::SessionUsage;
use super::user_content::UserContent;
use crate::session::{Event, Kind, Mark, Origin, Part, RecordId, SlashCommand};
use crate::source::builder::{SessionBuilder, ToolUse};

/// Built-in commands whose arguments go to the model as a prompt, although the client also prints
/// output for them.
const TURN_STARTING_COMMANDS: [&str; 2] = ["/goal", "/plan"];

#[derive(Default)]
pub struct ClaudeTranslator {
    pub builder: SessionBuilder,
    pub usage: SessionUsage,
    /// Where each turn starts, in order.
    pub turns: Vec<TurnStart>,
    /// Whether the latest reply is known to have ended its turn.
    pub turn_ended: bool,
    /// The records that the client hides from the conversation.
    meta_records: HashSet<RecordId>,
    /// For each visible record that a user's prompt names as its parent, the event of the latest
    /// such prompt. A second prompt with the same parent is a sign that the user rewound to that
    /// point.
    prompt_by_parent: HashMap<RecordId, usize>,
    /// The event of the prompt that the client counts as the session's first. A compaction clears
    /// it.
    first_prompt: Option<usize>,
    pending_command: Option<PendingCommand>,
    /// The event of an empty placeholder prompt for a scheduled task that has fired. The
    /// placeholder is removed if the task's real prompt follows.
    fired_schedule: Option<usize>,
    /// The messages that arrived while the model was working, and are waiting to be sent to it.
    queue: MessageQueue,
    /// The queued messages that have been shown in this turn. The client may record each a second
    /// time, and it must not be shown twice.
    shown_messages: Vec<ShownMessage>,
}

/// A slash command that is recorded as a built-in one. It becomes a prompt if the model answers it.
struct PendingCommand {
    command: SlashCommand,
    /// The event of the mark that shows the command while it is not a prompt. A command without
    /// arguments gets no mark.
    mark: Option<usize>,
}

impl PendingCommand {
    fn starts_turn(&self) -> bool {
        TURN_STARTING_COMMANDS.contains(&self.command.name.as_str())
    }
}

impl ClaudeTranslator {
    /// Adds the next record's events to the session. A record whose uuid has come before is
    /// skipped.
    pub fn add_record(&mut self, record: ClaudeRecord) {
        if record.uuid.is_some_and(|uuid| self.builder.is_repeat(uuid)) {
            return;
        }
        self.builder.start_record(self.id_of(&record), record.time);
        match record.content {
            ClaudeContent::User(user) => {
                if user.is_meta {
                    self.meta_records.extend(record.uuid);
                }
                self.add_user_record(user);
            }
            ClaudeContent::LocalCommand(content) => {
                self.show(content);
                self.pending_command.take_if(|pending| !pending.starts_turn());
            }
            ClaudeContent::ScheduleFired => {
                self.pending_command = None;
                let prompt = Kind::Prompt(Origin::Schedule(String::new()), Vec::new());
                self.fired_schedule = Some(self.builder.push(prompt));
            }
            ClaudeContent::CompactSummary => {}
            ClaudeContent::Assistant(assistant) => self.add_assistant_record(assistant),
            ClaudeContent::Queue(operation) => self.apply_queue_operation(operation),
            ClaudeContent::Compacted => {
                self.first_prompt = None;
                self.builder.push(Kind::Mark(Mark::Compacted));
            }
        }
    }

    /// Returns a record's uuid, or else an id made from its time, or else an id made from the
    /// number of records before it.
    fn id_of(&self, record: &ClaudeRecord) -> RecordId {
        if let Some(uuid) = record.uuid {
            return uuid;
        }
        let number = match record.time {
            Some(time) => time.timestamp_millis(),
            None => self.builder.session.records.len() as i64,
        };
        RecordId::of(&number.to_le_bytes())
    }

    fn add_user_record(&mut self, user: UserRecord) {
        if let Some(id) = user.turn
            && self.turns.last().is_none_or(|last| last.id != id)
        {
            self.turns.push(TurnStart { id, event: self.builder.events().len() });
        }
        let UserMessage { text_hash, mut content } = user.message;
        if let Some(placeholder) = self.fired_schedule.take()
            && !user.is_human
            && let Some((origin, _)) = content.prompts.first_mut()
        {
            self.builder.withdraw(placeholder..placeholder + 1);
            if *origin == Origin::User {
                *origin = Origin::Schedule(String::new());
            }
        }

        let is_prompt = user.results.is_empty() && !content.prompts.is_empty();
        for result in user.results {
            self.builder.result(result);
        }
        if is_prompt {
            self.leave_queue_as_prompt(text_hash);
            if content.is_the_users() && !user.is_meta {
                self.detect_rewind(user.parent, user.is_first);
            }
        }
        if content.is_command_output && user.opens_turn && content.prompts.is_empty() {
            self.promote_command();
        }
        self.show(content);
    }

    /// Adds the events for the interruption, the built-in command and the prompts in `content`. The
    /// pending command is forgotten at a new prompt. It is also forgotten at a command's output,
    /// unless it is one of [`TURN_STARTING_COMMANDS`] and has arguments.
    fn show(&mut self, content: UserContent) {
        if let Some(pending) = &self.pending_command {
            let awaits_answer = pending.mark.is_some() && pending.starts_turn();
            if !content.prompts.is_empty() || (content.is_command_output && !awaits_answer) {
                self.pending_command = None;
            }
        }
        let session = &mut self.builder.session;
        if session.continues.is_none() {
            session.continues = content.planned_in.map(|id| *id);
        }
        let is_marked = matches!(session.last_kind(), Some(Kind::Mark(Mark::Interrupted)));
        if content.interrupted && !is_marked {
            self.builder.push(Kind::Mark(Mark::Interrupted));
        }
        if let Some(command) = content.built_in {
            let mut pending = PendingCommand { command: *command, mark: None };
            if !pending.command.arguments.is_empty() {
                let mark = Mark::Command(pending.command.clone());
                pending.mark = Some(self.builder.push(Kind::Mark(mark)));
            }
            self.pending_command = Some(pending);
        }
        for (origin, parts) in content.prompts {
            self.builder.push(Kind::Prompt(origin, parts));
        }
    }

    /// Marks as rewound the turns that the next prompt replaces. There are two signs of a rewind:
    ///
    /// - An earlier prompt has the same `parent` record. The turns from that prompt on are
    ///   replaced, unless the parent is a hidden record or they hold only marks and commands.
    /// - `is_first` is set: the client counts the next prompt as the session's first. The turns
    ///   from `first_prompt` on are replaced.
    fn detect_rewind(&mut self, parent: Option<RecordId>, is_first: bool) {
        let next = self.builder.events().len();
        let mut first_replaced = None;
        if let Some(parent) = parent
            && !self.meta_records.contains(&parent)
            && let Some(sibling) = self.prompt_by_parent.insert(parent, next)
            && self.builder.events().iter().skip(sibling).any(is_conversation)
        {
            first_replaced = Some(sibling);
        }
        if is_first && let Some(earlier) = self.first_prompt.replace(next) {
            first_replaced = Some(earlier);
        }
        if let Some(first) = first_replaced {
            self.builder.rewind_from(first);
        }
    }

    fn add_assistant_record(&mut self, assistant: AssistantRecord) {
        self.usage.add(assistant.message_id, assistant.usage);
        self.turn_ended = assistant.ends_turn;
        self.fired_schedule = None;
        for block in assistant.blocks {
            self.promote_command();
            match block {
                AssistantBlock::Text(kind) => {
                    self.builder.push(kind);
                }
                AssistantBlock::Call(call) => self.add_call_unless_repeated(call),
                AssistantBlock::ServerResult(result) => self.builder.result(result),
            }
        }
    }

    fn add_call_unless_repeated(&mut self, call: ToolUse) {
        if call.id.is_none_or(|id| self.builder.event_of(id).is_none()) {
            self.builder.call(call);
        }
    }

    /// Turns the pending command, if there is one, into a prompt, because the model is answering
    /// it. Some versions of the client record a custom command like a built-in one, and only the
    /// answer tells them apart.
    fn promote_command(&mut self) {
        let Some(pending) = self.pending_command.take() else { return };
        let prompt = Kind::typed(vec![Part::Command(pending.command)]);
        if let Some(event) = pending.mark {
            *self.builder.kind_mut(event) = prompt;
        } else {
            self.builder.push(prompt);
        }
    }
}

/// Tells whether an event is part of the conversation. Marks are not, and a prompt is only if it
/// holds something other than slash and shell commands. Such a command can have the same parent as
/// the next prompt although nothing was rewound.
fn is_conversation(event: &Event) -> bool {
    match &event.kind {
        Kind::Prompt(_, parts) => {
            parts.iter().any(|part| !matches!(part, Part::Command(_) | Part::Shell(_)))
        }
        Kind::Mark(_) => false,
        _ => true,
    }
}
