//! Finds and removes all that sessnote holds of one session.
//!
//! That includes its fingerprints (hashes of the lines that it wrote) and its entry in the ledger
//! (this machine's record of each session's last export).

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

/// What sessnote holds of a session.
pub struct Holdings {
    pub session: SessionId,
    /// Its note and each copy of that, including conflict copies.
    pub notes: Vec<PathBuf>,
    /// These files hold the hashes of the lines that the session wrote.
    pub fingerprints: Vec<PathBuf>,
    /// The pasted images that no other note shows.
    pub images: Vec<PathBuf>,
    pub archive_folders: Vec<PathBuf>,
    pub backups: Vec<PathBuf>,
    /// Each pair is a project whose note may list the session, and the path of the session's note.
    pub entries: BTreeSet<(String, PathBuf)>,
    /// The agent's own transcripts, which stay.
    pub transcripts: Vec<Found>,
}

impl Holdings {
    pub fn of(export: &Export<'_>, session: SessionId) -> Self {
        let mut by_session = super::files_by_session(export);
        let mut notes = by_session.remove(session.as_str()).unwrap_or_default();
        notes.retain(|path| is_session_note(path));
        let mut fingerprints = files::list(&export.vault.fingerprints_folder());
        // A sync service adds to the name of a conflict copy, and leaves its start.
        fingerprints.retain(|path| is_named_after(path, &session));
        let mut transcripts = discover::matching(session.as_str(), export.settings);
        transcripts.retain(|found| found.id.as_ref() == Some(&session));

        let mut holdings = Self {
            archive_folders: export.archive.folders_of(&session),
            backups: backups_of(export, &session),
            entries: project_entries(export, &session, &notes),
            images: Vec::new(),
            session,
            notes,
            fingerprints,
            transcripts,
        };
        holdings.images = holdings.own_images(export);
        holdings
    }

    /// Removes it all, and returns an error for each part that stays.
    pub fn remove(&self, export: &Export<'_>) -> Result<Vec<anyhow::Error>> {
        let store = &export.store;
        let lock = store.lock_session(&self.session, export.trigger.lock_timeout())?;
        // This comes first, so that no hook brings back what is removed.
        store.forgotten.insert(&self.session).context("cannot record the session as forgotten")?;

        // A hook may have renamed the note or added to it while the user was being asked.
        let holdings = Self::of(export, self.session.clone());
        let mut results = Vec::new();
        // The notes are removed after the images, because a retry finds the images through them.
        for path in holdings.images.iter().chain(&holdings.fingerprints).chain(&holdings.notes) {
            results.push(removed(path, export.vault.remove_file(path)));
        }
        for path in &holdings.backups {
            results.push(removed(path, fs::remove_file(path)));
        }
        if !holdings.archive_folders.is_empty() {
            results.push(export.archive.forget(&self.session));
        }
        results.push(store.ledger.remove(&self.session));
        drop(lock);

        // The entry is removed even if another machine usually writes the project note.
        let project_notes = ProjectNotes { takes_over: true, ..export.project_notes() };
        for (project, note) in &holdings.entries {
            results.push(project_notes.forget(project, note));
        }
        results
            .push(relink::after_purge(export, &HashMap::from_iter([(self.session.clone(), None)])));
        store.cache.clear();
        Ok(results.into_iter().filter_map(Result::err).collect())
    }

    fn own_images(&self, export: &Export<'_>) -> Vec<PathBuf> {
        let mut images = files::list(&export.vault.attachments_folder());
        if images.is_empty() {
            return images;
        }
        let mut mentions = self.images_in_transcripts(export);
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

    /// Returns the names of the session's images, which are needed if the user has deleted the
    /// note.
    fn images_in_transcripts(&self, export: &Export<'_>) -> String {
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

/// Returns the session's own backups, and those of the project notes that list it.
fn backups_of(export: &Export<'_>, session: &SessionId) -> Vec<PathBuf> {
    let mut backups = export.store.backups.all();
    backups.extend(migrate::backups_of_v1(export.settings));
    backups.retain(|path| {
        is_named_after(path, session)
            || (file_name(path).starts_with(PROJECT_BACKUP_PREFIX) && lists(path, session))
    });
    backups.sort();
    backups
}

fn lists(project_note: &Path, session: &SessionId) -> bool {
    let text = read_text(project_note);
    source::agents().iter().any(|agent| text.contains(agent.short_id(session)))
}

fn is_named_after(path: &Path, session: &SessionId) -> bool {
    let name = file_name(path);
    name.strip_prefix(session.as_str()).is_some_and(|rest| rest.starts_with(['.', ' ']))
}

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
    // The user may have deleted or moved the note since the project note was written.
    if let Some(record) = export.store.ledger.get::<LastExport>(session)
        && let Some(path) = record.note.and_then(|note| export.vault.resolve(&note))
    {
        entries.insert((record.project, path));
    }
    entries
}

fn read_text(path: &Path) -> String {
    files::decode_lossy(&vault::read(path).unwrap_or_default()).into_owned()
}

fn removed(path: &Path, result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            bail!("cannot remove {}: {}", path.display(), files::cause_and_remedy(&error))
        }
        _ => Ok(()),
    }
}
