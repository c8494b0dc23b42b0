//! Claude Code's transcripts, from 1.0 on.
//!
//! `fields` picks a line apart, `record` keeps what matters of it, and `fold` plays the records in
//! file order. Walking back along parent links instead would lose parallel tool calls.

mod about;
mod fields;
mod fold;
mod queue;
mod record;
mod result;
mod tools;
mod typed;

use std::io;
use std::path::Path;

use self::record::Part;
use super::json::{Cursor, Parsed};
use super::jsonl::{self, Sink};
use super::{Options, Transcript, values};
use crate::session::{SessionId, Time};

pub fn read(path: &Path, id: Option<&SessionId>, options: Options) -> io::Result<Transcript> {
    let (parts, damage) = jsonl::read(path, || Part::new(options))?;
    let mut transcript = fold::fold(parts, id_in_name(path).or_else(|| id.cloned()));
    transcript.damage.add(damage);
    Ok(transcript)
}

pub fn id_in_name(path: &Path) -> Option<SessionId> {
    SessionId::from_uuid(path.file_stem()?.to_str()?)
}

/// The latest time among the file's last records.
pub fn last_time(path: &Path) -> Option<Time> {
    let mut latest = None;
    jsonl::read_last(path, &mut latest).ok()?;
    latest
}

impl Sink for Option<Time> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [timestamp] = cursor.pick(["timestamp"])?;
        *self = values::time(timestamp).max(*self);
        Ok(())
    }
}

/// Files that lie among the sessions without being one.
pub fn is_bookkeeping(name: &str) -> bool {
    name.starts_with("agent-") || name == "history.jsonl"
}

#[cfg(fuzzing)]
pub fn read_bytes(bytes: &[u8], options: Options) -> crate::session::Session {
    let mut part = Part::new(options);
    let _ = jsonl::read_lines(bytes, false, u64::MAX, &mut part);
    fold::fold(vec![part], None).session
}
