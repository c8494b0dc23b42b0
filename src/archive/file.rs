//! One kept file: a hard link, a copy or a compressed copy. Each appears whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tempfile::TempPath;

use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX, Draft, Symlinks};
use crate::source::zstd::Frames;

const COMPRESSED: &str = "zst";
const LARGEST: u64 = 2 << 30;

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == COMPRESSED)
}

/// A log is a file that its agent only adds lines to.
pub fn is_plain_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// The path that a file has while it is not compressed.
pub fn plain_path(path: &Path) -> PathBuf {
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

pub fn plain_name(path: &Path) -> Option<&OsStr> {
    if is_compressed(path) { path.file_stem() } else { path.file_name() }
}

/// Whether a file has a second hard link, which means that the agent still has it.
pub fn is_shared(path: &Path) -> bool {
    #[cfg(unix)]
    let links = fs::metadata(path).map(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata));
    #[cfg(windows)]
    let links =
        fs::File::open(path).and_then(winapi_util::file::information).map(|i| i.number_of_links());
    !links.is_ok_and(|links| links == 1)
}

/// A file's bytes, decompressed.
pub fn content(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = files::read(path, Symlinks::Follow, LARGEST)?;
    if is_compressed(path) { decompress(&bytes) } else { Ok(bytes) }
}

fn decompress(compressed: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    if Frames::new(compressed).take(LARGEST).read_to_end(&mut content)? as u64 == LARGEST {
        return Err(io::Error::other(format!("it is larger than {} MB", LARGEST >> 20)));
    }
    Ok(content)
}

/// Replaces a file with `<name>.zst`, once that is known to give the same bytes back.
pub fn compress(path: &Path) -> io::Result<()> {
    let content = content(path)?;
    let compressed = compress_to_vec(&content[..], CompressionLevel::Fastest);
    if decompress(&compressed)? != content {
        return Err(io::Error::other("it does not read back the same"));
    }
    let target = path.with_added_extension(COMPRESSED);
    draft(&target, &compressed[..], path.metadata()?.modified()?)?.replace(&target)?;
    // The new name must survive a power cut before the old one goes.
    files::sync_name(&target);
    fs::remove_file(path)
}

/// Puts a hard link to `original` at `target`. Fails across file systems, and on some of them.
pub fn link(original: &Path, target: &Path) -> io::Result<()> {
    let name = draft_name(target)?;
    // A link to a symbolic link would keep nothing.
    fs::hard_link(fs::canonicalize(original)?, &name)?;
    Draft::from(name).replace(target)
}

pub fn copy(original: &Path, target: &Path) -> io::Result<()> {
    let (file, _) = files::open(original, Symlinks::Follow)?;
    draft(target, &file, file.metadata()?.modified()?)?.replace(target)
}

/// Like [`Draft::write`], but readable by the owner alone and with a given modification time.
pub fn draft(target: &Path, mut content: impl Read, modified: SystemTime) -> io::Result<Draft> {
    let name = draft_name(target)?;
    let mut file = files::open_private(&name, OpenOptions::new().write(true).create_new(true))?;
    io::copy(&mut content, &mut file)?;
    file.set_modified(modified)?;
    file.sync_all()?;
    Ok(name.into())
}

/// Always the same name, so that what a killed process left is cleared by the next.
fn draft_name(target: &Path) -> io::Result<TempPath> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let draft = target.with_file_name(format!("{DRAFT_PREFIX}{name}{DRAFT_SUFFIX}"));
    files::create_private_folder(target.parent().unwrap_or(target))?;
    let _ = fs::remove_file(&draft);
    TempPath::try_from_path(draft)
}

/// Appends to a file that is not shared with the agent. A failure restores its old length.
pub fn append(path: &Path, mut more: impl Read) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let len = io::Seek::seek(&mut file, io::SeekFrom::End(0))?;
    let appended = io::copy(&mut more, &mut file).and_then(|_| file.flush());
    appended.inspect_err(|_| _ = file.set_len(len))
}

/// Moves a file into the folder of `neighbour`, and returns its new path.
pub fn move_beside(path: &Path, neighbour: &Path) -> io::Result<PathBuf> {
    let target = neighbour.with_file_name(path.file_name().unwrap_or_default());
    if target != path {
        files::create_private_folder(target.parent().unwrap_or(&target))?;
        files::rename(path, &target)?;
        // This stops at the first folder that is not empty.
        let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
    }
    Ok(target)
}
