//! Answers questions from the vault alone: from the notes, which outlive the transcripts and hold
//! the user's edits, and from the fingerprints beside them. There is no index.
//!
//! A fingerprint is the stored hash of a line that an edit added.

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

/// What every answer says of the session that it comes from.
#[derive(Clone)]
pub struct Citation {
    pub session_id: String,
    pub short_id: String,
    pub title: String,
    pub project: String,
    pub path: PathBuf,
}

/// One prompt with its response in a note, which the note's model calls an exchange.
#[derive(Clone)]
pub struct Turn {
    pub number: usize,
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
        let heading = turn.map(|turn| encode(&format!("#{}", turn.heading)));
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
    format!("obsidian://open?path={}", encode(&path))
}

fn encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
