//! The files that sessnote keeps on this machine, outside the Obsidian vault that holds the notes.
//! On Unix, only their owner can read them.
//!
//! They lie in two folders. The state folder holds only what can be rebuilt or is harmless to lose.
//! The data folder holds what cannot be rebuilt. In the table, `<vault>` stands for a folder that
//! is named after a hash of the vault's path.
//!
//! | Folder | File | Holds |
//! | --- | --- | --- |
//! | state | `<vault>/ledger-*` | A record of each session's last export |
//! | state | `<vault>/*.lock` | The locks between processes |
//! | state | `<vault>/*.done` and others | When each [`Milestone`] last happened |
//! | state | `<vault>/cache/` | Results that would be slow to work out again |
//! | state | `hook.log`, `warned` | The runs of `sessnote hook`, and the warnings it has shown |
//! | state | `program-names` | The file names that sessnote's executable had during `install` |
//! | state | `skill-offered-to-*` | The agents for which `install` has offered its `SKILL.md` |
//! | data | `<vault>/` | Which sessions have had a note in the vault |
//! | data | `forgotten` | The sessions that the user has told sessnote to forget |
//! | data | `profiles` | Non-default agent folders, such as `~/.claude-work`, with sessions |
//! | data | `archive/` | Copies of transcripts |
//! | data | `removed-from-archive` | The sessions that the user has removed from the archive |
//! | data | `backups/` | Copies of files that were replaced or removed |
//! | data | `machine` | The random seed of this machine's name |

mod backups;
mod cache;
mod id_list;
mod ledger;
mod lock;
pub mod log;
mod machine;
mod milestone;
mod noted;
mod profiles;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use xxhash_rust::xxh3::xxh3_64;

pub use self::backups::Backups;
pub use self::cache::Cache;
pub use self::id_list::IdList;
pub use self::ledger::Ledger;
pub use self::lock::Lock;
pub use self::milestone::Milestone;
pub use self::noted::{KnownVault, Noted};
pub use self::profiles::{Profiles, is_same_profile};
use crate::config::Settings;
use crate::files;
use crate::session::SessionId;

/// What this machine keeps for one vault. No file is opened until it is needed.
pub struct Store {
    /// The folder for this vault within the state folder.
    state: PathBuf,
    /// The data folder, which all vaults share.
    data: PathBuf,

    // The files of `ledger` and `cache` can be rebuilt.
    /// A record of each session's last export.
    pub ledger: Ledger,
    pub cache: Cache,

    // The files of the remaining fields cannot be rebuilt.
    /// The sessions that have had a note in this vault.
    pub noted: Noted,
    /// These sessions get no note in any vault, until the user exports them by name.
    pub forgotten: IdList,
    pub backups: Backups,
}

impl Store {
    pub fn new(settings: &Settings) -> Self {
        let vault_folder = folder_name_for(&settings.vault);
        let state = settings.dirs.state.join(&vault_folder);
        let data = settings.dirs.data.clone();
        Self {
            ledger: Ledger::new(state.clone()),
            cache: Cache::new(state.join("cache")),
            noted: Noted::new(data.join(&vault_folder), &settings.vault, &settings.style.folder),
            forgotten: IdList::new(data.join("forgotten")),
            backups: Backups::new(data.join("backups")),
            state,
            data,
        }
    }

    /// Keeps other processes from changing a session's note.
    pub fn lock_session(&self, id: &SessionId, timeout: Duration) -> Result<Lock> {
        Lock::acquire(self.state.join(format!("session-{id}.lock")), timeout)
    }

    /// Keeps other processes from changing the project notes, each of which lists one project's
    /// sessions.
    pub fn lock_project_notes(&self, timeout: Duration) -> Result<Lock> {
        Lock::acquire(self.state.join("projects.lock"), timeout)
    }

    /// Returns when the event `milestone` last happened, if it ever has.
    pub fn reached(&self, milestone: Milestone) -> Option<SystemTime> {
        files::modified(&milestone.path_in(&self.state))
    }

    /// Records that the event `milestone` happened at `time`. A failure is ignored, because it only
    /// makes a later run repeat some work.
    pub fn reach(&self, milestone: Milestone, time: SystemTime) {
        let _ = files::touch_private(&milestone.path_in(&self.state), time);
    }

    /// Returns the vaults that this machine has written notes to, other than this one.
    pub fn other_vaults(&self) -> Vec<KnownVault> {
        let mut folders = files::list(&self.data);
        folders.retain(|folder| folder.file_name() != self.state.file_name());
        folders.sort();
        folders.into_iter().filter_map(KnownVault::read).collect()
    }

    /// Handles a vault that the user has moved to this vault's path. `moved` describes it at its
    /// old path. Its folder in the state folder is renamed for the new path, and its folder in the
    /// data folder is deleted.
    pub fn take_over_from(&self, moved: &KnownVault) {
        if let Some(name) = moved.data_folder.file_name() {
            let _ = fs::rename(self.state.with_file_name(name), &self.state);
        }
        let _ = fs::remove_dir_all(&moved.data_folder);
    }

    /// Returns a random name that distinguishes this machine from others that sync the same vault.
    pub fn machine(&self) -> String {
        machine::name(&self.data.join("machine"))
    }
}

fn folder_name_for(vault: &Path) -> String {
    format!("vault-{:016x}", xxh3_64(vault.as_os_str().as_encoded_bytes()))
}
