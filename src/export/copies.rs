//! Finds the other copies of a transcript that the agent or the user has named for export. An agent
//! can leave a session's transcript in several folders, and each copy may have turns that the
//! others lack.
//!
//! Finding them means listing all the agent's transcripts, so it is done only if the session's last
//! export had copies or used another path.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::record::LastExport;
use super::{Export, Trigger};
use crate::source::{Found, Source};

/// Returns `found` with the transcript's other copies added. They are searched for only if
/// `previous`, the record of the session's last export, had copies or names another path.
pub fn with_copies(
    export: &Export<'_>,
    found: &Found,
    source: &dyn Source,
    previous: &LastExport,
) -> Found {
    let mut found = found.clone();
    if matches!(export.trigger, Trigger::Backfill { .. }) {
        // `sessnote backfill` has listed every transcript already, so `found` has its copies.
        return found;
    }
    let has_moved = previous.transcript.is_some_and(|hash| hash != hash_of_path(&found.path));
    let home = export.settings.home_of(source.agent());
    // A transcript outside the agent's folder is exported alone, because it may be a copy from
    // which the user has removed something on purpose.
    if (has_moved || previous.had_copies) && found.copies.is_empty() && found.path.starts_with(home)
    {
        for other in source.discover(home) {
            if other.id == found.id {
                found.add_copy(other);
            }
        }
    }
    found
}

/// Hashes the transcript's path, not its content.
pub fn hash_of_path(transcript: &Path) -> u64 {
    xxh3_64(transcript.as_os_str().as_encoded_bytes())
}
