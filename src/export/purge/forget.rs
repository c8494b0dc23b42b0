//! Finds and removes everything that sessnote has stored about one session, for `sessnote forget`.
//!
//! A session's fingerprints are a file of hashes of the code lines that the session wrote. The
//! ledger is this machine's record of each session's last export. A project note lists one
//! project's sessions. The archive holds sessnote's own copies of transcripts.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use foldhash::HashMap;

use super::is_session_note;
use super::redact::PROJECT_BACKUP_PREFIX;
use crate::export::record::LastExport;
use crate::export::{Export, relink};
use crate::note::Key;
use crate::project_note::ProjectNotes;
use crate::session::{Kind, Part, SessionId};
use crate::source::{self, Found, discover};
use crate::vault::{self, file_name};
use crate::{files, migrate};

/// The files and entries that sessnote has stored about one session.
pub struct Holdings {
    pub session: SessionId,
    /// The session's note and its duplicates, including those that a sync service made.
    pub notes: Vec<PathBuf>,
    /// The session's fingerprints file and its duplicates.
    pub fingerprints: Vec<PathBuf>,
    /// The images that were pasted into the session and that no other note embeds.
    pub images: Vec<PathBuf>,
    /// The session's folders in the archive.
    pub archive_folders: Vec<PathBuf>,
    /// The backups of the session's files, and of the project notes that list the session.
    pub backups: Vec<PathBuf>,
    /// The entries to remove from project notes. Each pair is a project's name and the path of the
    /// session note that the entry links to.
    pub project_entries: BTreeSet<(String, PathBuf)>,
    /// The agent's own transcripts of the session. These are never removed.
    pub transcripts: Vec<Found>,
}

impl Holdings {
    /// Finds everything that is stored about `session`, and changes nothing.
    pub fn of(export: &Export<'_>, session: SessionId) -> Self {
        let mut by_session = super::files_by_session(export);
        let mut notes = by_session.remove(session.as_str()).unwrap_or_default();
        notes.retain(|path| is_session_note(path));
        let mut fingerprints = files::list(&export.vault.fingerprints_folder());
        // This also matches the duplicates that a sync service makes, as in `<id> (conflict)`.
        fingerprints.retain(|path| is_named_after(path, &session));
        let mut transcripts = discover::matching(session.as_str(), export.settings);
        transcripts.retain(|found| found.id.as_ref() == Some(&session));

        let mut holdings = Self {
            archive_folders: export.archive.folders_of(&session),
            backups: backups_of(export, &session),
            project_entries: project_entries(export, &session, &notes),
            images: Vec::new(),
            session,
            notes,
            fingerprints,
            transcripts,
        };
        holdings.images = holdings.unshared_images(export);
        holdings
    }

    /// Removes everything but the agent's transcripts. Returns an error for each item that could
    /// not be removed. The call itself fails only before anything has been removed.
    pub fn remove(&self, export: &Export<'_>) -> Result<Vec<anyhow::Error>> {
        let store = &export.store;
        let lock = store.lock_session(&self.session, export.trigger.lock_timeout())?;
        // The session is marked as forgotten first, so that no automatic export recreates the
        // files.
        store.forgotten.insert(&self.session).context("cannot record the session as forgotten")?;

        // The files are listed again, because an export may have renamed or extended the note while
        // the user was being asked to confirm.
        let holdings = Self::of(export, self.session.clone());
        let mut results = Vec::new();
        // The images are removed before the notes, because a second attempt would read the notes to
        // find the remaining images.
        for path in holdings.images.iter().chain(&holdings.fingerprints).chain(&holdings.notes) {
            results.push(removal_result(path, export.vault.remove_file(path)));
        }
        for path in &holdings.backups {
            results.push(removal_result(path, fs::remove_file(path)));
        }
        if !holdings.archive_folders.is_empty() {
            results.push(export.archive.forget(&self.session));
        }
        results.push(store.ledger.remove(&self.session));
        drop(lock);

        // The entry is removed even if another machine usually writes the project note.
        let project_notes = ProjectNotes { takes_over: true, ..export.project_notes() };
        for (project, note) in &holdings.project_entries {
            results.push(project_notes.forget(project, note));
        }
        results
            .push(relink::after_purge(export, &HashMap::from_iter([(self.session.clone(), None)])));
        store.cache.clear();
        Ok(results.into_iter().filter_map(Result::err).collect())
    }

