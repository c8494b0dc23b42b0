//! Reads a hook's payload without ever hanging on it.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::source::payload::Payload;

const TIMEOUT: Duration = Duration::from_secs(1);
const LONGEST: usize = 64 << 20;

/// Returns as soon as a whole payload is there, because the pipe may never be closed.
pub fn read_payload() -> Vec<u8> {
    let mut bytes = Vec::new();
    if io::stdin().is_terminal() {
        return bytes;
    }
    let deadline = Instant::now() + TIMEOUT;
    let mut next_chunk = chunks();
    while let Some(chunk) = next_chunk(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend_from_slice(&chunk);
        let may_be_whole = chunk.iter().rev().take(8).any(|&b| b == b'}');
        if chunk.is_empty()
            || bytes.len() > LONGEST
            || Instant::now() > deadline
            || (may_be_whole && Payload::parse(&bytes).is_some())
        {
            break;
        }
    }
    bytes
}

#[cfg(unix)]
fn chunks() -> impl FnMut(Duration) -> Option<Vec<u8>> {
    use rustix::event::{PollFd, PollFlags, poll};
    let stdin = io::stdin();
    move |time_left| {
        let timeout = time_left.try_into().ok()?;
        let ready = rustix::io::retry_on_intr(|| {
            poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&timeout))
        });
        ready.ok().filter(|&count| count > 0)?;
        let mut chunk = Vec::with_capacity(64 << 10);
        rustix::io::read(&stdin, rustix::buffer::spare_capacity(&mut chunk)).ok()?;
        Some(chunk)
    }
}

/// Windows cannot poll a pipe, so a thread does the waiting.
#[cfg(not(unix))]
fn chunks() -> impl FnMut(Duration) -> Option<Vec<u8>> {
    use std::io::Read;
    let (sender, receiver) = std::sync::mpsc::sync_channel(1);
    let _ = std::thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            if sender.send(buffer[..count].to_vec()).is_err() {
                break;
            }
        }
    });
    move |time_left| receiver.recv_timeout(time_left).ok()
}
