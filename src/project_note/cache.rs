//! Caches a large project's briefs on this machine, so that the hook, which runs after each of an
//! agent's turns, need not read all the project's session notes.
//!
//! A "brief" is the summary of one session note that the project's list of sessions shows. A "link"
//! is a note's path within the vault, without `.md`.
//!
//! With the cache, the hook notices notes that were added or removed, and changes to the most
//! recent notes. A change to an older note is found by the next `sessnote backfill`, which reads
//! every note and replaces the cache.

use std::path::Path;
use std::time::Instant;

use foldhash::HashSet;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::brief::{self, Brief};
use crate::config::Style;
use crate::files::Stamp;
use crate::note::name;
use crate::store::Store;
use crate::vault::Vault;

/// A project with at most this many notes has no cache, since reading so few notes is faster than
/// writing the cache. Likewise, up to this many uncached notes are read on one thread, and are not
/// reason enough to rewrite the cache.
const MOST_UNCACHED: usize = 30;
/// How many of the most recently updated notes are checked for changes on disk.
const CHECKED_NOTES: usize = 200;

pub struct BriefCache<'a> {
    /// The project's folder in the vault.
    folder: &'a Path,
    vault: &'a Vault,
    store: &'a Store,
    style: &'a Style,
    file_name: String,
    /// The first line of the cache file: the version of sessnote and the settings that affect a
    /// brief. A file with a different first line is ignored.
    header: String,
}

impl<'a> BriefCache<'a> {
    pub fn new(folder: &'a Path, vault: &'a Vault, store: &'a Store, style: &'a Style) -> Self {
        let file_name = format!("project-{:016x}", xxh3_64(vault.relative(folder).as_bytes()));
        let header =
            format!("{} {} {}\n", env!("CARGO_PKG_VERSION"), style.language, style.dataview);
        Self { folder, vault, store, style, file_name, header }
    }

    /// Returns the cache file's text, or an empty string if the file is missing or unreadable.
    pub fn read(&self) -> String {
        let bytes = self.store.cache.read(&self.file_name).unwrap_or_default();
        String::from_utf8(bytes).unwrap_or_default()
    }

    /// Returns the briefs of those `links` that are session notes of this project, and updates the
    /// cache file if needed. Returns `None` if the deadline has passed.
    ///
    /// `cached` is the result of [`Self::read`]. `exported` has the links of the notes that were
    /// just written, which are checked for changes however old they are.
    pub fn briefs<'c>(
        &self,
        cached: &'c str,
        mut links: HashSet<String>,
        exported: &HashSet<String>,
        deadline: Option<Instant>,
    ) -> Option<Vec<Brief<'c>>> {
        let json = cached.strip_prefix(&self.header).unwrap_or_default();
        let mut briefs: Vec<Brief<'c>> = serde_json::from_str(json).unwrap_or_default();
        let cached_count = briefs.len();
        // The cache is sorted oldest first, so the most recent briefs are at the end.
        let first_checked = cached_count.saturating_sub(CHECKED_NOTES);
        let mut index = 0;
        briefs.retain(|brief| {
            let is_checked = index >= first_checked || exported.contains(brief.link.as_ref());
            index += 1;
            (!is_checked || self.is_current(brief)) && links.remove(brief.link.as_ref())
        });
        // An outdated cache is always rewritten or deleted, because it may quote text that the user
        // has since had removed from the notes, such as a secret.
        let is_outdated = briefs.len() < cached_count || (cached_count == 0 && !cached.is_empty());

        let links = Vec::from_iter(links);
        let fresh: Vec<_> = if links.len() <= MOST_UNCACHED {
            links.iter().filter_map(|link| self.read_note(link, deadline)).collect()
        } else {
            links.par_iter().filter_map(|link| self.read_note(link, deadline)).collect()
        };
        let is_worth_saving = fresh.len() > MOST_UNCACHED;
        briefs.extend(fresh);
        // Saving comes before the check of the deadline, so that the next hook can use the briefs
        // that were read before time ran out.
        if is_outdated || is_worth_saving {
            self.replace(&briefs);
        }
        if has_passed(deadline) { None } else { Some(briefs) }
    }

    /// Overwrites the cache file with `briefs`, or deletes it if they are too few to need a cache.
    pub fn replace(&self, briefs: &[Brief<'_>]) {
        if briefs.len() <= MOST_UNCACHED {
            self.store.cache.remove(&self.file_name);
            return;
        }
        let mut oldest_first: Vec<_> = briefs.iter().collect();
        oldest_first.sort_by_key(|brief| &brief.updated);
        let mut content = self.header.clone().into_bytes();
        if serde_json::to_writer(&mut content, &oldest_first).is_ok() {
            self.store.cache.write(&self.file_name, &content);
        }
    }

    /// Tells whether the note's file still has the length and modification time that the brief
    /// records.
    fn is_current(&self, brief: &Brief<'_>) -> bool {
        let path = brief::path_of(&brief.link, self.vault);
        path.and_then(|path| Stamp::of(&path)) == Some(brief.stamp)
    }

    /// Reads the brief of one note. Returns `None` if the file is not a session note of this
    /// project, or if the deadline has passed.
    fn read_note(&self, link: &str, deadline: Option<Instant>) -> Option<Brief<'static>> {
        if has_passed(deadline) {
            return None;
        }
        let brief = Brief::read(&brief::path_of(link, self.vault)?, self.vault, self.style)?;
        let is_listed = name::is_same_project(&brief.project, &super::project_of(self.folder));
        if is_listed { Some(brief) } else { None }
    }
}

fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() > deadline)
}
