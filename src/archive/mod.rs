//! Keeps transcripts for longer than their agents do. They are not redacted.
//!
//! A session lies in `<agent>/<session id>/`, which is laid out like the agent's own folder, so the
//! agent's [`Source`] reads it as it reads the original. A kept file is a hard link to the original
//! where possible, and is compressed once the original has gone.

mod catalog;
mod file;
mod grow;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Error, Result, anyhow, bail};
use foldhash::HashSet;
use walkdir::WalkDir;

pub use self::catalog::{Kept, Size};
use crate::config::Settings;
use crate::files;
use crate::session::SessionId;
use crate::source::Source;
use crate::store::IdList;
use crate::store::Lock;

/// Short, because a hook may be the one that waits.
const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Archive<'a> {
    settings: &'a Settings,
    root: &'a Path,
    /// The sessions that the user has taken out.
    removed: IdList,
    ids: OnceLock<Vec<(&'static dyn Source, HashSet<SessionId>)>>,
    place: OnceLock<Place>,
}

/// Where the archive lies once symbolic links are followed. A run works that out once.
struct Place {
    real_root: PathBuf,
    /// The name of a folder that holds it, and must not.
    inside: Option<&'static str>,
}

impl<'a> Archive<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        let removed = IdList::new(settings.dirs.data.join("removed-from-archive"));
        Self {
            settings,
            root: &settings.archive_dir,
            removed,
            ids: OnceLock::new(),
            place: OnceLock::new(),
        }
    }

    /// Fails if the archive would be synced with the vault, or deleted with the state folder.
    pub fn check_place(&self) -> Result<()> {
        match self.place().inside {
            None => Ok(()),
            Some(name) => bail!(
                "the archive {} must not be inside the {name}; set `archive_dir` to another folder",
                self.root.display()
            ),
        }
    }

    fn place(&self) -> &Place {
        self.place.get_or_init(|| {
            let Settings { vault, dirs, .. } = self.settings;
            let real_root = files::real_path(self.root);
            let inside = [(vault, "vault"), (&dirs.state, "state folder")]
                .into_iter()
                .find(|(folder, _)| real_root.starts_with(files::real_path(folder)));
            Place { real_root, inside: inside.map(|(_, name)| name) }
        })
    }

    /// Brings the archive up to date with the session whose transcript is at `transcript`.
    pub fn keep(&self, source: &dyn Source, id: &SessionId, transcript: &Path) -> Result<()> {
        self.check_place()?;
        if files::real_path(transcript).starts_with(&self.place().real_root) {
            return Ok(());
        }
        let folder = self.folder_of(source, id);
        let _lock = lock(&folder)?;
        let mut unmatched = files_in(&folder);
        let keep_file = |original: &PathBuf| {
            let place = folder.join(place_of(original, source, id, transcript));
            let kept = take_counterpart(&mut unmatched, &place);
            let kept = kept.map(|kept| file::move_beside(&kept, &place)).transpose()?;
            grow::keep(original, kept.as_deref(), &place)
        };
        let originals = source.files(transcript);
        let kept = originals.iter().filter(|file| file.is_file()).try_for_each(keep_file);
        kept.map_err(|error| self.failure("keep the transcript", &error))
    }

    /// Compresses a session's files once the agent has deleted its own.
    pub fn compress(&self, kept: &mut Kept) -> Result<()> {
        if !file::is_plain_log(&kept.found.path) || file::is_shared(&kept.found.path) {
            return Ok(());
        }
        // Another process is compressing it too, or is adding to it because the session was
        // resumed.
        let Ok(_lock) = lock(&kept.folder) else { return Ok(()) };
        let mut plain = files_in(&kept.folder);
        plain.retain(|path| file::is_plain_log(path) && !file::is_shared(path));
        // The transcript comes last, since it tells the next run that all is done.
        plain.sort_by_key(|path| *path == kept.found.path);
        let compressed = plain.iter().try_for_each(|path| file::compress(path));
        compressed.map_err(|error| self.failure("compress a transcript", &error))?;
        if let Some(now) = self.get(kept.source, &kept.id) {
            *kept = now;
        }
        Ok(())
    }

    /// Copies a session back to its agent's folder, and returns its transcript's path there.
    /// A file that is already there stays.
    pub fn restore(&self, kept: &Kept) -> Result<PathBuf> {
        let _lock = lock(&kept.folder)?;
        // The transcript comes last, so that a session is never there in part.
        for path in kept.source.files(&kept.found.path).iter().rev().filter(|path| path.is_file()) {
            let target = self.original_of(kept, path);
            // With a new time, or the agent's next cleanup would delete it again.
            let put_back = || {
                file::draft(&target, &file::content(path)?[..], SystemTime::now())?.create(&target)
            };
            if target.symlink_metadata().is_err() {
                put_back().map_err(|error| {
                    let (from, to, cause) =
                        (path.display(), target.display(), files::cause(&error));
                    anyhow!("cannot restore {from} to {to}: {cause}")
                })?;
            }
        }
        Ok(self.original_of(kept, &kept.found.path))
    }

    /// Deletes a session for the user, and remembers that.
    pub fn remove(&self, kept: &Kept) -> Result<()> {
        let _ = self.removed.insert(&kept.id);
        delete(&kept.folder)
    }

    /// Deletes a session if the archive has nothing of it but hard links, which loses nothing.
    pub fn unlink(&self, source: &dyn Source, id: &SessionId) -> Result<()> {
        let folder = self.folder_of(source, id);
        let kept = files_in(&folder);
        let is_linked = !kept.is_empty() && kept.iter().all(|path| file::is_shared(path));
        if is_linked { delete(&folder) } else { Ok(()) }
    }

    pub fn was_removed(&self, source: &dyn Source, id: &SessionId) -> bool {
        self.removed.contains(id) && !self.folder_of(source, id).exists()
    }

    fn folder_of(&self, source: &dyn Source, id: &SessionId) -> PathBuf {
        self.root.join(source.agent().key).join(id.as_str())
    }

    /// The path in the agent's folder that a kept file stands for.
    fn original_of(&self, kept: &Kept, path: &Path) -> PathBuf {
        let home = self.settings.home_of(kept.source.agent());
        file::plain_path(&home.join(path.strip_prefix(&kept.folder).unwrap_or(path)))
    }

    fn failure(&self, action: &str, error: &io::Error) -> Error {
        let (root, fault) = (self.root.display(), files::cause_and_remedy(error));
        anyhow!("cannot {action} in the archive {root}: {fault}")
    }
}

