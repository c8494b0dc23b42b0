//! Turns the files of a coding agent, such as Claude Code, into a [`Session`].
//!
//! Each agent has a submodule here and an entry in [`ALL`]. Only that submodule knows the agent's
//! field names, tool names and folders. The rest of the program goes through the agent's
//! [`Source`].
//!
//! A transcript is the file in which an agent logs a session, with one JSON record per line. A hook
//! is a command that the agent runs at an event, such as the end of a turn. A hook's payload is the
//! JSON that the agent sends to the hook.

mod builder;
mod claude;
mod codex;
mod copilot;
mod diff;
pub mod discover;
pub mod hooks;
mod json;
mod jsonl;
mod needles;
pub mod payload;
mod pi;
pub mod raw;
pub mod resuming;
mod shell;
mod spans;
mod values;
pub mod zstd;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub use self::claude::sample_turn;
pub use self::discover::{Found, Revision};
use self::hooks::Hooks;
use self::json::Json;
pub use self::jsonl::{Damage, WORTH_THREADS};
use self::resuming::Resuming;
use crate::config::Extras;
use crate::files;
use crate::session::{Agent, Session, SessionId, Time};

/// The source of every supported agent. The default agent comes first.
pub static ALL: &[&dyn Source] = &[&claude::Claude, &codex::Codex, &copilot::Copilot, &pi::Pi];

/// The agent that `install` sets up without being asked.
pub static DEFAULT: &dyn Source = ALL[0];
/// The other agents, each of which has a flag on `install`.
pub static OPTIONAL: &[&dyn Source] = ALL.split_at(1).1;

/// Where an agent keeps its sessions, and how to read one.
pub trait Source: Sync {
    fn description(&self) -> &'static Description;

    /// Lists the sessions under `home`, the agent's own folder such as `~/.claude`, without opening
    /// their transcripts.
    fn discover(&self, home: &Path) -> Vec<Found>;

    /// Returns the session id in a transcript's path, if the path is named as this agent names
    /// them.
    fn id_in_path(&self, path: &Path) -> Option<SessionId>;

    /// Returns the path, relative to the agent's own folder, at which the agent expects the
    /// transcript of session `id`. `transcript` is the file's present path, which may be anywhere.
    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf;

    /// Tells whether `record` has a form that only this agent writes.
    fn recognises(&self, record: Json<'_>) -> bool;

    /// Returns the session's title, if the agent keeps titles outside the session's own files.
    fn outside_title(&self, _path: &Path, _id: &SessionId) -> Option<String> {
        None
    }

    /// Returns every file of the session whose transcript is at `path`, starting with `path`.
    fn files(&self, path: &Path) -> Vec<PathBuf> {
        vec![path.to_owned()]
    }

    /// Returns a value that changes whenever the session does.
    fn revision(&self, path: &Path) -> Revision {
        Revision::of_files(&self.files(path))
    }

    /// Reads a session, by translating its records for a [`builder::SessionBuilder`]. `extras` says
    /// whether to read images and subagents' reports too.
    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript>;
}

/// What the rest of the program knows of an agent without opening a session.
pub struct Description {
    agent: Agent,
    hooks: Hooks,
    resuming: Resuming,
}

impl dyn Source + '_ {
    pub fn agent(&self) -> &'static Agent {
        &self.description().agent
    }

    pub fn hooks(&self) -> &'static Hooks {
        &self.description().hooks
    }

    pub fn resuming(&self) -> &'static Resuming {
        &self.description().resuming
    }
}

