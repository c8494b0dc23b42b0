//! Adds the messages that arrive while the model is working to the session, each only once.
//!
//! Claude Code queues such a mid-turn message, and may then record it twice: when it delivers the
//! message from the queue to the model, and again as an attachment. To show a message is to add its
//! events to the session. A `text_hash` is a hash of a message's text, and identifies the message.

use std::ops::Range;

use super::ClaudeTranslator;
use crate::session::Kind;
use crate::source::claude::queue::MessageQueue;
use crate::source::claude::record::{QueueOperation, UserMessage};
use crate::source::claude::user_content::UserContent;

/// A mid-turn message that has been shown from one of its two possible records.
pub struct ShownMessage {
    text_hash: u64,
    /// The indexes of the message's events in the session.
    events: Range<usize>,
    /// The kind of record from which the message was shown.
    form: RecordedAs,
}

#[derive(Clone, Copy, PartialEq)]
enum RecordedAs {
    Delivery,
    Attachment,
}

impl ClaudeTranslator {
    pub(super) fn apply_queue_operation(&mut self, operation: QueueOperation) {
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

    /// Tells the queue that a turn starts with this prompt, which may have been queued until now.
    /// If the prompt was already shown as a mid-turn message, because the queue guessed wrongly
    /// which message was delivered, those events are removed.
    pub(super) fn leave_queue_as_prompt(&mut self, text_hash: u64) {
        let was_shown_too_early = self.queue.start_turn(text_hash);
        if was_shown_too_early && let Some(shown) = self.take_shown(text_hash, RecordedAs::Delivery)
        {
            self.builder.withdraw(shown);
        }
        self.shown_messages.clear();
    }

    /// Shows a message, unless it was already shown from its record of the other form.
    fn show_once(&mut self, message: UserMessage, form: RecordedAs) {
        let UserMessage { text_hash, mut content } = message;
        // A message without text, such as the notice that a background task has ended, is shown
        // only to explain why a turn started. In the middle of a turn it is not needed.
        content.prompts.retain(|(_, parts)| !parts.is_empty());
        let other_form = match form {
            RecordedAs::Delivery => RecordedAs::Attachment,
            RecordedAs::Attachment => RecordedAs::Delivery,
        };
        match self.take_shown(text_hash, other_form) {
            // The attachment replaces the delivery, since only an attachment has the images and the
            // sender.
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

    /// Overwrites `events` with the prompts in `content`. Surplus events are removed, and surplus
    /// prompts are appended to the session.
    fn show_in_place_of(&mut self, events: Range<usize>, content: UserContent) {
        self.builder.withdraw(events.clone());
        let mut prompts = content.prompts.into_iter();
        for (event, (origin, parts)) in events.zip(&mut prompts) {
            *self.builder.kind_mut(event) = Kind::Prompt(origin, parts);
        }
        self.show(UserContent { prompts: prompts.collect(), ..UserContent::default() });
    }

    /// Removes the message with this hash and form from `shown_messages`, and returns the indexes
    /// of its events.
    fn take_shown(&mut self, text_hash: u64, form: RecordedAs) -> Option<Range<usize>> {
        let index = self
            .shown_messages
            .iter()
            .position(|shown| shown.text_hash == text_hash && shown.form == form)?;
        Some(self.shown_messages.remove(index).events)
    }
}
