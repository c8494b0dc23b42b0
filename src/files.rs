//! Helpers for reading and writing files. Reads do not hang on a special file such as a FIFO, and
//! writes through a [`Draft`] (a temporary file that is renamed to its target) never leave half a
//! file behind.
//!
//! A private file or folder is one that, on Unix, only the current user can access.

use std::borrow::Cow;
use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

/// The start of a draft's file name. The dot hides the file from Obsidian and from sync tools.
pub const DRAFT_PREFIX: &str = ".sessnote-";
pub const DRAFT_SUFFIX: &str = ".tmp";

/// Whether to follow a path that is itself a symbolic link, or to fail on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symlinks {
    Follow,
    Refuse,
}

/// A file's length and modification time, which tell whether it has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stamp {
    pub len: u64,
    /// The modification time, in nanoseconds since the Unix epoch.
    nanos: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        let since_epoch = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
        Some(Self { len: metadata.len(), nanos: u64::try_from(since_epoch.as_nanos()).ok()? })
    }

    pub fn modified(self) -> SystemTime {
        UNIX_EPOCH + Duration::from_nanos(self.nanos)
    }
}

/// Opens a regular file for reading, and returns it with its length in bytes. A FIFO or a device
/// gives an error at once, and does not block.
pub fn open(path: &Path, symlinks: Symlinks) -> io::Result<(File, u64)> {
    let file = open_without_waiting(path, symlinks)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok((file, metadata.len()))
}

#[cfg(unix)]
fn open_without_waiting(path: &Path, symlinks: Symlinks) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let mut flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
    flags.set(OFlags::NOFOLLOW, symlinks == Symlinks::Refuse);
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

#[cfg(not(unix))]
fn open_without_waiting(path: &Path, symlinks: Symlinks) -> io::Result<File> {
    if symlinks == Symlinks::Refuse && path.is_symlink() {
        return Err(io::Error::other("it is a symbolic link"));
    }
    File::open(path)
}

/// Reads a whole regular file. Fails if it is longer than `limit` bytes.
pub fn read(path: &Path, symlinks: Symlinks, limit: u64) -> io::Result<Vec<u8>> {
    let (file, len) = open_within_limit(path, symlinks, limit)?;
    read_next(file, len)
}

/// Works like [`read`], but returns a slice of `buffer`. Reusing one buffer for thousands of files
/// is faster than allocating one for each.
pub fn read_into<'b>(
    buffer: &'b mut Vec<u8>,
    path: &Path,
    symlinks: Symlinks,
    limit: u64,
) -> io::Result<&'b [u8]> {
    let (file, len) = open_within_limit(path, symlinks, limit)?;
    let len = usize::try_from(len).map_err(io::Error::other)?;
    buffer.resize(len.max(buffer.len()), 0);
    let count = fill(file, &mut buffer[..len])?;
    Ok(&buffer[..count])
}

fn open_within_limit(path: &Path, symlinks: Symlinks, limit: u64) -> io::Result<(File, u64)> {
    let (file, len) = open(path, symlinks)?;
    if len > limit {
        return Err(io::Error::other(format!("it is larger than {} MB", limit >> 20)));
    }
    Ok((file, len))
}

/// Reads at most the first `max_len` bytes of a regular file.
pub fn read_start(path: &Path, symlinks: Symlinks, max_len: u64) -> io::Result<Vec<u8>> {
    let (file, len) = open(path, symlinks)?;
    read_next(file, len.min(max_len))
}

/// Reads `len` bytes from the file's current position, or fewer if the file ends sooner.
pub fn read_next(file: File, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; usize::try_from(len).map_err(io::Error::other)?];
    let count = fill(file, &mut bytes)?;
    bytes.truncate(count);
    Ok(bytes)
}

/// Reads until the buffer is full or the input ends, and returns the number of bytes read. That
/// usually takes one system call, whereas `read_to_end` starts with 8 KB and makes ever larger
/// reads.
pub fn fill(mut input: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Decodes bytes as UTF-8, or as UTF-16 if a byte-order mark says so, as in files that PowerShell
/// or Notepad saved. Invalid bytes become U+FFFD.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Works like [`decode_lossy`], but fails on invalid bytes. It is for a file that will be written
/// back, where replacing them would lose data.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
    }
}

