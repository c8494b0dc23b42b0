//! Which files may be which session's note. Each listing is made once per run.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::{Vault, file_name};
use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX};
use crate::note::name::{self, FileName};
use crate::session::SessionId;

/// The names in the project folders.
#[derive(Default)]
pub struct Listing {
    by_short_id: HashMap<String, Vec<PathBuf>>,
    pub drafts: Vec<PathBuf>,
}

/// The notes that the user has renamed, or moved out of the project folders.
#[derive(Default)]
pub struct MovedNotes {
    by_name: Listing,
    by_property: HashMap<String, Vec<PathBuf>>,
}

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

    /// Opens only the files whose name does not tell their session.
    pub(super) fn moved_notes(&self) -> &MovedNotes {
        self.moved_notes.get_or_init(|| {
            let mut moved = MovedNotes::default();
            for path in self.markdown_files() {
                let name = file_name(&path);
                if FileName::short_id_in(&name).is_some() {
                    if !self.is_in_project_folder(&path) {
                        moved.by_name.add(&name, path.clone());
                    }
                } else if self.is_recent(&path)
                    && !name::is_conflict_copy(&name)
                    && let Some(front) = super::read_properties(&path)
                    && let Some(id) = front.text("session_id")
                {
                    moved.by_property.entry(id.to_owned()).or_default().push(path.clone());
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
            if name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX) {
                self.drafts.push(entry.path());
            }
            // iCloud leaves this placeholder for a file that it has evicted.
            let evicted = name.strip_prefix('.').and_then(|name| name.strip_suffix(".icloud"));
            let name = evicted.unwrap_or(&name);
            self.add(name, folder.join(name));
        }
    }

    fn add(&mut self, name: &str, path: PathBuf) {
        if let Some(id) = FileName::short_id_in(name) {
            self.by_short_id.entry(without_number(id).to_owned()).or_default().push(path);
        }
    }

    pub fn named_for<'a>(&'a self, short_id: &'a str) -> impl Iterator<Item = &'a PathBuf> {
        let paths = self.by_short_id.get(without_number(short_id)).into_iter().flatten();
        paths.filter(move |path| FileName::parse(&file_name(path), short_id).is_some())
    }
}

impl MovedNotes {
    pub fn of<'a>(
        &'a self,
        id: &SessionId,
        short_id: &'a str,
    ) -> impl Iterator<Item = &'a PathBuf> {
        self.by_name
            .named_for(short_id)
            .chain(self.by_property.get(id.as_str()).into_iter().flatten())
    }
}

/// An id without the `-2` that tells apart notes of the same name.
fn without_number(id: &str) -> &str {
    id.split('-').next().unwrap_or(id)
}
