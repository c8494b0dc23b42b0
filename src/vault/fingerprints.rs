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

/// The folder is not hidden, because most sync services leave hidden ones out.
pub const FOLDER: &str = "_fingerprints";

impl Vault {
    /// Writes a session's fingerprints if they have changed. Unless `replaces` is set, stored edits
    /// that are missing from `fingerprints` are kept, since the transcript may have lost a part.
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

    /// Drops what earlier releases stored for files of secrets, such as `.env`. It needs no
    /// transcript. With `since`, it looks only at the files that have changed since then.
    pub fn drop_secret_fingerprints(&self, since: Option<SystemTime>) -> io::Result<()> {
        self.files(&[EXTENSION])
            .par_bridge()
            .filter(|path| since.is_none() || files::modified(path) >= since)
            .try_for_each(|path| drop_secret_files(&path))
    }

    /// Tells whether a session has a fingerprints file that is not damaged.
    pub fn has_sound_fingerprints(&self, session: &SessionId) -> bool {
        let Some(text) = read_text(&self.fingerprints_of(session)) else { return false };
        Fingerprints::is_newer(&text) || Fingerprints::parse(&text).is_some()
    }

    pub fn fingerprints_folder(&self) -> PathBuf {
        self.folder.join(FOLDER)
    }

    pub fn fingerprints_of(&self, session: &SessionId) -> PathBuf {
        self.fingerprints_folder().join(format!("{session}.{EXTENSION}"))
    }

    /// Reads every undamaged fingerprints file, also those that an earlier `folder` setting left
    /// elsewhere. A file is parsed only if `may_matter` accepts its text.
    pub fn scan_fingerprints<T: Send>(
        &self,
        may_matter: impl Fn(&str) -> bool + Sync,
        take: impl Fn(Fingerprints) -> Option<T> + Sync,
    ) -> Vec<T> {
        let texts = self.files(&[EXTENSION]).par_bridge().filter_map(|path| read_text(&path));
        let wanted = texts.filter(|text| may_matter(text));
        wanted.filter_map(|text| take(Fingerprints::parse(&text)?)).collect()
    }
}

fn drop_secret_files(path: &Path) -> io::Result<()> {
    let Some(stored) = read_text(path) else { return Ok(()) };
    if let Some(mut fingerprints) = Fingerprints::parse(&stored)
        && fingerprints.drop_secret_files()
    {
        write_if_changed(path, &fingerprints, Some(&stored))?;
    }
    Ok(())
}

/// Reads a file with LF line ends, since a sync service or an editor may have changed them to CRLF.
fn read_text(path: &Path) -> Option<String> {
    let text = files::decode_lossy(&read(path).ok()?).into_owned();
    Some(if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n")
    } else {
        text
    })
}

/// Writes the file if its text differs from `stored`, or removes it if the session added no line.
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
