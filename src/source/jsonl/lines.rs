//! Splits a JSONL input into lines, and passes each line's records (JSON objects) to a [`Sink`].
//!
//! The lines are streamed through one buffer, which grows only for a line that does not fit.

use std::io::{self, Read};

use memchr::memchr;

use super::{Damage, Sink, records};

/// A line of more bytes than this is skipped, and counted as oversized.
pub const MAX_LINE: usize = 64 << 20;
/// The lower bound of the buffer's initial size, in bytes.
const MIN_INITIAL_BUFFER: u64 = 4 << 10;
/// The upper bound of the buffer's initial size, in bytes.
const MAX_INITIAL_BUFFER: u64 = 64 << 10;

pub struct LineReader {
    buffer: Vec<u8>,
    /// How many bytes of the buffer are in use.
    filled: usize,
    /// Where in the input the buffer starts.
    offset: u64,
    /// The current line is being discarded, because it is too long or `skip_first_line` was called.
    is_skipping: bool,
    /// The counts of the malformed and the oversized lines so far.
    damage: Damage,
}

impl LineReader {
    /// `expected_len` is about how many bytes will be read. It only sets the buffer's initial size.
    pub fn new(expected_len: u64) -> Self {
        let buffer = vec![0; expected_len.clamp(MIN_INITIAL_BUFFER, MAX_INITIAL_BUFFER) as usize];
        Self { buffer, filled: 0, offset: 0, is_skipping: false, damage: Damage::default() }
    }

    /// Makes `read` discard everything up to the first line end, for an input that starts mid-line.
    pub fn skip_first_line(&mut self) {
        self.is_skipping = true;
    }

    /// Feeds `sink` the lines that start before the offset `end` of `input`, or stops sooner if the
    /// sink is done. Returns the counts of the lines that could not be read.
    pub fn read(
        mut self,
        mut input: impl Read,
        end: u64,
        sink: &mut impl Sink,
    ) -> io::Result<Damage> {
        loop {
            // The bytes that are already in the buffer hold no line end, so they are not searched
            // again.
            let mut searched = self.filled;
            let count = match input.read(&mut self.buffer[self.filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            if count == 0 {
                self.feed_line(0, self.filled, sink);
                return Ok(self.damage);
            }
            self.filled += count;

            let mut line_start = 0;
            while let Some(distance) = memchr(b'\n', &self.buffer[searched..self.filled]) {
                self.feed_line(line_start, searched + distance, sink);
                line_start = searched + distance + 1;
                searched = line_start;
                if self.offset + line_start as u64 >= end || sink.is_done() {
                    return Ok(self.damage);
                }
            }
            self.make_room(line_start);
            if self.is_skipping && self.offset >= end {
                return Ok(self.damage);
            }
        }
    }

    /// Feeds `sink` the line at `start..end` of the buffer, unless that line is being skipped.
    fn feed_line(&mut self, start: usize, end: usize, sink: &mut impl Sink) {
        if self.is_skipping {
            self.is_skipping = false;
        } else if !records::feed(&self.buffer[start..end], sink) {
            self.damage.broken += 1;
        }
    }

    /// Drops the bytes before the unfinished line at `line_start`, or all bytes if that line is
    /// being skipped. Starts to skip the line if it is over `MAX_LINE`. Grows the buffer if it is
    /// still full.
    fn make_room(&mut self, line_start: usize) {
        if !self.is_skipping && self.filled - line_start > MAX_LINE {
            self.damage.oversized += 1;
            self.is_skipping = true;
        }
        let dropped = if self.is_skipping { self.filled } else { line_start };
        if dropped > 0 {
            self.buffer.copy_within(dropped..self.filled, 0);
            self.offset += dropped as u64;
            self.filled -= dropped;
        }
        if self.filled == self.buffer.len() {
            self.buffer.resize((self.filled + self.filled / 2).min(MAX_LINE + 1), 0);
        }
    }
}
