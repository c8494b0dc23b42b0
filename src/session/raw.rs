//! Gives access to the transcript text that a `Session` omits, such as tool results, without
//! keeping that text in memory.

use std::collections::BTreeMap;

/// For each of a session's files, the byte offset at which a later search can resume. The key is a
/// hash of the file's path.
pub type Offsets = BTreeMap<u64, u64>;

/// The full text of a session's transcript files, which can be searched.
pub trait RawText {
    /// Finds the occurrences of `needles` after the `start` offsets, and may skip duplicates. For
    /// each occurrence, calls `visit` with the needle's index and the surrounding text. Returns the
    /// offsets at which a later search can resume. Each needle must have at least four bytes.
    fn search(
        &self,
        needles: &[&str],
        start: &Offsets,
        visit: &mut dyn FnMut(usize, &str),
    ) -> Offsets;
}
