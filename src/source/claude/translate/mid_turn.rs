//! Shows each message that arrives while the agent works once, although it may be recorded twice:
//! as it leaves the queue, and as an attachment.

use std::ops::Range;

use super::ClaudeTranslator;
use crate::session::Kind;
use crate::source::claude::queue::MessageQueue;
use crate::source::claude::record::{QueueOperation, UserMessage};
use crate::source::claude::user_content::UserContent;

pub struct ShownMessage {
    text_hash: u64,
    events: Range<usize>,
    form: RecordedAs,
}

#[derive(Clone, Copy, PartialEq)]
enum RecordedAs {
    Delivery,
    Attachment,
}

impl ClaudeTranslator {
    pub(super) fn queue_operation(&mut self, operation: QueueOperation) {
        match operation {
            QueueOperation::Added(message) => self.queue.add(message),
            QueueOperation::Dequeued => self.queue.dequeue(),
            QueueOperation::TakenBack => self.queue = MessageQueue::default(),
            QueueOperation::Attached(message) => self.show_once(message, RecordedAs::Attachment),
            QueueOperation::Delivered(text_hash) => {
                if let Some(message) = self.queue.deliver(text_hash) {
                    self.show_once(message, RecordedAs::Delivery);
                }
            }
        }
    }

    /// Records a prompt that opens a turn, which may have waited in the queue until now.
    pub(super) fn leave_queue_as_prompt(&mut self, text_hash: u64) {
        let was_shown_too_early = self.queue.prompt(text_hash);
        if was_shown_too_early && let Some(shown) = self.take_shown(text_hash, RecordedAs::Delivery)
        {
            self.builder.withdraw(shown);
        }
        self.shown_messages.clear();
    }

    fn show_once(&mut self, message: UserMessage, form: RecordedAs) {
        let UserMessage { text_hash, mut content } = message;
        // Within a turn, the reply follows the user's prompt, so an empty notice explains nothing.
        content.prompts.retain(|(_, parts)| !parts.is_empty());
        let other_form = match form {
            RecordedAs::Delivery => RecordedAs::Attachment,
            RecordedAs::Attachment => RecordedAs::Delivery,
        };
        match self.take_shown(text_hash, other_form) {
            // Only the attachment has the images and the origin.
            Some(shown) if form == RecordedAs::Attachment => self.show_in_place_of(shown, content),
            Some(_) => {}
            None => {
                let count = content.prompts.len();
                self.show(content);
                let end = self.builder.events().len();
                let events = end - count..end;
                self.shown_messages.push(ShownMessage { text_hash, events, form });
            }
        }
    }

    fn show_in_place_of(&mut self, events: Range<usize>, content: UserContent) {
        self.builder.withdraw(events.clone());
        let mut prompts = content.prompts.into_iter();
        for (event, (origin, parts)) in events.zip(&mut prompts) {
            *self.builder.kind_mut(event) = Kind::Prompt(origin, parts);
        }
        self.show(UserContent { prompts: prompts.collect(), ..UserContent::default() });
    }

    /// Returns the events of a mid-turn message with this text that was recorded in this form.
    fn take_shown(&mut self, text_hash: u64, form: RecordedAs) -> Option<Range<usize>> {
        let index = self
            .shown_messages
            .iter()
            .position(|shown| shown.text_hash == text_hash && shown.form == form)?;
        Some(self.shown_messages.remove(index).events)
    }
}
