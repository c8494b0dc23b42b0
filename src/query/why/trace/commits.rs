//! Traces a commit or a range of commits, by the lines that they added and by who made them.
//!
//! A writer is an edit (a tool call) that added a line, or that edit's session. A maker is a
//! session that ran `git commit`. A series is a range of commits or a pull request. A fingerprint
//! is the stored hash of a line that an edit added. An exchange is one prompt with its response,
//! and a finding names an exchange that is behind the commits. An excerpt holds the lines that one
//! commit added to one file.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::{HashMap, HashSet};

use super::excerpt::{self, Excerpt};
use super::findings::{Collector, EditNotes};
use super::index::EditIndex;
use super::matcher::{Matcher, Writer};
use super::unrecorded::UntracedLines;
use super::{Evidence, Finding, Trace, Tracer};
use crate::git::{AddedLines, Commit, Git};
use crate::note::{Key, SessionNote};
use crate::project::Repository;
use crate::{path, redact};

/// A series with more commits than this is refused with an error.
const MOST_COMMITS: usize = 2000;
/// A session that wrote this many distinctive lines (see `AddedLine`) is credited, however large
/// the commit is.
const ENOUGH_DISTINCTIVE_LINES: usize = 3;

/// One line that a commit added.
struct AddedLine<'a> {
    path: &'a str,
    text: &'a str,
    /// The edit that added the line, or `None` if none was found.
    writer: Option<Writer>,
    /// The line cannot have matched its writer by chance: the evidence is the strongest kind, and
    /// few sessions and files have the line.
    is_distinctive: bool,
}

/// How many lines of one commit a session wrote.
#[derive(Default)]
struct Share {
    /// The lines whose evidence is no guess.
    traced: usize,
    /// The lines whose evidence is a guess.
    guessed: usize,
    /// How many of the `traced` lines are distinctive.
    distinctive: usize,
}

impl Share {
    /// Tells whether the session wrote enough of a commit of `total` lines to be credited. Any two
    /// pieces of code share a few common lines, so without a distinctive line it must have written
    /// half of the commit. With one, a tenth is enough, not counting guessed lines. With
    /// `ENOUGH_DISTINCTIVE_LINES`, any share is enough.
    fn is_enough(&self, total: usize) -> bool {
        (self.traced + self.guessed) * 2 >= total
            || self.distinctive >= ENOUGH_DISTINCTIVE_LINES
            || (self.distinctive > 0 && self.traced * 10 >= total)
    }
}

