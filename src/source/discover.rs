//! Finds transcripts. It opens one only to choose between two copies of a session.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::{claude, codex};
use crate::files::Stamp;
use crate::session::SessionId;

pub struct Found {
    pub path: PathBuf,
    /// The session that the file's name stands for.
    pub id: Option<SessionId>,
    /// A title that the agent keeps outside the transcript.
    pub title: Option<String>,
}

impl Found {
    pub fn at(path: PathBuf) -> Self {
        let id = claude::id_in_name(&path).or_else(|| codex::id_in_name(&path));
        Self { path, id, title: None }
    }
}

/// Every session that the two agents keep, once each.
pub fn all(claude_dir: &Path, codex_dir: &Path) -> Vec<Found> {
    let projects = WalkDir::new(claude_dir.join("projects")).min_depth(2).max_depth(2);
    let mut found = transcripts(projects.follow_links(true));
    let titles = codex::titles(codex_dir);
    for folder in codex::SESSION_FOLDERS {
        for mut rollout in transcripts(WalkDir::new(codex_dir.join(folder))) {
            rollout.title = rollout.id.as_ref().and_then(|id| titles.get(id).cloned());
            found.push(rollout);
        }
    }
    once_each(found)
}

/// The transcripts anywhere below a folder.
pub fn below(folder: &Path) -> Vec<Found> {
    transcripts(WalkDir::new(folder))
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

/// A later Codex file continues an earlier one. Copies of a Claude Code file have one name.
fn goes_further(path: &Path, rival: &Path) -> bool {
    let len = |path| Stamp::of(path).map(|stamp| stamp.len);
    let by_time = || claude::last_time(path).zip(claude::last_time(rival)).map(|(a, b)| a.cmp(&b));
    let order = path.file_name().cmp(&rival.file_name());
    order
        .then_with(|| by_time().unwrap_or(Ordering::Equal))
        .then_with(|| len(path).cmp(&len(rival)))
        .is_gt()
}

fn transcripts(walk: WalkDir) -> Vec<Found> {
    let is_session = |name: &str| {
        (name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"))
            && !name.starts_with('.')
            && !claude::is_bookkeeping(name)
            && !codex::is_bookkeeping(name)
    };
    walk.into_iter()
        .flatten()
        .filter(|entry| {
            !entry.file_type().is_dir() && is_session(&entry.file_name().to_string_lossy())
        })
        .map(|entry| Found::at(entry.into_path()))
        .collect()
}
