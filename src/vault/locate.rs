//! Finds a session's notes: where we left one, by name in the sessions folder, or anywhere at all.
//!
//! A whole note has a marker, the `<!-- sessnote … -->` comment that closes its conversation. A
//! file without one is damaged, or is still being saved by an editor.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};

use super::copies::Claim;
use super::listing::MovedNotes;
use super::{Snapshot, Vault, file_name};
use crate::files;
use crate::note::name::FileName;
use crate::note::{self, Existing, Frontmatter, Key, Note};
use crate::session::SessionId;

/// How long to wait for an editor that has only just begun to save a file.
const USUAL_SAVE: Duration = Duration::from_millis(100);
/// An incomplete file that is younger than this may still be being saved.
const LONGEST_SAVE: Duration = Duration::from_secs(60);
/// This shorter limit applies when it is unsure that a file is incomplete, or that it is this note.
const SLOW_SAVE: Duration = Duration::from_secs(5);
/// A note that has shrunk by no more than this may merely have had its marker deleted.
const LONGEST_MARKER: u64 = 400;

const BEING_SAVED: &str = "is being saved by another program; the next export will catch up";

/// The session to look for, and what its last export left behind.
pub struct Wanted<'a> {
    pub id: &'a SessionId,
    pub short_id: &'a str,
    /// This machine has seen a note of the session.
    pub had_note: bool,
    /// Where the last export left the note, within the vault.
    pub last_path: Option<&'a str>,
    /// How long the note was then.
    pub last_len: u64,
    /// When the vault was last searched. Folders that have not changed since are skipped.
    pub searched: Option<SystemTime>,
}

/// A file that names the session, and why it cannot be merged into.
pub type Damaged = (Snapshot, &'static str);

/// The files that were found for a session.
#[derive(Default)]
pub struct Located {
    /// The notes that can be merged into, the best first.
    pub notes: Vec<(Snapshot, Note)>,
    pub damaged: Vec<Damaged>,
}

impl Located {
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.damaged.is_empty()
    }
}

impl Vault {
    /// Finds a session's notes. It fails if a file that may be the note cannot be used now, since
    /// the export would then create a second note.
    pub fn locate(&self, wanted: &Wanted<'_>) -> Result<Located> {
        let last_path = wanted.last_path.and_then(|path| self.resolve(path));
        let mut search = Locator {
            wanted,
            last_path: last_path.as_deref(),
            seen: Vec::new(),
            located: Located::default(),
        };
        if let Some(path) = &last_path {
            search.look_at(path)?;
        }
        let is_in_place = !search.located.notes.is_empty();
        // Unchanged folders are skipped only if the note is still where we left it.
        let listing = self.listing(if is_in_place { wanted.searched } else { None });
        for path in listing.named.get(wanted.short_id) {
            let result = search.look_at(path);
            // A copy that cannot be read does not stop the note itself from being updated.
            if !is_in_place {
                result?;
            }
        }
        if search.located.notes.is_empty() {
            search.look_among(self.moved_notes(wanted.had_note))?;
        }
        search.located.notes.sort_by_cached_key(|(file, note)| {
            let is_last = Some(&file.path) == last_path.as_ref();
            Reverse((is_last, Claim::of_note(note, &file.path, self)))
        });
        Ok(search.located)
    }
}

/// One search for a session's notes.
struct Locator<'a> {
    wanted: &'a Wanted<'a>,
    last_path: Option<&'a Path>,
    seen: Vec<PathBuf>,
    located: Located,
}

