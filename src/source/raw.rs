//! Looks for strings in a session's files, including the tool results that the model leaves out.
//!
//! Files are streamed through one small buffer, so their size does not matter.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashSet;
use memchr::{memchr, memrchr};
use xxhash_rust::xxh3::xxh3_64;

use super::jsonl;
use crate::files::{self, Symlinks};
use crate::session::{Offsets, RawText};

/// This many bytes on each side of a needle count as its surroundings.
const SURROUNDINGS: usize = 240;
/// Two places count as the same if this many bytes on each side of the needle agree.
const COMPARED: usize = 48;
/// A later search starts this far before the end, since the last record may have been incomplete.
const OVERLAP: u64 = 1024;
const CHUNK: u64 = 64 << 10;

/// The files that a session was read from.
pub struct SessionFiles<'a>(pub &'a [PathBuf]);

impl RawText for SessionFiles<'_> {
    /// The surroundings stay within one record. They keep its JSON keys, but not its escapes. A
    /// file that cannot be read is passed over, since loading the session has already reported it.
    fn search(
        &self,
        needles: &[&str],
        start: &Offsets,
        visit: &mut dyn FnMut(usize, &str),
    ) -> Offsets {
        let mut end = Offsets::new();
        let Some(mut search) = NeedleSearch::new(needles) else { return end };
        for path in self.0 {
            let key = xxh3_64(path.as_os_str().as_encoded_bytes());
            let offset = start.get(&key).copied().unwrap_or(0);
            if let Ok((input, next_offset)) = open_at(path, offset)
                && search.run(input, visit).is_ok()
            {
                end.insert(key, next_offset);
            }
        }
        end
    }
}

/// Opens a file at `offset`, and also returns the offset at which the next search can start.
fn open_at(path: &Path, offset: u64) -> io::Result<(Box<dyn Read>, u64)> {
    let (mut file, len) = files::open(path, Symlinks::Follow)?;
    let mut head = [0; 2];
    file.read_exact(&mut head)?;
    if head != *b"{\"" {
        // The file may be compressed or in another encoding, so it is always read from its start.
        return Ok((jsonl::open_as_utf8(path)?, 0));
    }
    file.seek(SeekFrom::Start(if offset <= len { offset } else { 0 }))?;
    Ok((Box::new(file), len.saturating_sub(OVERLAP)))
}

struct NeedleSearch {
    searcher: AhoCorasick,
    /// Hashes of the places that were reported. An id is repeated alike in thousands of records.
    reported: HashSet<u64>,
    buffer: Vec<u8>,
}

impl NeedleSearch {
    fn new(needles: &[&str]) -> Option<Self> {
        if needles.is_empty() {
            return None;
        }
        // This kind of match lets the searcher use SIMD, and this automaton is quick to build.
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(needles.iter().map(|needle| escape(needle)))
            .ok()?;
        Some(Self { searcher, reported: HashSet::default(), buffer: Vec::new() })
    }

    fn run(&mut self, mut input: impl Read, visit: &mut dyn FnMut(usize, &str)) -> io::Result<()> {
        let Self { searcher, reported, buffer } = self;
        buffer.clear();
        // Matches that start before this offset were reported with the previous chunk.
        let mut searched = 0;
        loop {
            buffer.reserve(CHUNK as usize);
            let is_last = (input.by_ref().take(CHUNK).read_to_end(buffer)? as u64) < CHUNK;
            // A match near the end waits for the next chunk, which has the rest of its surroundings.
            let held_back = if is_last { 0 } else { searcher.max_pattern_len() + SURROUNDINGS };
            let end = buffer.len().saturating_sub(held_back).max(searched);
            for found in searcher.find_iter(&buffer[searched..]) {
                let range = searched + found.start()..searched + found.end();
                if range.start >= end {
                    break;
                }
                if reported.insert(xxh3_64(bytes_around(buffer, &range, COMPARED))) {
                    let json = String::from_utf8_lossy(bytes_around(buffer, &range, SURROUNDINGS));
                    // Some agents store a call's arguments as JSON inside a JSON string.
                    visit(found.pattern().as_usize(), &unescape(&unescape(&json)));
                }
            }
            if is_last {
                return Ok(());
            }
            let dropped = end.saturating_sub(SURROUNDINGS);
            buffer.drain(..dropped);
            searched = end - dropped;
        }
    }
}

/// Returns the range with up to `margin` bytes on each side, as far as they are on the same line.
fn bytes_around<'a>(bytes: &'a [u8], range: &Range<usize>, margin: usize) -> &'a [u8] {
    let mut start = range.start.saturating_sub(margin);
    if let Some(line_end) = memrchr(b'\n', &bytes[start..range.start]) {
        start += line_end + 1;
    }
    let mut end = bytes.len().min(range.end + margin);
    if let Some(line_end) = memchr(b'\n', &bytes[range.end..end]) {
        end = range.end + line_end;
    }
    &bytes[start..end]
}

/// Spells a text as it stands inside a JSON string.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

/// Undoes the escapes in a piece of JSON, which may start or end inside a string.
fn unescape(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    let mut rest = json;
    while let Some((before, escaped)) = rest.split_once('\\') {
        text.push_str(before);
        let (c, len) = match escaped.bytes().next() {
            Some(b'n') => ('\n', 1),
            Some(b'r') => ('\r', 1),
            Some(b't') => ('\t', 1),
            Some(literal @ (b'"' | b'\\' | b'/')) => (literal.into(), 1),
            Some(b'u') => code_point(escaped).map_or(('\\', 0), |c| (c, 5)),
            _ => ('\\', 0),
        };
        text.push(c);
        rest = &escaped[len..];
    }
    text + rest
}

/// Reads the character that `u001b` or the like stands for.
fn code_point(escaped: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(escaped.get(1..5)?, 16).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_found_once_wherever_the_chunk_ends() {
        for padding in (CHUNK as usize - 400..CHUNK as usize + 20).step_by(7) {
            let record = r#"{"out":"A=\u00e9\nPIN=\"hunter2\""}"#;
            let input = format!("{}\n{record}\nnext", "x".repeat(padding));
            let mut found = Vec::new();
            let mut search = NeedleSearch::new(&["hunter2"]).unwrap();
            search.run(input.as_bytes(), &mut |_, text| found.push(text.to_owned())).unwrap();
            assert_eq!(found, ["{\"out\":\"A=é\nPIN=\"hunter2\"\"}"]);
        }
    }
}
