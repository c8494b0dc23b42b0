//! Shows each message that arrives while the agent works once, although it may be recorded twice:
//! as it leaves the queue, and as an attachment.

use std::ops::Range;

use super::Fold;
use crate::session::Kind;
use crate::source::claude::queue::Waiting;
use crate::source::claude::record::{Message, Queue};
use crate::source::claude::typed::Typed;

pub struct Shown {
    text_hash: u64,
    events: Range<usize>,
    was_attached: bool,
}

impl Fold {
    pub(super) fn queue(&mut self, operation: Queue) {
        match operation {
            Queue::Added(message) => self.queue.add(message),
            Queue::Dequeued => self.queue.dequeue(),
            Queue::TakenBack => self.queue = Waiting::default(),
            Queue::Attached(message) => self.show_once(message, true),
            Queue::Delivered(text_hash) => {
                if let Some(message) = self.queue.deliver(text_hash) {
                    self.show_once(message, false);
                }
            }
        }
    }

    fn show_once(&mut self, message: Message, was_attached: bool) {
        let Message { text_hash, mut typed } = message;
        // Within a turn, the reply follows the user's prompt and needs no mark.
        typed.prompts.retain(|(_, parts)| !parts.is_empty());
        let Some(duplicate) = self.take_duplicate(text_hash, was_attached) else {
            let count = typed.prompts.len();
            self.typed(typed);
            let end = self.session.events.len();
            return self.shown.push(Shown { text_hash, events: end - count..end, was_attached });
        };
        // Only the attachment has the images and the origin.
        if was_attached {
            self.withdraw(duplicate.clone());
            let mut prompts = typed.prompts.into_iter();
            for (event, (origin, parts)) in
                self.session.events[duplicate].iter_mut().zip(&mut prompts)
            {
                event.kind = Kind::Prompt(origin, parts);
            }
            self.typed(Typed { prompts: prompts.collect(), ..Typed::default() });
        }
    }

    /// The events of a mid-turn message with this text that was recorded in the other way.
    pub(super) fn take_duplicate(
        &mut self,
        text_hash: u64,
        was_attached: bool,
    ) -> Option<Range<usize>> {
        let is_duplicate =
            |shown: &Shown| shown.text_hash == text_hash && shown.was_attached != was_attached;
        self.shown.iter().position(is_duplicate).map(|at| self.shown.remove(at).events)
    }
}
