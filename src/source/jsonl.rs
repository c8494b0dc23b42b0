//! Feeds every intact record of a JSONL file to a [`Sink`], and counts what was damaged.
//!
//! Lines are streamed through one buffer. A large file is split at line ends across cores, and the
//! sinks come back in file order.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memmem};
use rayon::prelude::*;

use super::json::{Cursor, Json, Parsed};
use super::zstd;
use crate::files::{self, Symlinks};
use crate::text;

pub const MAX_LINE: usize = 64 << 20;
const MAX_FILE: u64 = 2 << 30;
/// Pretty-printed files are read whole, so their limit is lower.
const MAX_DOCUMENT: u64 = 256 << 20;
const BYTES_PER_PART: u64 = 2 << 20;
const BUFFER: usize = 64 << 10;

pub trait Sink: Send {
    /// Consumes one JSON object. On an error nothing of it may be kept.
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed;

    /// Whether the rest of the file can be skipped.
    fn is_done(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Damage {
    /// Lines that held something other than whole records.
    pub broken: usize,
    /// Lines over [`MAX_LINE`].
    pub oversized: usize,
}

impl Damage {
    pub fn add(&mut self, other: Self) {
        self.broken += other.broken;
        self.oversized += other.oversized;
    }

    pub fn describe(self) -> Vec<String> {
        let broken = format!("skipped {}", text::count(self.broken, "damaged line"));
        let oversized = text::count(self.oversized, "line");
        let oversized = format!("skipped {oversized} over the limit of {} MB", MAX_LINE >> 20);
        let all = [(self.broken, broken), (self.oversized, oversized)];
        all.into_iter().filter(|(count, _)| *count > 0).map(|(_, message)| message).collect()
    }
}

/// Reads a whole file into as many sinks as it has parts.
pub fn read<S: Sink>(path: &Path, new: impl Fn() -> S + Sync) -> io::Result<(Vec<S>, Damage)> {
    let (file, len, head) = open(path)?;
    if len >= 2 * BYTES_PER_PART && head.starts_with(b"{\"") {
        return read_in_parts(path, len, len / BYTES_PER_PART, new);
    }
    let mut sink = new();
    let damage = read_file(file, &head, &mut sink)?;
    Ok((vec![sink], damage))
}

/// The first thing that `pick` finds in a record. The file is read only that far.
pub fn find_map<T: Send>(
    path: &Path,
    pick: impl Fn(Json<'_>) -> Option<T> + Send,
) -> io::Result<(Option<T>, Damage)> {
    let (file, _, head) = open(path)?;
    let mut search = Search { pick, found: None };
    let damage = read_file(file, &head, &mut search)?;
    Ok((search.found, damage))
}

struct Search<T, F> {
    pick: F,
    found: Option<T>,
}

impl<T: Send, F: Fn(Json<'_>) -> Option<T> + Send> Sink for Search<T, F> {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let record = cursor.value()?;
        self.found = self.found.take().or_else(|| (self.pick)(record));
        Ok(())
    }

    fn is_done(&self) -> bool {
        self.found.is_some()
    }
}

/// A transcript's file name without `.jsonl`, or `.jsonl.zst` if it is compressed.
pub fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".zst").unwrap_or(name).strip_suffix(".jsonl")
}

/// Reads the lines that start in the last part of a file.
pub fn read_last(path: &Path, sink: &mut impl Sink) -> io::Result<()> {
    let (mut file, len) = files::open(path, Symlinks::Follow)?;
    let start = file.seek(SeekFrom::Start(len.saturating_sub(BYTES_PER_PART)))?;
    read_lines(file, start > 0, u64::MAX, sink).map(drop)
}

/// A file's text, decompressed if need be.
pub fn open_as_utf8(path: &Path) -> io::Result<Box<dyn Read>> {
    let (file, _, head) = open(path)?;
    if zstd::is_compressed(&head) {
        return Ok(Box::new(zstd::Frames::new(io::BufReader::new(file)).take(MAX_FILE)));
    }
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)))
}

