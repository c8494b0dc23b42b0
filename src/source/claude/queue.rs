//! The messages that wait while the agent works. Older clients do not say which one leaves.

use std::collections::VecDeque;

use super::record::UserMessage;

#[derive(Default)]
pub struct MessageQueue {
    messages: VecDeque<UserMessage>,
    /// Messages that were still queued when the user next typed at an idle prompt, as after a
    /// crash.
    stranded: VecDeque<UserMessage>,
    /// How many messages were dequeued to return as the next prompt. Only the text of that prompt
    /// tells which they were.
    returning: usize,
}

impl MessageQueue {
    pub fn add(&mut self, message: UserMessage) {
        self.messages.push_back(message);
    }

    /// Takes the message with this text. With no text to go by, it takes the user's oldest message
    /// and passes over the client's notices.
    pub fn deliver(&mut self, text_hash: Option<u64>) -> Option<UserMessage> {
        self.take_returning(None);
        if text_hash.is_none()
            && let Some(index) = self.messages.iter().position(|it| it.content.is_the_users())
        {
            return self.messages.remove(index);
        }
        self.take(text_hash)
    }

    pub fn dequeue(&mut self) {
        self.returning += 1;
    }

    /// Takes note of a prompt. Returns true if it was dequeued while only a notice seemed to be
    /// waiting. Then `deliver` guessed wrongly, and gave out this prompt in place of the notice.
    pub fn prompt(&mut self, text_hash: u64) -> bool {
        if self.returning == 0 {
            self.stranded.append(&mut self.messages);
        }
        let returned = self.take_returning(Some(text_hash));
        let Some(first) = returned.first() else { return false };
        let is_notice = !first.content.prompts.is_empty() && !first.content.is_the_users();
        is_notice && first.text_hash != text_hash
    }

    fn take_returning(&mut self, text_hash: Option<u64>) -> Vec<UserMessage> {
        let count = std::mem::take(&mut self.returning);
        (0..count).filter_map(|_| self.take(text_hash)).collect()
    }

    /// Takes the message with this text, or else the oldest that is likely to be in the queue.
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
