//! The messages that wait while the agent works. Older clients do not say which one leaves.

use std::collections::VecDeque;

use super::record::Message;

#[derive(Default)]
pub struct Waiting {
    messages: VecDeque<Message>,
    /// Those that were still there when the user typed at an idle prompt, as after a crash.
    stranded: VecDeque<Message>,
    /// A message has left to come back as the next prompt.
    is_returning: bool,
}

impl Waiting {
    pub fn add(&mut self, message: Message) {
        self.messages.push_back(message);
    }

    /// Takes the message with this text, or else the oldest that is likely to be in the queue.
    pub fn deliver(&mut self, text_hash: Option<u64>) -> Option<Message> {
        let named = |queue: &mut VecDeque<Message>| {
            queue.remove(queue.iter().position(|message| Some(message.text_hash) == text_hash)?)
        };
        text_hash
            .and_then(|_| named(&mut self.messages).or_else(|| named(&mut self.stranded)))
            .or_else(|| self.messages.pop_front())
            .or_else(|| self.stranded.pop_front())
    }

    pub fn dequeue(&mut self) {
        self.deliver(None);
        self.is_returning = true;
    }

    pub fn prompt(&mut self) {
        if !std::mem::take(&mut self.is_returning) {
            self.stranded.append(&mut self.messages);
        }
    }
}