/// Reads a settings file of up to 16 MB as text. Returns `None` if the file does not exist.
pub fn read_settings(path: &Path) -> io::Result<Option<String>> {
    let text = match read(path, Symlinks::Follow, 16 << 20) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => decode(&bytes?)?,
    };
    if text.contains('\0') {
        return Err(io::Error::other("it has NUL bytes, as UTF-16 does; save it as UTF-8"));
    }
    Ok(Some(text))
}

/// Returns the entries of a folder, in no order. A folder that cannot be read has none.
pub fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Returns the paths of a folder's [entries].
pub fn list(folder: &Path) -> Vec<PathBuf> {
    entries(folder).map(|entry| entry.path()).collect()
}

/// Returns a file's modification time, or `None` if that cannot be read.
pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// Sets a file's modification time, where the file system allows that.
pub fn set_modified(path: &Path, time: SystemTime) {
    if let Ok(file) = File::options().write(true).open(path) {
        let _ = file.set_modified(time);
    }
}

/// Returns how long ago a file was last changed, or `None` if that time is unreadable or in the
/// future.
pub fn age(path: &Path) -> Option<Duration> {
    modified(path)?.elapsed().ok()
}

/// Returns a time that is no later than the modification time of any file that changes from now on.
/// It is slightly before the present, because file times come from a coarser clock than
/// `SystemTime::now`.
pub fn now_for_file_times() -> SystemTime {
    SystemTime::now() - Duration::from_millis(20)
}

/// Returns an error's message without the ` at path …` that the `tempfile` crate appends. That path
/// may have a random name, or reveal a session's title.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" at path ").next().unwrap_or_default().to_owned()
}

/// Says why a write failed, and what the user can do about it.
pub fn cause_and_remedy(error: &io::Error) -> String {
    format!("{}; {}", cause(error), remedy(error))
}

/// Returns advice for the user on how to fix a failed write.
pub fn remedy(error: &io::Error) -> &'static str {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    const USER_MAPPED_FILE: i32 = 1224;
    let windows_code = if cfg!(windows) { error.raw_os_error() } else { None };
    match windows_code {
        Some(SHARING_VIOLATION | LOCK_VIOLATION | USER_MAPPED_FILE) => {
            "another program holds the file open; close it there"
        }
        // Windows gives this answer for a rename over an open file too.
        Some(ACCESS_DENIED) => {
            "another program holds the file open, or it is read-only; close it there, or check \
             its permissions"
        }
        _ => "free some space or check its permissions",
    }
}

/// A temporary file that holds the new content for a target file, and is then renamed to it.
/// Dropping a draft removes its file.
pub struct Draft {
    path: TempPath,
    /// The open file, or `None` if the draft was made from a finished file with `Draft::from`.
    file: Option<File>,
}

impl Draft {
    /// Writes a draft in the folder of `target`, and syncs it to disk. If `target` is an existing
    /// file, the draft gets its permissions. `label` goes into the draft's file name, as `settings`
    /// does in `.sessnote-settings-<random>.tmp`.
    pub fn write(target: &Path, label: &str, content: &[u8]) -> io::Result<Self> {
        let draft = Self::write_unsynced(target, label, content)?;
        draft.sync()?;
        Ok(draft)
    }

    /// Works like [`Self::write`], but does not sync. It is for a file that can be rebuilt if a
    /// power cut damages it.
    pub fn write_unsynced(target: &Path, label: &str, content: &[u8]) -> io::Result<Self> {
        // `File::create_new` gives the file the usual permissions, whereas `tempfile` would set
        // 0600.
        let mut file = temporary_beside(target, label, |path| File::create_new(path))?;
        if let Some(permissions) = permissions_of(target) {
            // Some network and FAT mounts have no modes to set.
            let _ = file.as_file().set_permissions(permissions);
        }
        file.as_file_mut().write_all(content)?;
        Ok(Self::of(file))
    }

    /// Works like [`Self::write_unsynced`], but makes a private file.
    pub fn write_private(target: &Path, label: &str, content: &[u8]) -> io::Result<Self> {
        let mut file = temporary_beside(target, label, |path| {
            open_private(path, OpenOptions::new().write(true).create_new(true))
        })?;
        file.as_file_mut().write_all(content)?;
        Ok(Self::of(file))
    }

