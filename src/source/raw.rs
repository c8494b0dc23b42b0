//! Looks for strings, called needles, in a session's transcript files. Unlike the parsed session,
//! the files include the tools' results.
//!
//! A file has one JSON record per line. It is streamed through one small buffer, a chunk at a time,
//! so its size does not matter.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use memchr::{memchr, memrchr};
use xxhash_rust::xxh3::xxh3_64;

use super::jsonl;
use super::needles::NeedleFinder;
use crate::files::{self, Symlinks};
use crate::session::{Offsets, RawText};

/// This many bytes on each side of a needle count as its surroundings.
const SURROUNDINGS: usize = 240;
/// Two occurrences of a needle are duplicates if this many bytes on each side of them are equal.
const DUPLICATE_CONTEXT: usize = 48;
/// The next search of a file resumes this many bytes before the file's present end, since the last
/// record may not be completely written yet.
const OVERLAP: u64 = 1024;
/// The least size of the buffer, in bytes.
const CHUNK: usize = 64 << 10;

/// The files that a session was read from.
pub struct SessionFiles<'a>(pub &'a [PathBuf]);

impl RawText for SessionFiles<'_> {
    /// Calls `visit` with the needle's index and its surroundings, for each occurrence after the
    /// `start` offsets that is no duplicate. Returns the offsets at which to resume next time.
    ///
    /// The surroundings are raw JSON from one record, with the string escapes undone. A file that
    /// cannot be read is skipped, since loading the session has already reported the error.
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

/// Opens a file at `offset`, or at its start if the file is now shorter than that. Also returns the
/// offset at which the next search can resume.
fn open_at(path: &Path, offset: u64) -> io::Result<(Box<dyn Read>, u64)> {
    let (mut file, len) = files::open(path, Symlinks::Follow)?;
    let mut head = [0; 2];
    file.read_exact(&mut head)?;
    if head != *b"{\"" {
        // A file that does not start as plain JSON may be compressed or in UTF-16. Offsets are of
        // no use there, so it is always read from its start.
        return Ok((jsonl::open_as_utf8(path)?, 0));
    }
    file.seek(SeekFrom::Start(if offset <= len { offset } else { 0 }))?;
    Ok((Box::new(file), len.saturating_sub(OVERLAP)))
}

struct NeedleSearch {
    finder: NeedleFinder,
    /// A match that starts within this many bytes of a chunk's end is reported with the next chunk,
    /// because the needle or its surroundings may be cut off.
    held_back: usize,
    /// A hash of each reported occurrence with the bytes around it, used to skip duplicates. An id
    /// may be repeated in the same context in thousands of records.
    reported: HashSet<u64>,
    buffer: Vec<u8>,
}

impl NeedleSearch {
    /// Returns `None` if there are no needles, or if they are too large to search for.
    fn new(needles: &[&str]) -> Option<Self> {
        let needles: Vec<_> = needles.iter().map(|needle| escape(needle)).collect();
        let held_back = needles.iter().map(String::len).max()? + SURROUNDINGS;
        Some(Self {
            held_back,
            finder: NeedleFinder::new(&needles)?,
            reported: HashSet::default(),
            buffer: vec![0; CHUNK.max(4 * held_back)],
        })
    }

    /// Reads all of `input`, and calls `visit` with each needle's index and surroundings.
    fn run(&mut self, mut input: impl Read, visit: &mut dyn FnMut(usize, &str)) -> io::Result<()> {
        // The buffer starts with this many bytes of the previous chunk.
        let mut kept = 0;
        // Matches that start before this offset were reported with the previous chunk.
        let mut searched = 0;
        loop {
            let filled = kept + files::fill(&mut input, &mut self.buffer[kept..])?;
            if filled < self.buffer.len() {
                self.report(searched..filled, filled, visit);
                return Ok(());
            }
            let end = filled - self.held_back;
            self.report(searched..end, filled, visit);
            self.buffer.copy_within(end - SURROUNDINGS.., 0);
            kept = SURROUNDINGS + self.held_back;
            searched = SURROUNDINGS;
        }
    }

    /// Calls `visit` for each occurrence that starts within the range `starts` of the buffer and is
    /// no duplicate. The buffer's first `filled` bytes are valid.
    fn report(&mut self, starts: Range<usize>, filled: usize, visit: &mut dyn FnMut(usize, &str)) {
        let bytes = &self.buffer[..filled];
        let mut at = starts.start;
        while let Some(found) = self.finder.find(&bytes[at..]) {
            let range = at + found.start()..at + found.end();
            if range.start >= starts.end {
                return;
            }
            if self.reported.insert(xxh3_64(bytes_around(bytes, &range, DUPLICATE_CONTEXT))) {
                let json = bytes_around(bytes, &range, SURROUNDINGS);
                let (json, _) = encoding_rs::UTF_8.decode_without_bom_handling(json);
                // Escapes are undone twice, because some agents store a call's arguments as JSON
                // inside a JSON string.
                visit(found.pattern().as_usize(), &unescape(&unescape(&json)));
            }
            at = range.end;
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

/// Escapes backslashes and quotes, as they are inside a JSON string.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

/// Undoes the common escapes in a piece of JSON, which may start or end inside a string. Any other
/// escape is left as it is.
fn unescape(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..backslash]);
        let escaped = &rest[backslash + 1..];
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

/// Decodes a JSON escape such as `\u001b`. `escaped` starts at the `u`.
fn code_point(escaped: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(escaped.get(1..5)?, 16).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_found_once_wherever_the_chunk_ends() {
        for padding in (CHUNK - 400..CHUNK + 20).step_by(7) {
            let record = r#"{"out":"A=\u00e9\nPIN=\"hunter2\""}"#;
            let input = format!("{}\n{record}\nnext", "x".repeat(padding));
            let mut found = Vec::new();
            let mut search = NeedleSearch::new(&["hunter2"]).unwrap();
            search.run(input.as_bytes(), &mut |_, text| found.push(text.to_owned())).unwrap();
            assert_eq!(found, ["{\"out\":\"A=é\nPIN=\"hunter2\"\"}"]);
        }
    }
}
