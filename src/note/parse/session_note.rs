//! A session note as it is in the vault now.

use std::path::{Path, PathBuf};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::Turn;
use crate::note::{Frontmatter, name};

/// A session note as it is in the vault now.
pub struct SessionNote {
    pub path: PathBuf,
    pub front: Frontmatter,
    text: String,
    body_start: usize,
}

impl SessionNote {
    /// `None` if the file is not a session note.
    pub fn parse(path: &Path, text: String) -> Option<Self> {
        let (front, body) = Frontmatter::split(&text);
        // The user's own notes may name a session too, but have no turns.
        let is_session = front.text("session_id").is_some() && super::has_turns(body);
        let body_start = text.len() - body.len();
        (is_session && !name::is_conflict_copy(&path.file_name()?.to_string_lossy()))
            .then(|| Self { path: path.to_owned(), front, text, body_start })
    }

    pub fn property(&self, key: &str) -> &str {
        self.front.text(key).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        let stem = || self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.front.text("title").map_or_else(stem, crate::text::one_line)
    }

    pub fn created(&self) -> NaiveDateTime {
        time_of(&self.front, "created").unwrap_or_default()
    }

    pub fn updated(&self) -> NaiveDateTime {
        time_of(&self.front, "updated").unwrap_or_else(|| self.created())
    }

    pub fn turns(&self) -> Vec<Turn<'_>> {
        super::turns(&self.text[self.body_start..], self.created())
    }
}

/// Reads a date with or without a time, however a plugin has respelt it.
pub fn time_of(front: &Frontmatter, key: &str) -> Option<NaiveDateTime> {
    let text = front.text(key)?;
    let number = |range: std::ops::Range<usize>| text.get(range)?.parse::<u32>().ok();
    let date: NaiveDate = text.get(..10)?.parse().ok()?;
    let clock = [11..13, 14..16, 17..19].map(|range| number(range).unwrap_or(0));
    Some(date.and_time(NaiveTime::from_hms_opt(clock[0], clock[1], clock[2])?))
}
