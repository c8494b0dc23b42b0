//! Keeps each session's fingerprints in a file of its own, which Obsidian does not index.

use std::path::PathBuf;
use std::{fs, io};

use rayon::prelude::*;

use super::{Vault, read};
use crate::files::{self, Draft};
use crate::fingerprints::{EXTENSION, Fingerprints};
use crate::session::SessionId;

/// Not a hidden folder, because most sync services leave those out.
pub const FOLDER: &str = "_fingerprints";

impl Vault {
    /// Writes only on change. A readable file is overwritten only if `replaces` is set. A session
    /// that added no line has no file.
    pub fn save_fingerprints(&self, fingerprints: &Fingerprints, replaces: bool) -> io::Result<()> {
        let (path, text) = (self.fingerprints_of(&fingerprints.session), fingerprints.to_string());
        let old = read(&path).ok();
        let old = old.as_deref().map(|old| files::decode_lossy(old).replace("\r\n", "\n"));
        match old {
            Some(old) if old == text || Fingerprints::is_newer(&old) => Ok(()),
            Some(old) if !replaces && Fingerprints::parse(&old).is_some() => Ok(()),
            Some(_) if fingerprints.edits.is_empty() => fs::remove_file(path),
            None if fingerprints.edits.is_empty() => Ok(()),
            _ => {
                fs::create_dir_all(self.fingerprints_folder())?;
                Draft::write(&path, fingerprints.session.as_str(), text.as_bytes())?.replace(&path)
            }
        }
    }

    pub fn fingerprints_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    pub fn fingerprints_of(&self, session: &SessionId) -> PathBuf {
        self.fingerprints_folder().join(format!("{session}.{EXTENSION}"))
    }

    /// Reads every sound file, also those that an earlier `folder` setting left elsewhere.
    pub fn scan_fingerprints<T: Send>(
        &self,
        take: impl Fn(Fingerprints) -> Option<T> + Sync,
    ) -> Vec<T> {
        let read = |path: PathBuf| Fingerprints::parse(&files::decode_lossy(&read(&path).ok()?));
        self.files(&[EXTENSION]).par_bridge().filter_map(|path| take(read(path)?)).collect()
    }
}
