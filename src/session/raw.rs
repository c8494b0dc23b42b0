//! Gives access to the transcript text that a `Session` omits, such as tool results, without
//! keeping that text in memory.

use std::collections::BTreeMap;

/// How many bytes of each of a session's files a search has covered, by a hash of the file's path.
pub type Offsets = BTreeMap<u64, u64>;

/// Everything that an agent recorded of a session.
pub trait RawText {
    /// Calls `visit` with a needle's index and the text around it, for each place where it occurs
    /// after the `start` offsets. Returns the offsets at which a later search can go on.
    fn search(
        &self,
        needles: &[&str],
        start: &Offsets,
        visit: &mut dyn FnMut(usize, &str),
    ) -> Offsets;
}
