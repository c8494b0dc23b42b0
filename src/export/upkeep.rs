//! What a backfill does for the vault as a whole, after the sessions' own exports.
//!
//! It reaches the notes whose transcripts are gone. It reads the whole vault, so it runs only when
//! something may have changed, which the times of a few folders tell.
//!
//! A session's fingerprints are a file of hashes of the lines that it wrote. A digest is a hash of
//! the rules or settings in force.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::batch::Batch;
use super::{Export, Outcome, purge, relink};
use crate::files;
use crate::session::SessionId;
use crate::source;
use crate::store::Milestone;
use crate::vault::{self, Catalog, Vault, Wanted};

/// The names of two cache files. They hold the digests that the last upkeep ran under.
const RULES_DIGEST: &str = "rules-digest";
const EXPORT_DIGEST: &str = "export-digest";
/// This cache file lists the folders that hold notes which the user has moved.
const OTHER_FOLDERS: &str = "other-folders";

/// Tells whether anything but a transcript has changed since `last_upkeep`.
pub fn is_due(export: &Export<'_>, last_upkeep: Option<SystemTime>) -> bool {
    if export.trigger.is_forced() || !has_run_under(export, EXPORT_DIGEST, export.digest) {
        return true;
    }
    let vault = &export.vault;
    let others = export.store.cache.read(OTHER_FOLDERS).unwrap_or_default();
    let mut folders = vec![vault.folder.clone()];
    if vault.fingerprints_folder().exists() {
        folders.push(vault.fingerprints_folder());
    }
    folders.extend(vault.project_folders());
    folders.extend(files::decode_lossy(&others).lines().filter_map(|path| vault.resolve(path)));
    // Renaming or deleting a note changes nothing but the time of its folder.
    folders
        .iter()
        .any(|folder| files::modified(folder).is_none_or(|time| Some(time) >= last_upkeep))
}

/// `began` is when the backfill began. Failures go into the batch's warnings.
pub fn run(export: &Export<'_>, batch: &mut Batch, began: SystemTime) {
    let catalog = Catalog::new(&export.vault);
    let notes = catalog.files_by_session();
    let with_note: HashSet<_> = notes.keys().map(|id| SessionId::new(id)).collect();
    remember_other_folders(export, notes.values().flatten());
    let results = [
        reinstate_fingerprints(export, &with_note),
        apply_rules(export, notes, batch),
        retire_fingerprints(export, &with_note),
        relink::after_batch(export, &catalog, batch),
        export.project_notes().refresh_all(),
    ];

    if results.iter().all(Result::is_ok) {
        export.store.cache.write(EXPORT_DIGEST, &export.digest.to_le_bytes());
        export.store.reach(Milestone::Upkeep, began);
    }
    batch.warnings.extend(results.into_iter().filter_map(Result::err));
}

fn has_run_under(export: &Export<'_>, cache_name: &str, digest: u64) -> bool {
    export.store.cache.read(cache_name).is_some_and(|stored| stored == digest.to_le_bytes())
}

/// Applies the rules for secrets to what is already stored.
fn apply_rules(
    export: &Export<'_>,
    mut notes: BTreeMap<String, Vec<PathBuf>>,
    batch: &mut Batch,
) -> Result<()> {
    let digest = export.redactor.digest();
    let are_new = !has_run_under(export, RULES_DIGEST, digest);
    // A machine with an earlier release may have synced more fingerprints since the last upkeep.
    let since = if are_new { None } else { export.store.reached(Milestone::Upkeep) };
    let dropped = export.vault.drop_secret_fingerprints(since);
    dropped.context("cannot drop the fingerprints of files of secrets")?;
    if are_new {
        for report in batch.reports().filter(|report| report.outcome == Outcome::Created) {
            notes.remove(report.session.as_str());
        }
        batch.redaction_backups = purge::apply_new_rules(export, notes)?;
        export.store.cache.write(RULES_DIGEST, &digest.to_le_bytes());
    }
    Ok(())
}

/// Moves the fingerprints of each note that the user has deleted to the local backups.
///
/// Only a note that this machine has seen counts as deleted. Any other may not have been synced yet.
fn retire_fingerprints(export: &Export<'_>, with_note: &HashSet<SessionId>) -> Result<()> {
    // A new listing shows the notes that have arrived during this run.
    let vault = export.vault.reopened();
    for path in files::list(&vault.fingerprints_folder()) {
        let id = SessionId::new(&path.file_stem().unwrap_or_default().to_string_lossy());
        if path != vault.fingerprints_of(&id)
            || with_note.contains(&id)
            || !export.store.noted.contains(&id)
        {
            continue;
        }
        let _lock = export.store.lock_session(&id, export.trigger.lock_timeout())?;
        if has_no_trace_of_a_note(&vault, &id) {
            retire(export, &id)?;
        }
    }
    Ok(())
}

/// A note that is damaged, half saved or evicted by a sync service is still a note.
fn has_no_trace_of_a_note(vault: &Vault, id: &SessionId) -> bool {
    source::agents().iter().all(|agent| {
        let wanted = Wanted {
            id,
            short_id: agent.short_id(id),
            had_note: true,
            last_path: None,
            last_len: 0,
            searched: None,
        };
        vault.locate(&wanted).is_ok_and(|located| located.is_empty())
    })
}

/// Moves a session's fingerprints, if it has any, to the backups. The caller holds its lock.
pub fn retire(export: &Export<'_>, id: &SessionId) -> Result<()> {
    let path = export.vault.fingerprints_of(id);
    let Ok(content) = vault::read(&path) else { return Ok(()) };
    export.store.backups.save_fingerprints(id, &content)?;
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
}

/// Puts back the fingerprints of each note that has returned, such as from the trash.
fn reinstate_fingerprints(export: &Export<'_>, with_note: &HashSet<SessionId>) -> Result<()> {
    for (id, backup) in export.store.backups.fingerprints() {
        // The backups serve every vault, and this one must be the one that has had the note.
        if !with_note.contains(&id) || !export.store.noted.contains(&id) {
            continue;
        }
        let path = export.vault.fingerprints_of(&id);
        if !path.exists() {
            vault::read(&backup)
                .and_then(|content| export.vault.write(&content, None, &path, id.as_str()))
                .with_context(|| format!("cannot restore {}", path.display()))?;
            let _ = fs::remove_file(backup);
        }
    }
    Ok(())
}

fn remember_other_folders<'a>(export: &Export<'_>, notes: impl Iterator<Item = &'a PathBuf>) {
    let vault = &export.vault;
    let mut lines = BTreeSet::new();
    for note in notes {
        if !vault.is_in_project_folder(note)
            && let Some(folder) = note.parent()
        {
            lines.insert(vault.relative(folder) + "\n");
        }
    }
    export.store.cache.write(OTHER_FOLDERS, lines.into_iter().collect::<String>().as_bytes());
}
