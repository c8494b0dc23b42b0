//! Finds the complete records (top-level JSON objects) in a line of a JSONL file, even where a
//! crash has left half a record before them.

use memchr::memchr;

use super::Sink;
use crate::source::json::Cursor;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// In a damaged line, the search for the next record gives up after scanning this many times the
/// line's length. Without a bound, deep nesting would make the search quadratic.
const MAX_SCANS: usize = 32;

/// Tells whether `bytes` starts with `[` and then `{`, as an array of objects does.
pub fn opens_array(bytes: &[u8]) -> bool {
    bytes.strip_prefix(b"[").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"))
}

/// Passes each complete record in `bytes` to `sink`. Returns false if `bytes` also held anything
/// other than records and separators.
pub fn feed(bytes: &[u8], sink: &mut impl Sink) -> bool {
    // Files that were joined with `cat` can have a byte-order mark on any line.
    let mut rest = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_start();
    let in_array = opens_array(rest);
    let mut is_intact = true;
    let mut budget = bytes.len().saturating_mul(MAX_SCANS);
    while let Some(start) = rest.iter().position(|&byte| !is_separator(byte, in_array)) {
        rest = &rest[start..];
        let mut cursor = Cursor::new(rest);
        if rest.starts_with(b"{") && sink.record(&mut cursor).is_ok() {
            rest = &rest[cursor.offset()..];
        } else {
            is_intact = false;
            rest = next_record(&rest[1..], &mut budget);
        }
    }
    is_intact
}

/// Tells whether a byte may stand between records. That includes the NUL bytes that a crash leaves.
fn is_separator(byte: u8, in_array: bool) -> bool {
    byte.is_ascii_whitespace()
        || matches!(byte, 0 | b',')
        || (in_array && matches!(byte, b'[' | b']'))
}

/// Skips damaged bytes, and returns the rest from the next top-level object, or nothing if none is
/// found within the budget. A complete object counts as top-level if `{` or the end follows it,
/// since a nested one is followed by `,`, `]` or `}`. `budget` is how many more bytes may be
/// scanned, and is reduced.
fn next_record<'a>(mut rest: &'a [u8], budget: &mut usize) -> &'a [u8] {
    while let Some(start) = memchr(b'{', rest) {
        rest = &rest[start..];
        let mut cursor = Cursor::new(rest);
        let is_whole = cursor.skip().is_ok();
        // `peek` returns 0 at the end of the bytes.
        if is_whole && matches!(cursor.peek(), 0 | b'{') {
            return rest;
        }
        let Some(left) = budget.checked_sub(cursor.offset()) else { break };
        *budget = left;
        let skipped = if is_whole { cursor.offset() } else { 1 };
        rest = &rest[skipped..];
    }
    &[]
}
