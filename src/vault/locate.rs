//! Finds a session's notes. It looks at the path from the last export, then by file name in the
//! project folders, and, if those have no intact note, in the whole Obsidian vault.
//!
//! An intact note has a marker, the `<!-- sessnote … -->` comment that closes its conversation. A
//! file without one is damaged, or is still being saved by an editor. An editor that saves in place
//! empties the file and then fills it piece by piece, so a half-saved note is a prefix of the
//! whole.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, anyhow};

use super::copies::CopyRank;
use super::listing::MovedNotes;
use super::{Snapshot, Vault, file_name};
use crate::files;
use crate::note::name::FileName;
use crate::note::{self, Existing, Frontmatter, Key, Note};
use crate::session::SessionId;

/// How long an editor usually takes to save a file. An incomplete file that changed more recently
/// than this is read again after waiting this long.
const USUAL_SAVE: Duration = Duration::from_millis(100);
/// An incomplete note that changed more recently than this is assumed to be half saved. After that
/// it counts as damaged.
const LONGEST_SAVE: Duration = Duration::from_secs(60);
/// This shorter limit replaces `LONGEST_SAVE` where the evidence is weaker: the file may be
/// complete, or may not be the session's note.
const SLOW_SAVE: Duration = Duration::from_secs(5);
/// The assumed maximum length of a marker, in bytes. A note that has shrunk by no more than this
/// may merely have had its marker deleted.
const MAX_MARKER_BYTES: u64 = 400;

/// The end of the error message for a half-saved note.
const BEING_SAVED: &str = "is being saved by another program; the next export will catch up";

/// The session to look for, and what its last export left behind.
pub struct Wanted<'a> {
    pub id: &'a SessionId,
    /// The abbreviated id that ends the note's file name, as in `(7c1e9a42).md`.
    pub short_id: &'a str,
    /// Whether this machine has seen a note of the session before.
    pub had_note: bool,
    /// The note's last known path within the vault. The file may be gone.
    pub last_path: Option<&'a str>,
    /// The note's length in bytes after the last export that wrote or found it.
    pub last_len: u64,
    /// When the project folders were last searched. If the note is still at `last_path`, the
    /// folders that have not changed since then are skipped.
    pub last_searched: Option<SystemTime>,
}

/// A file that seems to belong to the session but that an export cannot update, and the reason why.
pub type Damaged = (Snapshot, &'static str);

/// The files that were found for a session.
#[derive(Default)]
pub struct Located {
    /// The intact notes, each as its file and its parsed content. The note at the last export's
    /// path comes first, and the rest follow by [`CopyRank`].
    pub notes: Vec<(Snapshot, Note)>,
    pub damaged: Vec<Damaged>,
}

impl Located {
    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.damaged.is_empty()
    }
}

impl Vault {
    /// Finds a session's notes. It fails if a file that may be the note is unreadable, half saved
    /// or in a newer format, since the export would otherwise create a second note. Once an intact
    /// note is found at the last export's path, such faults in other files are ignored.
    pub fn locate(&self, wanted: &Wanted<'_>) -> Result<Located> {
        let last_path = wanted.last_path.and_then(|path| self.resolve(path));
        let mut search = Locator {
            wanted,
            last_path: last_path.as_deref(),
            seen: Vec::new(),
            located: Located::default(),
        };
        if let Some(path) = &last_path {
            search.examine_file(path)?;
        }
        let is_in_place = !search.located.notes.is_empty();
        // Unchanged folders are skipped only if the note is still at the last export's path.
        let listing = self.listing(if is_in_place { wanted.last_searched } else { None });
        for path in listing.named.get(wanted.short_id) {
            let result = search.examine_file(path);
            // Once the note is found at its last path, an error about a copy is ignored.
            if !is_in_place {
                result?;
            }
        }
        if search.located.notes.is_empty() {
            search.examine_moved_notes(self.moved_notes(wanted.had_note))?;
        }
        search.located.notes.sort_by_cached_key(|(file, note)| {
            let is_last = Some(&file.path) == last_path.as_ref();
            Reverse((is_last, CopyRank::of_note(note, &file.path, self)))
        });
        Ok(search.located)
    }
}

