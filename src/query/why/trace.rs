//! Looks lines up in the fingerprints, to find the edits that wrote them.

use std::cmp::Reverse;

use chrono::TimeDelta;
use foldhash::{HashMap, HashSet};

use super::git::Commit;
use super::{Evidence, history};
use crate::fingerprints::{Addition, Fingerprints, LineHash, State};
use crate::session::{SessionId, Time};
use crate::vault::Vault;

// Lengths are in bytes, without white space.
/// An edit of another file is of interest only if it shares a line this long.
const SIGNIFICANT: usize = 16;
/// A line this long is seldom written twice by chance. In its own file, a significant one is enough.
const DISTINCTIVE: usize = 30;
/// A line that was added to more files than this is boilerplate.
const MOST_FILES: usize = 2;
/// How many lines on each side count as neighbours.
const REACH: usize = 4;
/// How much of its neighbours an edit must share to claim a line, in this file and in another.
const SUPPORT_HERE: usize = 16;
const SUPPORT_ELSEWHERE: usize = 60;
/// Clocks differ between machines.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(5);

/// Lines of one file, in order and without the blank ones.
pub struct Excerpt {
    /// The paths that the file has had in its repository, and its absolute one.
    pub names: Vec<String>,
    pub lines: Vec<Line>,
    repeats: HashMap<LineHash, usize>,
}

pub struct Line {
    pub number: usize,
    hash: LineHash,
    len: usize,
}

/// The edits that bear on some excerpts.
pub struct Edits {
    sessions: Vec<Fingerprints>,
    /// For each line that is asked about: the session, the edit and the place within it.
    places: HashMap<LineHash, Vec<(usize, usize, usize)>>,
}

/// An edit that wrote a line.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub session: &'a SessionId,
    pub started: Time,
    pub edit: &'a Addition,
    pub evidence: Evidence,
    is_here: bool,
    support: usize,
}

impl Excerpt {
    pub fn new<'a>(names: Vec<String>, text: impl Iterator<Item = &'a str>) -> Self {
        let line = |(index, text): (usize, &str)| {
            let len = text.split_whitespace().map(str::len).sum();
            Some(Line { number: index + 1, hash: LineHash::of(text)?, len })
        };
        let lines: Vec<_> = text.enumerate().filter_map(line).collect();
        let mut repeats = HashMap::default();
        lines.iter().for_each(|line| *repeats.entry(line.hash).or_default() += 1);
        Self { names, lines, repeats }
    }

    /// Drops the lines that are too far from these to help in placing them.
    pub fn keep_around(&mut self, first: usize, last: usize) {
        let end = self.lines.partition_point(|line| line.number <= last);
        self.lines.truncate(end + REACH + 1);
        let start = self.lines.partition_point(|line| line.number < first);
        self.lines.drain(..start.saturating_sub(REACH + 1));
    }

    /// A session in a subfolder or an unknown worktree spells a path with less or more before it.
    pub fn is_named(&self, path: &str) -> bool {
        let ends_with = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        self.names.iter().any(|name| {
            name == path
                || (path.contains('/') && ends_with(name, path))
                || (name.contains('/') && ends_with(path, name))
        })
    }
}

impl Edits {
    pub fn load(vault: &Vault, excerpts: &[Excerpt]) -> Self {
        let lines = || excerpts.iter().flat_map(|excerpt| &excerpt.lines);
        let significant: HashSet<_> =
            lines().filter(|l| l.len >= SIGNIFICANT).map(|l| l.hash).collect();
        let mut sessions = vault.scan_fingerprints(|mut session| {
            session.edits.retain(|edit| {
                excerpts.iter().any(|excerpt| excerpt.is_named(&edit.path))
                    || edit.lines.iter().any(|hash| significant.contains(hash))
            });
            (!session.edits.is_empty()).then_some(session)
        });
        sessions.sort_by(|a, b| a.session.cmp(&b.session));
        let mut places: HashMap<_, _> = lines().map(|line| (line.hash, Vec::new())).collect();
        for (session, fingerprints) in sessions.iter().enumerate() {
            for (edit, addition) in fingerprints.edits.iter().enumerate() {
                for (at, hash) in addition.lines.iter().enumerate() {
                    places.get_mut(hash).into_iter().for_each(|all| all.push((session, edit, at)));
                }
            }
        }
        Self { sessions, places }
    }

    /// Whether we know which lines a session added to this file.
    pub fn cover(&self, session: &str, excerpt: &Excerpt) -> bool {
        let own = self.sessions.iter().filter(|known| known.session.as_str() == session);
        own.flat_map(|known| &known.edits).any(|edit| excerpt.is_named(&edit.path))
    }

