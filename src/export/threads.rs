//! Links each note to the session that it continues, and to the previous session on the same git
//! branch. A session continues another if it is a fork or a copy of it, or implements its plan. A
//! thread is the sequence of a project's sessions on one branch.
//!
//! The links are worked out from the notes' properties (their YAML frontmatter) alone. An export of
//! one session reads only the notes that it already links to and the latest notes of its project.
//! An export of many sessions links all the notes afterwards, so the order in which it exports them
//! does not matter.

use std::path::{Path, PathBuf};

use chrono::NaiveDateTime;
use foldhash::{HashMap, HashSet};

use super::Export;
use super::plan::has_redaction;
use super::record::LastExport;
use crate::note::{Frontmatter, Key, Note, NoteLink, SessionLinks, name};
use crate::session::{Project, SessionId};
use crate::vault::{self, Vault};
use crate::{project, text};

/// The export of one session reads at most this many of the project's notes to find the previous
/// session on its branch.
const MAX_NOTES_READ: usize = 100;

/// The properties of a session note that decide its links.
pub struct ThreadNote {
    pub id: SessionId,
    pub path: PathBuf,
    /// When the session began, in local time.
    created: NaiveDateTime,
    /// The name of the project's folder, with case and Unicode form normalised for comparing.
    project: String,
    /// The path of the git repository that the session ran in.
    repository: Option<String>,
    branches: Vec<String>,
    /// The session that this one was forked or copied from, or whose plan it implements.
    pub continues: Option<SessionId>,
    /// The previous session on the same branch, as the note currently records it.
    pub follows: Option<SessionId>,
}

impl ThreadNote {
    /// Returns `None` if `front`, the note's properties, lacks the session id, start time or
    /// project.
    pub fn new(path: &Path, front: &Frontmatter) -> Option<Self> {
        Some(Self {
            id: SessionId::new(front.text(Key::SessionId)?),
            path: path.to_owned(),
            created: front.time(Key::Created)?,
            project: text::folded(&name::folder(front.text(Key::Project)?)),
            repository: front.text(Key::Repository).map(str::to_owned),
            branches: front.branches(),
            continues: front.text(Key::Continues).map(SessionId::new),
            follows: front.text(Key::Follows).map(SessionId::new),
        })
    }

    /// Reads a note's properties. Returns `None` if the file is not a session note, or is a
    /// duplicate that a sync service made.
    pub fn read(path: &Path) -> Option<Self> {
        if name::is_conflict_copy(&vault::file_name(path)) {
            return None;
        }
        Self::new(path, &vault::read_properties(path)?)
    }

    /// Returns the key that sorts notes by start time. The id breaks a tie, so that two notes never
    /// follow each other.
    fn sort_key(&self) -> (NaiveDateTime, &SessionId) {
        (self.created, &self.id)
    }

    /// Returns the note's branches, except default branches such as `main` and redacted names.
    /// Sharing a default branch or a redacted name does not show that two sessions are related.
    fn topic_branches(&self) -> Vec<&str> {
        let project = Project { repository: self.repository.clone(), ..Project::default() };
        let mut branches: Vec<_> = self.branches.iter().map(String::as_str).collect();
        branches.retain(|branch| {
            !has_redaction(branch) && !project::is_default_branch(&project, branch)
        });
        branches
    }
}

/// A set of notes, indexed for finding each one's links.
pub struct Threads<'a> {
    vault: &'a Vault,
    by_id: HashMap<&'a SessionId, &'a ThreadNote>,
    /// The notes of each project and branch, the oldest first.
    by_branch: HashMap<(&'a str, &'a str), Vec<&'a ThreadNote>>,
}

impl<'a> Threads<'a> {
    pub fn new(vault: &'a Vault, thread_notes: &'a [ThreadNote]) -> Self {
        let mut by_branch: HashMap<_, Vec<_>> = HashMap::default();
        for thread_note in thread_notes {
            for branch in &thread_note.branches {
                by_branch.entry((&*thread_note.project, &**branch)).or_default().push(thread_note);
            }
        }
        for thread in by_branch.values_mut() {
            thread.sort_by_key(|thread_note| thread_note.sort_key());
        }
        Self { vault, by_id: thread_notes.iter().map(|it| (&it.id, it)).collect(), by_branch }
    }

    /// Returns the links that a note should have.
    pub fn links_of(&self, note: &ThreadNote) -> SessionLinks {
        SessionLinks {
            continues: note.continues.as_ref().and_then(|id| self.link_to(id)),
            follows: self
                .predecessor_of(note)
                .and_then(|thread_note| self.link_to(&thread_note.id)),
        }
    }

