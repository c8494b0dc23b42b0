//! Links each note to the session that it continues, and to the one before it on the same branch.
//!
//! The links follow from the notes' properties alone. An export of one session looks only at the
//! latest notes of its project. A batch goes over the whole vault afterwards, so the order in which
//! it meets the sessions does not matter.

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

/// How many of a project's latest notes one session's export looks at.
const LATEST_NOTES: usize = 100;

/// What a note's properties say of its place in a thread of work.
pub struct Member {
    pub id: SessionId,
    pub path: PathBuf,
    created: NaiveDateTime,
    /// The name of the project's folder, in one case and normal form.
    project: String,
    repository: Option<String>,
    branches: Vec<String>,
    pub continues: Option<SessionId>,
    pub follows: Option<SessionId>,
}

impl Member {
    /// Returns `None` for properties that are not a session note's.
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

    pub fn read(path: &Path) -> Option<Self> {
        if name::is_conflict_copy(&vault::file_name(path)) {
            return None;
        }
        Self::new(path, &vault::read_properties(path)?)
    }

    /// The id breaks a tie, so that two notes never follow each other.
    fn order(&self) -> (NaiveDateTime, &SessionId) {
        (self.created, &self.id)
    }

    /// Returns the note's branches without default or redacted ones, which do not show that two
    /// sessions are related.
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
    by_id: HashMap<&'a SessionId, &'a Member>,
    /// The notes of each project and branch, the oldest first.
    by_branch: HashMap<(&'a str, &'a str), Vec<&'a Member>>,
}

impl<'a> Threads<'a> {
    pub fn new(vault: &'a Vault, members: &'a [Member]) -> Self {
        let mut by_branch: HashMap<_, Vec<_>> = HashMap::default();
        for member in members {
            for branch in &member.branches {
                by_branch.entry((&*member.project, &**branch)).or_default().push(member);
            }
        }
        for thread in by_branch.values_mut() {
            thread.sort_by_key(|member| member.order());
        }
        Self { vault, by_id: members.iter().map(|it| (&it.id, it)).collect(), by_branch }
    }

    /// Returns the links that a note should have.
    pub fn links_of(&self, note: &Member) -> SessionLinks {
        SessionLinks {
            continues: note.continues.as_ref().and_then(|id| self.link_to(id)),
            follows: self.predecessor_of(note).and_then(|member| self.link_to(&member.id)),
        }
    }

    pub fn link_to(&self, id: &SessionId) -> Option<NoteLink> {
        let member = self.by_id.get(id)?;
        Some(NoteLink { session: id.clone(), path: self.vault.relative(&member.path) })
    }

    /// Returns the latest session that began before this one on any of its topic branches.
    fn predecessor_of(&self, note: &Member) -> Option<&'a Member> {
        let mut candidates = Vec::new();
        for branch in note.topic_branches() {
            let Some(thread) = self.by_branch.get(&(&*note.project, branch)) else { continue };
            let earlier = &thread[..thread.partition_point(|it| it.order() < note.order())];
            candidates.extend(earlier.iter().rev().find(|it| it.id != note.id).copied());
        }
        candidates.into_iter().max_by_key(|member| member.order())
    }
}

/// Gives one note its links, and reads as few other notes as will do. `path` is where it will lie.
pub fn link_one(export: &Export<'_>, note: &mut Note, path: &Path) {
    let Some(own) = Member::new(path, &note.front) else { return };
    let has_topic_branch = !own.topic_branches().is_empty();
    if !has_topic_branch && own.continues.is_none() {
        return;
    }
    let folder = export.vault.project_folder(note.front.text(Key::Project).unwrap_or_default());
    let names = vault::note_names_in(&folder);
    let mut members = Vec::new();
    for id in own.continues.iter().chain(&own.follows) {
        members.extend(find_by_id(export, id, &folder, &names));
    }
    if own.follows.as_ref().is_some_and(|id| members.iter().all(|it| it.id != *id)) {
        // The user has moved or deleted that note. A backfill searches the whole vault for it.
        return;
    }
    if has_topic_branch {
        members.extend(latest_on_branches_of(&own, &folder, &names));
    }
    note.set_links(&Threads::new(&export.vault, &members).links_of(&own));
}

/// Looks where this machine left a session's note, and then among the `names` in `folder`.
fn find_by_id(
    export: &Export<'_>,
    id: &SessionId,
    folder: &Path,
    names: &[String],
) -> Option<Member> {
    let recorded = export.store.ledger.get::<LastExport>(id).and_then(|record| record.note);
    let recorded = recorded.and_then(|note| export.vault.resolve(&note));
    let named = names
        .iter()
        .filter(|name| vault::has_short_id_of(name, id.as_str()))
        .map(|name| folder.join(name));
    recorded.into_iter().chain(named).filter_map(|path| Member::read(&path)).find(|it| it.id == *id)
}

/// Returns the notes that share a branch with `own` and began before it, from the latest day that
/// has any.
fn latest_on_branches_of(own: &Member, folder: &Path, names: &[String]) -> Vec<Member> {
    let branches: HashSet<_> = own.topic_branches().into_iter().collect();
    let own_day = own.created.date().to_string();
    let mut names: Vec<_> = names.iter().filter(|name| day_in(name) <= own_day.as_str()).collect();
    names.sort_unstable_by(|a, b| b.cmp(a));

    let mut found = Vec::new();
    let mut day_found = None;
    for name in names.into_iter().take(LATEST_NOTES) {
        if day_found.is_some_and(|day| day != day_in(name)) {
            break;
        }
        if let Some(member) = Member::read(&folder.join(name))
            && member.order() < own.order()
            && member.branches.iter().any(|branch| branches.contains(branch.as_str()))
        {
            day_found = Some(day_in(name));
            found.push(member);
        }
    }
    found
}

/// A session note's name starts with the day on which the session began.
fn day_in(name: &str) -> &str {
    name.split(' ').next().unwrap_or(name)
}
