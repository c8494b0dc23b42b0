//! Finds who may have written a line that matches no fingerprint, from the commits and the changed
//! files that notes list.
//!
//! A fingerprint is the stored hash of a line that an edit (a tool call) added. A change is
//! unrecorded if it left no fingerprints, as when a shell command rewrote the file. An exchange is
//! one prompt with its response, and a finding names an exchange or a session that may have written
//! the line. An excerpt holds the lines of the file that is being traced.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};
use foldhash::{HashMap, HashSet};

use super::excerpt::{CodeLine, Excerpt};
use super::findings::{EditNotes, last_change};
use super::matcher::{Matcher, TIME_TO_COMMIT};
use super::{Evidence, Finding, Tracer, files, makers, place};
use crate::fingerprints::EditState;
use crate::git::Commit;
use crate::note::{Exchange, Frontmatter, Key, SessionNote};
use crate::project::{Relation, Repository};
use crate::query::find;
use crate::redact;
use crate::session::{Lines, SessionId, Time};

/// At most this many sessions are named for a line when all of them are guesses.
const MOST_GUESSES: usize = 3;
/// Times are compared with this tolerance, because a note's times may lack their seconds.
const ROUNDING: TimeDelta = TimeDelta::minutes(1);

/// Finds sessions for the lines of one excerpt that the `Matcher` could not match with an edit.
pub struct Fallback<'a> {
    notes: &'a EditNotes<'a>,
    matcher: &'a Matcher<'a>,
    excerpt: &'a Excerpt,
    /// The notes that name the file or one of its commits. They are read on first use, because that
    /// takes a scan of all notes.
    related: OnceCell<Vec<Arc<SessionNote>>>,
    /// The results of `unrecorded_changes` so far. The key is the hash of the line's commit, if it
    /// has one, and whether the line may hold a secret.
    cache: HashMap<(Option<String>, bool), Vec<Finding>>,
}

impl<'a> Fallback<'a> {
    pub fn new(notes: &'a EditNotes<'a>, matcher: &'a Matcher<'a>, excerpt: &'a Excerpt) -> Self {
        Self { notes, matcher, excerpt, related: OnceCell::new(), cache: HashMap::default() }
    }

    /// Returns the sessions that may have written the excerpt's line at index `at`: those that
    /// changed the file and made the line's commit, or else the last few that changed the file
    /// before the line was committed or saved.
    pub fn findings(&mut self, at: usize) -> Vec<Finding> {
        let line = &self.excerpt.lines[at];
        // The boundary commit of a shallow clone seems to add every older line, so it dates
        // nothing.
        if line.commit.as_ref().is_some_and(|commit| commit.is_boundary) {
            return Vec::new();
        }
        if let Some(finding) = self.written_and_committed(line) {
            return vec![finding];
        }
        let may_be_secret = self.excerpt.names.iter().any(|name| redact::is_secret_file(name))
            || self.notes.tracer.redactor.hides_line(&line.text);
        let key = (line.commit.as_ref().map(|commit| commit.hash.clone()), may_be_secret);
        if !self.cache.contains_key(&key) {
            let found = self.unrecorded_changes(line.commit.as_deref(), may_be_secret);
            self.cache.insert(key.clone(), found);
        }
        self.cache[&key].clone()
    }

    /// Returns the session whose note has the commit's hash. Returns `None` for the boundary commit
    /// of a shallow clone, which may not have added the line.
    pub fn committer(&self, commit: &Commit) -> Option<Arc<SessionNote>> {
        if commit.is_boundary {
            return None;
        }
        self.related()
            .iter()
            .find(|note| makers::entry_for_commit(&note.front, commit).is_some())
            .cloned()
    }

    /// Returns the sessions that changed the file, the latest first.
    pub fn file_changers(&self) -> Vec<Finding> {
        let changes = self.related().iter().map(|note| (note, self.changed_by(note)));
        files::latest_first(changes)
    }

    /// Returns a finding for an edit that added the line's text to this file, if the same session
    /// then made the line's commit. This explains a line that is too short to trace by its hash
    /// alone.
    fn written_and_committed(&self, line: &CodeLine) -> Option<Finding> {
        let commit = line.commit.as_ref()?;
        let index = self.notes.index;
        if index.occurrences(line.hash).all.is_empty() {
            return None;
        }
        for note in self.related() {
            let Some(made) = self.notes.tracer.made_commit(self.notes.repository, note, commit)
            else {
                continue;
            };
            for id in self.matcher.edits_by(note.property(Key::SessionId)).into_iter().rev() {
                let edit = index.edit(id);
                let is_in_time = edit.time <= commit.committed.max(commit.authored) + ROUNDING;
                if edit.state == EditState::Kept && is_in_time && edit.lines.contains(&line.hash) {
                    return self.notes.finding_of_edit(id, made.evidence);
                }
            }
        }
        None
    }

    /// Returns the sessions whose unrecorded changes of the file may have added a line of `commit`,
    /// or an uncommitted line if that is `None`. Guesses are returned only if no such session made
    /// the commit.
    fn unrecorded_changes(&self, commit: Option<&Commit>, may_be_secret: bool) -> Vec<Finding> {
        let Some(written) = commit.map(|commit| commit.authored).or(self.excerpt.saved) else {
            return Vec::new();
        };
        let lines =
            UntracedLines { repository: self.notes.repository, commit, written, may_be_secret };
        let mut found = Vec::new();
        for note in self.related() {
            let files = self.changed_by(note);
            let has_fingerprints = !self.matcher.edits_by(note.property(Key::SessionId)).is_empty();
            if !files.is_empty() && (may_be_secret || !has_fingerprints) {
                found.extend(self.notes.tracer.unrecorded_change(note, &files, &lines));
            }
        }
        // Stronger evidence sorts first, so the guesses come last.
        found.sort_by_key(|finding| (finding.evidence, Reverse(finding.time)));
        let known = found.partition_point(|finding| !finding.evidence.is_guess());
        found.truncate(if known > 0 { known } else { MOST_GUESSES });
        found
    }

