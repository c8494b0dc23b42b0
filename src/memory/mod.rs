//! Answers questions from the notes themselves, which outlive the transcripts and hold the user's
//! edits. There is no index.

mod blame;
pub mod recall;
pub mod search;
pub mod summary;
pub mod why;

use std::fs;
use std::path::{Path, PathBuf};

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;

use crate::note::outline::{self, Decision, Role, Turn};
use crate::note::page::Page;
use crate::note::{Frontmatter, name};
use crate::vault::{self, Vault, extras};

/// A session note as it is in the vault now.
pub struct SessionNote {
    pub path: PathBuf,
    pub front: Frontmatter,
    text: String,
    body_start: usize,
}

impl SessionNote {
    pub fn read(path: &Path) -> Option<Self> {
        Self::parse(path, vault::read(path).ok()?)
    }

    /// `None` if the file is not a session note.
    fn parse(path: &Path, bytes: Vec<u8>) -> Option<Self> {
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let (front, body) = Frontmatter::split(text.trim_start_matches('\u{feff}'));
        // The user's own notes may name a session too, but have no turns.
        let is_session = front.text("session_id").is_some() && outline::has_turns(body);
        let body_start = text.len() - body.len();
        (is_session && !name::is_conflict_copy(&vault::file_name(path))).then(|| Self {
            path: path.to_owned(),
            front,
            text,
            body_start,
        })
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
        outline::turns(&self.text[self.body_start..], self.created())
    }
}

/// Reads a date with or without a time, however a plugin has respelt it.
fn time_of(front: &Frontmatter, key: &str) -> Option<NaiveDateTime> {
    let text = front.text(key)?;
    let number = |range: std::ops::Range<usize>| text.get(range)?.parse::<u32>().ok();
    let date: NaiveDate = text.get(..10)?.parse().ok()?;
    let clock = [11..13, 14..16, 17..19].map(|range| number(range).unwrap_or(0));
    Some(date.and_time(NaiveTime::from_hms_opt(clock[0], clock[1], clock[2])?))
}

/// A `!` command often comes first, to show the model its output, and is not the request.
fn opening_request(turns: &[Turn<'_>], limit: usize) -> String {
    let requests =
        turns.iter().filter(|turn| turn.role == Role::User).map(|turn| turn.words(limit));
    let mut requests = requests.filter(|words| !words.is_empty());
    let request = requests.clone().find(|words| !words.starts_with("`! "));
    request.or_else(|| requests.next()).unwrap_or_default()
}

/// Whether a title is only the start of this request, in which a slash command is code.
fn is_made_from(title: &str, request: &str) -> bool {
    request.replace('`', "").starts_with(&title.trim_end_matches('…').replace('`', ""))
}

fn all_decisions(turns: &[Turn<'_>]) -> Vec<Decision> {
    (0..turns.len()).flat_map(|index| outline::decisions(turns, index)).collect()
}

/// Reads every session note in the vault whose bytes pass `may_matter`, in parallel.
fn scan<T: Send>(
    vault: &Vault,
    may_matter: impl Fn(&[u8]) -> bool + Sync,
    take: impl Fn(SessionNote) -> Option<T> + Sync,
) -> Vec<T> {
    let read = |path: PathBuf| {
        let bytes = vault::read(&path).ok().filter(|bytes| may_matter(bytes))?;
        take(SessionNote::parse(&path, bytes)?)
    };
    vault.markdown_files().par_bridge().filter_map(read).collect()
}

/// The files in a project's folder, and those elsewhere that its project note lists.
fn project_files(vault: &Vault, folder: &Path) -> Vec<PathBuf> {
    let page = vault::read(&extras::project_note_path(folder)).unwrap_or_default();
    let page = String::from_utf8_lossy(&page);
    let page = Page::parse(&page);
    let listed = page
        .iter()
        .flat_map(Page::links)
        .filter_map(|target| vault.resolve(&format!("{target}.md")));
    let in_folder = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = in_folder
        .filter(|path| path.extension().is_some_and(|e| e == "md"))
        .chain(listed)
        .collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// A link that opens a note, or a vault, in Obsidian.
pub fn obsidian_url(path: &Path) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    format!("obsidian://open?path={}", utf8_percent_encode(&path.to_string_lossy(), RESERVED))
}
