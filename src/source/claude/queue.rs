//! Replays Claude Code's queue of messages that arrive while the model is working.
//!
//! A message is either the user's or a notice, which comes from elsewhere, such as a background
//! task that has ended. It leaves the queue in one of two ways: it is delivered to the model within
//! the running turn, or it is dequeued to become the prompt of the next turn. Older versions record
//! that a message left the queue but not which message, so this module has to guess.
//!
//! A `text_hash` is a hash of a message's text, and identifies the message.

use std::collections::VecDeque;

use super::record::UserMessage;

#[derive(Default)]
pub struct MessageQueue {
    /// The queued messages, oldest first.
    messages: VecDeque<UserMessage>,
    /// Messages that were still queued when a turn began with a prompt that was not from the queue,
    /// as after a crash. They are probably no longer in Claude Code's queue.
    stranded: VecDeque<UserMessage>,
    /// How many messages have been dequeued to become the next prompt. They stay in `messages`
    /// until that prompt's text shows which ones they were.
    dequeued_count: usize,
}

impl MessageQueue {
    pub fn add(&mut self, message: UserMessage) {
        self.messages.push_back(message);
    }

    /// Removes and returns the message that was delivered within a turn. If `text_hash` is `None`,
    /// the guess is the user's oldest message in `messages`, or else what [`Self::take`] picks.
    /// Messages that were dequeued earlier are dropped first.
    pub fn deliver(&mut self, text_hash: Option<u64>) -> Option<UserMessage> {
        self.take_dequeued(None);
        if text_hash.is_none()
            && let Some(index) = self.messages.iter().position(|it| it.content.is_the_users())
        {
            return self.messages.remove(index);
        }
        self.take(text_hash)
    }

    /// Records that some message has left the queue to become the next prompt.
    pub fn dequeue(&mut self) {
        self.dequeued_count += 1;
    }

    /// Records that a turn starts with the prompt that has this hash. Returns true if the first
    /// dequeued message is a notice and not that prompt. `deliver` has then probably returned the
    /// prompt earlier, by a wrong guess.
    ///
    /// For example, a notice and a prompt are queued, and Claude Code delivers the notice without
    /// naming it. `deliver` guesses the prompt, so only the notice is left when the prompt arrives.
    pub fn start_turn(&mut self, text_hash: u64) -> bool {
        if self.dequeued_count == 0 {
            self.stranded.append(&mut self.messages);
        }
        let dequeued = self.take_dequeued(Some(text_hash));
        let Some(first) = dequeued.first() else { return false };
        let is_notice = !first.content.prompts.is_empty() && !first.content.is_the_users();
        is_notice && first.text_hash != text_hash
    }

    /// Removes and returns up to `dequeued_count` messages, preferring those with this hash, and
    /// resets that count.
    fn take_dequeued(&mut self, text_hash: Option<u64>) -> Vec<UserMessage> {
        let count = std::mem::take(&mut self.dequeued_count);
        (0..count).filter_map(|_| self.take(text_hash)).collect()
    }

    /// Removes and returns the message with this hash, or else the oldest in `messages`, or else
    /// the oldest in `stranded`.
    fn take(&mut self, text_hash: Option<u64>) -> Option<UserMessage> {
        if let Some(hash) = text_hash {
            for queue in [&mut self.messages, &mut self.stranded] {
                if let Some(index) = queue.iter().position(|message| message.text_hash == hash) {
                    return queue.remove(index);
                }
            }
        }
        self.messages.pop_front().or_else(|| self.stranded.pop_front())
    }
}
