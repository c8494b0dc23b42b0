//! The only module that changes the vault.
//!
//! A note is replaced by renaming a complete, synced file over it, and nothing is deleted unless it
//! is provably generated or has a backup. Errors name a note by its session and folder, never by
//! its file name, which holds the conversation's words.

mod attachments;
mod catalog;
mod copies;
mod fingerprints;
mod links;
mod listing;
mod locate;
mod place;
mod prune;
mod read;
pub mod relative_links;
mod snapshot;
mod walk;
mod write;

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

pub use self::catalog::{Catalog, has_short_id_of};
pub use self::links::Links;
pub use self::listing::note_names_in;
pub use self::locate::{Damaged, Located, Wanted, has_turns_or_our_name};
pub use self::read::{read, read_note, read_properties};
pub use self::snapshot::Snapshot;
pub use self::walk::is_visible;
use crate::config::Settings;
use crate::files;
use crate::note::name;
use crate::text::folded;

/// The cutoff is this much earlier than a session's start, because clocks differ between the
/// machines that sync a vault.
const CLOCK_SLACK: Duration = Duration::from_hours(1);
/// A search covers this many files even past its deadline, so a small vault is always covered.
const ALWAYS_SEARCHED: usize = 200;

pub struct Vault {
    pub root: PathBuf,
    /// The sessions folder.
    pub folder: PathBuf,
    /// Searches skip files that are older than this. Such a file cannot be the note or link to it.
    cutoff: OnceLock<SystemTime>,
    /// The short id of the run's only session. Listings then leave out the other sessions' notes.
    only_short_id: OnceLock<String>,
    /// When to abandon a search that the export can do without.
    deadline: Option<Instant>,
    // These two listings are made at most once, however many sessions a batch has.
    listing: OnceLock<listing::Listing>,
    moved_notes: OnceLock<listing::MovedNotes>,
}

impl Vault {
    pub fn new(settings: &Settings) -> Self {
        Self::at(settings.vault.clone(), settings.sessions_folder())
    }

    /// Returns the same vault, without the listings and the limits of this run so far.
    pub fn reopened(&self) -> Self {
        Self::at(self.root.clone(), self.folder.clone())
    }

    pub fn at(root: PathBuf, folder: PathBuf) -> Self {
        Self {
            root,
            folder,
            cutoff: OnceLock::new(),
            only_short_id: OnceLock::new(),
            deadline: None,
            listing: OnceLock::new(),
            moved_notes: OnceLock::new(),
        }
    }

    /// Narrows every search to what matters for one session, which began at `started`.
    pub fn narrow_to_session(&self, short_id: &str, started: SystemTime) {
        let _ = self.only_short_id.set(short_id.to_owned());
        if let Some(cutoff) = started.min(SystemTime::now()).checked_sub(CLOCK_SLACK) {
            let _ = self.cutoff.set(cutoff);
        }
    }

    pub fn is_narrowed(&self) -> bool {
        self.only_short_id.get().is_some()
    }

    pub fn stop_searching_at(&mut self, deadline: Instant) {
        self.deadline = Some(deadline);
    }

    /// Returns a path as Obsidian spells it: from the vault's root, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// Does the reverse of [`Self::relative`]. A stored path cannot lead out of the vault.
    pub fn resolve(&self, relative: &str) -> Option<PathBuf> {
        if !Path::new(relative).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let mut path = self.root.clone();
        path.extend(relative.split('/'));
        Some(path)
    }

    /// Returns a project's folder. One that differs only in case or in Unicode normal form is
    /// reused.
    pub fn project_folder(&self, project: &str) -> PathBuf {
        let wanted = name::folder(project);
        let exact = self.folder.join(&wanted);
        if exact.is_dir() {
            return exact;
        }
        let wanted = folded(&wanted);
        let mut folders = files::list(&self.folder).into_iter();
        folders.find(|folder| folded(&file_name(folder)) == wanted).unwrap_or(exact)
    }

    pub fn project_folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        files::entries(&self.folder).filter(is_project_folder).map(|entry| entry.path())
    }

    pub fn is_in_project_folder(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent) == Some(&self.folder)
    }

    fn is_out_of_time(&self, files_searched: usize) -> bool {
        files_searched >= ALWAYS_SEARCHED && self.deadline.is_some_and(|at| Instant::now() > at)
    }

    /// Tells whether a file has changed since the cutoff, or may have.
    fn is_recent(&self, path: &Path) -> bool {
        let Some(cutoff) = self.cutoff.get() else { return true };
        files::modified(path).is_none_or(|time| time >= *cutoff)
    }
}

fn is_project_folder(entry: &std::fs::DirEntry) -> bool {
    let name = entry.file_name();
    let is_hidden = name.as_encoded_bytes().starts_with(b".");
    if is_hidden || name == attachments::FOLDER || name == fingerprints::FOLDER {
        return false;
    }
    // The listing itself gives an entry's type, so only a symbolic link costs a system call.
    entry
        .file_type()
        .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
}

pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
