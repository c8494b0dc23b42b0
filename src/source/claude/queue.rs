//! The messages that wait while the agent works. Older clients do not say which one leaves.

use std::collections::VecDeque;

use super::record::Message;

#[derive(Default)]
pub struct Waiting {
    messages: VecDeque<Message>,
    /// Messages that were still queued when the user next typed at an idle prompt, as after a
    /// crash.
    stranded: VecDeque<Message>,
    /// How many were dequeued to return as the next prompt. Only that prompt's text tells which.
    returning: usize,
}

impl Waiting {
    pub fn add(&mut self, message: Message) {
        self.messages.push_back(message);
    }

    /// Takes the message with this text, or else the user's oldest, which passes over notices.
    pub fn deliver(&mut self, text_hash: Option<u64>) -> Option<Message> {
        self.take_returning(None);
        match self.messages.iter().position(|message| message.typed.is_the_users()) {
            Some(at) if text_hash.is_none() => self.messages.remove(at),
            _ => self.take(text_hash),
        }
    }

    pub fn dequeue(&mut self) {
        self.returning += 1;
    }

    /// Takes note of a prompt. Returns true if it was dequeued while we had only a notice waiting,
    /// which means that we showed it as delivered too early.
    pub fn prompt(&mut self, text_hash: u64) -> bool {
        if self.returning == 0 {
            self.stranded.append(&mut self.messages);
        }
        let is_notice = |taken: &Message| {
            taken.text_hash != text_hash
                && !taken.typed.prompts.is_empty()
                && !taken.typed.is_the_users()
        };
        self.take_returning(Some(text_hash)).first().is_some_and(is_notice)
    }

    fn take_returning(&mut self, text_hash: Option<u64>) -> Vec<Message> {
        (0..std::mem::take(&mut self.returning)).filter_map(|_| self.take(text_hash)).collect()
    }

    /// Takes the message with this text, or else the oldest that is likely to be in the queue.
    fn take(&mut self, text_hash: Option<u64>) -> Option<Message> {
        let named = |queue: &mut VecDeque<Message>| {
            queue.remove(queue.iter().position(|message| Some(message.text_hash) == text_hash)?)
        };
        text_hash
            .and_then(|_| named(&mut self.messages).or_else(|| named(&mut self.stranded)))
            .or_else(|| self.messages.pop_front())
            .or_else(|| self.stranded.pop_front())
    }
}
