//! Keeps a large project's briefs on this machine, so that a hook need not read all its notes.
//!
//! A hook sees notes come and go, and sees changes to the most recent ones. A change to an older
//! note is found by the next backfill, which reads every note and replaces the cache.
//!
//! A brief is what a project note says about one session.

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

/// This many notes are read faster than the cache is written, so a smaller project has none.
const MOST_UNCACHED: usize = 30;
/// So many of the most recently updated notes are checked for changes.
const CHECKED_NOTES: usize = 200;

pub struct BriefCache<'a> {
    folder: &'a Path,
    vault: &'a Vault,
    store: &'a Store,
    style: &'a Style,
    name: String,
    /// The first line of the file. It names all that a brief depends on, apart from its note.
    header: String,
}

impl<'a> BriefCache<'a> {
    pub fn new(folder: &'a Path, vault: &'a Vault, store: &'a Store, style: &'a Style) -> Self {
        let name = format!("project-{:016x}", xxh3_64(vault.relative(folder).as_bytes()));
        let header =
            format!("{} {} {}\n", env!("CARGO_PKG_VERSION"), style.language, style.dataview);
        Self { folder, vault, store, style, name, header }
    }

    /// Returns the file's text, which is empty if there is none.
    pub fn read(&self) -> String {
        let bytes = self.store.cache.read(&self.name).unwrap_or_default();
        String::from_utf8(bytes).unwrap_or_default()
    }

    /// Returns the briefs of the project's notes among `links`, or `None` if the deadline has
    /// passed. `cached` is what [`Self::read`] gave, and the `exported` notes are known to have
    /// changed.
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
        let first_checked = cached_count.saturating_sub(CHECKED_NOTES);
        let mut index = 0;
        briefs.retain(|brief| {
            let is_checked = index >= first_checked || exported.contains(brief.link.as_ref());
            index += 1;
            (!is_checked || self.is_current(brief)) && links.remove(brief.link.as_ref())
        });
        // An outdated brief may quote what has since been purged, so it must not stay on disk.
        let is_outdated = briefs.len() < cached_count || (cached_count == 0 && !cached.is_empty());

        let links = Vec::from_iter(links);
        let fresh: Vec<_> = if links.len() <= MOST_UNCACHED {
            links.iter().filter_map(|link| self.read_note(link, deadline)).collect()
        } else {
            links.par_iter().filter_map(|link| self.read_note(link, deadline)).collect()
        };
        let is_worth_saving = fresh.len() > MOST_UNCACHED;
        briefs.extend(fresh);
        // The briefs read so far are saved even if time ran out, so that the next hook can go on
        // from them.
        if is_outdated || is_worth_saving {
            self.replace(&briefs);
        }
        if has_passed(deadline) { None } else { Some(briefs) }
    }

    pub fn replace(&self, briefs: &[Brief<'_>]) {
        if briefs.len() <= MOST_UNCACHED {
            self.store.cache.remove(&self.name);
            return;
        }
        let mut oldest_first: Vec<_> = briefs.iter().collect();
        oldest_first.sort_by_key(|brief| &brief.updated);
        let mut content = self.header.clone().into_bytes();
        if serde_json::to_writer(&mut content, &oldest_first).is_ok() {
            self.store.cache.write(&self.name, &content);
        }
    }

    fn is_current(&self, brief: &Brief<'_>) -> bool {
        let path = brief::path_of(&brief.link, self.vault);
        path.and_then(|path| Stamp::of(&path)) == Some(brief.stamp)
    }

    /// Returns `None` if the file is no session note of this project.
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
