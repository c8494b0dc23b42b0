//! Opens a note for a change that needs no transcript, such as a move or a corrected link.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use crate::files;
use crate::note::{Existing, Note};
use crate::session::SessionId;
use crate::store::{Lock, Store};
use crate::vault::{Snapshot, Vault};

/// The error for a note that another program changed or removed during the edit.
const CHANGED: &str = "it changed meanwhile; run the command again";

/// A note that has been read, and that can be changed and then saved.
pub struct OpenNote {
    pub note: Note,
    id: SessionId,
    /// The file as it was when it was read.
    file: Snapshot,
    /// The session's lock, if the note was opened with [`Self::lock`].
    lock: Option<Lock>,
}

impl OpenNote {
    /// Returns `None` if the file is damaged, or is not a note of this session in a known format.
    pub fn read(path: &Path, id: &SessionId) -> Result<Option<Self>> {
        let file = Snapshot::take(path).map_err(|cause| anyhow!("it cannot be read: {cause}"))?;
        let file = file.context(CHANGED)?;
        let Existing::Ours(note) = Existing::parse(&file.text, id) else { return Ok(None) };
        Ok(Some(Self { note: *note, id: id.clone(), file, lock: None }))
    }

    /// Works like [`Self::read`], with the session locked against exports until the note is saved
    /// or dropped.
    pub fn lock(
        store: &Store,
        path: &Path,
        id: &SessionId,
        timeout: Duration,
    ) -> Result<Option<Self>> {
        let lock = store.lock_session(id, timeout)?;
        Ok(Self::read(path, id)?.map(|open| Self { lock: Some(lock), ..open }))
    }

    /// Returns the text that was read from the file, without any changes made to `note` since.
    pub fn old_text(&self) -> &str {
        &self.file.text
    }

    /// Writes the note to `target`, and moves the file if `target` is a new path. A move
    /// overwrites any file at `target`. Fails if the note's file has changed since it was read.
    pub fn save(self, vault: &Vault, target: &Path) -> Result<()> {
        let text = self.note.into_text();
        let written = vault.write(text.as_bytes(), Some(&self.file), target, self.id.as_str());
        drop(self.lock);
        match written {
            Ok(true) => Ok(()),
            Ok(false) => bail!(CHANGED),
            Err(error) => bail!(files::cause_and_remedy(&error)),
        }
    }
}