impl Tracer<'_> {
    /// Traces a commit such as `HEAD~2`, or a range such as `main..HEAD`. Returns `None` if neither
    /// the repository around `folder` nor any note knows the name.
    pub fn revision(&self, folder: &Path, name: &str) -> Result<Option<Trace>> {
        let repository = Repository::at(folder, self.settings);
        if let Some(git) = self.git(&repository)? {
            if let Some((base, tip)) = split_range(name)
                && let Some(commits) = git.commits_between(base, tip)?
            {
                return Ok(Some(self.trace_series(&repository, &git, commits, &[])?));
            }
            if let Some(commit) = git.commit(name)? {
                let mut trace = self.trace_commits(&repository, &git, vec![commit], &[])?;
                trace.findings.sort_by_key(|finding| Reverse(finding.written));
                return Ok(Some(trace));
            }
        }
        let findings = self.makers_by_hash(name);
        if findings.is_empty() {
            return Ok(None);
        }
        Ok(Some(Trace { findings, ..Trace::default() }))
    }

    /// Traces several commits together, and sorts the findings by time. The `involved` sessions are
    /// known to have taken part, so one matching line is enough to credit them.
    pub(super) fn trace_series(
        &self,
        repository: &Repository,
        git: &Git,
        commits: Vec<Commit>,
        involved: &[Arc<SessionNote>],
    ) -> Result<Trace> {
        ensure!(
            commits.len() <= MOST_COMMITS,
            "that is {} commits, and at most {MOST_COMMITS} can be traced at once; give a shorter range",
            commits.len()
        );
        let mut trace = self.trace_commits(repository, git, commits, involved)?;
        trace.is_series = true;
        sort_by_time(&mut trace.findings);
        Ok(trace)
    }

    /// Finds the writers and the makers of commits, and guesses by the changed files for a commit
    /// that has neither. The `involved` sessions are credited even for one matching line.
    fn trace_commits(
        &self,
        repository: &Repository,
        git: &Git,
        commits: Vec<Commit>,
        involved: &[Arc<SessionNote>],
    ) -> Result<Trace> {
        let commits: Vec<_> = commits.into_iter().map(Arc::new).collect();
        let files = git.added_lines(&commits)?;
        let excerpts: Vec<_> =
            files.iter().map(|file| excerpt_of(file, repository, &commits)).collect();
        let index = EditIndex::load(&self.vault, &excerpts);
        let notes = EditNotes::new(self, repository, &index);
        let mut lines_by_commit: Vec<Vec<AddedLine<'_>>> =
            commits.iter().map(|_| Vec::new()).collect();
        for (file, excerpt) in files.iter().zip(&excerpts) {
            lines_by_commit[file.commit].extend(self.trace_lines(&file.path, excerpt, &notes));
        }

        let candidates = self.notes_naming(&commits);
        let changers = OnceCell::new();
        let mut tally = Tally::default();
        for (commit, lines) in commits.iter().zip(&lines_by_commit) {
            let makers = self.makers_of(commit, lines, repository, &candidates);
            let mut known: HashSet<_> = makers.iter().map(Finding::session_id).collect();
            known.extend(involved.iter().map(|note| note.property(Key::SessionId)));
            let has_writer = tally.add_lines(commit, lines, &known, &notes);
            if !has_writer && makers.is_empty() {
                let changers = changers.get_or_init(|| self.notes_changing(&files));
                match self.guess_by_files(commit, lines, repository, changers) {
                    Some(guess) => tally.without_lines.push(guess),
                    None => tally.unattributed_commits.push(commit.clone()),
                }
            }
            // When several commits are traced, a commit's makers are added only if it has no
            // writer.
            if !has_writer || commits.len() == 1 {
                tally.without_lines.extend(makers);
            }
        }
        Ok(tally.into_trace(commits))
    }

    /// Looks for the writer of each line that a commit added to the file at `path`.
    fn trace_lines<'e>(
        &self,
        path: &'e str,
        excerpt: &'e Excerpt,
        notes: &EditNotes<'_>,
    ) -> Vec<AddedLine<'e>> {
        let matcher = Matcher::new(notes.index, excerpt, notes);
        let mut lines = Vec::new();
        for (at, line) in excerpt.lines.iter().enumerate() {
            let writer = matcher.writer_for_commit(at);
            let writer = writer.or_else(|| self.writer_by_both_sides(at, excerpt, &matcher));
            let is_certain = writer.is_some_and(|writer| writer.evidence == Evidence::Line);
            let is_distinctive = is_certain && matcher.has_few_origins(at);
            lines.push(AddedLine { path, text: &line.text, writer, is_distinctive });
        }
        lines
    }

    /// Returns the sessions that made a commit, among the `candidates`.
    fn makers_of(
        &self,
        commit: &Arc<Commit>,
        lines: &[AddedLine<'_>],
        repository: &Repository,
        candidates: &[Arc<SessionNote>],
    ) -> Vec<Finding> {
        let mut makers = Vec::new();
        for note in candidates {
            let Some(made) = self.made_commit(repository, note, commit) else { continue };
            // Many commits are called "Fix lint". So a session that matches only by the subject
            // must also have changed one of the files that the commit added lines to, if there are
            // any.
            if made.evidence == Evidence::Hash
                || lines.is_empty()
                || SharedFiles::between(note, lines).lines > 0
            {
                makers.push(Finding { commit: Some(commit.clone()), ..made.finding(note) });
            }
        }
        makers
    }

    /// Returns the notes of sessions that changed a file with the same name as one of `files`, in
    /// any folder.
    fn notes_changing(&self, files: &[AddedLines]) -> Vec<Arc<SessionNote>> {
        let names: HashSet<_> = files.iter().map(|file| path::file_name(&file.path)).collect();
        self.notes_where(|note| {
            note.list(Key::FilesChanged).iter().any(|file| names.contains(path::file_name(file)))
        })
    }

    /// Guesses which of the `candidates` wrote a commit. The session must seem to be of this
    /// repository. It must have changed files that hold at least half of the commit's lines,
    /// shortly before the commit, in a way that left no fingerprints. Of several such sessions, the
    /// latest is returned.
    fn guess_by_files(
        &self,
        commit: &Arc<Commit>,
        lines: &[AddedLine<'_>],
        repository: &Repository,
        candidates: &[Arc<SessionNote>],
    ) -> Option<Finding> {
        let mut guesses = Vec::new();
        for note in candidates {
            let overlap = SharedFiles::between(note, lines);
            if overlap.lines == 0
                || overlap.lines * 2 < lines.len()
                || !repository.probably_owns(&note.front)
            {
                continue;
            }
            let may_be_secret = overlap.files.iter().all(|file| redact::is_secret_file(file));
            let untraced =
                UntracedLines { repository, commit: None, written: commit.authored, may_be_secret };
            guesses.extend(self.unrecorded_change(note, &overlap.files, &untraced));
        }
        let last = guesses.into_iter().max_by_key(|guess| guess.time)?;
        Some(Finding { commit: Some(commit.clone()), ..last })
    }
}

/// The files that both a session and a commit changed.
#[derive(Default)]
struct SharedFiles<'a> {
    /// Their paths, as the session's note spells them.
    files: Vec<&'a str>,
    /// How many lines the commit added to them.
    lines: usize,
}

