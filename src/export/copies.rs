//! Finds the other copies of a transcript that a hook or the user has named.
//!
//! That means listing the agent's folder, so it is done only if the last export suggests that
//! there is a second copy.

use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use super::record::LastExport;
use super::{Export, Trigger};
use crate::source::{Found, Source};

pub fn with_copies(
    export: &Export<'_>,
    found: &Found,
    source: &dyn Source,
    previous: &LastExport,
) -> Found {
    let mut found = found.clone();
    if matches!(export.trigger, Trigger::Backfill { .. }) {
        // A backfill has listed every transcript already.
        return found;
    }
    let has_moved = previous.transcript.is_some_and(|hash| hash != hash_of(&found.path));
    let home = export.settings.home_of(source.agent());
    // A file from outside the agent's folder is exported as it is. It may be a cleaned copy.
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

pub fn hash_of(transcript: &Path) -> u64 {
    xxh3_64(transcript.as_os_str().as_encoded_bytes())
}