/// Where one of a session's files belongs within its agent's folder.
fn place_of(file: &Path, source: &dyn Source, id: &SessionId, transcript: &Path) -> PathBuf {
    let beside = transcript.parent().and_then(|folder| file.strip_prefix(folder).ok());
    file::plain_path(&match beside.filter(|_| file != transcript) {
        Some(beside) => source.usual_place(transcript, id).with_file_name(beside),
        None => source.usual_place(file, id),
    })
}

/// The kept file that belongs at `place`. An agent may move a session's files, but their names stay.
fn take_counterpart(kept: &mut Vec<PathBuf>, place: &Path) -> Option<PathBuf> {
    let has_name = |path: &PathBuf| file::plain_name(path) == place.file_name();
    let in_place = kept.iter().position(|path| has_name(path) && path.parent() == place.parent());
    Some(kept.remove(in_place.or_else(|| kept.iter().position(has_name))?))
}

fn delete(folder: &Path) -> Result<()> {
    let _lock = lock(folder)?;
    fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))
}

/// Separate from an export's lock, which is per vault, because two vaults can share an archive.
fn lock(folder: &Path) -> Result<Lock> {
    Lock::acquire(folder.with_added_extension("lock"), LOCK_TIMEOUT)
        .map_err(|_| anyhow!("another sessnote is archiving this session; try again"))
}

/// Sorted, so that a plain file comes before a compressed one that a kill left beside it.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}