/// The file, its length and its first bytes.
fn open(path: &Path) -> io::Result<(File, u64, Vec<u8>)> {
    let (mut file, len) = files::open(path, Symlinks::Follow)?;
    if len > MAX_FILE {
        return Err(too_large(MAX_FILE));
    }
    let mut head = Vec::with_capacity(64);
    file.by_ref().take(64).read_to_end(&mut head)?;
    file.rewind()?;
    Ok((file, len, head))
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MB; split it at a line end", limit >> 20))
}

fn opens_array(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"[").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"))
}

fn read_file(file: File, head: &[u8], sink: &mut impl Sink) -> io::Result<Damage> {
    if zstd::is_compressed(head) {
        let mut bounded = zstd::Frames::new(io::BufReader::new(file)).take(MAX_FILE);
        let damage = read_lines(&mut bounded, false, u64::MAX, sink)?;
        return if bounded.limit() == 0 { Err(too_large(MAX_FILE)) } else { Ok(damage) };
    }
    let utf8 = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let head = files::decode_lossy(head);
    let is_pretty = head.trim_start().lines().next().is_some_and(|line| line.trim_end() == "{");
    if !is_pretty && !opens_array(head.trim_start().as_bytes()) {
        return read_lines(utf8, false, u64::MAX, sink);
    }
    let mut document = Vec::new();
    if utf8.take(MAX_DOCUMENT).read_to_end(&mut document)? as u64 == MAX_DOCUMENT {
        return Err(too_large(MAX_DOCUMENT));
    }
    Ok(Damage { broken: usize::from(!feed(&document, sink)), oversized: 0 })
}

fn read_in_parts<S: Sink>(
    path: &Path,
    len: u64,
    parts: u64,
    new: impl Fn() -> S + Sync,
) -> io::Result<(Vec<S>, Damage)> {
    let read_part = |part: u64| -> io::Result<(S, Damage)> {
        // Starting one byte early tells whether the part opens on a fresh line.
        let start = (len * part / parts).saturating_sub(1);
        let (mut file, _) = files::open(path, Symlinks::Follow)?;
        file.seek(SeekFrom::Start(start))?;
        let mut sink = new();
        let damage = read_lines(file, part > 0, len * (part + 1) / parts - start, &mut sink)?;
        Ok((sink, damage))
    };
    let (mut sinks, mut damage) = (Vec::new(), Damage::default());
    for result in (0..parts).into_par_iter().map(read_part).collect::<Vec<_>>() {
        let (sink, more) = result?;
        sinks.push(sink);
        damage.add(more);
    }
    Ok((sinks, damage))
}

