//! Streams lines through one buffer, which grows only for a line that does not fit.

use std::io::{self, Read};

use memchr::memchr;

use super::{Damage, Sink, records};

pub const MAX_LINE: usize = 64 << 20;
const SMALLEST_BUFFER: u64 = 4 << 10;
const USUAL_BUFFER: u64 = 64 << 10;

pub struct LineReader {
    buffer: Vec<u8>,
    /// How many bytes of the buffer are in use.
    filled: usize,
    /// Where in the input the buffer starts.
    offset: u64,
    /// The current line is not wanted, so the buffer need not keep it.
    is_skipping: bool,
    damage: Damage,
}

impl LineReader {
    pub fn new(expected_len: u64) -> Self {
        let buffer = vec![0; expected_len.clamp(SMALLEST_BUFFER, USUAL_BUFFER) as usize];
        Self { buffer, filled: 0, offset: 0, is_skipping: false, damage: Damage::default() }
    }

    pub fn skip_first_line(&mut self) {
        self.is_skipping = true;
    }

    /// Feeds `sink` the lines that start before the offset `end`.
    pub fn read(
        mut self,
        mut input: impl Read,
        end: u64,
        sink: &mut impl Sink,
    ) -> io::Result<Damage> {
        loop {
            // The bytes that are left from the last round hold no line end.
            let mut searched = self.filled;
            let count = match input.read(&mut self.buffer[self.filled..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            if count == 0 {
                self.take_line(0, self.filled, sink);
                return Ok(self.damage);
            }
            self.filled += count;

            let mut line_start = 0;
            while let Some(distance) = memchr(b'\n', &self.buffer[searched..self.filled]) {
                self.take_line(line_start, searched + distance, sink);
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

    fn take_line(&mut self, start: usize, end: usize, sink: &mut impl Sink) {
        if self.is_skipping {
            self.is_skipping = false;
        } else if !records::feed(&self.buffer[start..end], sink) {
            self.damage.broken += 1;
        }
    }

    /// Drops the bytes before the unfinished line at `line_start`, or all bytes if that line is
    /// being skipped. Grows the buffer if it is still full.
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
