//! The data folder: what cannot be rebuilt. Only its owner can read it.

pub mod archive;
mod backup;
mod id_list;
mod machine;
mod noted;

use std::path::{Path, PathBuf};

use self::noted::Noted;
use crate::files;

pub struct Data {
    root: PathBuf,
    pub noted: Noted,
}

impl Data {
    /// `folder` is the sessions folder within the vault.
    pub fn new(root: &Path, vault: &Path, folder: &str) -> Self {
        let noted = Noted::new(root.join(files::folder_for_vault(vault)), vault, folder);
        Self { root: root.to_owned(), noted }
    }
}
