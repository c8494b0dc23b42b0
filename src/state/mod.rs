//! The state folder: a cache, locks, backups and the hook's log.
//!
//! Only its owner can read it, every part is bounded, and no note depends on it.

mod backup;
pub mod ledger;
pub mod log;

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use crate::files;

/// What this machine remembers about one vault.
pub struct State {
    root: PathBuf,
    of_vault: PathBuf,
}

/// Held until it is dropped or its process ends.
pub struct Lock(Option<File>);

impl State {
    pub fn new(root: &Path, vault: &Path) -> Self {
        let key = xxh3_64(vault.as_os_str().as_encoded_bytes());
        Self { root: root.to_owned(), of_vault: root.join(format!("vault-{key:016x}")) }
    }

    /// Serialises the writers of project notes.
    pub fn lock_project_notes(&self, patience: Duration) -> Result<Lock> {
        lock(&self.of_vault.join("projects.lock"), patience)
    }

    /// When a milestone was last reached, if ever.
    pub fn reached(&self, milestone: Milestone) -> Option<SystemTime> {
        files::modified(&self.of_vault.join(milestone.file_name()))
    }

    pub fn reach(&self, milestone: Milestone, time: SystemTime) {
        let file = open_private(
            &self.of_vault.join(milestone.file_name()),
            OpenOptions::new().write(true),
        );
        let _ = file.and_then(|file| file.set_modified(time));
    }
}

#[derive(Clone, Copy)]
pub enum Milestone {
    /// Every project note was refreshed.
    AllProjectNotes,
    /// The Bases file was written, which is never done twice.
    BaseWritten,
    /// The sessions folder was not there. Notes that went with it were not deleted one by one.
    FreshStart,
}

impl Milestone {
    fn file_name(self) -> &'static str {
        match self {
            Self::AllProjectNotes => "projects.done",
            Self::BaseWritten => "base.done",
            Self::FreshStart => "fresh-start",
        }
    }
}

/// Where the state folder cannot be written or locked, work goes on without the lock.
fn lock(path: &Path, patience: Duration) -> Result<Lock> {
    let Ok(file) = open_private(path, OpenOptions::new().read(true).write(true)) else {
        return Ok(Lock(None));
    };
    let began = Instant::now();
    while let Err(TryLockError::WouldBlock) = file.try_lock() {
        if began.elapsed() > patience {
            bail!("another sessnote is still writing this note; the next export will catch up");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(Lock(Some(file)))
}

/// Opens or creates a file, and its folders, for the owner alone.
fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let mut folders = DirBuilder::new();
    folders.recursive(true);
    options.create(true);
    #[cfg(unix)]
    {
        std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    }
    options.open(path).or_else(|_| {
        folders.create(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}
