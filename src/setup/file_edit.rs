//! Rewrites or removes a settings file. A rewritten file keeps its encoding and byte-order mark,
//! and a CRLF file stays CRLF.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::Change;
use crate::files::{self, Symlinks};

/// A planned change to one file. Nothing is written until [`Change::apply`] is called.
pub struct FileEdit {
    pub(super) path: PathBuf,
    /// The file's text when it was read, or `None` if there was no such file.
    pub(super) old: Option<String>,
    /// The text to write, or `None` to remove the file.
    pub(super) new: Option<String>,
    /// The lines that describe the change to the user.
    pub(super) steps: Vec<String>,
    /// If true, the file is copied before it is changed.
    pub(super) needs_backup: bool,
    /// If true, removing the file also removes its folder, provided that the folder is then empty.
    pub(super) owns_folder: bool,
}

impl FileEdit {
    /// Reads the file, and returns an edit that changes nothing yet.
    pub(super) fn read(path: &Path) -> Result<Self> {
        // Rebuilding the path from its components turns `hooks/a.json` into `hooks\a.json` on
        // Windows.
        let path: PathBuf = path.components().collect();
        let old = files::read_settings(&path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self {
            path,
            new: old.clone(),
            needs_backup: old.is_some(),
            old,
            steps: Vec::new(),
            owns_folder: false,
        })
    }

    /// Returns `text` with the encoding and byte-order mark of the existing file. If all of that
    /// file's line ends are CRLF, so are the result's.
    fn encode(&self, text: &str) -> Vec<u8> {
        let mut text = text.to_owned();
        if self.old.as_deref().is_some_and(has_only_crlf) {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        // A byte-order mark is at most 3 bytes long.
        let start = files::read_start(&self.path, Symlinks::Follow, 3).unwrap_or_default();
        match Encoding::for_bom(&start) {
            Some((encoding, _)) => with_byte_order_mark(&text, encoding),
            None => text.into_bytes(),
        }
    }

    fn save_backup(&self) -> Result<PathBuf> {
        let backup = free_backup_path(&self.path);
        // A copy keeps the permissions, which matters because these files can hold API keys.
        fs::copy(&self.path, &backup)
            .with_context(|| format!("cannot save a backup as {}", backup.display()))?;
        Ok(backup)
    }

    fn remove(&self) -> Result<()> {
        fs::remove_file(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))?;
        if self.owns_folder
            && let Some(folder) = self.path.parent()
        {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

impl Change for FileEdit {
    fn place(&self) -> String {
        self.path.display().to_string()
    }

    fn steps(&self) -> &[String] {
        &self.steps
    }

    /// Writes or removes the file. Returns the path of its backup, if one was made.
    fn apply(&self) -> Result<Option<PathBuf>> {
        let backup = if self.needs_backup { Some(self.save_backup()?) } else { None };
        match &self.new {
            Some(text) => files::write_settings(&self.path, &self.encode(text))
                .with_context(|| format!("cannot write {}", self.path.display()))?,
            None => self.remove()?,
        }
        Ok(backup)
    }
}

fn has_only_crlf(text: &str) -> bool {
    let line_ends = text.matches('\n').count();
    line_ends > 0 && line_ends == text.matches("\r\n").count()
}

/// Encodes `text` with a byte-order mark in front. Any encoding but UTF-16 gives UTF-8.
pub(super) fn with_byte_order_mark(text: &str, encoding: &Encoding) -> Vec<u8> {
    let text = format!("\u{feff}{text}");
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into_bytes()
    }
}

/// Returns an unused path for a backup, so that no backup replaces another.
fn free_backup_path(file: &Path) -> PathBuf {
    let mut path = file.with_added_extension("sessnote-backup");
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = file.with_added_extension(format!("sessnote-backup-{number}"));
    }
    path
}
