//! Feeds every intact record (JSON object) of a JSONL file to a [`Sink`], and counts the damaged
//! lines.
//!
//! A plain file is uncompressed UTF-8 with one record to a line. A compressed file, a UTF-16 file
//! and a pretty-printed file can be read too. A large plain file is split at line ends into parts,
//! which are read in parallel, each into its own sink.

mod lines;
mod records;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use self::lines::{LineReader, MAX_LINE};
use super::json::{Cursor, Json, Parsed};
use super::zstd;
use crate::files::{self, Stamp, Symlinks};
use crate::text;

/// The most bytes that a file may have, before or after decompression.
const MAX_FILE: u64 = 2 << 30;
/// The limit in bytes for a pretty-printed file. It is lower, since such a file is held in memory.
const MAX_DOCUMENT: u64 = 256 << 20;
/// The approximate size of the parts that a large file is split into.
const BYTES_PER_PART: u64 = 2 << 20;
/// Below this many bytes, starting threads costs more than it saves.
pub const WORTH_THREADS: u64 = 2 * BYTES_PER_PART;
/// How many bytes at the start of a file are examined to tell its encoding and layout.
const HEAD_LEN: u64 = 64;
/// The buffer size in bytes for [`find_map`]. It is small, as the match is usually in the first
/// lines.
const SEARCH_BUFFER: u64 = 4 << 10;

/// Receives the records of a file, or of one part of it, in order.
pub trait Sink: Send {
    /// Reads the JSON object at `cursor`, and leaves the cursor after it. If the object is
    /// malformed, the sink must return the error and keep nothing of that object.
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed;

    /// Tells whether the rest of the file can be skipped.
    fn is_done(&self) -> bool {
        false
    }
}

/// Counts of the lines that could not be read in full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    /// How many lines held something other than whole records.
    pub broken: usize,
    /// How many lines were longer than [`MAX_LINE`].
    pub oversized: usize,
}

impl Damage {
    pub fn add(&mut self, other: Self) {
        self.broken += other.broken;
        self.oversized += other.oversized;
    }

    /// Returns a warning for the user for each count that is not zero.
    pub fn describe(self) -> Vec<String> {
        let mut messages = Vec::new();
        if self.broken > 0 {
            messages.push(format!("skipped {}", text::count(self.broken, "damaged line")));
        }
        if self.oversized > 0 {
            let lines = text::count(self.oversized, "line");
            messages.push(format!("skipped {lines} over the limit of {} MB", MAX_LINE >> 20));
        }
        messages
    }
}

/// Reads a whole file, and returns one sink for each of its parts, in file order. Only a large
/// plain file has more than one part.
pub fn read<S: Sink>(path: &Path, new_sink: impl Fn() -> S + Sync) -> io::Result<(Vec<S>, Damage)> {
    let file = JsonlFile::open(path)?;
    let len = file.len;
    if len >= WORTH_THREADS && file.is_plain() {
        return read_in_parts(path, len, len / BYTES_PER_PART, new_sink);
    }
    let mut sink = new_sink();
    let damage = file.read(len, &mut sink)?;
    Ok((vec![sink], damage))
}

/// Calls `pick` on each record, and returns its first `Some`. Reading stops after the line that
/// gives it.
pub fn find_map<T: Send>(
    path: &Path,
    pick: impl Fn(Json<'_>) -> Option<T> + Send,
) -> io::Result<(Option<T>, Damage)> {
    let mut first = FirstMatch { pick, found: None };
    let damage = JsonlFile::open(path)?.read(SEARCH_BUFFER, &mut first)?;
    Ok((first.found, damage))
}

/// The sink for [`find_map`].
struct FirstMatch<T, F> {
    pick: F,
    found: Option<T>,
}

impl<T: Send, F: Fn(Json<'_>) -> Option<T> + Send> Sink for FirstMatch<T, F> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let record = cursor.value()?;
        if self.found.is_none() {
            self.found = (self.pick)(record);
        }
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.found.is_some()
    }
}

/// Feeds `sink` the lines that start in the last `BYTES_PER_PART` bytes of a file. It does not
/// decompress or decode the file, and it ignores damaged lines.
pub fn read_last(path: &Path, sink: &mut impl Sink) -> io::Result<()> {
    let (_, len) = files::open(path, Symlinks::Follow)?;
    read_range(path, len.saturating_sub(BYTES_PER_PART), len, sink)?;
    Ok(())
}

/// Calls `read` for each file, and returns the results in the order of `paths`. The calls run in
/// parallel if the files together have at least `WORTH_THREADS` bytes.
pub fn map_files<T: Send>(paths: &[&Path], read: impl Fn(&Path) -> T + Sync) -> Vec<T> {
    let total: u64 = paths.iter().filter_map(|path| Stamp::of(path)).map(|stamp| stamp.len).sum();
    if total >= WORTH_THREADS {
        paths.par_iter().map(|path| read(path)).collect()
    } else {
        paths.iter().map(|path| read(path)).collect()
    }
}

