//! Remembers a file as it was read, so that a write can tell whether someone has changed it since.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file_name;
use crate::files::{self, Stamp};

/// A file as it was when it was read.
pub struct Snapshot {
    pub path: PathBuf,
    pub text: String,
    /// The file's size and modification time just before it was read. It is `None` if they could
    /// not be read.
    stamp: Option<Stamp>,
}

impl Snapshot {
    /// Reads a file, or returns `None` if it does not exist. An error is a phrase that tells the
    /// user why the file cannot be read. A symbolic link is an error, and so is a file that iCloud
    /// has moved off this disk.
    pub fn take(path: &Path) -> Result<Option<Self>, String> {
        let stamp = Stamp::of(path);
        match super::read(path).and_then(|bytes| files::decode(&bytes)) {
            Ok(text) => Ok(Some(Self { path: path.to_owned(), stamp, text })),
            Err(_) if path.is_symlink() => {
                Err("it is a symbolic link, which is never written through".to_owned())
            }
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                let placeholder = path.with_file_name(format!(".{}.icloud", file_name(path)));
                if placeholder.exists() {
                    Err("iCloud has evicted it; download it".to_owned())
                } else {
                    Ok(None)
                }
            }
            Err(error) => Err(files::cause(&error)),
        }
    }

    /// Returns the time since the modification time in the snapshot, or zero if that time is
    /// unknown or in the future.
    pub(super) fn age(&self) -> Duration {
        self.stamp.and_then(|stamp| stamp.modified().elapsed().ok()).unwrap_or_default()
    }

    /// Tells whether the file still has the size and modification time that it had when it was
    /// read.
    pub fn is_current(&self) -> bool {
        Stamp::of(&self.path) == self.stamp
    }
}
