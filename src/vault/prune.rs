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
    /// Removes `copies` of the note at `kept`, the project folders that this or a move from
    /// `moved_from` has emptied, and abandoned temporary files.
    pub fn prune(
        &self,
        copies: &[Snapshot],
        moved_from: Option<&Path>,
        kept: &Path,
        id: &SessionId,
    ) {
        // Through a linked folder, one file can have two paths.
        for copy in
            copies.iter().filter(|copy| !same_file::is_same_file(&copy.path, kept).unwrap_or(true))
        {
            // The rename must survive a power cut before the other copy goes.
            files::sync_name(kept);
            self.remove(copy);
        }
        moved_from.into_iter().for_each(|path| self.remove_folder_if_empty(path));
        self.remove_abandoned_drafts(kept, id);
    }

    /// Removes a file unless it has changed since it was read, and then its folder if that is empty.
    pub fn remove(&self, file: &Snapshot) {
        if file.is_current() && fs::remove_file(&file.path).is_ok() {
            self.remove_folder_if_empty(&file.path);
        }
    }

    fn remove_folder_if_empty(&self, departed: &Path) {
        if let Some(folder) = departed.parent().filter(|_| self.is_in_project_folder(departed)) {
            let _ = fs::remove_dir(folder);
        }
    }

    fn remove_abandoned_drafts(&self, kept: &Path, id: &SessionId) {
        let mut elsewhere = Listing::default();
        if let Some(folder) = kept.parent().filter(|_| !self.is_in_project_folder(kept)) {
            elsewhere.add_folder(folder);
        }
        // We hold this session's lock, so none of its drafts is in use.
        let own = format!("{DRAFT_PREFIX}{id}-");
        for draft in self.listing.get().into_iter().chain([&elsewhere]).flat_map(|l| &l.drafts) {
            let age = || files::modified(draft).and_then(|time| time.elapsed().ok());
            if file_name(draft).starts_with(&own) || age() > Some(ABANDONED_AFTER) {
                let _ = fs::remove_file(draft);
            }
        }
    }
}
