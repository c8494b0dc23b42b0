//! Adds up the tokens that a Claude Code session used.
//!
//! One message of the model may be spread over several records, each of which has the message's
//! token counts so far. Some versions of Claude Code record only the output count from when the
//! message began to stream, such as 2 tokens for a page of text, and never correct it.

use foldhash::HashMap;

use crate::session::Tokens;

/// Real text has about 4 bytes to a token. A message with more bytes per token than this is taken
/// to have an incomplete count, unless it has a stop reason.
const MAX_BYTES_PER_TOKEN: u64 = 8;
/// The output total is unknown if messages with an incomplete count hold more than
/// `1 / UNCOUNTED_SHARE_DIVISOR` of the written bytes. A smaller share is normal, since an
/// interrupted message never gets its final count.
const UNCOUNTED_SHARE_DIVISOR: u64 = 10;

/// The tokens that one message of the model used, as far as its records tell.
#[derive(Clone, Copy, Default)]
pub struct MessageUsage {
    pub tokens: Tokens,
    /// The size, as raw JSON, of the text and of the tools' arguments that the model wrote.
    pub bytes_written: u64,
    /// A record says why the message ended, so its token counts are final.
    pub has_stop_reason: bool,
}

#[derive(Default)]
pub struct SessionUsage {
    /// The usage of each message, by a hash of the message's id.
    by_message: HashMap<u64, MessageUsage>,
    without_id: Vec<MessageUsage>,
}

impl SessionUsage {
    /// Merges the usage in one record into that of the record's message.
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

    /// Returns the sum over all messages. An `output` of 0 stands for an unknown count.
    pub fn total(&self) -> Tokens {
        let mut total = Tokens::default();
        let mut bytes_written = 0;
        let mut bytes_not_counted = 0;
        for message in self.by_message.values().chain(&self.without_id) {
            total = total.plus(message.tokens);
            bytes_written += message.bytes_written;
            let is_too_low = message.tokens.output < message.bytes_written / MAX_BYTES_PER_TOKEN;
            if is_too_low && !message.has_stop_reason {
                bytes_not_counted += message.bytes_written;
            }
        }
        if bytes_not_counted > bytes_written / UNCOUNTED_SHARE_DIVISOR {
            total.output = 0;
        }
        total
    }
}