    fn of(file: NamedTempFile) -> Self {
        let (file, path) = file.into_parts();
        Self { path, file: Some(file) }
    }

    pub fn sync(&self) -> io::Result<()> {
        match &self.file {
            Some(file) => file.sync_all(),
            None => Ok(()),
        }
    }

    /// Renames the draft to `target`, and overwrites any file that is there.
    pub fn replace(self, target: &Path) -> io::Result<()> {
        let mut path = self.close();
        rename(&path, target)?;
        path.disable_cleanup(true);
        Ok(())
    }

    /// Renames the draft to `target`. Fails with `AlreadyExists` if `target` exists.
    pub fn create(self, target: &Path) -> io::Result<()> {
        match self.close().persist_noclobber(target) {
            Ok(()) => Ok(()),
            Err(failed) if target.symlink_metadata().is_ok() => Err(failed.error),
            // `persist_noclobber` needs a rename that refuses to overwrite, or hard links, and some
            // file systems have neither. The target does not exist, so a plain rename is used.
            Err(failed) => Self::from(failed.path).replace(target),
        }
    }

    /// Closes the open file, and returns its path. Dropping that path still removes the file.
    fn close(self) -> TempPath {
        self.path
    }
}

impl From<TempPath> for Draft {
    /// Takes a temporary file that is already complete and synced.
    fn from(path: TempPath) -> Self {
        Self { path, file: None }
    }
}

/// Tells whether a file's name is that of a draft, the temporary file of a write.
pub fn is_draft_name(name: &str) -> bool {
    name.starts_with(DRAFT_PREFIX) && name.ends_with(DRAFT_SUFFIX)
}

/// Picks an unused name for a draft in the folder of `target`, and calls `create` to make the file.
fn temporary_beside(
    target: &Path,
    label: &str,
    create: fn(&Path) -> io::Result<File>,
) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    let prefix = format!("{DRAFT_PREFIX}{label}-");
    tempfile::Builder::new().prefix(&prefix).suffix(DRAFT_SUFFIX).make_in(folder, create)
}

/// Returns the permissions of a regular file, or `None` for anything else, such as a symbolic link.
fn permissions_of(path: &Path) -> Option<Permissions> {
    let metadata = path.symlink_metadata().ok()?;
    if metadata.is_file() { Some(metadata.permissions()) } else { None }
}

/// Renames a file, and overwrites any file at `to`. On Windows this retries, since a virus scanner
/// or a sync client may hold the file for a moment.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let retries = if cfg!(windows) { 5 } else { 0 };
    for attempt in 0..retries {
        if fs::rename(from, to).is_ok() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(10 << attempt));
    }
    fs::rename(from, to)
}

/// Syncs the folder that holds `path`, so that a new or renamed file's name survives a power cut.
/// Errors are ignored, since not every system can sync a folder.
pub fn sync_name(path: &Path) {
    if let Some(folder) = path.parent()
        && let Ok(folder) = File::open(folder)
    {
        let _ = folder.sync_all();
    }
}

/// Replaces a settings file atomically, and creates its folder if need be. If `path` is a symbolic
/// link, the link stays and the file that it points to is replaced.
pub fn write_settings(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let target = if let Ok(real) = fs::canonicalize(path) {
        real
    } else if let Ok(dangling) = fs::read_link(path) {
        folder.join(dangling)
    } else {
        path.to_owned()
    };
    Draft::write(&target, "settings", content)?.replace(&target)
}

/// Opens a file with `options`. A missing file and any missing folders are created as private.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}

/// Overwrites a file in place, without a draft. A missing file is created as private.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    open_private(path, OpenOptions::new().write(true).truncate(true))?.write_all(content)
}

/// Sets a file's modification time. A missing file is created as private.
pub fn touch_private(path: &Path, time: SystemTime) -> io::Result<()> {
    open_private(path, OpenOptions::new().write(true))?.set_modified(time)
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folders = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path)
}

/// Resolves the symbolic links in the longest leading part of `path` that exists, and appends the
/// rest unchanged.
pub fn real_path(path: &Path) -> PathBuf {
    for start in path.ancestors() {
        if let Ok(real_start) = fs::canonicalize(start)
            && let Ok(rest) = path.strip_prefix(start)
        {
            return real_start.join(rest);
        }
    }
    path.to_owned()
}
