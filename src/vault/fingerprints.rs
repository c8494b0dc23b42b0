//! Keeps each session's fingerprints in a file of its own, which Obsidian does not index.
//!
//! Fingerprints are hashes of the lines that a session's edits added. `sessnote why` uses them to
//! trace a line of code to its turn.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use rayon::prelude::*;

use super::{Vault, read};
use crate::files::{self, Draft};
use crate::fingerprints::{EXTENSION, Fingerprints};
use crate::session::SessionId;

/// The name of the folder for fingerprints. It does not start with a dot, because most sync
/// services skip hidden folders.
pub const FOLDER: &str = "_fingerprints";

impl Vault {
    /// Writes a session's fingerprints if they have changed, or removes the file if there are none.
    /// Unless `replaces` is set, stored edits that are missing from `fingerprints` are kept, since
    /// the transcript may have lost a part. A file in the format of a later release is left alone.
    pub fn save_fingerprints(
        &self,
        mut fingerprints: Fingerprints,
        replaces: bool,
    ) -> io::Result<()> {
        let path = self.fingerprints_of(&fingerprints.session);
        let stored = read_text(&path);
        if let Some(stored) = &stored {
            if Fingerprints::is_newer(stored) {
                return Ok(());
            }
            if !replaces && let Some(stored) = Fingerprints::parse(stored) {
                fingerprints.keep_missing(stored);
            }
        }
        fingerprints.edits.retain(|edit| !edit.lines.is_empty());
        write_if_changed(&path, &fingerprints, stored.as_deref())
    }

    /// Removes the hashes that earlier releases stored for edits to secret files, such as `.env`.
    /// With `since`, it checks only the fingerprints files that have changed since then.
    pub fn drop_secret_fingerprints(&self, since: Option<SystemTime>) -> io::Result<()> {
        self.files(&[EXTENSION])
            .par_bridge()
            .filter(|path| since.is_none() || files::modified(path) >= since)
            .try_for_each(|path| drop_secret_files(&path))
    }

    /// Tells whether a session has a fingerprints file that is not damaged. A file in the format of
    /// a later release counts as undamaged.
    pub fn has_sound_fingerprints(&self, session: &SessionId) -> bool {
        let Some(text) = read_text(&self.fingerprints_of(session)) else { return false };
        Fingerprints::is_newer(&text) || Fingerprints::parse(&text).is_some()
    }

    pub fn fingerprints_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    /// Returns the path of a session's fingerprints file, which may not exist.
    pub fn fingerprints_of(&self, session: &SessionId) -> PathBuf {
        self.fingerprints_folder().join(format!("{session}.{EXTENSION}"))
    }

    /// Calls `extract` on every undamaged fingerprints file in the vault, and returns its `Some`
    /// results. That includes the files that an earlier `folder` setting left in another folder. To
    /// save time, a file is parsed only if `may_matter` accepts its raw text.
    pub fn scan_fingerprints<T: Send>(
        &self,
        may_matter: impl Fn(&str) -> bool + Sync,
        extract: impl Fn(Fingerprints) -> Option<T> + Sync,
    ) -> Vec<T> {
        let texts = self.files(&[EXTENSION]).par_bridge().filter_map(|path| read_text(&path));
        let wanted = texts.filter(|text| may_matter(text));
        wanted.filter_map(|text| extract(Fingerprints::parse(&text)?)).collect()
    }
}

/// Rewrites the fingerprints file at `path` without the edits to secret files, if it has any.
fn drop_secret_files(path: &Path) -> io::Result<()> {
    let Some(stored) = read_text(path) else { return Ok(()) };
    if let Some(mut fingerprints) = Fingerprints::parse(&stored)
        && fingerprints.drop_secret_files()
    {
        write_if_changed(path, &fingerprints, Some(&stored))?;
    }
    Ok(())
}

/// Reads a file and converts its line ends to LF, since a sync service or an editor may have
/// changed them to CRLF.
fn read_text(path: &Path) -> Option<String> {
    let text = files::decode_lossy(&read(path).ok()?).into_owned();
    Some(if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n")
    } else {
        text
    })
}

/// Writes the file if its text differs from `stored`, the text that it has now. Removes the file if
/// `fingerprints` has no edits.
fn write_if_changed(
    path: &Path,
    fingerprints: &Fingerprints,
    stored: Option<&str>,
) -> io::Result<()> {
    if fingerprints.edits.is_empty() {
        return if stored.is_some() { fs::remove_file(path) } else { Ok(()) };
    }
    let text = fingerprints.to_string();
    if stored == Some(&text) {
        return Ok(());
    }
    if stored.is_none()
        && let Some(folder) = path.parent()
    {
        fs::create_dir_all(folder)?;
    }
    Draft::write_unsynced(path, fingerprints.session.as_str(), text.as_bytes())?.replace(path)
}
