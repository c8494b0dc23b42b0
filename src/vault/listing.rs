//! Lists the files that may be each session's note, judging by their names.
//!
//! A run lists each folder at most once, however many sessions it exports.
//!
//! A note's name ends in a short form of its session's id, as in `(7c1e9a42).md`. A draft is the
//! temporary file of a write.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::read::session_id_of;
use super::walk::{files_below, is_visible};
use super::{Vault, file_name};
use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX};
use crate::note::name::{self, FileName};
use crate::session::SessionId;

/// The names in some of the project folders.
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
    /// The files whose properties do not name a session, or not yet.
    pub unidentified: Vec<PathBuf>,
}

/// The files that have a session note's name, by the short id in that name.
#[derive(Default)]
pub struct ByShortId(HashMap<String, Vec<PathBuf>>);

impl Vault {
    /// Lists the project folders, less those that have not changed since `since`.
    pub(super) fn listing(&self, since: Option<SystemTime>) -> &Listing {
        self.listing.get_or_init(|| {
            let only = self.only_short_id.get().map(String::as_str);
            let mut listing = Listing::default();
            for folder in self.project_folders() {
                if since.is_none() || files::modified(&folder) >= since {
                    listing.add_folder(&folder, only);
                }
            }
            listing
        })
    }

    /// Searches the whole vault, and opens only the files whose name has no short id. It stops
    /// opening them at the deadline, unless `is_expected` says that the session has had a note.
    pub(super) fn moved_notes(&self, is_expected: bool) -> &MovedNotes {
        self.moved_notes.get_or_init(|| {
            let mut moved = MovedNotes::default();
            for (index, path) in self.files_outside_listing().enumerate() {
                let name = file_name(&path).into_owned();
                if let Some(short_id) = FileName::short_id_in(&name) {
                    moved.named.insert(short_id, path);
                    continue;
                }
                let is_in_time = is_expected || !self.is_out_of_time(index);
                if !is_in_time || !self.is_recent(&path) || name::is_conflict_copy(&name) {
                    continue;
                }
                match session_id_of(&path) {
                    Some(id) => moved.by_property.entry(id).or_default().push(path),
                    None => moved.unidentified.push(path),
                }
            }
            moved
        })
    }

    /// Returns every Markdown file but those that lie in a project folder under a session note's
    /// name.
    fn files_outside_listing(&self) -> impl Iterator<Item = PathBuf> {
        let Listing { folders, others, .. } = self.listing(None);
        let outside = self.roots().flat_map(|root| files_below(root, &["md"], folders));
        let others = others.iter().filter(|path| is_visible(path) && !path.is_symlink());
        outside.chain(others.flat_map(|path| files_below(path, &["md"], &[])))
    }
}

impl Listing {
    /// Adds a folder's names. With `only`, the notes that have another short id are left out.
    pub fn add_folder(&mut self, folder: &Path, only: Option<&str>) {
        for entry in files::entries(folder) {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let real_name = without_icloud_placeholder(&name);
            if let Some(short_id) = FileName::short_id_in(real_name) {
                if only.is_none_or(|only| short_id.starts_with(only)) {
                    self.named.insert(short_id, folder.join(real_name));
                }
            } else if name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX) {
                self.drafts.push(entry.path());
            } else {
                self.others.push(entry.path());
            }
        }
        self.folders.push(folder.to_owned());
    }
}

/// Returns the names of the files in a folder that are named like a session's note.
pub fn note_names_in(folder: &Path) -> Vec<String> {
    let names = files::entries(folder).filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| FileName::short_id_in(name).is_some()).collect()
}

/// iCloud leaves `.Note.md.icloud` in the place of a `Note.md` that it has evicted.
fn without_icloud_placeholder(name: &str) -> &str {
    name.strip_prefix('.').and_then(|name| name.strip_suffix(".icloud")).unwrap_or(name)
}

impl MovedNotes {
    pub fn of<'a>(
        &'a self,
        id: &SessionId,
        short_id: &'a str,
    ) -> impl Iterator<Item = &'a PathBuf> {
        let by_property = self.by_property.get(id.as_str()).into_iter().flatten();
        self.named.get(short_id).chain(by_property)
    }
}

impl ByShortId {
    fn insert(&mut self, short_id: &str, path: PathBuf) {
        self.0.entry(without_number(short_id).to_owned()).or_default().push(path);
    }

    pub fn get<'a>(&'a self, short_id: &'a str) -> impl Iterator<Item = &'a PathBuf> {
        let paths = self.0.get(without_number(short_id)).into_iter().flatten();
        paths.filter(move |path| FileName::parse(&file_name(path), short_id).is_some())
    }
}

/// Leaves out the `-2` that tells apart notes of the same name, as in `7c1e9a42-2`.
pub fn without_number(short_id: &str) -> &str {
    short_id.split('-').next().unwrap_or(short_id)
}
