//! Other programs' settings: the agents' hooks, Obsidian's vault list and the scheduler.

pub mod config_edit;
pub mod hooks;
pub mod schedule;
pub mod vaults;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files;

/// A change to a settings file that has been worked out but not yet made.
pub struct Edit {
    pub path: PathBuf,
    old: Option<String>,
    new: String,
    /// What changes, a line each. Empty if nothing does.
    pub changes: Vec<String>,
}

impl Edit {
    fn read(path: &Path) -> Result<Self> {
        let old = files::read_settings(path)
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { path: path.to_owned(), old, new: String::new(), changes: Vec::new() })
    }

    /// Makes the change, and returns where the old content was saved.
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        if self.changes.is_empty() {
            return Ok(None);
        }
        let backup = self.old.as_ref().map(|_| free_backup_path(&self.path));
        if let Some(backup) = &backup {
            // A copy keeps the mode, and these files can hold keys.
            fs::copy(&self.path, backup)
                .with_context(|| format!("cannot save a backup as {}", backup.display()))?;
        }
        files::write_settings(&self.path, &self.new)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        Ok(backup)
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

/// This program's absolute path.
pub fn own_path() -> Result<String> {
    let path = std::env::current_exe().context("cannot find out where sessnote is installed")?;
    let path = path.to_str().context("sessnote's own path is not UTF-8; install it elsewhere")?;
    Ok(path.trim_start_matches(r"\\?\").to_owned())
}
