//! Updates a file in the archive (the "kept" file) from the agent's file (the "original"), without
//! losing a line of a log (a `.jsonl` file). The table is for logs; any other file is simply
//! replaced. `place` is always the path that the kept file has when it is not compressed.
//!
//! | The original | The kept file |
//! | --- | --- |
//! | Is the same file, by a hard link | Is up to date |
//! | Has grown | Is linked again, or else has the new bytes appended |
//! | Has lost lines, as when the agent drops old turns | Keeps those lines, and gains new lines |
//! | Has been rewritten | Is saved as `<name>.<hash>.old`, then replaced by the original |

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::file;
use crate::files::{self, Symlinks};

/// To tell whether the original starts with the kept file, only this many bytes at each end of the
/// kept file are compared. The cost is then the same for a file of any size.
const SAMPLE_BYTES: u64 = 64 << 10;

/// What becomes of the lines that the archive has and the original has lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LostLines {
    /// The lines stay in the kept file.
    Keep,
    /// The user removed the lines on purpose. The kept file is saved as `<name>.<hash>.old`, from
    /// which no note is ever made, and is replaced by the original.
    SetAside,
}

/// Brings the archive's file up to date with `original`. `kept` is the current path of the
/// archive's file, or `None` if there is no such file yet.
pub fn update(
    original: &Path,
    kept: Option<&Path>,
    place: &Path,
    lost_lines: LostLines,
) -> io::Result<()> {
    let Some(kept) = kept else { return replace(original, None, place) };
    if same_file::is_same_file(original, kept)? {
        return Ok(());
    }
    if file::is_plain_log(original) && file::is_plain_log(kept) && starts_with(original, kept)? {
        return file::link(original, kept).or_else(|_| copy_the_rest(original, kept));
    }
    let old = file::content(kept)?;
    let new = file::content(original)?;
    if new.starts_with(&old) || !file::is_plain_log(place) {
        return replace(original, Some(kept), place);
    }
    let known: HashSet<_> = whole_lines(&old).collect();
    let added: Vec<_> = whole_lines(&new).filter(|line| !known.contains(line)).collect();
    // The original does not start with the kept file. It counts as rewritten if it has new lines
    // and also has at least as many lines as the kept file.
    let is_rewritten = !added.is_empty() && whole_lines(&new).count() >= whole_lines(&old).count();
    if is_rewritten || lost_lines == LostLines::SetAside {
        let aside = place.with_added_extension(format!("{:08x}.old", xxh3_64(&old) >> 32));
        file::write_draft(&aside, &old[..], SystemTime::now())?.replace(&aside)?;
        return replace(original, Some(kept), place);
    }
    if added.is_empty() {
        return Ok(());
    }
    add_lines(kept, &old, &added, place)
}

/// Returns the lines that end in a line break. The agent may still be writing a last line that has
/// no line break.
fn whole_lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"))
}

/// Appends lines to the kept file, whose content is `old`.
fn add_lines(kept: &Path, old: &[u8], lines: &[&[u8]], place: &Path) -> io::Result<()> {
    let mut added = lines.concat();
    if !old.ends_with(b"\n") {
        added.insert(0, b'\n');
    }
    if kept == place && !file::is_shared(kept) {
        return file::append(kept, &added[..]);
    }
    file::write_draft(place, old.chain(&added[..]), SystemTime::now())?.replace(place)?;
    remove_superseded(Some(kept), place)
}

/// Puts a hard link to the original, or else a copy, into the archive, replacing any kept file.
fn replace(original: &Path, kept: Option<&Path>, place: &Path) -> io::Result<()> {
    let target =
        if file::is_compressed(original) { file::compressed_path(place) } else { place.to_owned() };
    file::link(original, &target).or_else(|_| file::copy(original, &target))?;
    remove_superseded(kept, &target)
}

/// Removes the kept file if its replacement `target` has another name, as when `a.jsonl` replaces
/// `a.jsonl.zst`.
fn remove_superseded(kept: Option<&Path>, target: &Path) -> io::Result<()> {
    match kept {
        Some(kept) if kept != target => fs::remove_file(kept),
        _ => Ok(()),
    }
}

/// Appends to the kept file the bytes that the original has beyond the kept file's length.
fn copy_the_rest(original: &Path, kept: &Path) -> io::Result<()> {
    // The kept file may be a hard link to another of the agent's files. Appending would change that
    // file too, so the whole original is copied instead.
    if file::is_shared(kept) {
        return file::copy(original, kept);
    }
    let (mut rest, _) = files::open(original, Symlinks::Follow)?;
    rest.seek(SeekFrom::Start(kept.metadata()?.len()))?;
    file::append(kept, rest)
}

/// Tells whether the file at `path` begins with the content of the file at `start`. Only the first
/// and last [`SAMPLE_BYTES`] of that content are compared.
fn starts_with(path: &Path, start: &Path) -> io::Result<bool> {
    let len = start.metadata()?.len();
    let sample_len = len.min(SAMPLE_BYTES);
    for offset in [0, len - sample_len] {
        if read_at(path, offset, sample_len)? != read_at(start, offset, sample_len)? {
            return Ok(false);
        }
    }
    Ok(true)
}

fn read_at(path: &Path, offset: u64, len: u64) -> io::Result<Vec<u8>> {
    let (mut file, _) = files::open(path, Symlinks::Follow)?;
    file.seek(SeekFrom::Start(offset))?;
    files::read_next(file, len)
}
