//! Finds a session's note by the start of its id, or by where the user is.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::keep_first_per_session;
use crate::config::Settings;
use crate::note::name::FileName;
use crate::note::{Frontmatter, Key, SessionNote};
use crate::project::Repository;
use crate::session::{Agent, SessionId};
use crate::vault::{self, Vault};
use crate::{source, text};

const SHORT_ID_LEN: usize = 8;

/// The start of an id that fits several sessions.
#[derive(Debug)]
pub struct Ambiguous {
    pub start: String,
    pub candidates: Vec<String>,
}

impl fmt::Display for Ambiguous {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, candidates } = self;
        write!(f, "{} sessions match {start:?}, so give more of the id", candidates.len())
    }
}

impl std::error::Error for Ambiguous {}

/// The note of the one session whose id, or short id, starts with `start`.
pub fn note_by_id(vault: &Vault, start: &str) -> Result<SessionNote> {
    let mut notes = notes_by_id(vault, start);
    match notes.len() {
        0 => bail!(
            "no session in {} has an id that starts with {start:?}; `sessnote log` lists the ids",
            vault.root.display()
        ),
        1 => Ok(notes.remove(0)),
        _ => bail!(Ambiguous {
            start: start.into(),
            candidates: notes.iter().map(describe).collect()
        }),
    }
}

/// One note for each session that `start` may mean, the latest first.
pub fn notes_by_id(vault: &Vault, start: &str) -> Vec<SessionNote> {
    let start = start.trim();
    let read = |path: &PathBuf| {
        vault::read_properties(path).filter(|front| answers_to(front, start))?;
        vault::read_note(path)
    };
    let (named, others): (Vec<_>, Vec<_>) =
        vault.markdown_files().partition(|path| is_named_for(path, start));
    let mut notes: Vec<_> = named.iter().filter_map(read).collect();
    // The user may have renamed the note, and less than a short id may well fit a second one.
    if notes.is_empty() || start.len() < SHORT_ID_LEN {
        notes.par_extend(others.par_iter().filter_map(read));
    }
    notes.sort_by_cached_key(|note| (Reverse(note.updated()), note.path.clone()));
    keep_first_per_session(&mut notes, |note| note.property(Key::SessionId));
    notes
}

/// The id of the latest session of the repository and the branch that `folder` is in.
pub fn latest_here(vault: &Vault, folder: &Path, settings: &Settings) -> Result<String> {
    let repository = Repository::at(folder, settings);
    let root = repository.root.display();
    let read = |path: PathBuf| {
        let front = vault::read_properties(&path).filter(|front| repository.owns(front))?;
        Some((front.time(Key::Updated), front.text(Key::SessionId)?.to_owned(), front))
    };
    let mut sessions: Vec<_> = vault.markdown_files().par_bridge().filter_map(read).collect();
    sessions.sort_by(|a, b| (b.0, &b.1).cmp(&(a.0, &a.1)));
    let Some((_, latest, _)) = sessions.first() else {
        bail!("no session in {root} has a note; give an id from `sessnote log`");
    };
    let Some(branch) = repository.branch() else { return Ok(latest.clone()) };
    let was_on_branch = |front: &Frontmatter| front.branches().iter().any(|name| name == branch);
    match sessions.iter().find(|(.., front)| was_on_branch(front)) {
        Some((_, id, _)) => Ok(id.clone()),
        None => bail!(
            "no session of this repository was on the branch {branch}; \
             `sessnote resume {}` continues the latest on any branch",
            SessionId::new(latest)
        ),
    }
}

/// The agent that a note names. One that only a later release knows is read as the default agent.
pub fn agent_of(front: &Frontmatter) -> &'static Agent {
    let named = front.text(Key::Agent);
    let is_named = |agent: &&Agent| agent.property == named || Some(agent.key) == named;
    source::agents().into_iter().find(is_named).unwrap_or(source::DEFAULT.agent())
}

/// A session as the list of candidates shows it.
pub fn describe(note: &SessionNote) -> String {
    let (id, title) = (note.property(Key::SessionId), text::shorten(&note.title(), 50));
    format!("{id}  {}  {title}", note.updated().date())
}

fn is_named_for(path: &Path, start: &str) -> bool {
    let name = vault::file_name(path);
    let short_id = FileName::short_id_in(&name).and_then(|id| id.get(..SHORT_ID_LEN));
    short_id.is_some_and(|id| start.to_ascii_lowercase().contains(id))
}

fn answers_to(front: &Frontmatter, start: &str) -> bool {
    let agent = agent_of(front);
    front.text(Key::SessionId).is_some_and(|id| agent.id_starts_with(&SessionId::new(id), start))
}
