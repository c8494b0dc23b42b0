//! Finds sessions on disk. It opens a file only to choose between two copies of a session.

use std::cmp::Ordering;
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
}

/// Changes whenever a session's files do.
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
            return Self { path, id: None, title: None };
        };
        Self { title: source.outside_title(&path, &id), id: Some(id), path }
    }

    pub fn revision(&self) -> Revision {
        let files = match named_by(&self.path) {
            Some((source, _)) => source.revision(&self.path),
            None => Revision::of_files(std::slice::from_ref(&self.path)),
        };
        Revision::of(&(files, &self.title))
    }
}

fn named_by(path: &Path) -> Option<(&'static dyn Source, SessionId)> {
    ALL.iter().find_map(|source| Some((*source, source.id_in_path(path)?)))
}

/// Every session that the agents keep, once each.
pub fn all(settings: &Settings) -> Vec<Found> {
    let found = ALL.iter().flat_map(|source| source.discover(settings.home_of(source.agent())));
    once_each(found.collect())
}

/// The agents' sessions that the user may mean by `start`.
pub fn matching(start: &str, settings: &Settings) -> Vec<Found> {
    let of_source = |source: &&dyn Source| {
        let mut found = source.discover(settings.home_of(source.agent()));
        found.retain(|f| f.id.as_ref().is_some_and(|id| source.agent().id_starts_with(id, start)));
        found
    };
    once_each(ALL.iter().flat_map(of_source).collect())
}

/// The transcripts anywhere below a folder.
pub fn below(folder: &Path) -> Vec<Found> {
    transcripts(WalkDir::new(folder)).map(Found::at).collect()
}

/// Keeps the file that holds the most of each session, and sorts by path.
pub fn once_each(all: Vec<Found>) -> Vec<Found> {
    let mut kept: BTreeMap<_, Found> = BTreeMap::new();
    for found in all {
        let key = found.id.clone().ok_or_else(|| found.path.clone());
        if kept.get(&key).is_none_or(|rival| goes_further(&found.path, &rival.path)) {
            kept.insert(key, found);
        }
    }
    let mut kept: Vec<Found> = kept.into_values().collect();
    kept.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    kept
}

/// A file with a later name continues an earlier one. Of two copies, the later record decides.
fn goes_further(path: &Path, rival: &Path) -> bool {
    let len = |path| Stamp::of(path).map(|stamp| stamp.len);
    let by_time = || last_time(path).zip(last_time(rival)).map(|(a, b)| a.cmp(&b));
    jsonl::stem(path)
        .cmp(&jsonl::stem(rival))
        .then_with(|| by_time().unwrap_or(Ordering::Equal))
        .then_with(|| len(path).cmp(&len(rival)))
        .is_gt()
}

/// The latest time among a file's last records.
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

/// The files of a walk that may be sessions.
pub(super) fn transcripts(walk: WalkDir) -> impl Iterator<Item = PathBuf> {
    let is_session = |stem: &str| {
        !stem.starts_with('.') && !ALL.iter().any(|source| source.is_bookkeeping(stem))
    };
    let files = walk.into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    files
        .map(walkdir::DirEntry::into_path)
        .filter(move |path| jsonl::stem(path).is_some_and(is_session))
}
