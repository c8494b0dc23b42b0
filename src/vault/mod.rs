//! Reads and changes the vault, the Obsidian folder that holds the notes.
//!
//! A note is replaced by writing a complete temporary file, flushing it to disk and renaming it
//! over the note. A file is deleted in only three cases: the user asks for it, its content can be
//! generated again, or it has a backup. Errors name a note by its session and folder, never by its
//! file name, which holds words from the conversation.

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
pub use self::read::{read, read_into, read_note, read_properties};
pub use self::snapshot::Snapshot;
pub use self::walk::is_visible;
use crate::config::Settings;
use crate::files;
use crate::note::name;
use crate::text::folded;

/// `Vault::cutoff` is this much earlier than the session's start, because clocks differ between the
/// machines that sync a vault.
const CLOCK_SLACK: Duration = Duration::from_hours(1);
/// A search covers this many files even past its deadline, so a small vault is always covered.
const ALWAYS_SEARCHED: usize = 200;

/// A vault's paths, with one run's cached file lists and search limits.
pub struct Vault {
    /// The vault's top folder.
    pub root: PathBuf,
    /// The folder within `root` that sessnote writes to. It has a subfolder for each project.
    pub folder: PathBuf,
    /// In a run with one session, searches skip the files that last changed before this time. They
    /// are older than the session, so they can neither be its note nor link to that note.
    cutoff: OnceLock<SystemTime>,
    /// In a run with one session, the abbreviated id that ends its note's file name. `listing` then
    /// leaves out the other sessions' notes.
    only_short_id: OnceLock<String>,
    /// When to abandon an optional search, such as the search for links before a rename.
    deadline: Option<Instant>,
    /// The contents of the project folders, listed at most once.
    listing: OnceLock<listing::Listing>,
    /// The notes that the user has moved or renamed, searched for at most once.
    moved_notes: OnceLock<listing::MovedNotes>,
}

impl Vault {
    pub fn new(settings: &Settings) -> Self {
        Self::at(settings.vault.clone(), settings.sessions_folder())
    }

    /// Returns the same vault without the cached file lists and the search limits.
    pub fn reopened(&self) -> Self {
        Self::at(self.root.clone(), self.folder.clone())
    }

    /// Returns the vault at `root`, in which sessnote writes to `folder`.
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

    /// Makes later searches skip the files that cannot concern one session, which began at
    /// `started`. Only the first call has an effect.
    pub fn narrow_to_session(&self, short_id: &str, started: SystemTime) {
        let _ = self.only_short_id.set(short_id.to_owned());
        if let Some(cutoff) = started.min(SystemTime::now()).checked_sub(CLOCK_SLACK) {
            let _ = self.cutoff.set(cutoff);
        }
    }

    /// Tells whether [`Self::narrow_to_session`] has been called.
    pub fn is_narrowed(&self) -> bool {
        self.only_short_id.get().is_some()
    }

    pub fn stop_searching_at(&mut self, deadline: Instant) {
        self.deadline = Some(deadline);
    }

    /// Returns a path inside the vault as Obsidian spells it: from the vault's root, with forward
    /// slashes.
    pub fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// Does the reverse of [`Self::relative`]. Returns `None` for a path that could lead out of the
    /// vault, such as an absolute path or one with `..`.
    pub fn resolve(&self, relative: &str) -> Option<PathBuf> {
        if !Path::new(relative).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let mut path = self.root.clone();
        path.extend(relative.split('/'));
        Some(path)
    }

    /// Returns the path of a project's folder, which may not exist yet. An existing folder whose
    /// name differs only in case or in Unicode normal form is reused.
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

    /// Tells whether `path` lies directly in a subfolder of `self.folder`.
    pub fn is_in_project_folder(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent) == Some(&self.folder)
    }

    fn is_out_of_time(&self, files_searched: usize) -> bool {
        files_searched >= ALWAYS_SEARCHED && self.deadline.is_some_and(|at| Instant::now() > at)
    }

    /// Tells whether a file has changed since `self.cutoff`. It is also true if there is no cutoff,
    /// or if the file's time is unknown.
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
    // A directory entry already has its type, so only a symbolic link costs a system call.
    entry
        .file_type()
        .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()))
}

/// Returns the last part of a path, or an empty string if it has none.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
