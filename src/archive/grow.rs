//! Updates the archive's file (the kept file) from the agent's (the original), losing no line.
//!
//! | The original | The kept file |
//! | --- | --- |
//! | Is the same file, by a hard link | Is up to date |
//! | Has grown | Is linked again, or else gains what is new |
//! | Has lost lines, as when the agent drops compacted turns | Keeps them, and gains the new ones |
//! | Has been rewritten | Is set aside as `<name>.<hash>.old`, and the original is kept too |

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::SystemTime;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::file;
use crate::files::{self, Symlinks};

/// Only this much of each end of a file is compared, which keeps the cost the same at any size.
const SAMPLE_BYTES: u64 = 64 << 10;

/// What becomes of the lines that the archive has and the original has lost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LostLines {
    Keep,
    /// The user removed them, so they move to a file that no export reads.
    SetAside,
}

/// Brings the archive's file up to date with `original`. `kept` is that file, if it exists yet, and
/// `place` is the path that it has when it is not compressed.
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
    let is_rewritten = !added.is_empty() && whole_lines(&new).count() >= whole_lines(&old).count();
    if is_rewritten || lost_lines == LostLines::SetAside {
        let aside = place.with_added_extension(format!("{:08x}.old", xxh3_64(&old) >> 32));
        file::draft(&aside, &old[..], SystemTime::now())?.replace(&aside)?;
        return replace(original, Some(kept), place);
    }
    if added.is_empty() {
        return Ok(());
    }
    add_lines(kept, &old, &added, place)
}

/// Returns the lines that end in a line break. The agent may still be writing any other.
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
    file::draft(place, old.chain(&added[..]), SystemTime::now())?.replace(place)?;
    remove_earlier_form(Some(kept), place)
}

fn replace(original: &Path, kept: Option<&Path>, place: &Path) -> io::Result<()> {
    let target =
        if file::is_compressed(original) { file::compressed_path(place) } else { place.to_owned() };
    file::link(original, &target).or_else(|_| file::copy(original, &target))?;
    remove_earlier_form(kept, &target)
}

/// Removes the kept file if `target` has taken its place under another extension.
fn remove_earlier_form(kept: Option<&Path>, target: &Path) -> io::Result<()> {
    match kept {
        Some(kept) if kept != target => fs::remove_file(kept),
        _ => Ok(()),
    }
}

fn copy_the_rest(original: &Path, kept: &Path) -> io::Result<()> {
    // Through a hard link, appending would change a file of the agent's.
    if file::is_shared(kept) {
        return file::copy(original, kept);
    }
    let (mut rest, _) = files::open(original, Symlinks::Follow)?;
    rest.seek(SeekFrom::Start(kept.metadata()?.len()))?;
    file::append(kept, rest)
}

/// Tells whether the file at `path` begins with the content of `start`, comparing only the first
/// and last bytes of `start`.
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