/// What a source reads from a session's files.
#[derive(Default)]
pub struct Transcript {
    pub session: Session,
    /// How many lines were skipped as malformed or too long.
    pub damage: Damage,
    /// The files that were read, as [`Source::files`] lists them.
    pub files: Vec<PathBuf>,
    /// The session started a subagent whose own transcript was not found.
    pub lacks_subagents: bool,
    /// The file is a subagent's own transcript, which gets no note.
    pub is_subagent: bool,
    /// If this session is only a copy of another agent's session, the path of the original.
    pub copy_of: Option<PathBuf>,
    /// A function that removes the agent's own markup from the reply in a hook's payload. With
    /// `None`, only the spans that `spans::without_injected` knows are removed.
    clean_reply: Option<fn(&str) -> String>,
    /// The hashed ids of the turns in the file. A hook compares its payload's turn id with them, to
    /// see whether the agent has written that turn yet.
    turn_ids: Vec<u64>,
    /// The latest reply is known to have ended its turn.
    turn_ended: bool,
    /// The agent writes the user's interruption to the transcript only after the hook has returned.
    records_interruption_late: bool,
    /// The time of the latest record. It is set only for an agent that logs the start of each hook,
    /// so that a hook can tell whether the transcript has caught up with it.
    written_until: Option<Time>,
}

/// A transcript, with the source that read it.
pub struct Loaded {
    pub source: &'static dyn Source,
    /// A value that changes whenever the session's files do. It was taken before they were read.
    pub revision: Revision,
    pub transcript: Transcript,
}

pub fn agents() -> Vec<&'static Agent> {
    ALL.iter().map(|source| source.agent()).collect()
}

/// Reads a session, and detects its agent from the file's content. Returns `None` if the file is
/// still blank. Fails if it has content but no record of a supported agent.
pub fn load(found: &Found, extras: Extras) -> Result<Option<Loaded>> {
    const UNREADABLE: &str = "cannot read the transcript";
    let revision = found.revision();
    let (source, damage) = jsonl::find_map(&found.path, source_of_record).context(UNREADABLE)?;
    let Some(source) = source else {
        refuse_unless_blank(found, damage)?;
        return Ok(None);
    };
    let mut transcript = source.load(found, extras).context(UNREADABLE)?;
    // The same session may have further transcripts in other folders. They are merged in.
    for path in &found.copies {
        let copy = Found { path: path.clone(), copies: Vec::new(), ..found.clone() };
        // An unreadable copy is skipped, so that the session still gets its note.
        if let Ok(copy) = source.load(&copy, extras) {
            transcript.session.join(copy.session);
            transcript.files.extend(copy.files);
        }
    }
    let session = &mut transcript.session;
    session.title = found.title.clone().or(session.title.take());
    // A note needs a date. If no record has one, the first event gets the file's modification time.
    if session.started().is_none()
        && let Some(first) = session.events.first_mut()
    {
        first.time = files::modified(&found.path).map(Into::into);
    }
    Ok(Some(Loaded { source, revision, transcript }))
}

/// Tells whether the file at `path` can be read and has a record of a supported agent.
pub fn is_transcript(path: &Path) -> bool {
    matches!(jsonl::find_map(path, source_of_record), Ok((Some(_), _)))
}

/// Returns the source of the agent that wrote a record.
fn source_of_record(record: Json<'_>) -> Option<&'static dyn Source> {
    ALL.iter().copied().find(|source| source.recognises(record))
}

/// Returns an error for a file in which no agent's record was found, unless the file is blank.
fn refuse_unless_blank(found: &Found, damage: Damage) -> Result<()> {
    if damage.oversized > 0 {
        bail!("{}", damage.describe().join("; "));
    }
    let (any_record, _) = jsonl::find_map(&found.path, |_| Some(()))?;
    if damage.broken == 0 && any_record.is_none() {
        return Ok(());
    }
    Err(Unrecognised { broken_lines: damage.broken }.into())
}

/// The error for a file that has content, but no record of any supported agent.
#[derive(Debug)]
pub struct Unrecognised {
    /// How many lines are not whole JSON records.
    pub broken_lines: usize,
}

impl std::error::Error for Unrecognised {}

impl std::fmt::Display for Unrecognised {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = agents().iter().map(|agent| agent.name).collect();
        write!(
            f,
            "not a {} transcript; if it should be one, restore it or save it as UTF-8, \
             and otherwise move it away",
            crate::text::any_of(&names)
        )
    }
}