    /// Returns the images that this session uses and that no other note or canvas in the vault
    /// mentions.
    fn unshared_images(&self, export: &Export<'_>) -> Vec<PathBuf> {
        let mut images = files::list(&export.vault.attachments_folder());
        if images.is_empty() {
            return images;
        }
        let mut mentions = self.image_names_in_transcripts(export);
        for path in self.notes.iter().chain(&self.backups) {
            mentions += &read_text(path);
        }
        images.retain(|image| mentions.contains(&*file_name(image)));
        for other in export.vault.files_that_embed().filter(|path| !self.notes.contains(path)) {
            if images.is_empty() {
                break;
            }
            let text = read_text(&other);
            images.retain(|image| !text.contains(&*file_name(image)));
        }
        images
    }

    /// Returns the file names of the images in the session's transcripts, joined into one string to
    /// search in. This finds the images even if the user has deleted the note.
    fn image_names_in_transcripts(&self, export: &Export<'_>) -> String {
        let mut names = String::new();
        for found in &self.transcripts {
            let Ok(Some(loaded)) = export.load(found) else { continue };
            for event in loaded.transcript.session.events {
                let Kind::Prompt(_, parts) = event.kind else { continue };
                for part in parts {
                    if let Part::Image(Some(image)) = part {
                        names += &image.file_name;
                    }
                }
            }
        }
        names
    }
}

/// Returns the backups of the session's own files, and of the project notes that list the session.
fn backups_of(export: &Export<'_>, session: &SessionId) -> Vec<PathBuf> {
    let mut backups = export.store.backups.all();
    backups.extend(migrate::backups_of_v1(export.settings));
    backups.retain(|path| {
        is_named_after(path, session)
            || (file_name(path).starts_with(PROJECT_BACKUP_PREFIX) && lists_session(path, session))
    });
    backups.sort();
    backups
}

/// Tells whether a project note mentions the session's id, in the abbreviated form of at least one
/// agent.
fn lists_session(project_note: &Path, session: &SessionId) -> bool {
    let text = read_text(project_note);
    source::agents().iter().any(|agent| text.contains(agent.short_id(session)))
}

/// Tells whether a file's name starts with the session's id, followed by a dot or a space.
fn is_named_after(path: &Path, session: &SessionId) -> bool {
    let name = file_name(path);
    name.strip_prefix(session.as_str()).is_some_and(|rest| rest.starts_with(['.', ' ']))
}

/// Returns the value of [`Holdings::project_entries`] for a session with these `notes`.
fn project_entries(
    export: &Export<'_>,
    session: &SessionId,
    notes: &[PathBuf],
) -> BTreeSet<(String, PathBuf)> {
    let mut entries = BTreeSet::new();
    for path in notes {
        if let Some(front) = vault::read_properties(path)
            && let Some(project) = front.text(Key::Project)
        {
            entries.insert((project.to_owned(), path.clone()));
        }
    }
    // The path from the last export is added too. The project note still links to that path if the
    // user has deleted or moved the session's note since.
    if let Some(record) = export.store.ledger.get::<LastExport>(session)
        && let Some(path) = record.note.and_then(|note| export.vault.resolve(&note))
    {
        entries.insert((record.project, path));
    }
    entries
}

/// Returns a file's text, or an empty string if the file cannot be read.
fn read_text(path: &Path) -> String {
    files::decode_lossy(&vault::read(path).unwrap_or_default()).into_owned()
}

/// Adds the path to the error from removing a file. A file that was already gone counts as removed.
fn removal_result(path: &Path, result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            bail!("cannot remove {}: {}", path.display(), files::cause_and_remedy(&error))
        }
        _ => Ok(()),
    }
}
