//! Answers questions about past sessions from the Obsidian vault alone, without a search index.
//!
//! Transcripts are not read, because the notes outlive them and hold the user's edits. Beside the
//! notes the vault holds "fingerprints": hashes of the lines of code that an agent added, by which
//! `why` traces a line to its session.

mod filter;
pub mod find;
pub mod log;
pub mod recall;
pub mod search;
pub mod show;
pub mod standup;
pub mod why;

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub use self::filter::{FileFilter, Filter};
use crate::note::{Exchange, Key, SessionNote};
use crate::session::SessionId;

/// Identifies the session, and its note, that a result comes from.
#[derive(Clone)]
pub struct Citation {
    pub session_id: String,
    /// The eight characters of the session's id that are shown to the user.
    pub short_id: String,
    pub title: String,
    pub project: String,
    /// The path of the session's note.
    pub path: PathBuf,
}

/// Identifies a turn in a note. A turn is one prompt with its response, which the `note` module
/// calls an exchange.
#[derive(Clone)]
pub struct Turn {
    /// The turn's position in the note, counted from 1.
    pub number: usize,
    /// The text of the turn's Markdown heading, which a link can point to.
    heading: String,
}

impl Citation {
    pub fn of(note: &SessionNote) -> Self {
        let id = note.property(Key::SessionId);
        Self {
            session_id: id.to_owned(),
            short_id: find::agent_of(&note.front).short_id(&SessionId::new(id)).to_owned(),
            title: note.title(),
            project: note.property(Key::Project).to_owned(),
            path: note.path.clone(),
        }
    }

    /// Returns a link that opens the note in Obsidian, at a turn if one is given.
    pub fn url(&self, turn: Option<&Turn>) -> String {
        let heading = turn.map(|turn| percent_encode(&format!("#{}", turn.heading)));
        obsidian_url(&self.path) + &heading.unwrap_or_default()
    }
}

impl Turn {
    pub fn of(exchange: &Exchange<'_>) -> Self {
        Self { number: exchange.number, heading: exchange.heading.to_owned() }
    }
}

/// Returns a link that opens a note, or a vault, in Obsidian.
pub fn obsidian_url(path: &Path) -> String {
    let mut path = path.to_string_lossy().into_owned();
    // Under WSL, Obsidian runs on Windows and knows the vault by its path there.
    if let Ok(distribution) = std::env::var("WSL_DISTRO_NAME")
        && let Some(on_windows) = crate::path::for_windows(&path, Some(&distribution))
    {
        path = on_windows;
    }
    format!("obsidian://open?path={}", percent_encode(&path))
}

fn percent_encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
