//! Finds each session's note, for everything that reads the vault.
//!
//! The catalog is lazy. It lists the vault once, when it is first asked, and opens only the files
//! that a question needs. Where a session has several notes, the best [`Claim`] counts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

use super::copies::Claim;
use super::listing::without_number;
use super::read::session_id_of;
use super::{Vault, file_name, read_note, read_properties};
use crate::note::name::FileName;
use crate::note::{Frontmatter, Key, SessionNote};

pub struct Catalog {
    vault: Vault,
    paths: OnceLock<Vec<PathBuf>>,
    /// The files whose name does not tell their session, by the id in their properties.
    renamed: OnceLock<BTreeMap<String, Vec<PathBuf>>>,
    /// The answers that [`Self::get`] has given.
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

    /// Reads every session note in parallel, and keeps what `take` makes of each. If it takes
    /// several notes of one session, only the best counts. The results are in no order.
    pub fn scan<T: Send>(&self, take: impl Fn(SessionNote) -> Option<T> + Sync) -> Vec<T> {
        let mut taken = self.vault.scan(|note| {
            let id = note.property(Key::SessionId).to_owned();
            let path = note.path.clone();
            Some((id, path, take(note)?))
        });
        self.keep_one_per_session(&mut taken, |(id, path, _)| (id, path));
        taken.into_iter().map(|(_, _, value)| value).collect()
    }

    /// Returns one note for each session whose properties pass. Only those notes are read in full.
    pub fn notes_where(&self, passes: impl Fn(&Frontmatter) -> bool + Sync) -> Vec<SessionNote> {
        let paths = self.paths().par_iter();
        let mut notes: Vec<_> = paths
            .filter(|path| read_properties(path).is_some_and(|front| passes(&front)))
            .filter_map(|path| read_note(path))
            .collect();
        self.keep_one_per_session(&mut notes, id_and_path);
        notes
    }

    /// Returns every file that names a session in its properties, by that session, with the best
    /// first. That includes conflict copies, and notes of the user's own that name a session.
    pub fn files_by_session(&self) -> BTreeMap<String, Vec<PathBuf>> {
        let mut sessions = group_by_session(self.paths().par_iter());
        for (id, paths) in &mut sessions {
            if paths.len() > 1 {
                paths.sort_by_cached_key(|path| Claim::of_file(path, id, &self.vault));
                paths.reverse();
            }
        }
        sessions
    }

    /// Keeps only the item for the best copy of each session's note, without changing the order.
    /// `note_of` gives an item's session id and the path of its note.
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
            if Claim::of_file(path, id, &self.vault) > Claim::of_file(rival_path, id, &self.vault) {
                is_kept[rival] = false;
                best.insert(id, index);
            } else {
                is_kept[index] = false;
            }
        }
        let mut is_kept = is_kept.into_iter();
        items.retain(|_| is_kept.next() == Some(true));
    }

    fn find(&self, id: &str) -> Option<SessionNote> {
        let named = self.paths().iter().filter(|path| has_short_id_of(&file_name(path), id));
        if let Some(note) = self.best_among(named, id) {
            return Some(note);
        }
        self.best_among(self.renamed().get(id)?.iter(), id)
    }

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
        // This runs outside `get_or_init`, where a rayon worker could end up waiting for itself.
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

/// Tells whether a file's name has a short form of this id. That is the id's start or its end,
/// depending on the agent.
pub fn has_short_id_of(name: &str, id: &str) -> bool {
    let Some(numbered) = FileName::short_id_in(name) else { return false };
    let short_id = without_number(numbered);
    id.starts_with(short_id) || id.ends_with(short_id)
}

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
