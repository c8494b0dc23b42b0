//! Finds the exchanges behind lines, a file, a commit or a pull request, and says how it knows.

mod git;
mod history;
mod lines;
mod reason;
mod trace;

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use self::git::Commit;
use self::git::Git;
pub use self::reason::Reason;
use self::trace::{Edits, Excerpt};
use super::{Citation, FileFilter, keep_first_per_session};
use crate::config::Settings;
use crate::note::{Frontmatter, Key, SessionNote};
use crate::project::Repository;
use crate::session;
use crate::vault::{self, Catalog, Vault};

/// The strongest first. JSON output uses these names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// One of the session's edits added this very line, which is distinctive.
    Line,
    /// The line is short or common, and the session added it together with those around it.
    Neighbours,
    /// The session made the commit. For a line, it also changed the file.
    #[serde(rename = "commit_hash")]
    Hash,
    /// Likewise for a commit with the same subject, as before a rebase or a squash.
    #[serde(rename = "commit_subject")]
    Subject,
    /// The session opened the pull request, or was linked to it.
    PullRequest,
    /// The session changed the file shortly before the line was committed. This is a guess.
    FileAndTime,
    /// The session changed the file.
    File,
}

#[derive(Default)]
pub struct Answer {
    pub reasons: Vec<Reason>,
    /// How many were left out for the limit.
    pub more: usize,
    /// The commit in question, or that of the one line in question.
    pub commit: Option<Arc<Commit>>,
    /// The session that committed a line which no session is known to have written.
    pub committer: Option<Citation>,
}

pub struct Why<'a> {
    settings: &'a Settings,
    vault: Vault,
    notes: Catalog,
    limit: usize,
}

/// An exchange that bears on the question.
#[derive(Clone)]
struct Finding {
    note: Arc<SessionNote>,
    turn: Option<usize>,
    evidence: Evidence,
    /// As the note spells it. Empty if the question is about no file.
    file: String,
    is_rewound: bool,
    lines: Vec<RangeInclusive<usize>>,
    commit: Option<Arc<Commit>>,
}

impl<'a> Why<'a> {
    pub fn new(settings: &'a Settings, limit: usize) -> Self {
        let vault = Vault::new(settings);
        Self { settings, notes: Catalog::new(&vault), vault, limit }
    }

    /// The sessions that changed a file, or anything in a folder, the latest first.
    pub fn place(&self, path: &Path) -> Answer {
        let place = FileFilter::exact(path, self.settings);
        let mut found = self.vault.scan(|note| {
            let files = place.changed_by(&note);
            let file = (*files.first()?).to_owned();
            let exchange = history::last_change(&note, &note.body(), &files, |_| true);
            let (time, turn) =
                (exchange.map_or(note.created(), |it| it.time), exchange.map(|it| it.number));
            Some((time, Finding::new(Arc::new(note), turn, Evidence::File, &file)))
        });
        found.sort_by(|(a_time, a), (b_time, b)| {
            (b_time, &a.note.path).cmp(&(a_time, &b.note.path))
        });
        keep_first_per_session(&mut found, |(_, finding)| finding.session_id());
        self.answer(found.into_iter().map(|(_, finding)| finding).collect())
    }

    /// `None` if neither the repository around `folder` nor any note knows a commit by this name.
    pub fn commit(&self, folder: &Path, name: &str) -> Option<Answer> {
        let repository = Repository::at(folder, self.settings);
        if let Some(commit) = Git(folder).commit(name) {
            return Some(self.behind_commit(&repository, commit));
        }
        let is_named = |entry: &&String| {
            let (hash, _) = session::Commit::split_entry(entry);
            name.len().min(hash.len()) >= 7 && (hash.starts_with(name) || name.starts_with(hash))
        };
        let notes =
            self.notes_where(|front| front.list(Key::Commits).iter().any(|it| is_named(&it)));
        let findings = notes.iter().filter_map(|note| {
            Some(Finding::of_commit(
                note,
                note.front.list(Key::Commits).iter().find(is_named)?,
                Evidence::Hash,
            ))
        });
        (!notes.is_empty()).then(|| self.answer(findings.collect()))
    }

    /// The sessions that have this pull request, or else those behind the commit that merged it.
    pub fn pull_request(&self, folder: &Path, number: u64) -> Answer {
        let is_it = |url: &str| session::pull_request_number(url) == Some(number);
        let repository = Repository::at(folder, self.settings);
        let mut notes =
            self.notes_where(|front| front.list(Key::PullRequests).iter().any(|url| is_it(url)));
        // Every repository has its own numbers.
        if repository.checkout.is_some() {
            notes.retain(|note| repository.probably_owns(&note.front));
        }
        if let Some(commit) = notes.is_empty().then(|| Git(folder).merge_of(number)).flatten() {
            return self.behind_commit(&repository, commit);
        }
        let finding = |note: &Arc<SessionNote>| {
            let body = note.body();
            let mut exchanges = body.exchanges.iter();
            let opened = exchanges.find(|it| {
                it.tool_lines().iter().flat_map(|l| &l.pull_requests).any(|url| is_it(url))
            });
            Finding::new(note.clone(), opened.map(|it| it.number), Evidence::PullRequest, "")
        };
        self.answer(notes.iter().map(finding).collect())
    }