impl<'a> SharedFiles<'a> {
    fn between(note: &'a SessionNote, lines: &[AddedLine<'_>]) -> Self {
        let changed = note.front.list(Key::FilesChanged);
        let mut overlap = Self::default();
        for file in lines.chunk_by(|a, b| a.path == b.path) {
            if let Some(own) = changed.iter().find(|own| excerpt::is_same_file(own, file[0].path)) {
                overlap.files.push(own);
                overlap.lines += file.len();
            }
        }
        overlap
    }
}

/// What has been found for the commits so far.
#[derive(Default)]
struct Tally {
    /// The credited lines, gathered into one finding for each exchange.
    writers: Collector,
    /// The findings that rest on no matching line: a commit's makers, and guesses by changed files.
    without_lines: Vec<Finding>,
    /// How many non-blank lines the commits added.
    added_lines: usize,
    /// How many added lines are credited to no session, by the file's path.
    unattributed: BTreeMap<String, usize>,
    /// The commits with no writer, no maker and no guess.
    unattributed_commits: Vec<Arc<Commit>>,
}

impl Tally {
    /// Credits each line of a commit to the session that wrote it, if that session wrote enough of
    /// the commit or its id is in `known`. Tells whether any line was credited.
    fn add_lines(
        &mut self,
        commit: &Arc<Commit>,
        lines: &[AddedLine<'_>],
        known: &HashSet<&str>,
        notes: &EditNotes<'_>,
    ) -> bool {
        let shares = shares_of(lines);
        let mut has_writer = false;
        for line in lines {
            let credited = line.writer.filter(|writer| {
                let is_known = known.contains(notes.index.session(writer.edit).session.as_str());
                is_known || shares[&writer.edit.session].is_enough(lines.len())
            });
            match credited.and_then(|writer| notes.finding_of(&writer)) {
                Some(finding) => {
                    self.writers.add(&finding, None, line.text, Some(commit));
                    has_writer = true;
                }
                None => *self.unattributed.entry(line.path.to_owned()).or_default() += 1,
            }
        }
        self.added_lines += lines.len();
        has_writer
    }

    fn into_trace(self, commits: Vec<Arc<Commit>>) -> Trace {
        let mut findings = self.writers.finish();
        for finding in self.without_lines {
            // For a single commit, a finding is skipped if its session already has one. For several
            // commits, it is skipped only if its exchange already has one.
            let is_known = findings.iter().any(|known| {
                known.session_id() == finding.session_id()
                    && (commits.len() == 1 || known.turn == finding.turn)
            });
            if !is_known {
                findings.push(finding);
            }
        }
        let mut unattributed = Vec::from_iter(self.unattributed);
        unattributed.sort_by_key(|(_, lines)| Reverse(*lines));
        Trace {
            findings,
            commits,
            added_lines: self.added_lines,
            unattributed,
            unattributed_commits: self.unattributed_commits,
            ..Trace::default()
        }
    }
}

/// Returns each session's share of a commit's lines, by the session's index in the `EditIndex`.
fn shares_of(lines: &[AddedLine<'_>]) -> HashMap<usize, Share> {
    let mut shares: HashMap<usize, Share> = HashMap::default();
    for line in lines {
        let Some(writer) = line.writer else { continue };
        let share = shares.entry(writer.edit.session).or_default();
        if writer.evidence.is_guess() {
            share.guessed += 1;
        } else {
            share.traced += 1;
        }
        share.distinctive += usize::from(line.is_distinctive);
    }
    shares
}

fn excerpt_of(file: &AddedLines, repository: &Repository, commits: &[Arc<Commit>]) -> Excerpt {
    let mut names = vec![file.path.clone()];
    names.extend(file.old_path.clone());
    if let Some(top) = &repository.project.checkout {
        names.push(format!("{}/{}", path::with_forward_slashes(top), file.path));
    }
    let mut excerpt = Excerpt::new(names, file.lines.iter().map(String::as_str));
    excerpt.checkout = repository.checkout.clone();
    for line in &mut excerpt.lines {
        line.commit = commits.get(file.commit).cloned();
    }
    excerpt
}

pub fn sort_by_time(findings: &mut [Finding]) {
    findings.sort_by_key(|finding| (finding.time, finding.turn));
}

/// Returns the two ends of `main..topic`, where a missing end is `HEAD`. `main...topic` is treated
/// alike, as on GitHub's page for comparing branches.
fn split_range(name: &str) -> Option<(&str, &str)> {
    let (base, tip) = name.split_once("...").or(name.split_once(".."))?;
    Some((or_head(base), or_head(tip)))
}

fn or_head(name: &str) -> &str {
    if name.is_empty() { "HEAD" } else { name }
}
