//! Answers for lines of a file: by their fingerprints, or else by their commits.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use chrono::{NaiveDateTime, TimeDelta};
use foldhash::HashMap;

use super::git::{Blame, Git};
use super::trace::{Edits, Excerpt, Writer};
use super::{Answer, Evidence, Finding, Why, history};
use crate::files;
use crate::fingerprints::State;
use crate::note::{Exchange, Key, SessionNote};
use crate::project::Repository;
use crate::query::{Citation, find};
use crate::redact::Redactor;
use crate::session::{SessionId, Time};
use crate::text::distinct;

const MOST_GUESSES: usize = 3;

/// What is known of one file while its lines are looked up.
struct Lookup<'a> {
    why: &'a Why<'a>,
    repository: &'a Repository,
    text: &'a [&'a str],
    excerpt: &'a Excerpt,
    edits: &'a Edits,
    blames: &'a HashMap<usize, Blame>,
    saved: Option<Time>,
    redactor: Redactor,
    /// The notes that name the file or one of its commits. Reading them takes a scan of the vault.
    related: OnceCell<Vec<Arc<SessionNote>>>,
}

impl Why<'_> {
    /// For one line, its origin and then its history. For several, the origins, in the file's order.
    pub fn lines(&self, path: &Path, text: &[&str], range: RangeInclusive<usize>) -> Answer {
        let repository = Repository::at(path.parent().unwrap_or(path), self.settings);
        let relative = repository.relative(path);
        let blames = match (&repository.checkout, &relative) {
            (Some(checkout), Some(relative)) => Git(checkout).blame(relative, &range),
            _ => HashMap::default(),
        };
        let absolute = path.to_string_lossy().replace('\\', "/");
        let old_names = blames.values().map(|blame| &blame.path);
        let names = distinct(relative.iter().chain(old_names).chain([&absolute]));
        let mut excerpt = Excerpt::new(names, text.iter().copied());
        excerpt.keep_around(*range.start(), *range.end());
        let lookup = Lookup {
            why: self,
            repository: &repository,
            text,
            edits: &Edits::load(&self.vault, std::slice::from_ref(&excerpt)),
            excerpt: &excerpt,
            blames: &blames,
            saved: files::modified(path).map(Time::from),
            redactor: Redactor::new(&self.settings.redaction),
            related: OnceCell::new(),
        };
        let (first, is_one_line) = (*range.start(), range.start() == range.end());
        let mut findings: Vec<Finding> = Vec::new();
        let mut by_commit = HashMap::default();
        for number in range {
            let mut found = lookup.by_fingerprints(number, is_one_line);
            if found.is_empty() {
                let commit = blames.get(&number).map(|blame| &blame.commit.hash);
                let key = (commit, lookup.is_checkable(number));
                found = by_commit.entry(key).or_insert_with(|| lookup.by_history(number)).clone();
            }
            found.truncate(if is_one_line { usize::MAX } else { 1 });
            for finding in found {
                let commit = blames.get(&number).map(|blame| blame.commit.clone());
                let commit = commit.filter(|commit| !commit.is_boundary);
                Finding { commit, lines: vec![number..=number], ..finding }.add_to(&mut findings);
            }
        }
        let commit = blames.get(&first).filter(|_| is_one_line).map(|blame| blame.commit.clone());
        let committer = (is_one_line && findings.is_empty()).then(|| lookup.committer(first));
        Answer { commit, committer: committer.flatten(), ..self.answer(findings) }
    }

    /// Points to the exchange that an edit belongs to. `None` if its note has been deleted.
    pub(super) fn finding_of(&self, writer: &Writer<'_>) -> Option<Finding> {
        let (note, edit) = (self.notes.get(writer.session.as_str())?, writer.edit);
        let expected = note.created().checked_add_signed(edit.asked - writer.started)?;
        // A heading may lack its seconds, and the clocks may have changed since the session began.
        let is_then = |exchange: &&Exchange<'_>| {
            let is_near = |hours| {
                (exchange.time - expected + TimeDelta::hours(hours)).abs() <= TimeDelta::minutes(1)
            };
            is_near(0) || (exchange.number == edit.turn && (is_near(1) || is_near(-1)))
        };
        let body = note.body();
        let numbered = body.exchanges.get(edit.turn.wrapping_sub(1));
        let nearest =
            body.exchanges.iter().filter(is_then).min_by_key(|e| e.number.abs_diff(edit.turn));
        let exchange =
            nearest.or(numbered.filter(|exchange| exchange.response.contains(&edit.path)));
        let turn = exchange.map(|exchange| exchange.number);
        let finding = Finding::new(note.clone(), turn, writer.evidence, &edit.path);
        Some(Finding { is_rewound: edit.state == State::Rewound, ..finding })
    }

    pub(super) fn worked_in(&self, repository: &Repository, session: &SessionId) -> bool {
        self.notes.get(session.as_str()).is_some_and(|note| repository.probably_owns(&note.front))
    }
}

