//! The data folder: what cannot be rebuilt. Only its owner can read it.

use std::path::{Path, PathBuf};

use super::noted::Noted;
use crate::files;

pub struct Data {
    pub(super) root: PathBuf,
    pub noted: Noted,
}

impl Data {
    /// `folder` is the sessions folder within the vault.
    pub fn new(root: &Path, vault: &Path, folder: &str) -> Self {
        let noted = Noted::new(root.join(files::folder_for_vault(vault)), vault, folder);
        Self { root: root.to_owned(), noted }
    }
}
