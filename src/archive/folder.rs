//! Locks, lists and deletes the folder that holds one session in the archive.
//!
//! The folder also holds a manifest, a JSON file that records the lengths and checksums of the
//! session's files.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use walkdir::WalkDir;

use crate::path;
use crate::session::SessionId;
use crate::store::Lock;

/// The wait for the lock is short, because a hook that waits holds up the agent.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

pub struct SessionFolder {
    pub path: PathBuf,
}

impl SessionFolder {
    /// Locks the folder against other processes. The lock that is taken to write a note is not
    /// enough: it covers only one vault, and two vaults can share an archive.
    pub fn lock(&self) -> Result<Lock> {
        Lock::acquire(self.path.with_added_extension("lock"), LOCK_TIMEOUT)
            .map_err(|_| anyhow!("another sessnote is archiving this session; try again"))
    }

    pub fn manifest_path(&self) -> PathBuf {
        self.path.join("sessnote.json")
    }

    /// Lists the files in this folder and its subfolders, without the manifest. The entries of each
    /// folder are sorted by name, so `a.jsonl` comes before an `a.jsonl.zst` that an interrupted
    /// compression left beside it.
    pub fn files(&self) -> Vec<PathBuf> {
        let manifest = self.manifest_path();
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.path).sort_by_file_name().into_iter().flatten() {
            if entry.file_type().is_file() && entry.path() != manifest {
                files.push(entry.into_path());
            }
        }
        files
    }

    /// Returns a file's path relative to this folder. The original file has the same relative path
    /// in the agent's own folder, such as `~/.claude`.
    pub fn relative<'a>(&self, file: &'a Path) -> &'a Path {
        file.strip_prefix(&self.path).unwrap_or(file)
    }

    /// Returns the name under which the manifest lists a file.
    pub fn manifest_key(&self, file: &Path) -> String {
        path::with_forward_slashes(&self.relative(file).to_string_lossy())
    }

    /// Tells whether a file lies in this folder and has the session's id in its relative path.
    ///
    /// A folder with no such file is not an archived session. The user may have made it beside the
    /// sessions' folders, as `<archive>/claude/mine/`, so callers leave it alone. In a folder that
    /// does have such a file, every file is treated as the session's.
    pub fn is_file_of(&self, file: &Path, id: &SessionId) -> bool {
        file.starts_with(&self.path) && self.manifest_key(file).contains(id.as_str())
    }

    /// Removes the folder with everything in it, including any file that the user put there.
    pub fn delete(&self) -> Result<()> {
        let _lock = self.lock()?;
        fs::remove_dir_all(&self.path)
            .with_context(|| format!("cannot remove {}", self.path.display()))
    }
}
