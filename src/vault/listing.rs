//! Lists the files that may be each session's note, judging mainly by their names.
//!
//! The results are cached, so a run lists the folders once, however many sessions it exports.
//!
//! A short id is the abbreviated session id that ends a note's file name, as in `(7c1e9a42).md`. A
//! project folder is where sessnote puts one project's notes. A draft is the temporary file that a
//! write creates and then renames. A note's properties are its YAML frontmatter.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::read::session_id_of;
use super::walk::{files_below, is_visible};
use super::{Vault, file_name};
use crate::files;
use crate::note::name::{self, FileName};
use crate::session::SessionId;

/// The contents of some of the project folders.
#[derive(Default)]
pub struct Listing {
    /// The folders that were listed.
    folders: Vec<PathBuf>,
    /// The files that are named like a session note.
    pub named: ByShortId,
    /// The remaining files and subfolders, apart from drafts.
    others: Vec<PathBuf>,
    pub drafts: Vec<PathBuf>,
}

/// The notes that the user has renamed, or moved out of the project folders.
#[derive(Default)]
pub struct MovedNotes {
    /// The files that are still named like a session note, but do not lie directly in a project
    /// folder.
    named: ByShortId,
    /// The files whose name has no short id, keyed by the session id in their properties.
    by_property: HashMap<String, Vec<PathBuf>>,
    /// The files with no short id in their name and no session id in their properties. One of them
    /// may be a note that an editor is halfway through saving.
    pub unidentified: Vec<PathBuf>,
}

/// The files that have a session note's name, by the short id in that name.
#[derive(Default)]
pub struct ByShortId(HashMap<String, Vec<PathBuf>>);

impl Vault {
    /// Lists the project folders, except those that have not changed since `since`. Later calls
    /// return the first call's result, whatever their `since`.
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

    /// Searches the whole vault for moved and renamed notes, and opens only the files whose name
    /// has no short id. Among those, it skips a sync service's conflict copies and any file older
    /// than `self.cutoff`. It stops opening files at the run's deadline, unless `had_note` says
    /// that the wanted session has had a note. Later calls return the first call's result.
    pub(super) fn moved_notes(&self, had_note: bool) -> &MovedNotes {
        self.moved_notes.get_or_init(|| {
            let mut moved = MovedNotes::default();
            for (index, path) in self.files_outside_listing().enumerate() {
                let name = file_name(&path).into_owned();
                if let Some(short_id) = FileName::short_id_in(&name) {
                    moved.named.insert(short_id, path);
                    continue;
                }
                let is_in_time = had_note || !self.is_out_of_time(index);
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

    /// Returns every Markdown file, except those that lie directly in a project folder and are
    /// named like a session note.
    fn files_outside_listing(&self) -> impl Iterator<Item = PathBuf> {
        let Listing { folders, others, .. } = self.listing(None);
        let outside = self.roots().flat_map(|root| files_below(root, &["md"], folders));
        let others = others.iter().filter(|path| is_visible(path) && !path.is_symlink());
        outside.chain(others.flat_map(|path| files_below(path, &["md"], &[])))
    }
}

impl Listing {
    /// Adds a folder's contents. If `only_short_id` is given, notes with another short id are left
    /// out.
    pub fn add_folder(&mut self, folder: &Path, only_short_id: Option<&str>) {
        for entry in files::entries(folder) {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let real_name = without_icloud_placeholder(&name);
            if let Some(short_id) = FileName::short_id_in(real_name) {
                if only_short_id.is_none_or(|only| short_id.starts_with(only)) {
                    self.named.insert(short_id, folder.join(real_name));
                }
            } else if files::is_draft_name(&name) {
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

/// Turns `.Note.md.icloud` into `Note.md`, and returns other names as they are. iCloud leaves such
/// a placeholder when it moves a file off the disk.
fn without_icloud_placeholder(name: &str) -> &str {
    name.strip_prefix('.').and_then(|name| name.strip_suffix(".icloud")).unwrap_or(name)
}

impl MovedNotes {
    /// Returns the files that have the session's short id in their name or its id in their
    /// properties.
    pub fn paths_of<'a>(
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

/// Strips the number that is added when two notes would have the same name: `7c1e9a42-2` becomes
/// `7c1e9a42`.
pub fn without_number(short_id: &str) -> &str {
    short_id.split('-').next().unwrap_or(short_id)
}
