//! Updates a session in the archive while its agent still has it, and stops the updates when the
//! user excludes the session or turns the archive off.
//!
//! Files are kept as hard links where possible, so they grow whenever the agent writes. To "detach"
//! a file is to replace the link with a copy, which no longer grows.
//! A session's manifest is a JSON file that records the lengths and checksums of its files.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folder::SessionFolder;
use super::grow::{self, LostLines};
use super::listing::AgentSessions;
use super::manifest::Manifest;
use super::{Archive, file};
use crate::files;
use crate::session::SessionId;
use crate::source::{Source, discover};

/// A session as its agent stores it, outside the archive.
#[derive(Clone, Copy)]
pub struct Original<'a> {
    /// The reader for the transcripts of the session's agent.
    pub source: &'static dyn Source,
    pub id: &'a SessionId,
    pub transcript: &'a Path,
    /// The agent's folder that the transcript lies in, such as `~/.claude`. It is `None` for a
    /// transcript that lies outside any such folder.
    pub profile: Option<&'a Path>,
}

impl Original<'_> {
    /// Returns the path in the archive, without any `.zst`, for one of the session's files.
    /// `usual_place` gives the path that a file normally has, relative to the agent's folder.
    fn archive_path_of(&self, file: &Path, folder: &SessionFolder) -> PathBuf {
        let Self { source, id, transcript, .. } = *self;
        // A file beside or below the transcript keeps its position relative to the transcript.
        let below = transcript.parent().and_then(|parent| file.strip_prefix(parent).ok());
        let relative = match below {
            Some(below) if file != transcript => {
                source.usual_place(transcript, id).with_file_name(below)
            }
            _ => source.usual_place(file, id),
        };
        file::plain_path(&folder.path.join(relative))
    }
}