impl Lookup<'_> {
    fn by_fingerprints(&self, number: usize, with_history: bool) -> Vec<Finding> {
        let lines = &self.excerpt.lines;
        let at = lines.binary_search_by_key(&number, |line| line.number);
        let mut writers = at.map_or(Vec::new(), |index| self.writers(index));
        if writers.is_empty() && !self.is_checkable(number) {
            let (before, after) = at.map_or_else(|next| (next, next), |index| (index, index + 1));
            writers.extend(self.writer_of_both(before.checked_sub(1), after));
        }
        let findings = writers.iter().filter_map(|writer| self.why.finding_of(writer));
        findings.take(if with_history { usize::MAX } else { 1 }).collect()
    }

    fn writers(&self, index: usize) -> Vec<Writer<'_>> {
        let Some(line) = self.excerpt.lines.get(index) else { return Vec::new() };
        let commit = self.blames.get(&line.number).map(|blame| &*blame.commit);
        self.edits
            .writers(self.excerpt, index, commit, |id| self.why.worked_in(self.repository, id))
    }

    /// The exchange that wrote the lines on both sides of one that has no fingerprint.
    fn writer_of_both(&self, before: Option<usize>, after: usize) -> Option<Writer<'_>> {
        let (above, below) = (*self.writers(before?).first()?, *self.writers(after).first()?);
        let is_same = (above.session, above.edit.turn) == (below.session, below.edit.turn);
        is_same.then(|| above.by_neighbours())
    }

    /// Whether the edit that added this line would have left its fingerprint. A secret leaves none,
    /// and a diff may take a new bracket for an old one.
    fn is_checkable(&self, number: usize) -> bool {
        let line = self.text[number - 1];
        let mut redacted = line.to_owned();
        self.redactor.clean(&mut redacted);
        line.contains(char::is_alphanumeric) && redacted == line
    }

    /// Of the sessions that changed the file and may have written the line: those that made its
    /// commit, or else the last few before it.
    fn by_history(&self, number: usize) -> Vec<Finding> {
        let commit = self.blames.get(&number).map(|blame| &*blame.commit);
        if commit.is_some_and(|commit| commit.is_boundary)
            || self.text[number - 1].trim().is_empty()
        {
            return Vec::new();
        }
        let zone = self.why.settings.style.zone;
        let written = commit.map(|commit| commit.authored).or(self.saved);
        let written = written.map(|time| zone.local(time).naive_local());
        let is_checkable = self.is_checkable(number);
        let finding = |note: &Arc<SessionNote>| {
            let changed = note.front.list(Key::FilesChanged).iter().map(String::as_str);
            let files: Vec<_> = changed.filter(|file| self.excerpt.is_named(file)).collect();
            let is_ruled_out =
                is_checkable && self.edits.cover(note.property(Key::SessionId), self.excerpt);
            let file = files.first().filter(|_| !is_ruled_out)?;
            let is_ours = || self.repository.probably_owns(&note.front);
            let (body, agent) = (note.body(), find::agent_of(&note.front));
            let made = commit.and_then(|commit| history::made_commit(note, commit, is_ours, zone));
            // With `tools = false` a note does not show which exchange changed what.
            let shows_changes = || body.exchanges.iter().any(|it| !it.files(agent).is_empty());
            let (evidence, exchange) = if let Some((evidence, entry)) = made {
                let last = body
                    .exchange_of_commit(entry, note.front.list(Key::Commits))
                    .map_or(usize::MAX, |it| it.number);
                let exchange = history::last_change(note, &body, &files, |it| it.number <= last);
                (exchange.is_some() || !shows_changes()).then_some((evidence, exchange))?
            } else {
                let is_in_time =
                    |asked| written.is_some_and(|it| history::is_shortly_before(asked, it));
                let exchange = history::last_change(note, &body, &files, |it| is_in_time(it.time));
                let is_likely =
                    exchange.is_some() || (is_in_time(note.created()) && !shows_changes());
                (is_likely && is_ours()).then_some((Evidence::FileAndTime, exchange))?
            };
            let time: NaiveDateTime = exchange.map_or(note.created(), |exchange| exchange.time);
            Some((time, Finding::new(note.clone(), exchange.map(|it| it.number), evidence, file)))
        };
        let mut found: Vec<_> = self.related().iter().filter_map(finding).collect();
        found.sort_by_key(|(time, finding)| (finding.evidence, Reverse(*time)));
        let known = found.partition_point(|(_, finding)| finding.evidence < Evidence::FileAndTime);
        found.truncate(if known > 0 { known } else { MOST_GUESSES });
        found.into_iter().map(|(_, finding)| finding).collect()
    }

    /// The session that made a line's commit.
    fn committer(&self, number: usize) -> Option<Citation> {
        let commit = &self.blames.get(&number).filter(|blame| !blame.commit.is_boundary)?.commit;
        let zone = self.why.settings.style.zone;
        let made =
            |note: &&Arc<SessionNote>| history::made_commit(note, commit, || false, zone).is_some();
        self.related().iter().find(made).map(|note| Citation::of(note))
    }

    fn related(&self) -> &[Arc<SessionNote>] {
        self.related.get_or_init(|| {
            let hashes = distinct(self.blames.values().map(|blame| &blame.commit.hash[..7]));
            self.why.notes_where(|front| {
                front.list(Key::FilesChanged).iter().any(|file| self.excerpt.is_named(file))
                    || front
                        .list(Key::Commits)
                        .iter()
                        .any(|c| hashes.iter().any(|h| c.starts_with(h)))
            })
        })
    }
}
