//! Rewrites a settings file the way it was saved, with the same encoding, byte-order mark and line
//! ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::Change;
use crate::files::{self, Symlinks};

pub struct FileEdit {
    pub(super) path: PathBuf,
    /// The file's text, or `None` if there is no such file.
    pub(super) old: Option<String>,
    /// The text to write, or `None` to remove the file.
    pub(super) new: Option<String>,
    pub(super) steps: Vec<String>,
    pub(super) needs_backup: bool,
    /// The file's folder was made for it, and is removed with it if it holds nothing else.
    pub(super) owns_folder: bool,
}

impl FileEdit {
    /// Starts an edit that changes nothing yet.
    pub(super) fn read(path: &Path) -> Result<Self> {
        // Collecting the parts gives a path such as `hooks/a.json` this system's separators.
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

    fn encode(&self, text: &str) -> Vec<u8> {
        let mut text = text.to_owned();
        if self.old.as_deref().is_some_and(has_only_crlf) {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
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

/// Returns an unused path for a backup. No backup replaces another, so the first always holds the
/// file as it was before sessnote changed it.
fn free_backup_path(file: &Path) -> PathBuf {
    let mut path = file.with_added_extension("sessnote-backup");
    let mut number = 1;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = file.with_added_extension(format!("sessnote-backup-{number}"));
    }
    path
}