impl Archive<'_> {
    /// Brings the archive up to date with a session. When a fork is first archived, `keep_parent`
    /// also archives the session that it was forked from, but only if the agent needs both in order
    /// to resume the fork.
    ///
    /// `lost_lines` says what to do with archived lines that the original no longer has. Does
    /// nothing if `original` itself lies in the archive.
    pub fn keep(&self, original: Original<'_>, lost_lines: LostLines) -> Result<()> {
        if files::real_path(original.transcript).starts_with(self.real_root()) {
            return Ok(());
        }
        self.check_place()?;
        let folder = self.folder_of(original.source, original.id);
        let is_new = !folder.manifest_path().exists();
        let lock = folder.lock()?;
        self.update(&folder, original, lost_lines)
            .map_err(|error| self.failure("keep the transcript", &error))?;
        drop(lock);
        if is_new { self.keep_parent(original) } else { Ok(()) }
    }

    /// Updates each of the session's files and then the manifest. The caller holds the lock.
    fn update(
        &self,
        folder: &SessionFolder,
        original: Original<'_>,
        lost_lines: LostLines,
    ) -> io::Result<()> {
        let mut manifest = Manifest::read(folder).unwrap_or_default();
        if !manifest.checksums.is_empty() {
            // The checksums are cleared first. Otherwise a process that is killed midway would
            // leave a changed file with its old checksum.
            manifest.checksums.clear();
            manifest.write(folder)?;
        }
        let mut unmatched = folder.files();
        for path in original.source.files(original.transcript) {
            if !path.is_file() {
                continue;
            }
            let place = original.archive_path_of(&path, folder);
            let kept = match take_archived_file(&mut unmatched, &place) {
                Some(kept) => Some(file::move_beside(&kept, &place)?),
                None => None,
            };
            grow::update(&path, kept.as_deref(), &place, lost_lines)?;
            if let Ok(metadata) = place.metadata() {
                manifest.lengths.insert(folder.manifest_key(&place), metadata.len());
            }
        }
        if let Some(profile) = original.profile {
            manifest.profile = Some(self.settings.dirs.abbreviate_home(profile));
        }
        manifest.write(folder)
    }

    /// Archives the session that `child` was forked from, if the agent needs that parent in order
    /// to resume `child`, as only Codex does. The parent need not have a note. It is skipped if it
    /// is already archived, if the user removed it from the archive, or if it is not found in
    /// `child.profile`.
    fn keep_parent(&self, child: Original<'_>) -> Result<()> {
        let source = child.source;
        let Some(profile) = child.profile else { return Ok(()) };
        let Some(id) = (source.resuming().parent)(child.transcript) else { return Ok(()) };
        if self.folder_of(source, &id).path.exists() || self.removed.contains(&id) {
            return Ok(());
        }
        let mut transcripts = source.discover(profile);
        transcripts.retain(|found| found.id.as_ref() == Some(&id));
        let Some(found) = discover::once_each(transcripts).pop() else { return Ok(()) };
        self.keep(Original { id: &id, transcript: &found.path, ..child }, LostLines::Keep)
    }

    /// A fast path for [`Self::keep`]. `record_files` are the log files that the session was read
    /// from. If each is already hard linked and listed in the manifest, only their new lengths are
    /// recorded. Returns `false` if the caller must call [`Self::keep`] instead.
    pub fn keep_if_linked(&self, original: Original<'_>, record_files: &[PathBuf]) -> bool {
        let folder = self.folder_of(original.source, original.id);
        let Ok(mut manifest) = Manifest::read(&folder) else { return false };
        for path in record_files {
            let place = original.archive_path_of(path, &folder);
            let Some(len) = file::length_if_linked(path, &place) else { return false };
            if manifest.lengths.insert(folder.manifest_key(&place), len).is_none() {
                return false;
            }
        }
        !record_files.is_empty() && manifest.write(&folder).is_ok()
    }

    /// Stops archiving a session that the `exclude` setting covers. If all its files are hard
    /// links, they are deleted, since the agent still has the content. Otherwise they stay, and are
    /// detached.
    pub fn exclude(&self, source: &dyn Source, id: &SessionId) -> Result<()> {
        let folder = self.folder_of(source, id);
        let files = folder.files();
        if !files.is_empty() && files.iter().all(|path| file::is_shared(path)) {
            return folder.delete();
        }
        self.stop_recording(source, id)
    }

    /// Detaches a session's files, so that the agent's writes no longer reach the archive. Each log
    /// is cut back to the length that the manifest recorded when the log was last archived.
    pub fn stop_recording(&self, source: &dyn Source, id: &SessionId) -> Result<()> {
        let folder = self.folder_of(source, id);
        if files_to_detach(&folder, id).is_empty() {
            return Ok(());
        }
        let _lock = folder.lock()?;
        for (path, len) in files_to_detach(&folder, id) {
            file::detach(&path, len).map_err(|error| self.failure("copy a transcript", &error))?;
        }
        Ok(())
    }

    /// Calls [`Self::stop_recording`] for every archived session, and returns the first error.
    pub fn stop_recording_all(&self) -> Result<()> {
        let mut result = Ok(());
        for AgentSessions { source, ids } in self.listing() {
            for id in ids {
                // The loop goes on after a failure, so that the other sessions are still detached.
                result = result.and(self.stop_recording(*source, id));
            }
        }
        result
    }
}

/// Lists the files that are still hard linked, and the logs that are longer than the manifest
/// records, each with the length to keep. The list is empty if no file in the folder belongs to the
/// session `id`.
fn files_to_detach(folder: &SessionFolder, id: &SessionId) -> Vec<(PathBuf, u64)> {
    let mut files = folder.files();
    if !files.iter().any(|path| folder.is_file_of(path, id)) {
        return Vec::new();
    }
    let manifest = Manifest::read(folder).unwrap_or_default();
    // A file with a checksum is final: the agent had already deleted its original.
    files.retain(|path| !manifest.checksums.contains_key(&folder.manifest_key(path)));
    let mut to_detach = Vec::new();
    for path in files {
        let Ok(metadata) = path.metadata() else { continue };
        let recorded = manifest.lengths.get(&folder.manifest_key(&path)).copied();
        // Only an append-only log can be cut back to an earlier state. Any other file keeps its
        // full length, because the agent rewrites it as a whole.
        let len = recorded.filter(|_| file::is_plain_log(&path)).unwrap_or(metadata.len());
        if metadata.len() > len || file::is_shared(&path) {
            to_detach.push((path, len));
        }
    }
    to_detach
}

/// Removes from the list, and returns, the archived file whose path is `place`, or else one with
/// the same file name. The name is enough because an agent may move a session's files to another
/// folder, but does not rename them.
fn take_archived_file(kept: &mut Vec<PathBuf>, place: &Path) -> Option<PathBuf> {
    let in_place = kept.iter().position(|path| file::plain_path(path) == place);
    let index = in_place.or_else(|| {
        kept.iter().position(|path| file::plain_path(path).file_name() == place.file_name())
    })?;
    Some(kept.remove(index))
}
