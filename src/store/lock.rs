//! File locks that keep two sessnote processes from changing the same thing at once. The system
//! releases a lock when its process ends, so a killed process leaves nothing locked.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use same_file::Handle;

use crate::files;

/// A lock is held until it is dropped. Dropping a held lock also removes its file.
pub struct Lock {
    path: PathBuf,
    /// The open, locked file. It is `None` if locking was not possible and the caller proceeds
    /// without a lock.
    held: Option<Handle>,
}

impl Lock {
    /// Locks the file at `path`, and creates it if needed. Fails if another process still holds the
    /// lock after `timeout`. If the file cannot be locked at all, returns a `Lock` that holds
    /// nothing.
    pub fn acquire(path: PathBuf, timeout: Duration) -> Result<Self> {
        let deadline = Instant::now() + timeout;
        loop {
            let file = open_locked(&path, deadline.saturating_duration_since(Instant::now()))?;
            let held = file.and_then(|file| Handle::from_file(file).ok());
            // The previous holder may have removed the file while this process waited for it, so
            // the lock counts only if the path still names that file.
            if held.is_none() || held == Handle::from_path(&path).ok() {
                return Ok(Self { path, held });
            }
            // Some network mounts give a file a new identity whenever it is opened, so the check
            // above never passes. The caller then proceeds without a lock.
            if Instant::now() > deadline {
                return Ok(Self { path, held: None });
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.held.is_some() {
            let _ = fs::remove_file(&self.path);
        }
    }
}

/// Opens or creates a file, and waits up to `timeout` for its lock. Returns `None` if the file
/// cannot be opened for writing. On a file system without locks, the file is returned unlocked.
pub(super) fn open_locked(path: &Path, timeout: Duration) -> Result<Option<File>> {
    let Ok(file) = files::open_private(path, OpenOptions::new().read(true).write(true)) else {
        return Ok(None);
    };
    let began = Instant::now();
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if began.elapsed() > timeout {
            bail!("another sessnote is still writing this note; the next export will catch up");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(Some(file))
}