impl Locator<'_> {
    fn look_among(&mut self, moved: &MovedNotes) -> Result<()> {
        let Wanted { id, short_id, had_note, .. } = *self.wanted;
        for path in moved.of(id, short_id) {
            self.look_at(path)?;
        }
        if had_note && self.located.notes.is_empty() {
            let mut candidates = moved.of(id, short_id).chain(&moved.unidentified);
            if let Some(path) = candidates.find(|path| may_be_the_start_of_a_note(path)) {
                return Err(self.refusal(path, BEING_SAVED));
            }
        }
        Ok(())
    }

    fn look_at(&mut self, path: &Path) -> Result<()> {
        if self.seen.iter().any(|seen| seen == path) {
            return Ok(());
        }
        self.seen.push(path.to_owned());
        let file = match take_once_saved(path) {
            Ok(Some(file)) => file,
            Ok(None) => return Ok(()),
            Err(cause) => {
                let fault = format!("cannot be read ({cause}); it will be updated once it can");
                return Err(self.refusal(path, &fault));
            }
        };
        match Existing::parse(&file.text, self.wanted.id) {
            Existing::Ours(_) if self.is_cut_below_its_marker(&file) => {
                return Err(self.refusal(path, BEING_SAVED));
            }
            Existing::Ours(note) => self.located.notes.push((file, *note)),
            Existing::Newer(version) => {
                return Err(self.refusal(
                    path,
                    &format!(
                        "has the newer format v{version} and was left alone; upgrade sessnote"
                    ),
                ));
            }
            Existing::Damaged(_) | Existing::Unrelated if self.is_being_saved(&file) => {
                return Err(self.refusal(path, BEING_SAVED));
            }
            Existing::Damaged(reason) => self.located.damaged.push((file, reason)),
            Existing::Unrelated if file.text.is_empty() => {
                self.located.damaged.push((file, "it is empty"))
            }
            Existing::Unrelated if self.last_path == Some(path) => {
                self.located.damaged.push((file, "it no longer names the session"))
            }
            Existing::Unrelated => {}
        }
        Ok(())
    }

    fn refusal(&self, path: &Path, fault: &str) -> anyhow::Error {
        let id = self.wanted.short_id;
        let folder = path.parent().unwrap_or(path);
        anyhow!("the note of session {id} in {} {fault}", folder.display())
    }

    /// Tells whether a file without a marker is half saved. An editor that saves in place empties
    /// the file, and then fills it piece by piece.
    fn is_being_saved(&self, file: &Snapshot) -> bool {
        let text = &file.text;
        let is_cut_short = !text.ends_with('\n')
            || (text.len() as u64) + LONGEST_MARKER < self.wanted.last_len
            || !note::has_turns(text);
        file.age() < LONGEST_SAVE
            && starts_like_a_note(text)
            && !note::has_marker(text)
            && is_cut_short
            && (self.last_path == Some(&file.path)
                || has_turns_or_our_name(file, self.wanted.short_id))
    }

    /// Tells whether a note is saved only as far as its marker or a little further. Replacing it
    /// would lose the rest of what the user wrote below the conversation.
    fn is_cut_below_its_marker(&self, file: &Snapshot) -> bool {
        self.last_path == Some(&file.path)
            && (file.text.len() as u64) < self.wanted.last_len
            && !file.text.ends_with('\n')
            && file.age() < SLOW_SAVE
    }
}

fn starts_like_a_note(text: &str) -> bool {
    text.starts_with(&"---"[..text.len().min(3)])
}

/// Tells whether a file may be a note that the user has just renamed and is now saving in place.
/// Neither its name nor its text would then identify it.
fn may_be_the_start_of_a_note(path: &Path) -> bool {
    if files::age(path).is_none_or(|age| age >= SLOW_SAVE) {
        return false;
    }
    let Ok(Some(file)) = Snapshot::take(path) else { return false };
    let (front, body) = Frontmatter::split(&file.text);
    let is_cut_early =
        front.properties().is_empty() || (front.has(Key::SessionId) && !body.ends_with('\n'));
    starts_like_a_note(&file.text) && is_cut_early
}

/// Tells a damaged session note from a note of the user's own that merely names the session.
pub fn has_turns_or_our_name(file: &Snapshot, short_id: &str) -> bool {
    file.text.is_empty()
        || note::has_turns(&file.text)
        || FileName::parse(&file_name(&file.path), short_id).is_some()
}

/// Works like [`Snapshot::take`], but waits a moment if the file has just changed and seems
/// incomplete.
fn take_once_saved(path: &Path) -> Result<Option<Snapshot>, String> {
    match Snapshot::take(path)? {
        Some(file) if file.age() < USUAL_SAVE && !seems_whole(&file.text) => {
            std::thread::sleep(USUAL_SAVE);
            Snapshot::take(path)
        }
        file => Ok(file),
    }
}

fn seems_whole(text: &str) -> bool {
    text.ends_with('\n') && note::has_marker(text)
}
