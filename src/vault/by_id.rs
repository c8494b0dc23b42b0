//! Looks up the notes of several sessions, with one listing of the vault for them all.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Vault, file_name, read_note, read_properties};
use crate::note::name::FileName;
use crate::note::parse::SessionNote;

pub struct NotesById {
    paths: Vec<PathBuf>,
    /// The files whose name does not tell their session, by the id in their properties.
    renamed: OnceLock<Vec<(String, PathBuf)>>,
    read: RefCell<HashMap<String, Option<Arc<SessionNote>>>>,
}

impl NotesById {
    pub fn new(vault: &Vault) -> Self {
        let paths = vault.markdown_files().collect();
        Self { paths, renamed: OnceLock::new(), read: RefCell::default() }
    }

    /// Every Markdown file in the vault.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Of several copies, the latest.
    pub fn get(&self, id: &str) -> Option<Arc<SessionNote>> {
        let is_named = |path: &&PathBuf| {
            let name = file_name(path);
            let short_id = FileName::short_id_in(&name).and_then(|short| short.split('-').next());
            short_id.is_some_and(|short| id.starts_with(short) || id.ends_with(short))
        };
        let renamed = || self.renamed().iter().filter(|(own, _)| own == id).map(|(_, path)| path);
        let find =
            || latest(self.paths.iter().filter(is_named), id).or_else(|| latest(renamed(), id));
        self.read.borrow_mut().entry(id.to_owned()).or_insert_with(|| find().map(Arc::new)).clone()
    }

    fn renamed(&self) -> &[(String, PathBuf)] {
        let session = |path: &PathBuf| {
            let front = FileName::short_id_in(&file_name(path))
                .is_none()
                .then(|| read_properties(path))??;
            Some((front.text("session_id")?.to_owned(), path.clone()))
        };
        self.renamed.get_or_init(|| self.paths.par_iter().filter_map(session).collect())
    }
}

fn latest<'a>(paths: impl Iterator<Item = &'a PathBuf>, id: &str) -> Option<SessionNote> {
    let notes = paths.filter_map(|path| read_note(path));
    notes.filter(|note| note.property("session_id") == id).max_by_key(SessionNote::updated)
}