    /// Returns the paths under which a note's session changed this file.
    fn changed_by<'n>(&self, note: &'n SessionNote) -> Vec<&'n str> {
        let mut files = Vec::new();
        for file in note.front.list(Key::FilesChanged) {
            if !self.excerpt.is_named(file) {
                continue;
            }
            let is_in_repository =
                match place::relation_of_file(self.notes.repository, &note.front, file) {
                    Relation::Same => true,
                    Relation::Unknown => {
                        self.matcher.shows_session_in_repository(note.property(Key::SessionId))
                    }
                    Relation::Other => false,
                };
            if is_in_repository {
                files.push(file.as_str());
            }
        }
        files
    }

    fn related(&self) -> &[Arc<SessionNote>] {
        self.related.get_or_init(|| {
            let excerpt = self.excerpt;
            let commits = excerpt.lines.iter().filter_map(|line| line.commit.as_ref());
            let hashes: HashSet<_> =
                commits.filter_map(|it| makers::short_hash(&it.hash)).collect();
            self.notes.tracer.notes_where(|note| is_related(note, excerpt, &hashes))
        })
    }
}

/// Lines that came into a file without a fingerprint.
pub struct UntracedLines<'a> {
    pub repository: &'a Repository,
    /// The commit that added the lines. It is `None` if they are uncommitted, or if the caller
    /// wants a match by time alone.
    pub commit: Option<&'a Commit>,
    /// When the lines were committed, or else saved.
    pub written: Time,
    /// The lines may hold a secret, so no edit would have left their fingerprints.
    pub may_be_secret: bool,
}

impl Tracer<'_> {
    /// Returns a finding for a session's last unrecorded change of `files`. If the session made the
    /// lines' commit, the change must be no later than the exchange that made it. Otherwise the
    /// change must come shortly before the lines were committed or saved.
    pub(super) fn unrecorded_change(
        &self,
        note: &Arc<SessionNote>,
        files: &[&str],
        lines: &UntracedLines<'_>,
    ) -> Option<Finding> {
        let written = self.in_note_zone(lines.written);
        let made = lines.commit.and_then(|commit| self.made_commit(lines.repository, note, commit));
        let was_active =
            note.created() <= written + ROUNDING && written - note.updated() <= TIME_TO_COMMIT;
        if made.is_none() && !was_active {
            return None;
        }
        let id = SessionId::new(note.property(Key::SessionId));
        let has_fingerprints = self.vault.has_sound_fingerprints(&id);
        let exchange = last_change(note, files, |exchange| {
            let is_in_time = match &made {
                Some(made) => made.turn.is_none_or(|turn| exchange.number <= turn),
                None => is_shortly_before(exchange.time, written),
            };
            is_in_time
                && (lines.may_be_secret || is_unrecorded(note, exchange, files, has_fingerprints))
        });
        // With no such exchange, the whole session is still named if two things hold. Its note
        // shows no call that changed a file, as with the setting `tools = false`. And either it has
        // no usable fingerprints, or the lines may hold a secret.
        if exchange.is_none() && (shows_changes(note) || (has_fingerprints && !lines.may_be_secret))
        {
            return None;
        }
        let evidence = made.map_or(Evidence::FileAndTime, |made| made.evidence);
        Some(Finding::of_change(note, exchange, evidence, files))
    }
}

/// Tells whether a note lists the excerpt's file as changed, or lists a commit with one of these
/// hashes. Each entry of a note's commits starts with the hash.
fn is_related(note: &Frontmatter, excerpt: &Excerpt, short_hashes: &HashSet<&str>) -> bool {
    let mut made = note.list(Key::Commits).iter().filter_map(|entry| makers::short_hash(entry));
    note.list(Key::FilesChanged).iter().any(|file| excerpt.is_named(file))
        || made.any(|hash| short_hashes.contains(hash))
}

/// Tells whether an exchange may have added lines to one of `files` without leaving their
/// fingerprints. `has_fingerprints` says whether the session has a usable fingerprint file.
fn is_unrecorded(
    note: &SessionNote,
    exchange: &Exchange<'_>,
    files: &[&str],
    has_fingerprints: bool,
) -> bool {
    let agent = find::agent_of(&note.front);
    for call in exchange.tool_lines() {
        let changed = call.files(agent);
        for target in call.targets.iter().chain(&call.side_effects) {
            if !files.contains(&&*target.text) || !changed.contains(&&*target.text) {
                continue;
            }
            // The note gives no counts of added and removed lines if the agent did not record what
            // a call changed.
            let is_uncounted = target.lines == Lines::default();
            if is_uncounted || (target.lines.added > 0 && !has_fingerprints) {
                return true;
            }
        }
    }
    false
}

/// Tells whether any exchange of a note shows a call that changed a file.
pub fn shows_changes(note: &SessionNote) -> bool {
    let agent = find::agent_of(&note.front);
    note.body().exchanges.iter().any(|exchange| !exchange.files(agent).is_empty())
}

/// Tells whether work that was asked for at `asked` could be what was committed or saved at
/// `written`.
fn is_shortly_before(asked: NaiveDateTime, written: NaiveDateTime) -> bool {
    (-ROUNDING..=TIME_TO_COMMIT).contains(&(written - asked))
}
