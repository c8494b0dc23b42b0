//! Reads a session note for the commands that only query the vault, such as `search` and `why`.

use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;

use super::{Body, Sections, has_turns};
use crate::note::frontmatter::parse_time;
use crate::note::syntax::{InfoRow, first_turn, marker};
use crate::note::{Frontmatter, Key, Summary, labels, name};
use crate::text;

/// A session note as it is in the vault now.
pub struct SessionNote {
    pub path: PathBuf,
    /// The YAML properties.
    pub front: Frontmatter,
    /// The whole file.
    text: String,
    /// The byte offset in `text` at which the properties end.
    body_start: usize,
}

impl SessionNote {
    /// Splits off the properties. Returns `None` if the file is not a session note, or is a copy of
    /// one that a sync service made after a conflict.
    pub fn parse(path: &Path, text: String) -> Option<Self> {
        let (front, body) = Frontmatter::split(&text);
        // A note that the user wrote may have a `session_id` too, but it has no conversation.
        if front.text(Key::SessionId).is_none() || !has_turns(body) {
            return None;
        }
        if name::is_conflict_copy(&path.file_name()?.to_string_lossy()) {
            return None;
        }
        let body_start = text.len() - body.len();
        Some(Self { path: path.to_owned(), front, text, body_start })
    }

    /// Returns a property's value, or a list's first item. It is empty if the note has none.
    pub fn property(&self, key: Key) -> &str {
        self.front.text(key).unwrap_or_default()
    }

    /// Returns the title, or the file's name if the user has removed that property.
    pub fn title(&self) -> String {
        match self.front.text(Key::Title) {
            Some(title) => text::one_line(title),
            None => self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    /// Returns when the session started.
    ///
    /// An Obsidian plugin may rewrite the `created` property in a form that we cannot read. The
    /// fallbacks are the "Started" row below the title, the first of the `days`, the date in the
    /// file's name, and the time in the note's closing `<!-- sessnote … -->` comment.
    pub fn created(&self) -> NaiveDateTime {
        self.front
            .time(Key::Created)
            .or_else(|| self.start_in_header())
            .or_else(|| self.front.time(Key::Days))
            .or_else(|| parse_time(&self.path.file_name()?.to_string_lossy()))
            .or_else(|| marker::find_all(self.body_text()).last()?.marker?.last.time())
            .unwrap_or_default()
    }

    /// Reads the time in the "Started" row of the callout below the title.
    fn start_in_header(&self) -> Option<NaiveDateTime> {
        let header = &self.body_text()[..first_turn(self.body_text())];
        let mut rows = header.lines().filter_map(InfoRow::parse);
        let (_, started) = rows.find(|(row, _)| *row == InfoRow::Started)?;
        parse_time(started)
    }

    /// Returns when the session was last active: the `updated` property, or else the time of the
    /// last prompt, or else the session's start.
    pub fn updated(&self) -> NaiveDateTime {
        if let Some(updated) = self.front.time(Key::Updated) {
            return updated;
        }
        match self.body().exchanges.last() {
            Some(last) => last.time,
            None => self.created(),
        }
    }

    /// Returns every git branch that the session was on.
    pub fn branches(&self) -> Vec<String> {
        self.front.branches()
    }

    /// Returns one line on what came of the session. If the note has no `outcome` property, as in
    /// format version 1, the line is worked out from the conversation.
    pub fn outcome(&self) -> Option<String> {
        match self.front.text(Key::Outcome) {
            Some(outcome) => Some(text::one_line(outcome)),
            None => {
                let commits = self.front.list(Key::Commits);
                Summary::new(&self.body().exchanges, commits).outcome_property(&labels::ENGLISH)
            }
        }
    }

    /// Returns the whole file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Splits the text into exchanges, each a prompt with its response. The result is not cached.
    pub fn body(&self) -> Body<'_> {
        let sections = Sections::split(self.body_text(), self.property(Key::SessionId));
        Body::new(&sections, self.created())
    }

    fn body_text(&self) -> &str {
        &self.text[self.body_start..]
    }
}
