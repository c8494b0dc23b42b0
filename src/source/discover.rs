//! Finds sessions on disk. It opens a file only to choose between two copies of a session.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;
use xxhash_rust::xxh3::Xxh3Default;

use super::json::{Cursor, Parsed};
use super::jsonl::{self, Sink};
use super::{ALL, Source, values};
use crate::config::Settings;
use crate::files::Stamp;
use crate::session::{SessionId, Time};

/// A session on disk, not yet opened.
#[derive(Clone)]
pub struct Found {
    /// Its main transcript.
    pub path: PathBuf,
    /// Its id, where the path or a hook's payload gives one.
    pub id: Option<SessionId>,
    /// A title that the agent keeps outside the session's files.
    pub title: Option<String>,
    /// Transcripts of the same name in other folders, which may have turns of their own.
    pub copies: Vec<PathBuf>,
}

/// A hash that changes whenever a session's files do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision(u64);

impl Revision {
    pub fn of_files(files: &[PathBuf]) -> Self {
        Self::of(&files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>())
    }

    fn of(value: &impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Found {
    pub fn at(path: PathBuf) -> Self {
        let Some((source, id)) = named_by(&path) else {
            return Self { path, id: None, title: None, copies: Vec::new() };
        };
        Self { title: source.outside_title(&path, &id), id: Some(id), path, copies: Vec::new() }
    }

    pub fn revision(&self) -> Revision {
        let files = match named_by(&self.path) {
            Some((source, _)) => source.revision(&self.path),
            None => Revision::of_files(std::slice::from_ref(&self.path)),
        };
        if self.copies.is_empty() {
            return Revision::of(&(files, &self.title));
        }
        Revision::of(&(files, &self.title, Revision::of_files(&self.copies)))
    }

    /// Takes another transcript of the session, and its copies, as copies of this one.
    pub fn add_copy(&mut self, other: Self) {
        for path in other.copies.into_iter().chain([other.path]) {
            // A file with another name is an earlier part of the session, and not a copy.
            if path != self.path && jsonl::stem(&path) == jsonl::stem(&self.path) {
                self.copies.push(path);
            }
        }
        self.copies.sort();
        self.copies.dedup();
    }
}

/// Returns the agent and the session that a transcript's path names.
pub(super) fn named_by(path: &Path) -> Option<(&'static dyn Source, SessionId)> {
    ALL.iter().find_map(|source| Some((*source, source.id_in_path(path)?)))
}

/// Returns every session that the agents keep, once each.
pub fn all(settings: &Settings) -> Vec<Found> {
    let found = ALL.iter().flat_map(|source| source.discover(settings.home_of(source.agent())));
    once_each(found.collect())
}

/// Returns the agents' sessions whose id or short id begins with `start`.
pub fn matching(start: &str, settings: &Settings) -> Vec<Found> {
    let mut matches = Vec::new();
    for source in ALL {
        let agent = source.agent();
        for found in source.discover(settings.home_of(agent)) {
            if found.id.as_ref().is_some_and(|id| agent.id_starts_with(id, start)) {
                matches.push(found);
            }
        }
    }
    once_each(matches)
}

/// Returns the transcripts anywhere below a folder.
pub fn below(folder: &Path) -> Vec<Found> {
    transcripts(WalkDir::new(folder)).map(Found::at).collect()
}

/// Gives each session once, sorted by path. Of several transcripts, the most up-to-date one is the
/// main one and the others are its copies.
pub fn once_each(all: Vec<Found>) -> Vec<Found> {
    let mut kept: BTreeMap<_, Found> = BTreeMap::new();
    for mut found in all {
        // A session with no known id is told apart by its path.
        let key = found.id.clone().ok_or_else(|| found.path.clone());
        if let Some(mut other) = kept.remove(&key) {
            if !is_newer_copy(&found.path, &other.path) {
                std::mem::swap(&mut found, &mut other);
            }
            found.add_copy(other);
        }
        kept.insert(key, found);
    }
    let mut kept: Vec<Found> = kept.into_values().collect();
    kept.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    kept
}

/// Tells whether `path` is newer than `other`. If the names differ, the one that sorts later is
/// newer. Otherwise the file with the later last record is, or else the longer file.
fn is_newer_copy(path: &Path, other: &Path) -> bool {
    let by_name = jsonl::stem(path).cmp(&jsonl::stem(other));
    if by_name.is_ne() {
        return by_name.is_gt();
    }
    match (last_time(path), last_time(other)) {
        (Some(time), Some(other_time)) if time != other_time => time > other_time,
        _ => Stamp::of(path).map(|it| it.len) > Stamp::of(other).map(|it| it.len),
    }
}

/// Returns the latest time among a file's last records.
fn last_time(path: &Path) -> Option<Time> {
    let mut latest = None;
    jsonl::read_last(path, &mut latest).ok()?;
    latest
}

impl Sink for Option<Time> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [timestamp] = cursor.pick(["timestamp"])?;
        *self = values::time(timestamp).max(*self);
        Ok(())
    }
}

/// Returns the files of a walk that may be sessions.
pub(super) fn transcripts(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    let files = walk.into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    files.map(walkdir::DirEntry::into_path).filter(|path| may_be_session(path))
}

fn may_be_session(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let mut other_files = ALL.iter().flat_map(|source| source.agent().other_files);
    jsonl::stem(path).is_some()
        && !name.starts_with('.')
        && !other_files.any(|start| name.starts_with(start))
}
