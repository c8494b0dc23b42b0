//! Tracks the messages that are queued while the agent works. Older clients record that a message
//! left the queue, but not which one.

use std::collections::VecDeque;

use super::record::UserMessage;

#[derive(Default)]
pub struct MessageQueue {
    messages: VecDeque<UserMessage>,
    /// Messages that were still queued when the user next typed at an idle prompt, as after a
    /// crash.
    stranded: VecDeque<UserMessage>,
    /// This many messages have left the queue to be sent as the next prompt. They stay in
    /// `messages` until that prompt's text shows which ones they were.
    returning: usize,
}

impl MessageQueue {
    pub fn add(&mut self, message: UserMessage) {
        self.messages.push_back(message);
    }

    /// Takes the message with this text. If the record has no text, this takes the user's oldest
    /// message and skips the client's notices.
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

    /// Records a prompt that opens a turn. Returns true if `deliver` has already returned it by
    /// mistake. For example, a notice and a prompt are queued, and the client delivers the notice
    /// without naming it. `deliver` guesses the prompt, so only the notice is left when the prompt
    /// really arrives.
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
