//! Writes files into the Obsidian vault atomically. The content first goes into a temporary file, a
//! [`Draft`], which then takes the target's name.

use std::fs;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::{Snapshot, Vault};
use crate::files::{self, Draft};
use crate::note::Existing;
use crate::session::{Session, SessionId};

impl Vault {
    /// Writes `content` to `target`. `old` is the file to replace, which is moved to `target` if it
    /// lies elsewhere. `owner`, usually a session id, goes into the temporary file's name.
    ///
    /// Returns false, and writes nothing, if `old` has changed since it was read, or if there is no
    /// `old` and `target` already exists. A move does not check `target`: it overwrites any file
    /// that is there.
    pub fn write(
        &self,
        content: &[u8],
        old: Option<&Snapshot>,
        target: &Path,
        owner: &str,
    ) -> io::Result<bool> {
        match old {
            Some(old) => replace(old, target, content, owner),
            None => create(target, content, owner),
        }
    }

    /// Works like [`Self::write`]. A new note gets the time of its session's last activity as its
    /// modification time, so that notes that are exported together still sort by session. A time in
    /// the future is not applied.
    pub fn write_note(
        &self,
        text: &str,
        old: Option<&Snapshot>,
        target: &Path,
        session: &Session,
    ) -> io::Result<bool> {
        let owner = session.id.as_str();
        if let Some(old) = old {
            return replace(old, target, text.as_bytes(), owner);
        }
        let is_written = create(target, text.as_bytes(), owner)?;
        // The time is set on the note and not on the temporary file, because another process would
        // take an old temporary file for abandoned and delete it.
        if is_written
            && let Some(updated) = session.updated().map(SystemTime::from)
            && updated < SystemTime::now()
        {
            files::set_modified(target, updated);
        }
        Ok(is_written)
    }

    /// Renames a note, and records the new path in the hidden comment that ends its conversation.
    /// Returns false if another file is at `to`, or if the note cannot be read, is not an intact
    /// note of the session `id`, or changes during this call.
    pub fn rename_note(&self, from: &Path, to: &Path, id: &SessionId) -> io::Result<bool> {
        // Where names ignore case, `to` may exist only as another spelling of `from`.
        if to.symlink_metadata().is_ok() && !same_file::is_same_file(from, to).unwrap_or(false) {
            return Ok(false);
        }
        let Ok(Some(file)) = Snapshot::take(from) else { return Ok(false) };
        let Existing::Ours(mut note) = Existing::parse(&file.text, id) else { return Ok(false) };
        note.put_at(&self.relative(to));
        self.write(note.into_text().as_bytes(), Some(&file), to, id.as_str())
    }
}

/// Creates `target`. Returns false if it already exists.
fn create(target: &Path, content: &[u8], owner: &str) -> io::Result<bool> {
    create_folder_of(target)?;
    match Draft::write(target, owner, content)?.create(target) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(error) => Err(error),
    }
}

/// Replaces `old` with `content` at `target`, and overwrites any other file that is there. Returns
/// false if `old` has changed since it was read.
fn replace(old: &Snapshot, target: &Path, content: &[u8], owner: &str) -> io::Result<bool> {
    let is_move = old.path != target;
    if is_move {
        create_folder_of(target)?;
    }
    let draft = Draft::write(&old.path, owner, content)?;
    if !old.is_current() {
        return Ok(false);
    }
    // The old file moves first, so that at no moment are there two notes or none.
    if is_move {
        files::rename(&old.path, target)?;
    }
    draft.replace(target)?;
    Ok(true)
}

fn create_folder_of(file: &Path) -> io::Result<()> {
    match file.parent() {
        Some(folder) if !folder.is_dir() => fs::create_dir_all(folder),
        _ => Ok(()),
    }
}

#[cfg(test)]
#[test]
fn a_file_that_has_changed_since_it_was_read_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("note.md");
    fs::write(&path, "Ours.").unwrap();
    let old = Snapshot::take(&path).unwrap().unwrap();
    fs::write(&path, "Ours. The user's.").unwrap();
    assert!(!replace(&old, &path, b"New.", "test").unwrap());
    assert!(!create(&path, b"New.", "test").unwrap());
    assert_eq!(fs::read_to_string(&path).unwrap(), "Ours. The user's.");
    assert_eq!(files::list(folder.path()), [path]);
}
