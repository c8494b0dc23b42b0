//! Finds the sessions that changed a file, or anything in a folder.
//!
//! A `Place` is the file or folder that the user asked about. A finding names a session and one of
//! its exchanges, which is a prompt with its response. An `Excerpt` holds a file's lines, ready to
//! be compared with the stored hashes of the lines that sessions wrote.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use chrono::NaiveDateTime;
use foldhash::HashSet;

use super::excerpt::Excerpt;
use super::findings::{EditNotes, last_change};
use super::index::EditIndex;
use super::matcher::Matcher;
use super::place::{self, Place};
use super::{Evidence, Finding, Trace, Tracer};
use crate::files::{self, Symlinks};
use crate::note::{Frontmatter, Key, SessionNote};
use crate::path::AnyPath;
use crate::project::Relation;

/// At most this many files are read to tell whether sessions from another machine wrote them.
const MOST_FILES_COMPARED: usize = 200;
/// A file with more bytes than this is not read for that comparison.
const LARGEST_FILE_COMPARED: u64 = 1 << 20;

/// A path that the file or folder has now, or had before a rename.
struct KnownPath {
    path: String,
    /// When the file was renamed away from `path`, in the notes' time zone, or `None` for a current
    /// path. A session that began later and used this path changed a different file.
    until: Option<NaiveDateTime>,
}

impl Tracer<'_> {
    /// Returns the sessions that changed a file or a folder, the latest first. The path need not
    /// exist any more.
    pub fn path(&self, path: &Path) -> Result<Trace> {
        let place = Place::new(path, self.settings);
        let names = self.known_paths(&place)?;
        let notes = self.notes_where(|note| !files_changed_under(note, &names).is_empty());
        let identified = self.identified_by_lines(&place, &notes, &names);

        let mut changes = Vec::new();
        for note in &notes {
            let mut files = files_changed_under(&note.front, &names);
            files.retain(|file| {
                match place::relation_of_file(&place.repository, &note.front, file) {
                    Relation::Same => true,
                    Relation::Unknown => identified.contains(note.property(Key::SessionId)),
                    Relation::Other => false,
                }
            });
            changes.push((note, files));
        }
        Ok(Trace { findings: latest_first(changes), ..Trace::default() })
    }

    /// Returns the current paths of a place and, for a file, those that git says it had earlier.
    fn known_paths(&self, place: &Place) -> Result<Vec<KnownPath>> {
        let mut names: Vec<_> =
            place.names().into_iter().map(|path| KnownPath { path, until: None }).collect();
        if place.path.is_file()
            && let Some(git) = self.git(&place.repository)?
        {
            for (path, renamed) in git.earlier_paths(&place.relative)? {
                names.push(KnownPath { path, until: Some(self.in_note_zone(renamed)) });
            }
        }
        Ok(names)
    }

    /// Returns the ids of the sessions whose notes do not tell their repository, but which wrote
    /// lines that this checkout's files have. This finds sessions that ran in another clone of the
    /// repository, in a folder with another name.
    fn identified_by_lines(
        &self,
        place: &Place,
        notes: &[Arc<SessionNote>],
        names: &[KnownPath],
    ) -> HashSet<String> {
        let mut unknown = Vec::new();
        let mut paths = Vec::new();
        for note in notes {
            if place.repository.relation_to(&note.front) == Relation::Unknown {
                unknown.push(note.property(Key::SessionId));
                paths.extend(files_changed_under(&note.front, names));
            }
        }
        paths.sort_unstable();
        paths.dedup();
        let excerpts = paths.iter().filter_map(|path| read_excerpt(place.top(), path));
        let excerpts: Vec<_> = excerpts.take(MOST_FILES_COMPARED).collect();
        let mut identified = HashSet::default();
        if excerpts.is_empty() {
            return identified;
        }
        let index = EditIndex::load(&self.vault, &excerpts);
        let edit_notes = EditNotes::new(self, &place.repository, &index);
        for excerpt in &excerpts {
            let matcher = Matcher::new(&index, excerpt, &edit_notes);
            identified.extend(
                unknown
                    .iter()
                    .filter(|id| matcher.shows_session_in_repository(id))
                    .map(ToString::to_string),
            );
        }
        identified
    }
}

/// Reads a file below `top`, which is the top of the checkout or, outside git, the folder that
/// serves as the top. Returns `None` if the path is absolute, or the file is too large or cannot be
/// read.
fn read_excerpt(top: &Path, relative: &str) -> Option<Excerpt> {
    if AnyPath::new(relative).is_absolute() {
        return None;
    }
    let bytes = files::read(&top.join(relative), Symlinks::Follow, LARGEST_FILE_COMPARED).ok()?;
    Some(Excerpt::new(vec![relative.to_owned()], files::decode_lossy(&bytes).lines()))
}

/// Returns the files that a note's session changed at or below one of the paths in `names`. It does
/// not check which repository they are in.
fn files_changed_under<'a>(note: &'a Frontmatter, names: &[KnownPath]) -> Vec<&'a str> {
    let mut files = Vec::new();
    for file in note.list(Key::FilesChanged) {
        if names.iter().any(|name| name.covers(note, file)) {
            files.push(file.as_str());
        }
    }
    files
}

impl KnownPath {
    /// Tells whether a `file` that `note` lists is at or below this path, and the session began no
    /// later than `until`, if that is set.
    fn covers(&self, note: &Frontmatter, file: &str) -> bool {
        let name = AnyPath::new(&self.path);
        let is_covered = if name.is_absolute() {
            AnyPath::new(&place::absolute_path(note, file)).starts_with(&name)
        } else {
            AnyPath::new(file).starts_with(&name)
        };
        is_covered && self.until.is_none_or(|renamed| note.time(Key::Created) <= Some(renamed))
    }
}

/// Takes notes, each with some files that its session changed. Returns a finding for each session's
/// last change of those files, the latest first. A note with no files is skipped.
pub fn latest_first<'a>(
    changes: impl IntoIterator<Item = (&'a Arc<SessionNote>, Vec<&'a str>)>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (note, files) in changes {
        if !files.is_empty() {
            let exchange = last_change(note, &files, |_| true);
            findings.push(Finding::of_change(note, exchange, Evidence::File, &files));
        }
    }
    findings.sort_by_cached_key(|finding| (Reverse(finding.time), finding.note.path.clone()));
    findings
}
