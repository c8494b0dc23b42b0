//! Makes and reads one file of the archive: a hard link, a copy or a compressed copy. A new file
//! appears whole or not at all.
//!
//! A file is "shared" while it is a hard link to the agent's own file. A "draft" is a temporary
//! file that is renamed to its target once it is complete.

use std::fs::{self, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tempfile::TempPath;
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, DRAFT_PREFIX, DRAFT_SUFFIX, Draft, Symlinks};
use crate::source::zstd::{self, Frames};

const COMPRESSED_EXTENSION: &str = "zst";
const MAX_FILE_BYTES: u64 = 2 << 30;

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == COMPRESSED_EXTENSION)
}

/// Tells whether a file is an uncompressed log, that is, a `.jsonl` file.
pub fn is_plain_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// Returns the path that a file has while it is not compressed.
pub fn plain_path(path: &Path) -> PathBuf {
    if is_compressed(path) { path.with_extension("") } else { path.to_owned() }
}

pub fn compressed_path(path: &Path) -> PathBuf {
    plain_path(path).with_added_extension(COMPRESSED_EXTENSION)
}

/// Tells whether a file has a second hard link, which means that the agent still has it. A file
/// whose metadata cannot be read counts as shared, because callers leave a shared file unchanged.
pub fn is_shared(path: &Path) -> bool {
    !matches!(number_of_links(path), Ok(1))
}

#[cfg(unix)]
fn number_of_links(path: &Path) -> io::Result<u64> {
    use std::os::unix::fs::MetadataExt;
    Ok(fs::metadata(path)?.nlink())
}

#[cfg(windows)]
fn number_of_links(path: &Path) -> io::Result<u64> {
    Ok(winapi_util::file::information(fs::File::open(path)?)?.number_of_links())
}

/// Returns the length in bytes of the archive's file `kept`, if it is a hard link to `original`.
pub fn length_if_linked(original: &Path, kept: &Path) -> Option<u64> {
    if !same_file::is_same_file(original, kept).ok()? {
        return None;
    }
    Some(kept.metadata().ok()?.len())
}

/// Hashes a file's bytes as they are on disk, without decompressing them.
pub fn checksum(path: &Path) -> io::Result<u64> {
    Ok(xxh3_64(&files::read(path, Symlinks::Follow, MAX_FILE_BYTES)?))
}

/// Tells whether a file is compressed but lacks zstd's own content checksum, as the files that
/// sessnote 0.2 wrote do.
pub fn lacks_checksum(path: &Path) -> bool {
    // The flag for the checksum lies within the first 8 bytes.
    let head = files::read_start(path, Symlinks::Follow, 8).unwrap_or_default();
    is_compressed(path) && !zstd::has_checksum(&head)
}

/// Returns a file's bytes, decompressed.
pub fn content(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = files::read(path, Symlinks::Follow, MAX_FILE_BYTES)?;
    if is_compressed(path) { decompress(&bytes) } else { Ok(bytes) }
}

fn decompress(compressed: &[u8]) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    Frames::new(compressed).take(MAX_FILE_BYTES + 1).read_to_end(&mut content)?;
    if content.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MB", MAX_FILE_BYTES >> 20)));
    }
    Ok(content)
}

/// Replaces a file with `<name>.zst`, after checking that the compressed bytes decompress to the
/// file's content. A file that is already compressed is compressed again under the same name.
pub fn compress(path: &Path) -> io::Result<()> {
    let content = content(path)?;
    let compressed = compress_to_vec(&content[..], CompressionLevel::Fastest);
    if decompress(&compressed)? != content {
        return Err(io::Error::other("it does not read back the same"));
    }
    let target = compressed_path(path);
    write_draft(&target, &compressed[..], path.metadata()?.modified()?)?.replace(&target)?;
    if target != path {
        // The new file's directory entry is synced before the old file is removed, so that a power
        // cut cannot lose both.
        files::sync_name(&target);
        fs::remove_file(path)?;
    }
    Ok(())
}

/// Puts a hard link to `original` at `target`. Fails if the two are on different file systems, or
/// if the file system has no hard links.
pub fn link(original: &Path, target: &Path) -> io::Result<()> {
    let name = clear_draft_path(target)?;
    if original.is_symlink() {
        // The symbolic link is resolved first, since a hard link to the symbolic link itself would
        // preserve no content.
        fs::hard_link(fs::canonicalize(original)?, &name)?;
    } else {
        fs::hard_link(original, &name)?;
    }
    Draft::from(name).replace(target)
}

pub fn copy(original: &Path, target: &Path) -> io::Result<()> {
    let (file, _) = files::open(original, Symlinks::Follow)?;
    write_draft(target, &file, file.metadata()?.modified()?)?.replace(target)
}

/// Replaces a file with a copy of its first `len` bytes. The copy is not shared, so the agent's
/// later writes do not change it.
pub fn detach(path: &Path, len: u64) -> io::Result<()> {
    let (file, _) = files::open(path, Symlinks::Follow)?;
    let modified = file.metadata()?.modified()?;
    write_draft(path, file.take(len), modified)?.replace(path)
}

/// Writes a draft for `target` with this modification time, and syncs it to disk. Only the file's
/// owner can read it.
pub fn write_draft(
    target: &Path,
    mut content: impl Read,
    modified: SystemTime,
) -> io::Result<Draft> {
    let name = clear_draft_path(target)?;
    let mut file = files::open_private(&name, OpenOptions::new().write(true).create_new(true))?;
    io::copy(&mut content, &mut file)?;
    file.set_modified(modified)?;
    file.sync_all()?;
    Ok(name.into())
}

/// Returns the path for the draft of `target`, after creating its folder and deleting any file at
/// that path. A target always gets the same draft path, so a draft that a killed process left is
/// cleaned up here.
fn clear_draft_path(target: &Path) -> io::Result<TempPath> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    let draft = target.with_file_name(format!("{DRAFT_PREFIX}{name}{DRAFT_SUFFIX}"));
    files::create_private_folder(target.parent().unwrap_or(target))?;
    let _ = fs::remove_file(&draft);
    TempPath::try_from_path(draft)
}

/// Appends to a file, which must not be shared with the agent. If the write fails, this tries to
/// restore the file's old length.
pub fn append(path: &Path, mut more: impl Read) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    let old_len = file.seek(SeekFrom::End(0))?;
    if let Err(error) = io::copy(&mut more, &mut file) {
        let _ = file.set_len(old_len);
        return Err(error);
    }
    Ok(())
}

/// Moves a file into the folder of `neighbour`, and returns its new path. A file of the same name
/// there is overwritten. Folders that the move leaves empty are removed.
pub fn move_beside(path: &Path, neighbour: &Path) -> io::Result<PathBuf> {
    let target = neighbour.with_file_name(path.file_name().unwrap_or_default());
    if target == path {
        return Ok(target);
    }
    files::create_private_folder(target.parent().unwrap_or(&target))?;
    files::rename(path, &target)?;
    for folder in path.ancestors().skip(1) {
        // `remove_dir` fails on a folder that is not empty, which ends the loop.
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(target)
}
