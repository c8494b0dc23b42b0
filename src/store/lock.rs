//! Locks between processes. Each ends with its process, so a kill leaves none behind.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use same_file::Handle;

use crate::files;

/// A lock is held until it is dropped, which also removes its file.
pub struct Lock {
    path: PathBuf,
    held: Option<Handle>,
}

impl Lock {
    pub fn acquire(path: PathBuf, timeout: Duration) -> Result<Self> {
        let deadline = Instant::now() + timeout;
        loop {
            let file = open_locked(&path, deadline.saturating_duration_since(Instant::now()))?;
            let held = file.and_then(|file| Handle::from_file(file).ok());
            // The last holder may have removed the file that we were waiting on, so the lock counts
            // only if the path still names that file.
            if held.is_none() || held == Handle::from_path(&path).ok() {
                return Ok(Self { path, held });
            }
            // Some network mounts give a file a new identity whenever it is opened, so the check
            // above never passes. Work then goes on without the lock.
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

/// Opens a file and waits for its lock. Returns `None` if the state folder cannot be written, and
/// work then goes on without the lock.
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
