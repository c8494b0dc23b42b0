//! Reads a hook's payload, the JSON that an agent sends on standard input, without ever hanging.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::source::payload::Payload;

/// The time allowed for reading the whole payload.
const TIMEOUT: Duration = Duration::from_secs(1);
const MAX_PAYLOAD_BYTES: usize = 64 << 20;
const CHUNK_BYTES: usize = 64 << 10;

/// Reads standard input until a whole payload has come, without waiting for the pipe to close,
/// which may never happen. At the end of the input, the time limit or the size limit, it returns
/// what it has read so far. If standard input is a terminal, it returns no bytes.
pub fn read_payload() -> Vec<u8> {
    let mut bytes = Vec::new();
    if io::stdin().is_terminal() {
        return bytes;
    }
    let deadline = Instant::now() + TIMEOUT;
    let reader = ChunkReader::new();
    while let Some(chunk) = reader.read(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend_from_slice(&chunk);
        let is_over_limit = bytes.len() > MAX_PAYLOAD_BYTES || Instant::now() > deadline;
        if chunk.is_empty() || is_over_limit || is_whole_payload(&bytes) {
            break;
        }
    }
    bytes
}

fn is_whole_payload(bytes: &[u8]) -> bool {
    // Parsing is tried only if a closing brace is near the end. The last 8 bytes are searched,
    // since a line break may follow the brace and UTF-16 has two bytes for each character.
    let ends_with_brace = bytes.iter().rev().take(8).any(|&byte| byte == b'}');
    ends_with_brace && Payload::parse(bytes).is_some()
}

/// Reads standard input a chunk at a time, with a timeout for each read.
#[cfg(unix)]
struct ChunkReader(io::Stdin);

#[cfg(unix)]
impl ChunkReader {
    fn new() -> Self {
        Self(io::stdin())
    }

    /// Returns `None` if nothing comes in time or reading fails, and an empty chunk at the end of
    /// the input.
    fn read(&self, timeout: Duration) -> Option<Vec<u8>> {
        use rustix::event::{PollFd, PollFlags, poll};
        let timeout = timeout.try_into().ok()?;
        let mut watched = [PollFd::new(&self.0, PollFlags::IN)];
        let ready = rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout))).ok()?;
        if ready == 0 {
            return None;
        }
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        rustix::io::read(&self.0, rustix::buffer::spare_capacity(&mut chunk)).ok()?;
        Some(chunk)
    }
}

/// Reads standard input a chunk at a time. Windows cannot poll a pipe, so a thread makes the
/// blocking reads and sends each chunk over a channel.
#[cfg(not(unix))]
struct ChunkReader(std::sync::mpsc::Receiver<Vec<u8>>);

#[cfg(not(unix))]
impl ChunkReader {
    fn new() -> Self {
        use std::io::Read;
        let (sender, receiver) = std::sync::mpsc::sync_channel(1);
        let _ = std::thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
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
