//! Compresses a session that its agent has deleted, and records the checksums of its files.

use std::io;

use anyhow::Result;

use super::manifest::Manifest;
use super::{Archive, ArchivedSession, file};

impl Archive<'_> {
    /// Compresses a session's logs, and updates `session` with their new paths. Does nothing if the
    /// agent still has the session, if the files already have checksums, or if the session is
    /// locked.
    pub fn compress(&self, session: &mut ArchivedSession) -> Result<()> {
        let transcript = &session.found.path;
        if session.has_checksums || file::is_shared(transcript) || session.original().is_some() {
            return Ok(());
        }
        // If the lock is taken, another process is compressing the session or adding to it.
        let Ok(_lock) = session.folder.lock() else { return Ok(()) };
        let compressed = compress_files(session);
        if let Some(renamed) = self.get(session.source, &session.id) {
            *session = renamed;
        }
        compressed.map_err(|error| self.failure("compress a transcript", &error))
    }
}

/// Compresses each log that is not hard linked to the agent's file, then writes the checksums to
/// the manifest, which is the JSON file that describes the session's files.
fn compress_files(session: &ArchivedSession) -> io::Result<()> {
    let folder = &session.folder;
    for path in folder.files() {
        // A compressed file without zstd's own checksum is compressed again, to gain that checksum.
        let needs_compressing = file::is_plain_log(&path) || file::lacks_checksum(&path);
        if needs_compressing && !file::is_shared(&path) {
            file::compress(&path)?;
        }
    }
    let mut manifest = Manifest::read(folder).unwrap_or_default();
    for path in folder.files() {
        // A file that is still hard linked gets no checksum, since the agent can change it.
        if !file::is_shared(&path) {
            manifest.checksums.insert(folder.manifest_key(&path), file::checksum(&path)?);
        }
    }
    // The manifest is written last, because a later run skips a session that has checksums.
    manifest.write(folder)
}
