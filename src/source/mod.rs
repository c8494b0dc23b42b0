//! Turns an agent's files into a [`Session`]. No agent's field names leave this module.

mod claude;
mod codex;
pub mod discover;
mod json;
mod jsonl;
pub mod payload;
mod spans;
mod values;

use std::path::Path;

use anyhow::{Context, Result, bail};

pub use self::jsonl::Damage;
use crate::session::{Session, SessionId};
use crate::{files, text};

/// What to read beyond the conversation itself.
#[derive(Clone, Copy, Default)]
pub struct Options {
    pub images: bool,
    pub subagent_reports: bool,
}

#[derive(Default)]
pub struct Transcript {
    pub session: Session,
    pub damage: Damage,
    /// It is a subagent's own file, which gets no note.
    pub is_subagent: bool,
    /// Some record in it is an agent's.
    recognised: bool,
    /// The turns that have reached the file, as a hook's payload names them.
    turn_ids: Vec<u64>,
    /// The latest reply is known to have ended its turn.
    turn_ended: bool,
}

/// Reads a transcript of any agent. `id` serves when the file's name does not give one.
pub fn read(path: &Path, id: Option<&SessionId>, options: Options) -> Result<Transcript> {
    let read = || match codex::header(path)? {
        Some(header) => codex::read(path, &header, options),
        None => claude::read(path, id, options),
    };
    let mut transcript = read().context("cannot read the transcript")?;
    if transcript.damage.oversized > 0 && !transcript.recognised {
        bail!("{}", transcript.damage.describe().join("; "));
    }
    // A note needs a date, and the file's is the best that is left.
    if let (None, Some(first)) =
        (transcript.session.started(), transcript.session.events.first_mut())
    {
        first.time = files::modified(path).map(Into::into);
    }
    Ok(transcript)
}

impl Transcript {
    /// The file holds something, but nothing that an agent wrote.
    pub fn is_foreign(&self) -> bool {
        !self.recognised && self.damage.broken > 0
    }
}

impl Damage {
    pub fn describe(self) -> Vec<String> {
        let broken = format!("skipped {}", text::count(self.broken, "damaged line"));
        let oversized = text::count(self.oversized, "line");
        let oversized =
            format!("skipped {oversized} over the limit of {} MB", jsonl::MAX_LINE >> 20);
        let all = [(self.broken, broken), (self.oversized, oversized)];
        all.into_iter().filter(|(count, _)| *count > 0).map(|(_, message)| message).collect()
    }
}

/// Reads the same bytes as a transcript of each agent.
#[cfg(fuzzing)]
pub fn read_bytes(bytes: &[u8]) -> [Session; 2] {
    let options = Options { images: true, subagent_reports: true };
    [claude::read_bytes(bytes, options), codex::read_bytes(bytes, options)]
}
