//! Clears up after a note is safely in place. A failure here costs nothing, so none is reported.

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
    /// Removes a redundant copy of a note. `kept` is the path of the note that stays.
    pub fn remove_copy(&self, copy: &Snapshot, kept: &Path) {
        // Through a linked folder, both paths may lead to one file, which must not be removed.
        if same_file::is_same_file(&copy.path, kept).unwrap_or(true) {
            return;
        }
        // The kept note's name is synced to disk first, so that a power cut cannot lose both files.
        files::sync_name(kept);
        self.remove(copy);
    }

    /// Removes a file unless it has changed since it was read, and then its folder if that is
    /// empty.
    pub fn remove(&self, file: &Snapshot) {
        if file.is_current() && fs::remove_file(&file.path).is_ok() {
            self.remove_folder_if_empty(&file.path);
        }
    }

    /// Removes a file that the user has asked to be rid of, whatever it holds by now.
    pub fn remove_file(&self, path: &Path) -> std::io::Result<()> {
        fs::remove_file(path)?;
        self.remove_folder_if_empty(path);
        Ok(())
    }

    /// Removes the project folder that a file has left, if nothing else is in it.
    pub fn remove_folder_if_empty(&self, departed: &Path) {
        if self.is_in_project_folder(departed)
            && let Some(folder) = departed.parent()
        {
            let _ = fs::remove_dir(folder);
        }
    }

    /// Removes the temporary files that killed processes have left in the folders that this run has
    /// listed, and beside `note`. The caller holds the lock of the session `id`.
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