    /// Who wrote the line at `index` of the excerpt: its origin first, and then the other sessions.
    /// `is_ours` tells whether a session worked in the file's repository.
    pub fn writers(
        &self,
        excerpt: &Excerpt,
        index: usize,
        commit: Option<&Commit>,
        is_ours: impl Fn(&SessionId) -> bool,
    ) -> Vec<Writer<'_>> {
        let line = &excerpt.lines[index];
        let places = self.places.get(&line.hash).map_or(&[][..], Vec::as_slice);
        let edit_at =
            |&(session, edit, _): &(usize, usize, usize)| &self.sessions[session].edits[edit];
        let files: HashSet<_> =
            places.iter().map(|at| edit_at(at).path.rsplit('/').next()).collect();
        let (is_alone, is_rare) = (excerpt.repeats[&line.hash] == 1, files.len() <= MOST_FILES);
        let writer = |place: &(usize, usize, usize)| {
            let (Fingerprints { session, started, .. }, edit) =
                (&self.sessions[place.0], edit_at(place));
            let (is_here, support) = (
                excerpt.is_named(&edit.path),
                support(&excerpt.lines, index, &edit.lines, place.2),
            );
            let is_distinctive = match line.len {
                DISTINCTIVE.. => is_rare || is_here,
                SIGNIFICANT.. => is_rare && is_here && is_ours(session),
                _ => false,
            };
            // The line is new in its commit, and this edit had just written it out.
            let may_have_brought_it = || {
                commit.is_some_and(|commit| {
                    !commit.is_boundary
                        && history::is_shortly_before(
                            edit.time.naive_utc(),
                            commit.authored.naive_utc(),
                        )
                }) && is_here
                    && (line.len >= SIGNIFICANT || support >= SUPPORT_HERE)
            };
            let evidence = match support {
                _ if edit.state == State::Repeated => {
                    may_have_brought_it().then_some(Evidence::FileAndTime)?
                }
                _ if is_alone && is_distinctive => Evidence::Line,
                SUPPORT_ELSEWHERE.. => Evidence::Neighbours,
                SUPPORT_HERE.. if is_here => Evidence::Neighbours,
                _ if is_here && line.len >= SIGNIFICANT && is_ours(session) => Evidence::Neighbours,
                _ => return None,
            };
            Some(Writer { session, started: *started, edit, evidence, is_here, support })
        };
        let mut writers: Vec<_> = places.iter().filter_map(writer).collect();
        writers.sort_by_key(|writer| writer.rank(commit));
        // A session that wrote the line again after its commit is not where it came from.
        if writers.first().is_some_and(|best| best.lateness(commit) == Lateness::AfterCommit) {
            return Vec::new();
        }
        // Others who wrote a common line wrote it somewhere else, so they are not its history.
        let is_traceable = writers.first().is_some_and(|best| best.evidence == Evidence::Line);
        let mut seen = HashSet::default();
        writers.retain(|writer| {
            (seen.is_empty() || (is_traceable && writer.edit.state != State::Repeated))
                && seen.insert(writer.session)
        });
        writers
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Lateness {
    InTime,
    /// An amended or squashed commit keeps the time at which its first part was written.
    AfterAuthoring,
    AfterCommit,
}

impl Writer<'_> {
    pub fn by_neighbours(self) -> Self {
        Self { evidence: self.evidence.max(Evidence::Neighbours), ..self }
    }

    fn lateness(&self, commit: Option<&Commit>) -> Lateness {
        let time = self.edit.time - CLOCK_SLACK;
        match commit {
            Some(commit) if time > commit.committed.max(commit.authored) => Lateness::AfterCommit,
            Some(commit) if time > commit.authored => Lateness::AfterAuthoring,
            _ => Lateness::InTime,
        }
    }

    /// The lower, the likelier. Time decides for a distinctive line, and neighbours for any other.
    fn rank(&self, commit: Option<&Commit>) -> impl Ord + use<> {
        let (lateness, is_elsewhere) = (self.lateness(commit), !self.is_here);
        let support = if self.evidence == Evidence::Line { usize::MAX } else { self.support };
        let distance = commit.map(|commit| {
            (self.edit.time > commit.authored, (commit.authored - self.edit.time).abs())
        });
        let is_too_late = lateness == Lateness::AfterCommit;
        (
            is_too_late,
            self.edit.state == State::Repeated,
            is_elsewhere,
            Reverse(support),
            lateness,
            self.edit.state,
            distance,
            Reverse(self.edit.time),
        )
    }
}

/// How much of the text around `lines[index]` also stands around `added[at]`. A nearer line counts
/// for more, and so does one at the very same distance.
fn support(lines: &[Line], index: usize, added: &[LineHash], at: usize) -> usize {
    let before = side(lines[..index].iter().rev(), added[..at].iter().rev());
    before + side(lines[index + 1..].iter(), added[at + 1..].iter())
}

fn side<'a>(
    lines: impl Iterator<Item = &'a Line>,
    added: impl Iterator<Item = &'a LineHash> + Clone,
) -> usize {
    let worth = |(distance, line): (usize, &Line)| {
        let worth = (line.len.min(2 * DISTINCTIVE) * 2).div_ceil(distance + 2);
        match added.clone().nth(distance) {
            Some(hash) if *hash == line.hash => worth,
            _ if added.clone().take(REACH + 2).any(|hash| *hash == line.hash) => worth / 3,
            _ => 0,
        }
    };
    lines.take(REACH).enumerate().map(worth).sum()
}
