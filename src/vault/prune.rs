//! Clears up after a note is safely in place. A failure here costs nothing, so none is reported.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use super::locate::{Listing, Snapshot};
use super::{Vault, extras, file_name};
use crate::files::{self, DRAFT_PREFIX};
use crate::note::name::FileName;
use crate::session::Session;

/// No writer takes this long, so an older temporary file is a dead one's.
const ABANDONED_AFTER: Duration = Duration::from_secs(10 * 60);

impl Vault {
    /// Removes unedited copies of the note at `kept`, and temporary files that were left behind.
    pub(super) fn prune<'a>(
        &self,
        copies: impl Iterator<Item = &'a Snapshot>,
        kept: &Path,
        session: &Session,
    ) {
        let is_ours_to_remove = |copy: &&Snapshot| {
            self.is_in_project_folder(&copy.path)
                && FileName::parse(&file_name(&copy.path), session.id.short(session.agent))
                    .is_some()
                && self.is_expendable(&copy.path, kept)
        };
        self.remove(copies.filter(is_ours_to_remove), kept);

        let mut elsewhere = Listing::default();
        if let Some(folder) = kept.parent().filter(|_| !self.is_in_project_folder(kept)) {
            elsewhere.add(folder);
        }
        // We hold this session's lock, so none of its drafts is in use.
        let own = format!("{DRAFT_PREFIX}{}-", session.id);
        for draft in
            self.listing.get().into_iter().chain([&elsewhere]).flat_map(|listing| &listing.drafts)
        {
            let is_old = || {
                files::modified(draft).and_then(|time| time.elapsed().ok()) > Some(ABANDONED_AFTER)
            };
            if file_name(draft).starts_with(&own) || is_old() {
                let _ = fs::remove_file(draft);
            }
        }
    }

    fn is_in_project_folder(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent) == Some(&self.folder)
    }

    pub(super) fn remove<'a>(&self, copies: impl IntoIterator<Item = &'a Snapshot>, kept: &Path) {
        for copy in copies {
            // Through a linked folder, one file can have two paths.
            if copy.is_current() && fs::canonicalize(&copy.path).ok() != fs::canonicalize(kept).ok()
            {
                // The rename must survive a power cut before the other copy goes.
                let _ = kept
                    .parent()
                    .map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
                let _ = fs::remove_file(&copy.path);
                self.remove_folder_if_spent(&copy.path);
            }
        }
    }

    /// Removes the project folder that `departed` was in, if only our own project note is left.
    pub(super) fn remove_folder_if_spent(&self, departed: &Path) {
        let Some(folder) = departed.parent().filter(|_| self.is_in_project_folder(departed)) else {
            return;
        };
        if fs::read_dir(folder).is_ok_and(|entries| entries.take(2).count() == 1) {
            extras::remove_project_note(folder);
        }
        let _ = fs::remove_dir(folder);
    }
}