    /// Returns a link to a session's note, or `None` if that note is not in the set.
    pub fn link_to(&self, id: &SessionId) -> Option<NoteLink> {
        let thread_note = self.by_id.get(id)?;
        Some(NoteLink { session: id.clone(), path: self.vault.relative(&thread_note.path) })
    }

    /// Returns the latest note of the same project that began before `note` and shares one of its
    /// topic branches.
    fn predecessor_of(&self, note: &ThreadNote) -> Option<&'a ThreadNote> {
        let mut candidates = Vec::new();
        for branch in note.topic_branches() {
            let Some(thread) = self.by_branch.get(&(&*note.project, branch)) else { continue };
            let earlier = &thread[..thread.partition_point(|it| it.sort_key() < note.sort_key())];
            candidates.extend(earlier.iter().rev().find(|it| it.id != note.id).copied());
        }
        candidates.into_iter().max_by_key(|thread_note| thread_note.sort_key())
    }
}

/// Sets the links in one note, reading as few other notes as possible. `path` is where the note
/// will be written.
pub fn link_one(export: &Export<'_>, note: &mut Note, path: &Path) {
    let Some(subject) = ThreadNote::new(path, &note.front) else { return };
    let has_topic_branch = !subject.topic_branches().is_empty();
    if !has_topic_branch && subject.continues.is_none() {
        return;
    }
    let folder = export.vault.project_folder(note.front.text(Key::Project).unwrap_or_default());
    let names = vault::note_names_in(&folder);
    let mut thread_notes = Vec::new();
    for id in subject.continues.iter().chain(&subject.follows) {
        thread_notes.extend(find_by_id(export, id, &folder, &names));
    }
    if subject.follows.as_ref().is_some_and(|id| thread_notes.iter().all(|it| it.id != *id)) {
        // The user has moved or deleted the note that this one follows, so the links stay as they
        // are. `sessnote backfill` searches the whole vault for that note.
        return;
    }
    if has_topic_branch {
        thread_notes.extend(latest_on_branches_of(&subject, &folder, &names));
    }
    note.set_links(&Threads::new(&export.vault, &thread_notes).links_of(&subject));
}

/// Finds a session's note. It tries the path that this machine recorded at the session's last
/// export, and then the files in `folder`, whose names are `names`.
fn find_by_id(
    export: &Export<'_>,
    id: &SessionId,
    folder: &Path,
    names: &[String],
) -> Option<ThreadNote> {
    let recorded = export.store.ledger.get::<LastExport>(id).and_then(|record| record.note);
    let recorded = recorded.and_then(|note| export.vault.resolve(&note));
    let named = names
        .iter()
        .filter(|name| vault::has_short_id_of(name, id.as_str()))
        .map(|name| folder.join(name));
    recorded
        .into_iter()
        .chain(named)
        .filter_map(|path| ThreadNote::read(&path))
        .find(|it| it.id == *id)
}

/// Returns the notes that share a topic branch with `subject` and began before it, from the latest
/// day that has any. `names` are the file names of the notes in `folder`. At most
/// [`MAX_NOTES_READ`] notes are read, the latest day first.
fn latest_on_branches_of(subject: &ThreadNote, folder: &Path, names: &[String]) -> Vec<ThreadNote> {
    let branches: HashSet<_> = subject.topic_branches().into_iter().collect();
    let subject_day = subject.created.date().to_string();
    let mut names: Vec<_> =
        names.iter().filter(|name| day_in(name) <= subject_day.as_str()).collect();
    names.sort_unstable_by(|a, b| b.cmp(a));

    let mut found = Vec::new();
    let mut day_found = None;
    for name in names.into_iter().take(MAX_NOTES_READ) {
        if day_found.is_some_and(|day| day != day_in(name)) {
            break;
        }
        if let Some(thread_note) = ThreadNote::read(&folder.join(name))
            && thread_note.sort_key() < subject.sort_key()
            && thread_note.branches.iter().any(|branch| branches.contains(branch.as_str()))
        {
            day_found = Some(day_in(name));
            found.push(thread_note);
        }
    }
    found
}

/// Returns the date that starts a session note's file name, such as `2026-07-03`. It is the day on
/// which the session began.
fn day_in(name: &str) -> &str {
    name.split(' ').next().unwrap_or(name)
}
