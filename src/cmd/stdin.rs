//! Reads a hook's payload, the JSON that an agent sends on standard input, without ever hanging.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::source::payload::Payload;

const TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST_PAYLOAD: usize = 64 << 20;
const CHUNK_SIZE: usize = 64 << 10;

/// Returns as soon as a whole payload is there, because the pipe may never be closed.
pub fn read_payload() -> Vec<u8> {
    let mut bytes = Vec::new();
    if io::stdin().is_terminal() {
        return bytes;
    }
    let deadline = Instant::now() + TIMEOUT;
    let reader = ChunkReader::new();
    while let Some(chunk) = reader.read(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend_from_slice(&chunk);
        let is_over_limit = bytes.len() > LONGEST_PAYLOAD || Instant::now() > deadline;
        if chunk.is_empty() || is_over_limit || is_whole(&bytes) {
            break;
        }
    }
    bytes
}

fn is_whole(bytes: &[u8]) -> bool {
    // The closing brace is looked for in the last 8 bytes, since a line break may follow it and
    // UTF-16 has two bytes for each character.
    let ends_with_brace = bytes.iter().rev().take(8).any(|&byte| byte == b'}');
    ends_with_brace && Payload::parse(bytes).is_some()
}

#[cfg(unix)]
struct ChunkReader(io::Stdin);

#[cfg(unix)]
impl ChunkReader {
    fn new() -> Self {
        Self(io::stdin())
    }

    /// Returns `None` if nothing comes in time, and an empty chunk at the end of the input.
    fn read(&self, timeout: Duration) -> Option<Vec<u8>> {
        use rustix::event::{PollFd, PollFlags, poll};
        let timeout = timeout.try_into().ok()?;
        let mut watched = [PollFd::new(&self.0, PollFlags::IN)];
        let ready = rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout))).ok()?;
        if ready == 0 {
            return None;
        }
        let mut chunk = Vec::with_capacity(CHUNK_SIZE);
        rustix::io::read(&self.0, rustix::buffer::spare_capacity(&mut chunk)).ok()?;
        Some(chunk)
    }
}

/// Windows cannot poll a pipe, so a thread does the waiting.
#[cfg(not(unix))]
struct ChunkReader(std::sync::mpsc::Receiver<Vec<u8>>);

#[cfg(not(unix))]
impl ChunkReader {
    fn new() -> Self {
        use std::io::Read;
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        let _ = std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_SIZE];
            while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
                if sender.send(buffer[..count].to_vec()).is_err() {
                    break;
                }
            }
        });
        Self(receiver)
    }

    /// Returns `None` if nothing comes in time, or the input has ended.
    fn read(&self, timeout: Duration) -> Option<Vec<u8>> {
        self.0.recv_timeout(timeout).ok()
    }
}