    /// The exchanges that wrote a commit's lines, those with the most first, and then its makers.
    fn behind_commit(&self, repository: &Repository, commit: Commit) -> Answer {
        let checkout = repository.checkout.as_ref().filter(|_| !commit.is_boundary);
        let additions =
            checkout.map(|checkout| Git(checkout).additions(&commit)).unwrap_or_default();
        let excerpt = |(path, lines): &(String, Vec<String>)| {
            Excerpt::new(vec![path.clone()], lines.iter().map(String::as_str))
        };
        let excerpts: Vec<_> = additions.iter().map(excerpt).collect();
        let edits = Edits::load(&self.vault, &excerpts);
        let mut writers = Vec::new();
        for excerpt in &excerpts {
            for index in 0..excerpt.lines.len() {
                let all = edits
                    .writers(excerpt, index, Some(&commit), |id| self.worked_in(repository, id));
                writers.extend(all.first().copied().filter(|it| it.evidence == Evidence::Line));
            }
        }
        writers.sort_by_key(|writer| (writer.session, writer.edit.turn));
        let mut exchanges: Vec<_> =
            writers.chunk_by(|a, b| (a.session, a.edit.turn) == (b.session, b.edit.turn)).collect();
        exchanges.sort_by_key(|lines| Reverse(lines.len()));
        let mut findings: Vec<_> =
            exchanges.iter().filter_map(|lines| self.finding_of(&lines[0])).collect();

        let zone = self.settings.style.zone;
        let may_have_made = |entry: &String| {
            let (hash, subject) = entry.split_once(' ').unwrap_or((entry, entry));
            commit.hash.starts_with(hash) || commit.message.contains(subject)
        };
        for note in self.notes_where(|front| front.list(Key::Commits).iter().any(may_have_made)) {
            let is_ours = || repository.probably_owns(&note.front);
            let is_new = findings.iter().all(|it| it.session_id() != note.property(Key::SessionId));
            let made = history::made_commit(&note, &commit, is_ours, zone).filter(|_| is_new);
            findings
                .extend(made.map(|(evidence, entry)| Finding::of_commit(&note, entry, evidence)));
        }
        let commit = Some(Arc::new(commit));
        findings.iter_mut().for_each(|finding| finding.commit.clone_from(&commit));
        Answer { commit, ..self.answer(findings) }
    }

    /// One note for each session whose properties pass, the oldest first.
    fn notes_where(&self, passes: impl Fn(&Frontmatter) -> bool + Sync) -> Vec<Arc<SessionNote>> {
        let read = |path: &std::path::PathBuf| {
            vault::read_properties(path).filter(&passes)?;
            vault::read_note(path).map(Arc::new)
        };
        let mut notes: Vec<_> = self.notes.paths().par_iter().filter_map(read).collect();
        notes.sort_by_cached_key(|note| {
            (note.created(), Reverse(note.updated()), note.path.clone())
        });
        keep_first_per_session(&mut notes, |note| note.property(Key::SessionId));
        notes
    }

    fn answer(&self, findings: Vec<Finding>) -> Answer {
        let more = findings.len().saturating_sub(self.limit);
        let reasons = findings.into_iter().take(self.limit).map(|finding| self.explain(finding));
        Answer { reasons: reasons.collect(), more, ..Answer::default() }
    }
}

impl Finding {
    fn new(note: Arc<SessionNote>, turn: Option<usize>, evidence: Evidence, file: &str) -> Self {
        let file = file.to_owned();
        Self { note, turn, evidence, file, is_rewound: false, lines: Vec::new(), commit: None }
    }

    /// The exchange that did the work which a commit holds. The one that made it may only say "commit".
    fn of_commit(note: &Arc<SessionNote>, entry: &str, evidence: Evidence) -> Self {
        let body = note.body();
        let committed = body
            .exchange_of_commit(entry, note.front.list(Key::Commits))
            .map(|exchange| exchange.number);
        let files: Vec<_> = note.front.list(Key::FilesChanged).iter().map(String::as_str).collect();
        let changed = history::last_change(note, &body, &files, |it| Some(it.number) <= committed);
        Self::new(note.clone(), changed.map(|it| it.number).or(committed), evidence, "")
    }

    fn session_id(&self) -> &str {
        self.note.property(Key::SessionId)
    }

    /// Joins an earlier finding of the same exchange, unless only one of the two rests on fingerprints.
    fn add_to(self, findings: &mut Vec<Self>) {
        let is_traced = |finding: &Self| finding.evidence <= Evidence::Neighbours;
        let is_same = |other: &&mut Self| {
            (other.session_id(), other.turn, is_traced(other))
                == (self.session_id(), self.turn, is_traced(&self))
        };
        let Some(same) = findings.iter_mut().find(is_same) else { return findings.push(self) };
        same.evidence = same.evidence.min(self.evidence);
        for lines in self.lines {
            match same.lines.last_mut().filter(|last| last.end() + 1 == *lines.start()) {
                Some(last) => *last = *last.start()..=*lines.end(),
                None => same.lines.push(lines),
            }
        }
    }
}
