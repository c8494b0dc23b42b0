//! Finds the agents' sessions on disk, by the names of their transcript files. A transcript is
//! opened only to choose between two copies of the same session.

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
    /// The session's main transcript.
    pub path: PathBuf,
    /// The session's id, if the path gives it or the agent passed it to sessnote's hook.
    pub id: Option<SessionId>,
    /// A title that the agent keeps outside the session's files.
    pub title: Option<String>,
    /// Transcripts with the same file name in other folders. They may have turns that `path` lacks.
    pub copies: Vec<PathBuf>,
}

/// A hash that changes whenever a session's files change, so that unchanged sessions can be
/// skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Revision(u64);

impl Revision {
    /// Hashes the size and the modification time of each file, without reading the files.
    pub fn of_files(files: &[PathBuf]) -> Self {
        Self::from_hashable(&files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>())
    }

    fn from_hashable(value: &impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        value.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Found {
    /// Describes the transcript at `path`. The id and the title are looked up only if the path
    /// follows an agent's naming scheme.
    pub fn at(path: PathBuf) -> Self {
        let Some((source, id)) = named_by(&path) else {
            return Self { path, id: None, title: None, copies: Vec::new() };
        };
        Self { title: source.outside_title(&path, &id), id: Some(id), path, copies: Vec::new() }
    }

    /// Returns a hash that covers the session's files, its title and its copies.
    pub fn revision(&self) -> Revision {
        let files = match named_by(&self.path) {
            Some((source, _)) => source.revision(&self.path),
            None => Revision::of_files(std::slice::from_ref(&self.path)),
        };
        if self.copies.is_empty() {
            return Revision::from_hashable(&(files, &self.title));
        }
        Revision::from_hashable(&(files, &self.title, Revision::of_files(&self.copies)))
    }

    /// Adds to `self.copies` those transcripts of `other` that have the same file name as
    /// `self.path`, ignoring `.zst`. `other` must be the same session.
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

/// Returns the agent whose naming scheme a transcript's path follows, and the session id in it.
pub(super) fn named_by(path: &Path) -> Option<(&'static dyn Source, SessionId)> {
    ALL.iter().find_map(|source| Some((*source, source.id_in_path(path)?)))
}

/// Returns every session that the agents keep, once each.
pub fn all(settings: &Settings) -> Vec<Found> {
    let found = ALL.iter().flat_map(|source| source.discover(settings.home_of(source.agent())));
    once_each(found.collect())
}

/// Returns the sessions whose id or short id begins with `start`. A short id is the first or the
/// last eight characters of the id, depending on the agent.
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

/// Returns the files anywhere below a folder whose names suggest a transcript.
pub fn below(folder: &Path) -> Vec<Found> {
    transcripts(WalkDir::new(folder)).map(Found::at).collect()
}

/// Merges the entries that have the same session id, and sorts the result by path. The most
/// up-to-date transcript of a session becomes its main transcript, and the others with the same
/// file name become its copies.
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

/// Tells whether `path` is a newer transcript of a session than `other`. If the file names differ
/// by more than `.zst`, the name that sorts later is newer. Otherwise the file whose last record
/// has the later time is newer. If the times are equal or unknown, the longer file is newer.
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

/// Keeps the latest `timestamp` of the records that it is given.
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

/// Tells whether a file is JSONL (compressed or not), is not hidden, and is not one of the other
/// JSONL files that an agent is known to keep, such as an index of titles.
fn may_be_session(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let mut other_files = ALL.iter().flat_map(|source| source.agent().other_files);
    jsonl::stem(path).is_some()
        && !name.starts_with('.')
        && !other_files.any(|start| name.starts_with(start))
}
