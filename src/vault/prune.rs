//! Removes files from the Obsidian vault: redundant copies of notes, empty project folders and
//! leftover temporary files. Only [`Vault::remove_file`] reports a failure, because the other
//! methods merely tidy up.

use std::fs;
use std::path::Path;
use std::time::Duration;

use super::listing::Listing;
use super::{Snapshot, Vault, file_name};
use crate::files::{self, DRAFT_PREFIX};
use crate::session::SessionId;

/// No write takes this long, so an older temporary file was left by a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(10 * 60);

impl Vault {
    /// Removes a redundant copy of a note, unless the copy has changed since it was read. `kept` is
    /// the path of the note that stays.
    pub fn remove_copy(&self, copy: &Snapshot, kept: &Path) {
        // With a symlinked folder, both paths may lead to the same file, which must not be removed.
        if same_file::is_same_file(&copy.path, kept).unwrap_or(true) {
            return;
        }
        // The kept note's directory entry is flushed to disk first, so that a power cut cannot lose
        // both files.
        files::sync_name(kept);
        self.remove(copy);
    }

    /// Removes a file unless it has changed since it was read. Also removes its project folder if
    /// that is then empty.
    pub fn remove(&self, file: &Snapshot) {
        if file.is_current() && fs::remove_file(&file.path).is_ok() {
            self.remove_folder_if_empty(&file.path);
        }
    }

    /// Removes a file that the user has asked to delete, without checking it for changes. Also
    /// removes its project folder if that is then empty.
    pub fn remove_file(&self, path: &Path) -> std::io::Result<()> {
        fs::remove_file(path)?;
        self.remove_folder_if_empty(path);
        Ok(())
    }

    /// Removes the folder that held `former_file`, if it is a project's folder and is now empty.
    pub fn remove_folder_if_empty(&self, former_file: &Path) {
        if self.is_in_project_folder(former_file)
            && let Some(folder) = former_file.parent()
        {
            let _ = fs::remove_dir(folder);
        }
    }

    /// Removes the old drafts (temporary files of writes) that killed processes have left in the
    /// fingerprints folder, which holds the hashes of the lines that each session wrote.
    pub fn remove_abandoned_fingerprint_drafts(&self) {
        for path in files::list(&self.fingerprints_folder()) {
            let is_draft = files::is_draft_name(&file_name(&path));
            if is_draft && files::age(&path) > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(&path);
            }
        }
    }

    /// Removes the drafts (temporary files of writes) that killed processes have left. It looks in
    /// the project folders that this run has listed. If `note` lies outside the project folders, it
    /// also looks beside `note`.
    ///
    /// The caller holds the lock of the session `id`, so no process is writing that session's
    /// drafts, and they are removed whatever their age. Any other draft is removed only if it is
    /// older than `ABANDONED_AFTER`.
    pub fn remove_abandoned_drafts(&self, note: &Path, id: &SessionId) {
        let mut beside_note = Listing::default();
        if !self.is_in_project_folder(note)
            && let Some(folder) = note.parent()
        {
            beside_note.add_folder(folder, None);
        }
        let listed = self.listing.get().map_or(&[][..], |listing| &listing.drafts);
        let own_prefix = format!("{DRAFT_PREFIX}{id}-");
        for draft in listed.iter().chain(&beside_note.drafts) {
            if file_name(draft).starts_with(&own_prefix)
                || files::age(draft) > Some(ABANDONED_AFTER)
            {
                let _ = fs::remove_file(draft);
            }
        }
    }
}
