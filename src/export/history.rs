//! Works out which sessions have had a note in a vault that this machine sees for the first time.
//!
//! The store knows a vault by its path. So after a move, a rename or a copy the vault looks new,
//! and a backfill would bring back every note that the user had deleted.

use foldhash::HashSet;

use super::Mode;
use crate::session::SessionId;
use crate::store::{KnownVault, Store};
use crate::vault::{self, Catalog, Vault};
use crate::{files, migrate};

/// Prepares the store's list of the sessions that have had a note in this vault.
pub fn prepare(store: &Store, vault: &Vault, mode: Mode) {
    if !store.noted.is_unlisted() {
        // A vault that is missing altogether may be on a drive that is not mounted.
        if mode == Mode::Apply && !store.noted.is_up_to_date() && vault.root.is_dir() {
            store.noted.clear_if_starting_over();
        }
        return;
    }
    let mut noted = migrate::sessions_noted_by_v1(store);
    let origin = find_origin(store, vault);
    if let Some(origin) = &origin {
        noted.extend(not_left_behind(origin));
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

/// Returns the known vault that this one was moved or copied from: the one that shares most notes
/// with it.
fn find_origin(store: &Store, vault: &Vault) -> Option<KnownVault> {
    let others = store.other_vaults();
    if others.is_empty() {
        return None;
    }
    let here = sessions_in(vault);
    if here.is_empty() {
        // The user may have deleted every note. An empty folder, though, is a new start.
        let was_in_use = files::list(&vault.folder).iter().any(|path| vault::is_visible(path));
        return others.into_iter().find(|other| was_in_use && is_gone(other));
    }
    let best =
        others.into_iter().max_by_key(|other| (count_shared(other, &here), is_gone(other)))?;
    if count_shared(&best, &here) > 0 { Some(best) } else { None }
}

fn count_shared(other: &KnownVault, here: &HashSet<SessionId>) -> usize {
    other.noted.iter().filter(|id| here.contains(id)).count()
}

/// The origin's sessions, less those whose note is still there. Such a note was never deleted, even
/// if the user did not copy it.
fn not_left_behind(origin: &KnownVault) -> Vec<SessionId> {
    let mut noted = origin.noted.clone();
    if let Some(path) = &origin.path {
        let still_there = sessions_in(&Vault::at(path.clone(), path.join(&origin.sessions_folder)));
        noted.retain(|id| !still_there.contains(id));
    }
    noted
}

fn is_gone(other: &KnownVault) -> bool {
    other.path.as_ref().is_some_and(|path| !path.join(&other.sessions_folder).is_dir())
}

fn sessions_in(vault: &Vault) -> HashSet<SessionId> {
    Catalog::new(vault).files_by_session().keys().map(|id| SessionId::new(id)).collect()
}
