//! Updates a session in the archive while its agent still has it, and stops the updates when the
//! user excludes the session or turns the archive off.
//!
//! Files are kept as hard links where possible, so they grow whenever the agent writes. To "detach"
//! a file is to replace the link with a copy, which no longer grows.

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
    pub source: &'static dyn Source,
    pub id: &'a SessionId,
    pub transcript: &'a Path,
    /// The agent's folder that the transcript lies in, unless it is a copy from elsewhere.
    pub profile: Option<&'a Path>,
}

impl Original<'_> {
    /// Returns where one of the session's files belongs within its folder in the archive.
    fn place_of(&self, file: &Path, folder: &SessionFolder) -> PathBuf {
        let Self { source, id, transcript, .. } = *self;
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
    /// Brings the archive up to date with a session. A new session's parent, from which it was
    /// forked, is kept too, because resuming needs it.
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

    fn update(
        &self,
        folder: &SessionFolder,
        original: Original<'_>,
        lost_lines: LostLines,
    ) -> io::Result<()> {
        let mut manifest = Manifest::read(folder).unwrap_or_default();
        if !manifest.checksums.is_empty() {
            // The checksums are cleared first, so that a kill cannot leave a changed file with its
            // old checksum.
            manifest.checksums.clear();
            manifest.write(folder)?;
        }
        let mut unmatched = folder.files();
        for path in original.source.files(original.transcript) {
            if !path.is_file() {
                continue;
            }
            let place = original.place_of(&path, folder);
            let kept = match take_counterpart(&mut unmatched, &place) {
                Some(kept) => Some(file::move_beside(&kept, &place)?),
                None => None,
            };
            grow::update(&path, kept.as_deref(), &place, lost_lines)?;
            if let Ok(metadata) = place.metadata() {
                manifest.lengths.insert(folder.key_of(&place), metadata.len());
            }
        }
        if let Some(profile) = original.profile {
            manifest.profile = Some(self.settings.dirs.abbreviate_home(profile));
        }
        manifest.write(folder)
    }

    /// Keeps the session that this one was forked from, although that may have no note itself.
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

    /// Does the work of [`Self::keep`] in the usual case, in which every file of records is hard
    /// linked already and only its length is new. Returns whether that was the case.
    pub fn keep_if_linked(&self, original: Original<'_>, record_files: &[PathBuf]) -> bool {
        let folder = self.folder_of(original.source, original.id);
        let Ok(mut manifest) = Manifest::read(&folder) else { return false };
        for path in record_files {
            let place = original.place_of(path, &folder);
            let Some(len) = file::length_if_linked(path, &place) else { return false };
            if manifest.lengths.insert(folder.key_of(&place), len).is_none() {
                return false;
            }
        }
        !record_files.is_empty() && manifest.write(&folder).is_ok()
    }

    /// Deletes an excluded session from the archive if all its files are hard links, since the
    /// agent still has those. Otherwise the files stay, and are detached.
    pub fn exclude(&self, source: &dyn Source, id: &SessionId) -> Result<()> {
        let folder = self.folder_of(source, id);
        let files = folder.files();
        if !files.is_empty() && files.iter().all(|path| file::is_shared(path)) {
            return folder.delete();
        }
        self.stop_recording(source, id)
    }

    /// Replaces a session's hard links with copies of what they held while the archive was on.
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

    pub fn stop_recording_all(&self) -> Result<()> {
        let mut result = Ok(());
        for AgentSessions { source, ids } in self.listing() {
            for id in ids {
                // One failure must not leave the other sessions recording.
                result = result.and(self.stop_recording(*source, id));
            }
        }
        result
    }
}

/// Lists the files that are still hard linked or are longer than the manifest records, each with
/// the length to keep.
fn files_to_detach(folder: &SessionFolder, id: &SessionId) -> Vec<(PathBuf, u64)> {
    let mut files = folder.files();
    if !files.iter().any(|path| folder.is_file_of(path, id)) {
        return Vec::new();
    }
    let manifest = Manifest::read(folder).unwrap_or_default();
    files.retain(|path| !manifest.checksums.contains_key(&folder.key_of(path)));
    let mut to_detach = Vec::new();
    for path in files {
        let Ok(metadata) = path.metadata() else { continue };
        let recorded = manifest.lengths.get(&folder.key_of(&path)).copied();
        // Only a log can be cut back. Any other file is rewritten whole.
        let len = recorded.filter(|_| file::is_plain_log(&path)).unwrap_or(metadata.len());
        if metadata.len() > len || file::is_shared(&path) {
            to_detach.push((path, len));
        }
    }
    to_detach
}

/// Takes the kept file that belongs at `place` out of the list. An agent may move a session's
/// files to another folder, but their names stay.
fn take_counterpart(kept: &mut Vec<PathBuf>, place: &Path) -> Option<PathBuf> {
    let in_place = kept.iter().position(|path| file::plain_path(path) == place);
    let index = in_place.or_else(|| {
        kept.iter().position(|path| file::plain_path(path).file_name() == place.file_name())
    })?;
    Some(kept.remove(index))
}
