//! Finds a session's note by the start of the session's id, or finds the latest session of a
//! repository.
//!
//! A session's "short id" is the eight characters of its id that appear in its note's file name.
//! They are the id's first or last eight, depending on the agent. A note's "properties" are the
//! fields of its YAML frontmatter.

use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use crate::config::Settings;
use crate::note::name::FileName;
use crate::note::{Frontmatter, Key, SessionNote};
use crate::project::Repository;
use crate::session::{Agent, SessionId};
use crate::vault::{self, Catalog, Vault};
use crate::{source, text};

const SHORT_ID_LEN: usize = 8;

/// The error for an id prefix that matches several sessions.
#[derive(Debug)]
pub struct Ambiguous {
    /// The prefix that the user gave.
    pub start: String,
    /// A line for each matching session, to show to the user.
    pub candidates: Vec<String>,
}

impl fmt::Display for Ambiguous {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { start, candidates } = self;
        write!(f, "{} sessions match {start:?}, so give more of the id", candidates.len())
    }
}

impl std::error::Error for Ambiguous {}

/// Returns the note of the one session whose id, or short id, starts with `start`.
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

/// Returns one note for each session whose id or short id begins with `start`, the latest first.
pub fn notes_by_id(vault: &Vault, start: &str) -> Vec<SessionNote> {
    let start = start.trim();
    let catalog = Catalog::new(vault);
    let named = catalog.paths().iter().filter(|path| name_has_short_id_from(path, start));
    let mut notes: Vec<_> = named.filter_map(|path| vault::read_note(path)).collect();
    notes.retain(|note| has_id_starting_with(&note.front, start));
    catalog.keep_one_per_session(&mut notes, |note| (note.property(Key::SessionId), &note.path));
    // File names are not enough if the user has renamed the note, or if `start` is shorter than the
    // id in a name. The properties of every note are then searched.
    if notes.is_empty() || start.len() < SHORT_ID_LEN {
        notes = catalog.notes_where(|front| has_id_starting_with(front, start));
    }
    notes.sort_by_cached_key(|note| (Reverse(note.updated()), note.path.clone()));
    notes
}

/// Returns the note of the latest session of the repository `here`, or of the whole vault if that
/// repository has no session. The sessions in `excluded_ids` are ignored.
pub fn last_note(vault: &Vault, here: &Repository, excluded_ids: &[String]) -> Result<SessionNote> {
    let mut sessions = latest_first(vault);
    sessions
        .retain(|(_, front)| !excluded_ids.iter().any(|id| front.text(Key::SessionId) == Some(id)));
    let of_repository = sessions.iter().filter(|(_, front)| here.probably_owns(front));
    let note = of_repository.chain(&sessions).find_map(|(path, _)| vault::read_note(path));
    note.with_context(|| {
        format!(
            "{} has no session note; `sessnote backfill` exports your sessions",
            vault.root.display()
        )
    })
}

/// Returns the id of the latest session of the repository and the branch that `folder` is in. If no
/// branch is checked out, a session on any branch will do.
pub fn latest_here(vault: &Vault, folder: &Path, settings: &Settings) -> Result<String> {
    let repository = Repository::at(folder, settings);
    let mut latest_on_any_branch = None;
    for (_, front) in latest_first(vault).iter().filter(|(_, front)| repository.owns(front)) {
        let id = front.text(Key::SessionId).unwrap_or_default();
        if repository.branch().is_none_or(|branch| front.branches().iter().any(|it| it == branch)) {
            return Ok(id.to_owned());
        }
        latest_on_any_branch.get_or_insert(SessionId::new(id));
    }
    let Some(latest) = latest_on_any_branch else {
        bail!(
            "no session in {} has a note; give an id from `sessnote log`",
            repository.root.display()
        );
    };
    bail!(
        "no session of this repository was on the branch {}; \
         `sessnote resume {latest}` continues the latest on any branch",
        repository.branch().unwrap_or_default()
    )
}

/// Returns the path and the properties of every note that has a session id, the most recently
/// updated first.
fn latest_first(vault: &Vault) -> Vec<(PathBuf, Frontmatter)> {
    let paths = vault.markdown_files().par_bridge();
    let mut sessions: Vec<_> = paths.filter_map(with_session_properties).collect();
    sessions.sort_by_cached_key(|(path, front)| {
        Reverse((
            front.time(Key::Updated),
            front.text(Key::SessionId).map(str::to_owned),
            path.clone(),
        ))
    });
    sessions
}

/// Returns a file's path with its properties, or `None` if they have no session id.
fn with_session_properties(path: PathBuf) -> Option<(PathBuf, Frontmatter)> {
    let front = vault::read_properties(&path)?;
    if front.text(Key::SessionId).is_some() { Some((path, front)) } else { None }
}

/// Returns the agent that a note's properties name. Returns the default agent if they name no
/// agent, or an agent that this version of sessnote does not know.
pub fn agent_of(front: &Frontmatter) -> &'static Agent {
    let named = front.text(Key::Agent);
    let agent =
        source::agents().into_iter().find(|it| it.property == named || Some(it.key) == named);
    agent.unwrap_or(source::DEFAULT.agent())
}

/// Returns a line with a session's id, date and title, for [`Ambiguous::candidates`].
pub fn describe(note: &SessionNote) -> String {
    let id = note.property(Key::SessionId);
    let title = text::shorten(&note.title(), 50);
    format!("{id}  {}  {title}", note.updated().date())
}

/// Tells whether the short id in a note's file name occurs anywhere in `start`.
fn name_has_short_id_from(path: &Path, start: &str) -> bool {
    let name = vault::file_name(path);
    let short_id = FileName::short_id_in(&name).and_then(|id| id.get(..SHORT_ID_LEN));
    short_id.is_some_and(|id| start.to_ascii_lowercase().contains(id))
}

/// Tells whether a note's session id, or its short id, begins with `start`.
fn has_id_starting_with(front: &Frontmatter, start: &str) -> bool {
    let agent = agent_of(front);
    front.text(Key::SessionId).is_some_and(|id| agent.id_starts_with(&SessionId::new(id), start))
}