/// One search for a session's notes.
struct Locator<'a> {
    wanted: &'a Wanted<'a>,
    last_path: Option<&'a Path>,
    /// The paths that have been examined already.
    seen: Vec<PathBuf>,
    located: Located,
}

impl Locator<'_> {
    /// Examines the moved and renamed files that may be the session's note. Fails if `examine_file`
    /// does. Also fails if a session that has had a note now has no intact one, while some file
    /// looks like a half-saved note.
    fn examine_moved_notes(&mut self, moved: &MovedNotes) -> Result<()> {
        let Wanted { id, short_id, had_note, .. } = *self.wanted;
        for path in moved.paths_of(id, short_id) {
            self.examine_file(path)?;
        }
        if had_note && self.located.notes.is_empty() {
            let mut candidates = moved.paths_of(id, short_id).chain(&moved.unidentified);
            if let Some(path) = candidates.find(|path| may_be_the_start_of_a_note(path)) {
                return Err(self.cannot_update(path, BEING_SAVED));
            }
        }
        Ok(())
    }

    /// Reads a file, and adds it to `self.located` if it is an intact or damaged note of the
    /// session. Fails if the file is unreadable, half saved or in a newer format.
    fn examine_file(&mut self, path: &Path) -> Result<()> {
        if self.seen.iter().any(|seen| seen == path) {
            return Ok(());
        }
        self.seen.push(path.to_owned());
        let file = match take_once_saved(path) {
            Ok(Some(file)) => file,
            Ok(None) => return Ok(()),
            Err(cause) => {
                let fault = format!("cannot be read ({cause}); it will be updated once it can");
                return Err(self.cannot_update(path, &fault));
            }
        };
        match Existing::parse(&file.text, self.wanted.id) {
            Existing::Ours(_) if self.is_cut_below_its_marker(&file) => {
                return Err(self.cannot_update(path, BEING_SAVED));
            }
            Existing::Ours(note) => self.located.notes.push((file, *note)),
            Existing::Newer(version) => {
                return Err(self.cannot_update(
                    path,
                    &format!(
                        "has the newer format v{version} and was left alone; upgrade sessnote"
                    ),
                ));
            }
            Existing::Damaged(_) | Existing::Unrelated if self.is_being_saved(&file) => {
                return Err(self.cannot_update(path, BEING_SAVED));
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

    /// Builds the error for a note that cannot be updated now. `fault` ends the sentence. The
    /// file's name is left out, because it holds words from the conversation.
    fn cannot_update(&self, path: &Path, fault: &str) -> anyhow::Error {
        let id = self.wanted.short_id;
        let folder = path.parent().unwrap_or(path);
        anyhow!("the note of session {id} in {} {fault}", folder.display())
    }

    /// Tells whether a file without a marker looks like the session's note, half saved.
    fn is_being_saved(&self, file: &Snapshot) -> bool {
        let text = &file.text;
        let is_cut_short = !text.ends_with('\n')
            || (text.len() as u64) + MAX_MARKER_BYTES < self.wanted.last_len
            || !note::has_turns(text);
        file.age() < LONGEST_SAVE
            && starts_like_a_note(text)
            && !note::has_marker(text)
            && is_cut_short
            && (self.last_path == Some(&file.path)
                || has_turns_or_our_name(file, self.wanted.short_id))
    }

    /// Tells whether a note looks half saved although its marker is there: it lies at the last
    /// export's path, has just changed, has shrunk and ends in the middle of a line. Replacing it
    /// would lose the rest of what the user wrote below the conversation.
    fn is_cut_below_its_marker(&self, file: &Snapshot) -> bool {
        self.last_path == Some(&file.path)
            && (file.text.len() as u64) < self.wanted.last_len
            && !file.text.ends_with('\n')
            && file.age() < SLOW_SAVE
    }
}

/// Tells whether `text` starts with the `---` that opens frontmatter, or is a prefix of that. An
/// empty text counts.
fn starts_like_a_note(text: &str) -> bool {
    text.starts_with(&"---"[..text.len().min(3)])
}

/// Tells whether a file has just changed and could be the first part of a half-saved note. If the
/// user has also renamed that note, neither its name nor its text may identify the session yet.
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

/// Tells whether a file is empty, holds an exported conversation, or has the name that sessnote
/// gives this session's note. A file without a marker that passes this test is taken for the
/// session's own note, and not for a note that the user wrote about the session.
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
