//! Puts files into the vault, whole or not at all.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::{Snapshot, Vault};
use crate::files::{self, Draft};
use crate::note::Existing;
use crate::session::{Session, SessionId};

impl Vault {
    /// Writes `content` to `target` in place of `old`. Returns false, having written nothing, if
    /// either file has changed since we looked. `owner` names the temporary file.
    pub fn write(
        &self,
        content: &[u8],
        old: Option<&Snapshot>,
        target: &Path,
        owner: &str,
    ) -> io::Result<bool> {
        if let Some(folder) = target.parent().filter(|folder| !folder.is_dir()) {
            fs::create_dir_all(folder)?;
        }
        let Some(old) = old else {
            return match Draft::write(target, owner, content)?.create(target) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
                result => result.map(|()| true),
            };
        };
        let draft = Draft::write(&old.path, owner, content)?;
        if !old.is_current() {
            return Ok(false);
        }
        // Moved first, so that at no moment are there two notes or none.
        if old.path != target {
            files::rename(&old.path, target)?;
        }
        draft.replace(target).map(|()| true)
    }

    /// Like [`Self::write`]. A new note is dated like its session, so a backfill sorts well by time.
    pub fn write_note(
        &self,
        text: &str,
        old: Option<&Snapshot>,
        target: &Path,
        session: &Session,
    ) -> io::Result<bool> {
        let is_written = self.write(text.as_bytes(), old, target, session.id.as_str())?;
        let time = session.updated().map(SystemTime::from).filter(|time| *time < SystemTime::now());
        if let Some(time) = time.filter(|_| is_written && old.is_none()) {
            let _ =
                File::options().write(true).open(target).and_then(|file| file.set_modified(time));
        }
        Ok(is_written)
    }

    /// Renames a note, and records the new name in its marker. Returns false if it has just changed.
    pub fn rename_note(&self, from: &Path, to: &Path, id: &SessionId) -> io::Result<bool> {
        let Ok(Some(file)) = Snapshot::take(from) else { return Ok(false) };
        let Existing::Ours(mut note) = Existing::parse(&file.text, id) else { return Ok(false) };
        note.put_at(&self.relative(to));
        self.write(note.into_text().as_bytes(), Some(&file), to, id.as_str())
    }
}
