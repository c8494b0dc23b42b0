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
mod snapshot;
mod write;

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant, SystemTime};

use walkdir::WalkDir;

pub use self::catalog::Catalog;
pub use self::links::Links;
pub use self::locate::{Damaged, Located, Wanted, has_turns_or_our_name};
pub use self::read::{read, read_note, read_properties};
pub use self::snapshot::Snapshot;
use crate::config::Settings;
use crate::files;
use crate::note::name;
use crate::text::folded;

/// Clocks differ between the machines that sync a vault.
const CLOCK_SLACK: Duration = Duration::from_hours(1);
/// A search covers this many files even past its deadline, so a small vault is always covered.
const ALWAYS_SEARCHED: usize = 200;

pub struct Vault {
    pub root: PathBuf,
    /// The sessions folder.
    pub folder: PathBuf,
    /// Searches skip files that are older than this. They can neither be the note nor link to it.
    cutoff: OnceLock<SystemTime>,
    /// When to abandon a search that the export can do without.
    deadline: Option<Instant>,
    // Each is read at most once, however many sessions a batch has.
    listing: OnceLock<listing::Listing>,
    moved_notes: OnceLock<listing::MovedNotes>,
}

impl Vault {
    pub fn new(settings: &Settings) -> Self {
        Self::at(settings.vault.clone(), settings.sessions_folder())
    }

    /// The same vault, without the listings and the limits of this run so far.
    pub fn reopened(&self) -> Self {
        Self::at(self.root.clone(), self.folder.clone())
    }

    pub fn at(root: PathBuf, folder: PathBuf) -> Self {
        Self {
            root,
            folder,
            cutoff: OnceLock::new(),
            deadline: None,
            listing: OnceLock::new(),
            moved_notes: OnceLock::new(),
        }
    }

    /// Makes searches skip the files that were last changed before `time`.
    pub fn ignore_files_before(&self, time: SystemTime) {
        if let Some(cutoff) = time.min(SystemTime::now()).checked_sub(CLOCK_SLACK) {
            let _ = self.cutoff.set(cutoff);
        }
    }

    pub fn stop_searching_at(&mut self, deadline: Instant) {
        self.deadline = Some(deadline);
    }

    /// A path as Obsidian spells it: from the vault's root, with forward slashes.
    pub fn relative(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.root).unwrap_or(path);
        inside.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }

    /// The reverse of [`Self::relative`]. A stored path cannot lead out of the vault.
    pub fn resolve(&self, relative: &str) -> Option<PathBuf> {
        let is_inside =
            Path::new(relative).components().all(|part| matches!(part, Component::Normal(_)));
        is_inside.then(|| relative.split('/').fold(self.root.clone(), |path, part| path.join(part)))
    }

    /// A project's folder. One that differs only in case or normal form is reused.
    pub fn project_folder(&self, project: &str) -> PathBuf {
        let wanted = name::folder(project);
        let exact = self.folder.join(&wanted);
        if exact.is_dir() {
            return exact;
        }
        let wanted = folded(&wanted);
        let mut entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        entries
            .find(|entry| folded(&entry.file_name().to_string_lossy()) == wanted)
            .map_or(exact, |entry| entry.path())
    }

    pub fn project_folders(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let is_a_project = |name: &str| {
            !name.starts_with('.') && ![attachments::FOLDER, fingerprints::FOLDER].contains(&name)
        };
        entries
            .map(|entry| entry.path())
            .filter(move |path| is_a_project(&file_name(path)) && path.is_dir())
    }

    pub fn is_in_project_folder(&self, path: &Path) -> bool {
        path.parent().and_then(Path::parent) == Some(&self.folder)
    }

    /// Every Markdown file that Obsidian shows, conflict copies included. No symlink is followed.
    pub fn markdown_files(&self) -> impl Iterator<Item = PathBuf> {
        self.files(&["md"])
    }

    fn files(&self, extensions: &'static [&str]) -> impl Iterator<Item = PathBuf> {
        self.roots().flat_map(|root| files_below(root, extensions, &[]))
    }

    /// The sessions folder may itself be a link, which a walk of the vault would pass over.
    fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.root].into_iter().chain(self.folder.is_symlink().then_some(&self.folder))
    }

    fn is_out_of_time(&self, files_searched: usize) -> bool {
        files_searched >= ALWAYS_SEARCHED && self.deadline.is_some_and(|at| Instant::now() > at)
    }

    fn is_recent(&self, path: &Path) -> bool {
        let is_after = |cutoff: &_| files::modified(path).is_none_or(|time| time >= *cutoff);
        self.cutoff.get().is_none_or(is_after)
    }
}

fn files_below<'a>(
    root: &Path,
    extensions: &'static [&str],
    skipped_folders: &'a [PathBuf],
) -> impl Iterator<Item = PathBuf> + use<'a> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_skipped =
            entry.file_type().is_dir() && skipped_folders.iter().any(|f| f == entry.path());
        entry.depth() == 0 || (is_visible(entry.path()) && !is_skipped)
    };
    let entries = WalkDir::new(root).into_iter().filter_entry(is_wanted).flatten();
    let files =
        entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.filter(move |path| {
        path.extension().is_some_and(|found| extensions.iter().any(|wanted| found == *wanted))
    })
}

/// Whether Obsidian shows a file or folder of this name.
fn is_visible(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    !name.as_encoded_bytes().starts_with(b".") && name != "node_modules"
}

pub fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}
