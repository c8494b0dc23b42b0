//! Does the upkeep: the maintenance of the whole vault that follows a backfill. The vault is the
//! Obsidian folder that holds the notes. A backfill is a run that exports every new or changed
//! session.
//!
//! Upkeep applies new redaction rules, and updates fingerprints, links and the notes that list each
//! project's sessions. It also covers the notes whose transcripts are gone. Because it reads the
//! whole vault, it runs only when something may have changed.
//!
//! A session's fingerprints are a file of hashes of the code lines that the session wrote. A digest
//! is a hash of the rules or settings in force. `store.noted` lists the sessions that have had a
//! note in the vault.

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

/// The name of the cache file with the digest of the redaction rules that were last applied.
const RULES_DIGEST: &str = "rules-digest";
/// The name of the cache file with the digest of all the settings at the last successful upkeep.
const EXPORT_DIGEST: &str = "export-digest";
/// The name of the cache file that lists the folders, other than the project folders, into which
/// the user has moved notes.
const OTHER_FOLDERS: &str = "other-folders";

/// Tells whether upkeep is needed even if no transcript has changed: the run is forced, the
/// settings have changed, or a folder of notes or fingerprints has changed since `last_upkeep`.
pub fn is_due(export: &Export<'_>, last_upkeep: Option<SystemTime>) -> bool {
    if export.trigger.is_forced() || !cache_has_digest(export, EXPORT_DIGEST, export.digest) {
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
    // The folders' modification times reveal that a note was renamed or deleted.
    folders
        .iter()
        .any(|folder| files::modified(folder).is_none_or(|time| Some(time) >= last_upkeep))
}

/// Does the upkeep. `began` is when the backfill began, and is recorded as the time of the last
/// upkeep if every step succeeds. Failures go into the batch's warnings.
pub fn run(export: &Export<'_>, batch: &mut Batch, began: SystemTime) {
    let catalog = Catalog::new(&export.vault);
    let notes = catalog.files_by_session();
    let with_note: HashSet<_> = notes.keys().map(|id| SessionId::new(id)).collect();
    remember_other_folders(export, notes.values().flatten());
    export.vault.remove_abandoned_fingerprint_drafts();
    let results = [
        restore_fingerprints(export, &with_note),
        apply_redaction_rules(export, notes, batch),
        remove_fingerprints_of_deleted_notes(export, &with_note),
        relink::after_batch(export, &catalog, batch),
        export.project_notes().refresh_all(),
    ];

    if results.iter().all(Result::is_ok) {
        export.store.cache.write(EXPORT_DIGEST, &export.digest.to_le_bytes());
        export.store.reach(Milestone::Upkeep, began);
    }
    batch.warnings.extend(results.into_iter().filter_map(Result::err));
}

/// Tells whether the cache file `cache_name` holds `digest`.
fn cache_has_digest(export: &Export<'_>, cache_name: &str, digest: u64) -> bool {
    export.store.cache.read(cache_name).is_some_and(|stored| stored == digest.to_le_bytes())
}

/// Removes the fingerprints of secret files such as `.env`. If the redaction rules have changed,
/// also applies them to `notes`, which are listed by session id, except to those that `batch` has
/// just created.
fn apply_redaction_rules(
    export: &Export<'_>,
    mut notes: BTreeMap<String, Vec<PathBuf>>,
    batch: &mut Batch,
) -> Result<()> {
    let digest = export.redactor.digest();
    let are_new = !cache_has_digest(export, RULES_DIGEST, digest);
    // Even under unchanged rules, the fingerprints that have changed since the last upkeep are
    // checked. They may come from a machine with an older release, which hashed secret files.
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

/// Moves the fingerprints of each note that the user has deleted to the local backups. `with_note`
/// holds the sessions that have a note now.
///
/// A missing note counts as deleted only if this machine has seen it before. Any other missing note
/// may not have been synced yet.
fn remove_fingerprints_of_deleted_notes(
    export: &Export<'_>,
    with_note: &HashSet<SessionId>,
) -> Result<()> {
    // Reopening drops the cached file lists, so that notes that arrived during this run are seen.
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
            move_fingerprints_to_backups(export, &id)?;
        }
    }
    Ok(())
}

/// Tells whether the vault has no file that may be the session's note. A note that is damaged, half
/// saved or moved to the cloud by a sync service counts as present.
fn has_no_trace_of_a_note(vault: &Vault, id: &SessionId) -> bool {
    source::agents().iter().all(|agent| {
        let wanted = Wanted {
            id,
            short_id: agent.short_id(id),
            had_note: true,
            last_path: None,
            last_len: 0,
            last_searched: None,
        };
        vault.locate(&wanted).is_ok_and(|located| located.is_empty())
    })
}

/// Moves a session's fingerprints, if it has any, to the backups. The caller holds the session's
/// lock.
pub fn move_fingerprints_to_backups(export: &Export<'_>, id: &SessionId) -> Result<()> {
    let path = export.vault.fingerprints_of(id);
    let Ok(content) = vault::read(&path) else { return Ok(()) };
    export.store.backups.save_fingerprints(id, &content)?;
    fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))
}

/// Restores the fingerprints of each deleted note that has come back, such as from the trash.
/// `with_note` holds the sessions that have a note now.
fn restore_fingerprints(export: &Export<'_>, with_note: &HashSet<SessionId>) -> Result<()> {
    for (id, backup) in export.store.backups.fingerprints() {
        // All vaults share the backups, so the fingerprints are restored only to a vault that has
        // had the note before.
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

/// Writes the [`OTHER_FOLDERS`] cache file, so that [`is_due`] checks those folders too.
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
