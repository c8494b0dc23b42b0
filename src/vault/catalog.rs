//! Finds each session's note in the vault, the Obsidian folder that holds the notes.
//!
//! The catalog is lazy. It lists the vault on first use and keeps the list. Only [`Catalog::scan`]
//! walks the vault afresh each time. A lookup opens only the files that it needs. If a session has
//! several copies of its note, the best copy is the one with the highest [`CopyRank`], which mainly
//! means the one that covers most of the transcript.
//!
//! A note's properties are its YAML frontmatter. A short id is the abbreviated session id that ends
//! a note's file name, as in `(7c1e9a42).md`. A conflict copy is a duplicate that a sync service
//! makes when two machines change one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::copies::CopyRank;
use super::listing::without_number;
use super::read::session_id_of;
use super::{Vault, file_name, read_note, read_properties};
use crate::note::name::FileName;
use crate::note::{Frontmatter, Key, SessionNote};

pub struct Catalog {
    vault: Vault,
    /// Every Markdown file in the vault.
    paths: OnceLock<Vec<PathBuf>>,
    /// The files whose name has no short id, keyed by the session id in their properties.
    renamed: OnceLock<BTreeMap<String, Vec<PathBuf>>>,
    /// The cached results of [`Self::get`], keyed by session id.
    opened: Mutex<HashMap<String, Option<Arc<SessionNote>>>>,
}

impl Catalog {
    pub fn new(vault: &Vault) -> Self {
        Self {
            vault: vault.reopened(),
            paths: OnceLock::new(),
            renamed: OnceLock::new(),
            opened: Mutex::default(),
        }
    }

    /// Returns every Markdown file in the vault.
    pub fn paths(&self) -> &[PathBuf] {
        self.paths.get_or_init(|| self.vault.markdown_files().collect())
    }

    /// Returns the note of the session with this id.
    pub fn get(&self, id: &str) -> Option<Arc<SessionNote>> {
        if let Some(known) = self.opened().get(id) {
            return known.clone();
        }
        let note = self.find(id).map(Arc::new);
        self.opened().insert(id.to_owned(), note.clone());
        note
    }

    /// Calls `extract` on every session note in parallel, and returns its `Some` results in no
    /// particular order. If several copies of one session's note give a result, only the best
    /// copy's result is kept.
    pub fn scan<T: Send>(&self, extract: impl Fn(SessionNote) -> Option<T> + Sync) -> Vec<T> {
        let mut extracted = self.vault.scan(|note| {
            let id = note.property(Key::SessionId).to_owned();
            let path = note.path.clone();
            Some((id, path, extract(note)?))
        });
        self.keep_one_per_session(&mut extracted, |(id, path, _)| (id, path));
        extracted.into_iter().map(|(_, _, value)| value).collect()
    }

    /// Returns the notes whose properties satisfy `passes`, with only the best copy for each
    /// session. Only the notes that pass are read in full.
    pub fn notes_where(&self, passes: impl Fn(&Frontmatter) -> bool + Sync) -> Vec<SessionNote> {
        let paths = self.paths().par_iter();
        let mut notes: Vec<_> = paths
            .filter(|path| read_properties(path).is_some_and(|front| passes(&front)))
            .filter_map(|path| read_note(path))
            .collect();
        self.keep_one_per_session(&mut notes, id_and_path);
        notes
    }

    /// Maps each session id to every file that has the id in its properties, with the best copy
    /// first. That includes conflict copies, and notes that the user wrote about the session.
    pub fn files_by_session(&self) -> BTreeMap<String, Vec<PathBuf>> {
        let mut sessions = group_by_session(self.paths().par_iter());
        for (id, paths) in &mut sessions {
            if paths.len() > 1 {
                paths.sort_by_cached_key(|path| CopyRank::of_file(path, id, &self.vault));
                paths.reverse();
            }
        }
        sessions
    }

    /// Where several `items` belong to one session, keeps only the item of the best copy. The order
    /// stays the same. `note_of` returns an item's session id and the path of its note.
    pub fn keep_one_per_session<T>(
        &self,
        items: &mut Vec<T>,
        note_of: impl Fn(&T) -> (&str, &Path),
    ) {
        let mut best: HashMap<&str, usize> = HashMap::default();
        let mut is_kept = vec![true; items.len()];
        for (index, item) in items.iter().enumerate() {
            let (id, path) = note_of(item);
            let rival = *best.entry(id).or_insert(index);
            if rival == index {
                continue;
            }
            let (_, rival_path) = note_of(&items[rival]);
            if CopyRank::of_file(path, id, &self.vault)
                > CopyRank::of_file(rival_path, id, &self.vault)
            {
                is_kept[rival] = false;
                best.insert(id, index);
            } else {
                is_kept[index] = false;
            }
        }
        let mut is_kept = is_kept.into_iter();
        items.retain(|_| is_kept.next() == Some(true));
    }

    /// Finds a session's note by the short id in its name, or else among the renamed files.
    fn find(&self, id: &str) -> Option<SessionNote> {
        let named = self.paths().iter().filter(|path| has_short_id_of(&file_name(path), id));
        if let Some(note) = self.best_among(named, id) {
            return Some(note);
        }
        self.best_among(self.renamed().get(id)?.iter(), id)
    }

    /// Reads `paths`, and returns the best of those that are notes of the session `id`.
    fn best_among<'a>(
        &self,
        paths: impl Iterator<Item = &'a PathBuf>,
        id: &str,
    ) -> Option<SessionNote> {
        let mut notes: Vec<_> = paths.filter_map(|path| read_note(path)).collect();
        notes.retain(|note| note.property(Key::SessionId) == id);
        self.keep_one_per_session(&mut notes, id_and_path);
        notes.pop()
    }

    fn renamed(&self) -> &BTreeMap<String, Vec<PathBuf>> {
        if let Some(renamed) = self.renamed.get() {
            return renamed;
        }
        // The parallel work runs outside `get_or_init`. Inside it, a waiting rayon worker could
        // pick up another task that calls this method, and deadlock.
        let paths = self.paths().par_iter();
        let renamed = group_by_session(
            paths.filter(|path| FileName::short_id_in(&file_name(path)).is_none()),
        );
        self.renamed.get_or_init(|| renamed)
    }

    fn opened(&self) -> MutexGuard<'_, HashMap<String, Option<Arc<SessionNote>>>> {
        self.opened.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn id_and_path(note: &SessionNote) -> (&str, &Path) {
    (note.property(Key::SessionId), &note.path)
}

/// Tells whether a file's name has a short id that matches the full session id `id`. A short id is
/// the start or the end of the full id, depending on the agent.
pub fn has_short_id_of(name: &str, id: &str) -> bool {
    let Some(numbered) = FileName::short_id_in(name) else { return false };
    let short_id = without_number(numbered);
    id.starts_with(short_id) || id.ends_with(short_id)
}

/// Groups files by the session id in their properties, and leaves out the files that have none.
fn group_by_session<'a>(
    paths: impl ParallelIterator<Item = &'a PathBuf>,
) -> BTreeMap<String, Vec<PathBuf>> {
    let named: Vec<_> = paths.filter_map(|path| Some((session_id_of(path)?, path))).collect();
    let mut sessions: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for (id, path) in named {
        sessions.entry(id).or_default().push(path.clone());
    }
    sessions
}
