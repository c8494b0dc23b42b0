//! Gives access to the transcript text that a `Session` omits, such as tool results, without
//! keeping that text in memory.

use std::collections::BTreeMap;

/// For each of a session's files, the byte offset at which a later search can resume. The key is a
/// hash of the file's path.
pub type Offsets = BTreeMap<u64, u64>;

/// The full text of a session's transcript files, which can be searched.
pub trait RawText {
    /// Finds the occurrences of `needles` after the `start` offsets, and returns the offsets at
    /// which a later search can resume. Each needle must have at least four bytes.
    ///
    /// For each occurrence, `visit` gets the needle's index and a piece of the transcript's JSON
    /// with its string escapes undone. The piece is the needle with up to 240 bytes on each side,
    /// all from one line of the file. An occurrence is skipped if this search has already reported
    /// the needle, in any of the files, with the same 48 bytes on each side.
    fn search(
        &self,
        needles: &[&str],
        start: &Offsets,
        visit: &mut dyn FnMut(usize, &str),
    ) -> Offsets;
}
