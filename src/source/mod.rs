//! Turns an agent's files into a [`Session`].
//!
//! Each agent has a folder here and a line in [`ALL`]. Its field names, tool names and folders stay
//! in that folder, and the rest of the program asks its [`Source`].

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
pub use self::jsonl::Damage;
use self::resuming::Resuming;
use crate::config::Extras;
use crate::files;
use crate::session::{Agent, Session, SessionId, Time};

/// Every agent.
pub static ALL: &[&dyn Source] = &[&claude::Claude, &codex::Codex, &copilot::Copilot, &pi::Pi];

/// The agent that `install` sets up without being asked.
pub static DEFAULT: &dyn Source = ALL[0];
/// The agents that `install` has a flag for.
pub static OPTIONAL: &[&dyn Source] = ALL.split_at(1).1;

/// Where an agent keeps its sessions, and how to read one.
pub trait Source: Sync {
    fn description(&self) -> &'static Description;

    /// Returns the sessions in the agent's folder, found without opening them.
    fn discover(&self, home: &Path) -> Vec<Found>;

    /// Returns the session that a transcript's path names, if the agent names its files that way.
    fn id_in_path(&self, path: &Path) -> Option<SessionId>;

    /// Returns where in its own folder the agent looks for this transcript, which may now lie
    /// anywhere.
    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf;

    /// Tells whether this agent, and no other, writes such a record.
    fn recognises(&self, record: Json<'_>) -> bool;

    /// Returns a title that the agent keeps outside the session's own files.
    fn outside_title(&self, _path: &Path, _id: &SessionId) -> Option<String> {
        None
    }

    /// Returns every file of the session whose transcript is at `path`, that one first.
    fn files(&self, path: &Path) -> Vec<PathBuf> {
        vec![path.to_owned()]
    }

    /// Returns a value that changes whenever the session does.
    fn revision(&self, path: &Path) -> Revision {
        Revision::of_files(&self.files(path))
    }

    /// Reads a session, by translating its records for a [`builder::SessionBuilder`].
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
    pub damage: Damage,
    /// The files that were read, as [`Source::files`] lists them.
    pub files: Vec<PathBuf>,
    /// The session started a subagent whose own transcript was not found.
    pub lacks_subagents: bool,
    /// The file is a subagent's own transcript, which gets no note.
    pub is_subagent: bool,
    /// The file of another agent's session, if this one is a copy of it and holds nothing else.
    pub copy_of: Option<PathBuf>,
    /// Removes the client's markup from a reply, for one that comes from a hook's payload.
    clean_reply: Option<fn(&str) -> String>,
    /// The turns that have reached the file, as a hook's payload names them.
    turn_ids: Vec<u64>,
    /// The latest reply is known to have ended its turn.
    turn_ended: bool,
    /// The agent records an interruption only once its hook has returned.
    records_interruption_late: bool,
    /// The time of the latest record, from an agent that logs each hook as it starts it.
    written_until: Option<Time>,
}

/// A transcript with its source, and the revision that its files had before they were read.
pub struct Loaded {
    pub source: &'static dyn Source,
    pub revision: Revision,
    pub transcript: Transcript,
}

pub fn agents() -> Vec<&'static Agent> {
    ALL.iter().map(|source| source.agent()).collect()
}

/// Reads a session of any agent, told apart by content. Returns `None` if the file has no records
/// yet.
pub fn load(found: &Found, extras: Extras) -> Result<Option<Loaded>> {
    const UNREADABLE: &str = "cannot read the transcript";
    let revision = found.revision();
    let (source, damage) = jsonl::find_map(&found.path, writer).context(UNREADABLE)?;
    let Some(source) = source else {
        refuse_unless_blank(found, damage)?;
        return Ok(None);
    };
    let mut transcript = source.load(found, extras).context(UNREADABLE)?;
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
    // A note needs a date. If no record has one, the file's modification time is used.
    if session.started().is_none()
        && let Some(first) = session.events.first_mut()
    {
        first.time = files::modified(&found.path).map(Into::into);
    }
    Ok(Some(Loaded { source, revision, transcript }))
}

/// Tells whether there is a file at `path` that one of the agents wrote.
pub fn is_transcript(path: &Path) -> bool {
    matches!(jsonl::find_map(path, writer), Ok((Some(_), _)))
}

/// Returns the agent that wrote a record.
fn writer(record: Json<'_>) -> Option<&'static dyn Source> {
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

/// A file has content, but nothing that an agent wrote.
#[derive(Debug)]
pub struct Unrecognised {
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
