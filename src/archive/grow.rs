//! Brings a kept file up to date with its original, without ever losing a line of it.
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

/// How much of each end of a file is compared, which keeps the cost the same at any size.
const SAMPLE: u64 = 64 << 10;

/// `kept` is the archive's file, if it has one yet. `place` is its path when not compressed.
pub fn keep(original: &Path, kept: Option<&Path>, place: &Path) -> io::Result<()> {
    let Some(kept) = kept else { return replace(original, None, place) };
    if same_file::is_same_file(original, kept)? {
        return Ok(());
    }
    if file::is_plain_log(original) && file::is_plain_log(kept) && starts_with(original, kept)? {
        return file::link(original, kept).or_else(|_| copy_the_rest(original, kept));
    }
    let (old, new) = (file::content(kept)?, file::content(original)?);
    if new.starts_with(&old) || !file::is_plain_log(place) {
        return replace(original, Some(kept), place);
    }
    let known: HashSet<_> = lines(&old).collect();
    let added: Vec<_> = lines(&new).filter(|line| !known.contains(line)).collect();
    if added.is_empty() {
        return Ok(());
    }
    if lines(&new).count() >= lines(&old).count() {
        let aside = place.with_added_extension(format!("{:08x}.old", xxh3_64(&old) >> 32));
        file::draft(&aside, &old[..], SystemTime::now())?.replace(&aside)?;
        return replace(original, Some(kept), place);
    }
    let line_end: &[u8] = if old.ends_with(b"\n") { b"" } else { b"\n" };
    let added = [line_end, &added.concat()].concat();
    if kept == place && !file::is_shared(kept) {
        return file::append(kept, &added[..]);
    }
    file::draft(place, old.chain(&added[..]), SystemTime::now())?.replace(place)?;
    remove_unless_at(Some(kept), place)
}

/// Whole lines only, since the agent may be writing the last.
fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"))
}

fn replace(original: &Path, kept: Option<&Path>, place: &Path) -> io::Result<()> {
    let target = place.with_added_extension(if file::is_compressed(original) { "zst" } else { "" });
    file::link(original, &target).or_else(|_| file::copy(original, &target))?;
    remove_unless_at(kept, &target)
}

/// Removes a file's earlier form, now that it has been compressed or decompressed.
fn remove_unless_at(kept: Option<&Path>, target: &Path) -> io::Result<()> {
    kept.filter(|kept| *kept != target).map_or(Ok(()), fs::remove_file)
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

/// Whether the file at `path` begins with the content of `start`, judging by that one's two ends.
fn starts_with(path: &Path, start: &Path) -> io::Result<bool> {
    let len = start.metadata()?.len();
    let sample = |path: &Path, offset: u64| {
        let (mut file, _) = files::open(path, Symlinks::Follow)?;
        file.seek(SeekFrom::Start(offset))?;
        files::read_next(file, len.min(SAMPLE))
    };
    let agree_at = |offset| io::Result::Ok(sample(path, offset)? == sample(start, offset)?);
    Ok(agree_at(0)? && agree_at(len.saturating_sub(SAMPLE))?)
}
