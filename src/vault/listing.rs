//! Which files may be which session's note. A run reads each folder's names at most once.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::read::session_id_of;
use super::{Vault, file_name};
use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX};
use crate::note::name::{self, FileName};
use crate::session::SessionId;

/// The names in the project folders.
#[derive(Default)]
pub struct Listing {
    folders: Vec<PathBuf>,
    pub named: ByShortId,
    /// The files and folders that do not have a session note's name.
    others: Vec<PathBuf>,
    pub drafts: Vec<PathBuf>,
}

/// The notes that the user has renamed, or moved out of the project folders.
#[derive(Default)]
pub struct MovedNotes {
    named: ByShortId,
    by_property: HashMap<String, Vec<PathBuf>>,
    /// Files whose properties do not name a session, or not yet.
    pub unidentified: Vec<PathBuf>,
}

/// Files that have a session note's name, by the hash of the short id in it.
#[derive(Default)]
pub struct ByShortId(HashMap<u64, Vec<PathBuf>>);

impl Vault {
    /// Leaves out the folders that have not changed since `since`.
    pub(super) fn listing(&self, since: Option<SystemTime>) -> &Listing {
        self.listing.get_or_init(|| {
            let mut listing = Listing::default();
            let has_changed =
                |folder: &PathBuf| since.is_none() || files::modified(folder) >= since;
            self.project_folders()
                .filter(has_changed)
                .for_each(|folder| listing.add_folder(&folder));
            listing
        })
    }

    /// A session's note in a project's folder, if it still has the name that we gave it.
    pub fn note_in_project(
        &self,
        id: &SessionId,
        short_id: &str,
        project: &str,
    ) -> Option<PathBuf> {
        let (folder, mut own) = (self.project_folder(project), Listing::default());
        let listing = self.listing.get().filter(|listing| listing.folders.contains(&folder));
        let listing = listing.unwrap_or_else(|| {
            own.add_folder(&folder);
            &own
        });
        let is_its = |path: &&PathBuf| session_id_of(path).as_deref() == Some(id.as_str());
        listing.named.get(short_id).filter(is_its).min().cloned()
    }

    /// Searches the whole vault, opening only the files whose name has no short id. That stops at
    /// the deadline, unless `is_expected` says that the session has had a note.
    pub(super) fn moved_notes(&self, is_expected: bool) -> &MovedNotes {
        self.moved_notes.get_or_init(|| {
            let Listing { folders, others, .. } = self.listing(None);
            let outside = self.roots().flat_map(|root| super::files_below(root, &["md"], folders));
            let inside = others.iter().filter(|path| super::is_visible(path) && !path.is_symlink());
            let inside = inside.flat_map(|path| super::files_below(path, &["md"], &[]));
            let mut moved = MovedNotes::default();
            for (index, path) in outside.chain(inside).enumerate() {
                let name = file_name(&path);
                if let Some(short_id) = FileName::short_id_in(&name) {
                    moved.named.insert(short_id, path.clone());
                } else if (is_expected || !self.is_out_of_time(index))
                    && self.is_recent(&path)
                    && !name::is_conflict_copy(&name)
                {
                    match session_id_of(&path) {
                        Some(id) => moved.by_property.entry(id).or_default().push(path.clone()),
                        None => moved.unidentified.push(path.clone()),
                    }
                }
            }
            moved
        })
    }
}

impl Listing {
    pub fn add_folder(&mut self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            // iCloud leaves this placeholder for a file that it has evicted.
            let evicted = name.strip_prefix('.').and_then(|name| name.strip_suffix(".icloud"));
            let name = evicted.unwrap_or(&name);
            if let Some(short_id) = FileName::short_id_in(name) {
                self.named.insert(short_id, folder.join(name));
            } else if name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX) {
                self.drafts.push(entry.path());
            } else {
                self.others.push(entry.path());
            }
        }
        self.folders.push(folder.to_owned());
    }
}

impl MovedNotes {
    pub fn of<'a>(
        &'a self,
        id: &SessionId,
        short_id: &'a str,
    ) -> impl Iterator<Item = &'a PathBuf> {
        self.named.get(short_id).chain(self.by_property.get(id.as_str()).into_iter().flatten())
    }
}

impl ByShortId {
    fn insert(&mut self, short_id: &str, path: PathBuf) {
        self.0.entry(Self::key(short_id)).or_insert_with(|| Vec::with_capacity(1)).push(path);
    }

    pub fn get<'a>(&'a self, short_id: &'a str) -> impl Iterator<Item = &'a PathBuf> {
        let paths = self.0.get(&Self::key(short_id)).into_iter().flatten();
        paths.filter(move |path| FileName::parse(&file_name(path), short_id).is_some())
    }

    /// Leaves out the `-2` that tells apart notes of the same name.
    fn key(short_id: &str) -> u64 {
        xxh3_64(short_id.split('-').next().unwrap_or(short_id).as_bytes())
    }
}
