//! Rewrites a settings file the way it was saved: same encoding, byte-order mark and line ends.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::Change;
use crate::files::{self, Symlinks};

pub struct Edit {
    pub(super) path: PathBuf,
    /// `None` if there is no such file.
    pub(super) old: Option<String>,
    /// `None` removes the file.
    pub(super) new: Option<String>,
    pub(super) steps: Vec<String>,
    pub(super) needs_backup: bool,
}

impl Edit {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let old = files::read_settings(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let (new, needs_backup) = (old.clone(), old.is_some());
        Ok(Self { path: path.to_owned(), old, new, steps: Vec::new(), needs_backup })
    }

    fn encode(&self, text: &str) -> Vec<u8> {
        let has_crlf = |old: &String| {
            old.contains('\n') && old.matches('\n').count() == old.matches("\r\n").count()
        };
        let text = match &self.old {
            Some(old) if has_crlf(old) => &text.replace("\r\n", "\n").replace('\n', "\r\n"),
            _ => text,
        };
        let start = files::read_start(&self.path, Symlinks::Follow, 3).unwrap_or_default();
        match Encoding::for_bom(&start) {
            Some((encoding, _)) => with_byte_order_mark(text, encoding),
            None => text.into(),
        }
    }
}

impl Change for Edit {
    fn place(&self) -> String {
        self.path.display().to_string()
    }

    fn steps(&self) -> &[String] {
        &self.steps
    }

    fn apply(&self) -> Result<Option<PathBuf>> {
        let backup = self.needs_backup.then(|| free_backup_path(&self.path));
        if let Some(backup) = &backup {
            // A copy keeps the mode, and these files can hold keys.
            fs::copy(&self.path, backup)
                .with_context(|| format!("cannot save a backup as {}", backup.display()))?;
        }
        match &self.new {
            Some(text) => files::write_settings(&self.path, &self.encode(text)),
            None => fs::remove_file(&self.path),
        }
        .with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(backup)
    }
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

/// No backup replaces another, so the first always holds the file as it was before sessnote.
fn free_backup_path(file: &Path) -> PathBuf {
    let (mut path, mut number) = (file.with_added_extension("sessnote-backup"), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = file.with_added_extension(format!("sessnote-backup-{number}"));
    }
    path
}