/// Feeds the lines that start before `end`. `discarding` skips the first, which began in an earlier
/// part.
pub fn read_lines(
    mut input: impl Read,
    mut discarding: bool,
    end: u64,
    sink: &mut impl Sink,
) -> io::Result<Damage> {
    let mut damage = Damage::default();
    let mut buffer = vec![0; BUFFER];
    // The buffer starts at `offset` of the input, and `filled` bytes of it hold no line end.
    let (mut offset, mut filled) = (0, 0);
    loop {
        let count = match input.read(&mut buffer[filled..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            result => result?,
        };
        if count == 0 {
            damage.broken += usize::from(!discarding && !feed(&buffer[..filled], sink));
            return Ok(damage);
        }
        let (mut start, mut searched) = (0, filled);
        filled += count;
        while let Some(len) = memchr(b'\n', &buffer[searched..filled]) {
            let line = &buffer[start..searched + len];
            damage.broken += usize::from(!std::mem::take(&mut discarding) && !feed(line, sink));
            start = searched + len + 1;
            searched = start;
            if offset + start as u64 >= end || sink.is_done() {
                return Ok(damage);
            }
        }
        if !discarding && filled - start > MAX_LINE {
            damage.oversized += 1;
            discarding = true;
        }
        if discarding {
            start = filled;
            if offset + start as u64 >= end {
                return Ok(damage);
            }
        }
        if start > 0 {
            buffer.copy_within(start..filled, 0);
        }
        offset += start as u64;
        filled -= start;
        if filled == buffer.len() {
            buffer.resize((filled + filled / 2).min(MAX_LINE + 1), 0);
        }
    }
}

/// Feeds the records in `bytes`, and says whether there was nothing else.
fn feed(bytes: &[u8], sink: &mut impl Sink) -> bool {
    // Files that were joined with `cat` can have a byte-order mark on any line.
    let mut rest = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let in_array = opens_array(rest);
    let mut intact = true;
    // Bounds the search for the next record, which hostile nesting would make quadratic.
    let mut budget = bytes.len().saturating_mul(32);
    loop {
        let gap = |b: &&u8| {
            b.is_ascii_whitespace() || b"\0,".contains(b) || (in_array && b"[]".contains(b))
        };
        rest = &rest[rest.iter().take_while(gap).count()..];
        if rest.is_empty() {
            return intact;
        }
        let mut cursor = Cursor::new(rest);
        if rest[0] == b'{' && sink.record(&mut cursor).is_ok() {
            rest = &rest[cursor.offset()..];
        } else {
            intact = false;
            rest = next_record(&rest[1..], &mut budget);
        }
    }
}

/// Skips damage, up to an object that nothing encloses: one followed by another or by the end.
fn next_record<'a>(mut rest: &'a [u8], budget: &mut usize) -> &'a [u8] {
    while let Some(start) = memmem::find(rest, b"{") {
        rest = &rest[start..];
        let mut cursor = Cursor::new(rest);
        let whole = cursor.skip().is_ok();
        if whole && matches!(cursor.peek(), 0 | b'{') {
            return rest;
        }
        let Some(left) = budget.checked_sub(cursor.offset()) else { break };
        *budget = left;
        rest = &rest[if whole { cursor.offset() } else { 1 }..];
    }
    &[]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    impl Sink for Vec<u64> {
        fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
            let [number] = cursor.pick(["n"])?;
            self.extend(number.number());
            Ok(())
        }
    }

    #[test]
    fn intact_records_are_recovered_and_nested_ones_are_not() {
        for (line, numbers, intact) in [
            (r#"{"n":1}{"n":2}"#, vec![1, 2], true),
            ("\0\0{\"n\":1}\r", vec![1], true),
            (r#"[{"n":1}, {"n":2}]"#, vec![1, 2], true),
            (r#"{"n":1,"text":"cut {"n":2}"#, vec![2], false),
            (r#"{"n":1,"inner":{"n":9},"te{"n":2}{"n":3"#, vec![2], false),
            ("null", vec![], false),
        ] {
            let mut found = Vec::new();
            assert_eq!((feed(line.as_bytes(), &mut found), found), (intact, numbers), "{line}");
        }
    }

    #[test]
    fn an_oversized_line_costs_only_itself() {
        let long = io::repeat(b'x').take(MAX_LINE as u64 + 5);
        let input = b"{\"n\":1}\n".chain(long).chain(&b"\n{\"n\":2}"[..]);
        let mut found = Vec::new();
        let damage = read_lines(input, false, u64::MAX, &mut found).unwrap();
        assert_eq!((found, damage), (vec![1, 2], Damage { broken: 0, oversized: 1 }));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn reading_in_parts_gives_each_record_once_in_order(
            pads in prop::collection::vec(prop_oneof![0..3usize, 0..9000usize], 1..20),
            parts in 2..8u64,
        ) {
            let line = |(n, &pad)| format!("{{\"n\":{n},\"pad\":\"{}\"}}\n", "x".repeat(pad));
            let text: String = pads.iter().enumerate().map(line).collect();
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &text).unwrap();
            let (sinks, damage) =
                read_in_parts(file.path(), text.len() as u64, parts, Vec::new).unwrap();
            prop_assert_eq!(sinks.concat(), Vec::from_iter(0..pads.len() as u64));
            prop_assert_eq!(damage, Damage::default());
        }
    }
}
