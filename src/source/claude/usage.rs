//! Adds up a session's tokens.
//!
//! Each record of a message repeats its usage so far. Some versions of the client record only the
//! count from the start of the stream, such as 2 tokens for a page of text, and never complete it.

use foldhash::HashMap;

use crate::session::Tokens;

/// Real text has about 4 bytes to a token. A message with more bytes per token than this is taken
/// to have an incomplete count.
const MOST_BYTES_PER_TOKEN: u64 = 8;
/// The output total is reported as unknown if more than a tenth of the written bytes were not
/// counted. A smaller gap is usual, since an interrupted message is never counted.
const TOLERANCE: u64 = 10;

/// What a message has cost, as far as its records tell.
#[derive(Clone, Copy, Default)]
pub struct MessageUsage {
    pub tokens: Tokens,
    /// The size of the text and of the tools' arguments that the model wrote.
    pub bytes_written: u64,
    pub has_stop_reason: bool,
}

#[derive(Default)]
pub struct SessionUsage {
    by_message: HashMap<u64, MessageUsage>,
    without_id: Vec<MessageUsage>,
}

impl SessionUsage {
    pub fn add(&mut self, message_id: Option<u64>, record: MessageUsage) {
        let Some(id) = message_id else {
            self.without_id.push(record);
            return;
        };
        let message = self.by_message.entry(id).or_default();
        message.tokens.input = message.tokens.input.max(record.tokens.input);
        message.tokens.output = message.tokens.output.max(record.tokens.output);
        message.bytes_written += record.bytes_written;
        message.has_stop_reason |= record.has_stop_reason;
    }

    pub fn total(&self) -> Tokens {
        let mut total = Tokens::default();
        let mut bytes_written = 0;
        let mut bytes_not_counted = 0;
        for message in self.by_message.values().chain(&self.without_id) {
            total = total.plus(message.tokens);
            bytes_written += message.bytes_written;
            let is_too_low = message.tokens.output < message.bytes_written / MOST_BYTES_PER_TOKEN;
            if is_too_low && !message.has_stop_reason {
                bytes_not_counted += message.bytes_written;
            }
        }
        if bytes_not_counted > bytes_written / TOLERANCE {
            total.output = 0;
        }
        total
    }
}
