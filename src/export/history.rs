//! Works out which sessions have had a note in a vault that this machine sees for the first time.
//! The vault is the Obsidian folder that holds the notes.
//!
//! The store is sessnote's local data. Its list `store.noted` names the sessions that have had a
//! note in a vault, so that a note that the user deleted stays deleted until its session gets
//! another turn or is named to `sessnote export`. The store identifies a vault by its path, so a
//! moved, renamed or copied vault looks new. Its list is therefore started from the list of its
//! origin, the vault that it was moved or copied from.

use foldhash::HashSet;

use super::Mode;
use crate::session::SessionId;
use crate::store::{KnownVault, Store};
use crate::vault::{self, Catalog, Vault};
use crate::{files, migrate};

/// Starts `store.noted` if this vault has no list yet. Empties the list if the user has deleted the
/// whole folder of session notes, which counts as starting over. A dry run writes nothing, and
/// starts the list only in memory.
pub fn prepare(store: &Store, vault: &Vault, mode: Mode) {
    if !store.noted.is_unlisted() {
        // The list is kept if the whole vault is missing, because its drive may not be mounted.
        if mode == Mode::Apply && !store.noted.is_up_to_date() && vault.root.is_dir() {
            store.noted.clear_if_starting_over();
        }
        return;
    }
    let mut noted = migrate::sessions_noted_by_v1(store);
    let origin = find_origin(store, vault);
    if let Some(origin) = &origin {
        noted.extend(sessions_no_longer_in(origin));
    }
    if mode == Mode::DryRun {
        store.noted.assume(&noted);
        return;
    }
    store.noted.start_with(&noted);
    if let Some(origin) = origin
        && is_gone(&origin)
    {
        store.take_over_from(&origin);
    }
}

/// Returns the known vault that `vault` was moved or copied from. That is the vault whose list has
/// the most sessions that have a note in `vault`.
fn find_origin(store: &Store, vault: &Vault) -> Option<KnownVault> {
    let others = store.other_vaults();
    if others.is_empty() {
        return None;
    }
    let here = sessions_in(vault);
    if here.is_empty() {
        // With no notes to compare, a known vault that has disappeared counts as the origin, since
        // the user may have deleted every note and then moved the vault. But if the folder for
        // session notes has no visible entry at all, the vault counts as new.
        let was_in_use = files::list(&vault.folder).iter().any(|path| vault::is_visible(path));
        return others.into_iter().find(|other| was_in_use && is_gone(other));
    }
    let best =
        others.into_iter().max_by_key(|other| (count_shared(other, &here), is_gone(other)))?;
    if count_shared(&best, &here) > 0 { Some(best) } else { None }
}

/// Counts the sessions in `here` that have also had a note in `other`.
fn count_shared(other: &KnownVault, here: &HashSet<SessionId>) -> usize {
    other.noted.iter().filter(|id| here.contains(id)).count()
}

/// Returns the sessions that have had a note in `origin` and no longer have one there. A note that
/// is still in `origin` was never deleted, so it may be written in the new vault even if the user
/// did not copy it.
fn sessions_no_longer_in(origin: &KnownVault) -> Vec<SessionId> {
    let mut noted = origin.noted.clone();
    if let Some(path) = &origin.path {
        let still_there = sessions_in(&Vault::at(path.clone(), path.join(&origin.sessions_folder)));
        noted.retain(|id| !still_there.contains(id));
    }
    noted
}

/// Tells whether a known vault's folder of session notes no longer exists at its recorded path.
fn is_gone(other: &KnownVault) -> bool {
    other.path.as_ref().is_some_and(|path| !path.join(&other.sessions_folder).is_dir())
}

/// Returns the sessions that have a note in `vault` now.
fn sessions_in(vault: &Vault) -> HashSet<SessionId> {
    Catalog::new(vault).files_by_session().keys().map(|id| SessionId::new(id)).collect()
}
