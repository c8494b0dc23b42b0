//! Looks for strings in a session's files, including the tool results that the model leaves out.
//!
//! Files are streamed through one small buffer, so their size does not matter.

use std::io::{self, Read};
use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use memchr::{memchr, memrchr};

use super::jsonl;

/// How many bytes on each side of a needle count as its surroundings.
const REACH: usize = 300;
const CHUNK: u64 = 64 << 10;

/// Calls `visit` with a needle's index and the text around it, for each place where it occurs.
///
/// The text stays within one record. It keeps the record's JSON keys, but not its escapes. A file
/// that cannot be read is passed over, since loading the session has already reported it.
pub fn surroundings(files: &[PathBuf], needles: &[&str], mut visit: impl FnMut(usize, &str)) {
    if needles.is_empty() {
        return;
    }
    let spellings: Vec<String> = needles.iter().map(|needle| escape(needle)).collect();
    let Ok(searcher) = AhoCorasick::new(&spellings) else { return };
    for file in files {
        if let Ok(input) = jsonl::open_as_utf8(file) {
            let _ = search(input, &searcher, &mut visit);
        }
    }
}

fn search(
    mut input: impl Read,
    searcher: &AhoCorasick,
    visit: &mut impl FnMut(usize, &str),
) -> io::Result<()> {
    let mut buffer = Vec::new();
    // Matches that start before this offset were reported with the previous chunk.
    let mut searched = 0;
    loop {
        let is_last = input.by_ref().take(CHUNK).read_to_end(&mut buffer)? == 0;
        // A match near the end waits for the next chunk, which has the rest of its surroundings.
        let held_back = if is_last { 0 } else { searcher.max_pattern_len() + REACH };
        let end = buffer.len().saturating_sub(held_back).max(searched);
        for found in searcher.find_iter(&buffer[searched..]) {
            if searched + found.start() >= end {
                break;
            }
            let text = text_around(&buffer, searched + found.start(), searched + found.end());
            visit(found.pattern().as_usize(), &text);
        }
        if is_last {
            return Ok(());
        }
        let dropped = end.saturating_sub(REACH);
        buffer.drain(..dropped);
        searched = end - dropped;
    }
}

fn text_around(bytes: &[u8], start: usize, end: usize) -> String {
    let mut from = start.saturating_sub(REACH);
    if let Some(line_end) = memrchr(b'\n', &bytes[from..start]) {
        from += line_end + 1;
    }
    let mut to = bytes.len().min(end + REACH);
    if let Some(line_end) = memchr(b'\n', &bytes[end..to]) {
        to = end + line_end;
    }
    // Some agents store a call's arguments as JSON inside a JSON string.
    unescape(&unescape(&String::from_utf8_lossy(&bytes[from..to])))
}

/// A text as it stands inside a JSON string.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', "\\\"")
}

/// Undoes the common escapes in a piece of JSON, which may start or end inside a string.
fn unescape(json: &str) -> String {
    let mut text = String::with_capacity(json.len());
    let mut chars = json.chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match chars.next() {
            Some('n') => text.push('\n'),
            Some('r') => text.push('\r'),
            Some('t') => text.push('\t'),
            Some(literal @ ('"' | '\\' | '/')) => text.push(literal),
            Some(other) => text.extend(['\\', other]),
            None => {}
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_needle_is_found_once_wherever_the_chunk_ends() {
        let searcher = AhoCorasick::new(["hunter2"]).unwrap();
        for padding in (CHUNK as usize - 400..CHUNK as usize + 20).step_by(3) {
            let input = "x".repeat(padding) + "\n" + r#"{"out":"A=1\nPIN=\"hunter2\""}"# + "\nnext";
            let mut found = Vec::new();
            search(input.as_bytes(), &searcher, &mut |_, text| found.push(text.to_owned()))
                .unwrap();
            assert_eq!(found, ["{\"out\":\"A=1\nPIN=\"hunter2\"\"}"]);
        }
    }
}
