//! Recognises a commit's maker, the session that ran `git commit`, from the `commits` property of
//! the session's note.
//!
//! Each entry of that property holds a commit's hash and subject. An exchange is one prompt with
//! its response. A finding names an exchange that is behind a commit, with the evidence for that.

use std::sync::Arc;

use chrono::TimeDelta;
use foldhash::HashSet;

use super::findings::last_change;
use super::{Evidence, Finding, Tracer};
use crate::git::Commit;
use crate::note::{Frontmatter, Key, SessionNote};
use crate::project::Repository;
use crate::session::SessionCommit;

/// Times are compared with this tolerance, because a note's times may lack their seconds.
const ROUNDING: TimeDelta = TimeDelta::minutes(1);
/// A commit is matched by its subject only if it was authored at most this long after the session
/// ended. That leaves time for a squash merge, while a later commit probably shares the subject by
/// chance.
const TIME_TO_SQUASH: TimeDelta = TimeDelta::days(60);

/// How we know that a session made a commit.
pub struct MadeCommit {
    /// Whether the note has the commit's hash, or only its subject.
    pub evidence: Evidence,
    /// The number of the exchange that made the commit, if the note shows that.
    pub turn: Option<usize>,
}

impl Tracer<'_> {
    /// Returns how we know that the session of `note` made `commit`, or `None` if we do not. A
    /// matching hash is enough. A matching subject also needs a fitting time and the same
    /// repository.
    pub(super) fn made_commit(
        &self,
        repository: &Repository,
        note: &SessionNote,
        commit: &Commit,
    ) -> Option<MadeCommit> {
        if let Some(entry) = entry_for_commit(&note.front, commit) {
            return Some(MadeCommit::new(note, entry, Evidence::Hash));
        }
        let mut entries = note.front.list(Key::Commits).iter();
        let entry = entries.find(|entry| subjects_in(commit).any(|it| has_subject(entry, it)))?;
        let authored = self.in_note_zone(commit.authored);
        let is_in_time =
            note.created() <= authored + ROUNDING && authored - note.updated() <= TIME_TO_SQUASH;
        if !is_in_time || !repository.probably_owns(&note.front) {
            return None;
        }
        Some(MadeCommit::new(note, entry, Evidence::Subject))
    }

    /// Returns the notes that name one of these commits by its hash or by a subject.
    pub(super) fn notes_naming(&self, commits: &[Arc<Commit>]) -> Vec<Arc<SessionNote>> {
        let hashes: HashSet<_> = commits.iter().filter_map(|it| short_hash(&it.hash)).collect();
        let subjects: HashSet<_> = commits.iter().flat_map(|it| subjects_in(it)).collect();
        self.notes_where(|note| {
            note.list(Key::Commits).iter().any(|entry| {
                let (hash, subject) = SessionCommit::split_entry(entry);
                short_hash(hash).is_some_and(|hash| hashes.contains(hash))
                    || subjects.contains(subject)
                    || subjects.contains(entry.as_str())
            })
        })
    }

    /// Returns a finding for each session whose note has a commit with this hash, for use when git
    /// does not know the commit.
    pub(super) fn makers_by_hash(&self, hash: &str) -> Vec<Finding> {
        if !SessionCommit::is_hash(hash) {
            return Vec::new();
        }
        let mut findings = Vec::new();
        for note in self.notes_where(|note| entry_with_hash(note, hash).is_some()) {
            if let Some(entry) = entry_with_hash(&note.front, hash) {
                findings.push(MadeCommit::new(&note, entry, Evidence::Hash).finding(&note));
            }
        }
        findings
    }
}

impl MadeCommit {
    fn new(note: &SessionNote, entry: &str, evidence: Evidence) -> Self {
        let body = note.body();
        let exchange = body.exchange_of_commit(entry, note.front.list(Key::Commits));
        Self { evidence, turn: exchange.map(|exchange| exchange.number) }
    }

    /// Returns a finding for the last exchange that changed files up to the commit, or else for the
    /// exchange that made the commit. The former is preferred, because the prompt of the latter may
    /// say no more than "commit". If `turn` is `None`, the finding names the whole session.
    pub fn finding(&self, note: &Arc<SessionNote>) -> Finding {
        let files: Vec<_> = note.front.list(Key::FilesChanged).iter().map(String::as_str).collect();
        let worked = last_change(note, &files, |exchange| Some(exchange.number) <= self.turn);
        if worked.is_some() {
            return Finding::of_change(note, worked, self.evidence, &files);
        }
        let mut exchanges = note.body().exchanges.into_iter();
        let committed = exchanges.find(|exchange| Some(exchange.number) == self.turn);
        Finding::new(note, committed, self.evidence, "")
    }
}

/// Returns the start of a hash, which git's usual abbreviations of it share. Returns `None` if
/// `hash` is shorter than `SessionCommit::SHORTEST_HASH`.
pub fn short_hash(hash: &str) -> Option<&str> {
    hash.get(..SessionCommit::SHORTEST_HASH)
}

/// Returns the note's entry that has this commit's hash.
pub fn entry_for_commit<'a>(note: &'a Frontmatter, commit: &Commit) -> Option<&'a str> {
    entry_with_hash(note, &commit.hash)
}

/// Returns a note's entry for a hash. Either the stored hash or the given one may be abbreviated.
fn entry_with_hash<'a>(note: &'a Frontmatter, hash: &str) -> Option<&'a str> {
    note.list(Key::Commits).iter().map(String::as_str).find(|entry| {
        let (recorded, _) = SessionCommit::split_entry(entry);
        recorded.len() >= SessionCommit::SHORTEST_HASH
            && (hash.starts_with(recorded) || recorded.starts_with(hash))
    })
}

/// Tells whether an entry has this subject. An entry of an old note may be a subject without a
/// hash.
fn has_subject(entry: &str, subject: &str) -> bool {
    entry == subject || SessionCommit::split_entry(entry).1 == subject
}

/// Returns the subjects that a commit may have had when a session made it: each line of its
/// message, with and without a trailing pull request number. A squash merge lists the original
/// subjects in its body, and GitHub adds the number, as in `Use cents (#12)`.
fn subjects_in(commit: &Commit) -> impl Iterator<Item = &str> {
    let lines = commit.message.lines().map(|line| line.trim().trim_start_matches("* "));
    let subjects = lines.flat_map(|line| [line, line.rsplit_once(" (#").unwrap_or_default().0]);
    subjects.filter(|subject| !subject.is_empty())
}
