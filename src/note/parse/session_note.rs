//! Reads a session note for the commands that answer questions.

use std::path::{Path, PathBuf};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::{Body, Decision};
use crate::note::labels::{self, Labels};
use crate::note::properties::distinct;
use crate::note::{Frontmatter, marker, name};
use crate::text::has_content;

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

    /// A plugin may rewrite `created` in a form that we cannot read. The header, `days`, the file
    /// name and the marker are then tried in turn.
    pub fn created(&self) -> NaiveDateTime {
        let in_header = || {
            let header = &self.body_text()[..super::first_turn(self.body_text())];
            let row = |labels: &&Labels| header.split_once(&format!("**{}**: ", labels.started));
            parse_time(labels::ALL.iter().find_map(row)?.1)
        };
        time_of(&self.front, "created")
            .or_else(in_header)
            .or_else(|| time_of(&self.front, "days"))
            .or_else(|| parse_time(&self.path.file_name()?.to_string_lossy()))
            .or_else(|| marker::find_all(self.body_text()).last()?.marker?.last.time())
            .unwrap_or_default()
    }

    pub fn updated(&self) -> NaiveDateTime {
        let last_turn = || self.body().exchanges.last().map(|exchange| exchange.time);
        time_of(&self.front, "updated").or_else(last_turn).unwrap_or_else(|| self.created())
    }

    pub fn branches(&self) -> Vec<String> {
        branches_of(&self.front)
    }

    /// The property, or else what the conversation says, since a v1 note has none.
    pub fn outcome(&self) -> Option<String> {
        let computed = || super::outcome_property(&self.body().exchanges);
        self.front.text("outcome").map(crate::text::one_line).or_else(computed)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn body(&self) -> Body<'_> {
        Body::parse(self.body_text(), self.created())
    }

    fn body_text(&self) -> &str {
        &self.text[self.body_start..]
    }
}

impl Body<'_> {
    pub fn decisions(&self) -> Vec<Decision> {
        self.exchanges.iter().flat_map(|exchange| exchange.decisions(&self.exchanges)).collect()
    }

    /// The first request that says something. A greeting or a `!` command may come before it.
    pub fn opening_request(&self, limit: usize) -> String {
        let mut requests = self.exchanges.iter().map(|exchange| exchange.request(limit));
        let says_something = |words: &String| !words.starts_with("`! ") && has_content(words, 1);
        requests.clone().find(says_something).or_else(|| requests.next()).unwrap_or_default()
    }
}

/// Every branch that the session was on.
pub fn branches_of(front: &Frontmatter) -> Vec<String> {
    distinct(front.list("git_branches").iter().chain(front.list("git_branch")))
}

pub fn time_of(front: &Frontmatter, key: &str) -> Option<NaiveDateTime> {
    parse_time(front.text(key)?)
}

/// Reads a leading ISO date, with or without a time.
fn parse_time(text: &str) -> Option<NaiveDateTime> {
    let number = |range: std::ops::Range<usize>| text.get(range)?.parse::<u32>().ok();
    let date: NaiveDate = text.get(..10)?.parse().ok()?;
    let has_clock = text.get(13..14) == Some(":");
    let clock = [11..13, 14..16, 17..19].map(|at| number(at).filter(|_| has_clock).unwrap_or(0));
    Some(date.and_time(NaiveTime::from_hms_opt(clock[0], clock[1], clock[2])?))
}
