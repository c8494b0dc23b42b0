//! Keeps transcripts for longer than their agents do. The kept transcripts are not redacted.
//!
//! Within the archive, a session lies in `<agent>/<session id>/`. That folder is laid out like the
//! agent's own, so the agent's [`Source`] reads it as it reads the original. A session goes through
//! three stages:
//!
//! | Stage | Its files | Module |
//! | --- | --- | --- |
//! | The agent has it | Hard links to the originals, or else copies | `keep` |
//! | The agent has deleted it | Compressed, and with checksums | `expire` |
//! | The user resumes it | Verified, and copied back | `restore` |

mod expire;
mod file;
mod folder;
mod grow;
mod keep;
mod listing;
mod manifest;
mod restore;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Error, Result, anyhow, bail};

use self::folder::SessionFolder;
pub use self::grow::LostLines;
pub use self::keep::Original;
use self::listing::AgentSessions;
pub use self::listing::{ArchivedSession, DiskUsage};
use crate::config::Settings;
use crate::files;
use crate::session::SessionId;
use crate::source::{self, Source};
use crate::store::IdList;

/// The folder of kept transcripts, which the setting `archive_dir` names.
pub struct Archive<'a> {
    settings: &'a Settings,
    root: &'a Path,
    /// The sessions that the user has removed from the archive.
    removed: IdList,
    /// The ids of each agent's archived sessions, read on first use.
    listing: OnceLock<Vec<AgentSessions>>,
    /// The root with its symbolic links resolved.
    real_root: OnceLock<PathBuf>,
    /// This names the folder, "vault" or "state folder", that the archive lies inside although it
    /// must not. It holds `None` if the archive lies in neither.
    forbidden_parent: OnceLock<Option<&'static str>>,
}

impl<'a> Archive<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            root: &settings.archive_dir,
            removed: IdList::new(settings.dirs.data.join("removed-from-archive")),
            listing: OnceLock::new(),
            real_root: OnceLock::new(),
            forbidden_parent: OnceLock::new(),
        }
    }

    /// Fails if the archive lies inside the vault, which may be synced to other machines, or inside
    /// sessnote's state folder, which must stay safe to delete.
    pub fn check_place(&self) -> Result<()> {
        if let Some(name) = self.forbidden_parent.get_or_init(|| self.find_forbidden_parent()) {
            bail!(
                "the archive {} must not be inside the {name}; set `archive_dir` to another folder",
                self.root.display()
            );
        }
        Ok(())
    }

    fn find_forbidden_parent(&self) -> Option<&'static str> {
        let Settings { vault, dirs, .. } = self.settings;
        for (folder, name) in [(vault, "vault"), (&dirs.state, "state folder")] {
            if self.real_root().starts_with(files::real_path(folder)) {
                return Some(name);
            }
        }
        None
    }

    fn real_root(&self) -> &Path {
        self.real_root.get_or_init(|| files::real_path(self.root))
    }

    /// Lists the archive's folders for this session id, under any agent, even if they are
    /// incomplete.
    pub fn folders_of(&self, id: &SessionId) -> Vec<PathBuf> {
        let folders = source::ALL.iter().map(|source| self.folder_of(*source, id).path);
        folders.filter(|folder| folder.exists()).collect()
    }

    /// Deletes a session, and remembers that the user wants it out of the archive.
    pub fn forget(&self, id: &SessionId) -> Result<()> {
        // A failure to record the removal is ignored, since at worst `sessnote backfill` archives
        // the session again.
        let _ = self.removed.insert(id);
        for path in self.folders_of(id) {
            SessionFolder { path }.delete()?;
        }
        Ok(())
    }

    /// Tells whether the user has removed a session, and it has not been archived again since.
    pub fn was_removed(&self, source: &dyn Source, id: &SessionId) -> bool {
        self.removed.contains(id) && !self.folder_of(source, id).path.exists()
    }

    fn folder_of(&self, source: &dyn Source, id: &SessionId) -> SessionFolder {
        SessionFolder { path: self.root.join(source.agent().key).join(id.as_str()) }
    }

    /// Builds the error for a failed `action`, which is a phrase such as "copy a transcript".
    fn failure(&self, action: &str, error: &io::Error) -> Error {
        let fault = files::cause_and_remedy(error);
        anyhow!("cannot {action} in the archive {}: {fault}", self.root.display())
    }
}