/// Returns a reader of a file's text in UTF-8. It decompresses a zstd file, and decodes an
/// uncompressed UTF-16 file.
pub fn open_as_utf8(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(JsonlFile::open(path)?.into_utf8())
}

/// Returns a transcript's file name without its ending `.jsonl` or `.jsonl.zst`. Returns `None` if
/// the name has neither ending.
pub fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

struct JsonlFile {
    /// The first bytes, which have already been read from `rest`.
    head: Vec<u8>,
    rest: File,
    /// The size of the whole file on disk, in bytes.
    len: u64,
}

impl JsonlFile {
    fn open(path: &Path) -> io::Result<Self> {
        let (mut rest, len) = files::open(path, Symlinks::Follow)?;
        if len > MAX_FILE {
            return Err(too_large(MAX_FILE));
        }
        let mut head = Vec::with_capacity(HEAD_LEN as usize);
        rest.by_ref().take(HEAD_LEN).read_to_end(&mut head)?;
        Ok(Self { head, rest, len })
    }

    /// Tells whether the file starts with `{"`. Such a file is assumed to be uncompressed UTF-8
    /// with one record to a line, which is how agents write their transcripts.
    fn is_plain(&self) -> bool {
        self.head.starts_with(b"{\"")
    }

    /// Tells whether the file starts like a JSON document, whose records may span lines: either its
    /// first line is a lone `{`, or it opens an array of objects.
    fn is_document(&self) -> bool {
        let head = files::decode_lossy(&self.head);
        let head = head.trim_start();
        head.lines().next().is_some_and(|line| line.trim_end() == "{")
            || records::opens_array(head.as_bytes())
    }

    fn into_utf8(self) -> Box<dyn Read> {
        let is_plain = self.is_plain();
        let is_compressed = zstd::is_compressed(&self.head);
        let bytes = io::Cursor::new(self.head).chain(self.rest);
        if is_plain {
            Box::new(bytes)
        } else if is_compressed {
            Box::new(zstd::Frames::new(BufReader::new(bytes)).take(MAX_FILE))
        } else {
            let mut decoder = DecodeReaderBytesBuilder::new();
            Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes))
        }
    }

    /// Feeds `sink` every record. `expected_len`, the likely number of bytes, sizes the buffer.
    fn read(self, expected_len: u64, sink: &mut impl Sink) -> io::Result<Damage> {
        if !self.is_plain() && self.is_document() {
            return read_document(self.into_utf8(), sink);
        }
        let mut input = self.into_utf8().take(MAX_FILE);
        let damage = LineReader::new(expected_len).read(&mut input, u64::MAX, sink)?;
        if input.limit() == 0 { Err(too_large(MAX_FILE)) } else { Ok(damage) }
    }
}

/// Reads all of a JSON document into memory, and feeds `sink` its records. Any damage counts as one
/// broken line.
fn read_document(input: impl Read, sink: &mut impl Sink) -> io::Result<Damage> {
    let mut document = Vec::new();
    if input.take(MAX_DOCUMENT).read_to_end(&mut document)? as u64 == MAX_DOCUMENT {
        return Err(too_large(MAX_DOCUMENT));
    }
    let is_intact = records::feed(&document, sink);
    Ok(Damage { broken: usize::from(!is_intact), oversized: 0 })
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MB; split it at a line end", limit >> 20))
}

/// Splits a file of `len` bytes into `parts` equal ranges, and reads them in parallel, each into
/// its own sink.
fn read_in_parts<S: Sink>(
    path: &Path,
    len: u64,
    parts: u64,
    new_sink: impl Fn() -> S + Sync,
) -> io::Result<(Vec<S>, Damage)> {
    let results: Vec<io::Result<_>> = (0..parts)
        .into_par_iter()
        .map(|part| {
            let mut sink = new_sink();
            let damage = read_range(path, len * part / parts, len * (part + 1) / parts, &mut sink)?;
            Ok((sink, damage))
        })
        .collect();
    let mut sinks = Vec::new();
    let mut damage = Damage::default();
    for result in results {
        let (sink, part_damage) = result?;
        sinks.push(sink);
        damage.add(part_damage);
    }
    Ok((sinks, damage))
}

/// Reads the lines that start at or after the offset `start`, and before `end`.
fn read_range(path: &Path, start: u64, end: u64, sink: &mut impl Sink) -> io::Result<Damage> {
    let (mut file, _) = files::open(path, Symlinks::Follow)?;
    let mut reader = LineReader::new(end - start);
    let mut offset = 0;
    if start > 0 {
        // Start one byte early and skip to the first line end, so that a line that starts exactly
        // at `start` is kept.
        offset = file.seek(SeekFrom::Start(start - 1))?;
        reader.skip_first_line();
    }
    reader.read(file, end - offset, sink)
}
