//! Decides which edits wrote a line, and how sure that is.
//!
//! An edit is a tool call that changed a file, and the hashes of the lines that it added are
//! stored. A matching hash alone proves little: `return err` is written everywhere. So the line's
//! length, its rarity, its neighbours, its file and its repository all count.
//!
//! An excerpt holds the lines of one file that are being traced, and `at` is always an index into a
//! list of lines. A line's origin is the edit that it most likely came from. An edit's support for
//! a line measures how much of the text around the line the edit also added, roughly in bytes. An
//! exchange is one prompt with its response.
//!
//! Without white space, a significant line has at least 16 bytes and a long line at least 30. A
//! rare line was added to at most two files. A distinctive line is long and rare, and occurs once
//! in the excerpt.

use std::cell::OnceCell;
use std::cmp::Reverse;

use chrono::TimeDelta;
use foldhash::{HashMap, HashSet};

use super::Evidence;
use super::excerpt::{CodeLine, Excerpt};
use super::index::{EditId, EditIndex, NEIGHBOURS, Occurrence};
use super::reformatted::Reformatting;
use crate::fingerprints::{Addition, EditState, Fingerprints, LineHash};
use crate::project::Relation;
use crate::session::Time;

/// An edit has about this much support if it also added one significant line next to the line.
const SOME_SUPPORT: usize = 16;
/// An edit with this much support has a block of code in common with the file.
const STRONG_SUPPORT: usize = 60;
/// One neighbouring line adds at most this many bytes to an edit's support.
const LONGEST_NEIGHBOUR: usize = 60;
/// If edits added a line more often than this, only some of those edits are examined. See
/// `Matcher::candidates`.
const MOST_OCCURRENCES: usize = 64;
/// A session is taken to have worked in the excerpt's repository if it added at least this many of
/// the excerpt's distinctive lines to a file with the same path.
const LINES_THAT_IDENTIFY: usize = 3;
/// Times are compared with this tolerance, because clocks differ between machines.
const CLOCK_SLACK: TimeDelta = TimeDelta::minutes(5);
/// An edit counts as "shortly before" a line was committed or saved if it came at most this much
/// earlier. Guesses from the time of older edits were all wrong on real history.
pub const TIME_TO_COMMIT: TimeDelta = TimeDelta::hours(36);

/// Tells from a session's note whether its edit was made in the repository in question.
pub trait Relations {
    fn relation_of(&self, session: &Fingerprints, edit: &Addition) -> Relation;
}

/// Matches the lines of one excerpt with the edits that wrote them.
pub struct Matcher<'a> {
    index: &'a EditIndex,
    excerpt: &'a Excerpt,
    relations: &'a dyn Relations,
    /// The edits of a file with the excerpt's path, in any repository.
    same_path: HashSet<EditId>,
    /// The sessions, as `EditId::session`, that wrote so much of the excerpt that they are taken to
    /// have worked in its repository.
    sessions_in_repository: HashSet<usize>,
    /// The lines that a formatter has changed since an edit wrote them, searched for on first use.
    reformatting: OnceCell<Reformatting>,
}

/// An edit that wrote a line.
#[derive(Clone, Copy)]
pub struct Writer {
    pub edit: EditId,
    pub evidence: Evidence,
    /// How much of the text around the line the edit also added, roughly in bytes.
    support: usize,
}

/// When an edit was made, compared with the commit that has the line. An edit counts as after a
/// time only if it is more than `CLOCK_SLACK` later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Timing {
    /// The edit came no later than the commit's author time, or the line is not committed.
    InTime,
    /// The edit came after the commit's author time, but not after its commit time. An amended or
    /// squashed commit keeps the author time of its first part.
    AfterAuthoring,
    /// The edit came after both of the commit's times, so it cannot be the line's origin.
    AfterCommit,
}

/// A sort key for the writers of a line. The fields are compared in this order, and the writer with
/// the lowest rank is the origin.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_after_commit: bool,
    is_guess: bool,
    is_in_other_file: bool,
    /// More support is better. All writers with `Evidence::Line` get the greatest possible support,
    /// so that the later fields decide between them.
    support: Reverse<usize>,
    timing: Timing,
    /// An edit that was kept beats one that the user rewound.
    state: EditState,
    /// An edit from before the commit's author time beats one from after it.
    is_after_author_time: bool,
    distance_to_author_time: TimeDelta,
    /// If all else is equal, the later edit wins.
    latest: Reverse<Time>,
}

impl<'a> Matcher<'a> {
    pub fn new(index: &'a EditIndex, excerpt: &'a Excerpt, relations: &'a dyn Relations) -> Self {
        let same_path = index.edits_of(excerpt);
        let sessions_in_repository = sessions_identified_by_lines(index, excerpt, &same_path);
        Self {
            index,
            excerpt,
            relations,
            same_path,
            sessions_in_repository,
            reformatting: OnceCell::new(),
        }
    }

    /// Returns the writers of the line at `at`: its origin first, and then the other sessions that
    /// wrote it. Guesses are left out, except that the best guess is returned if there is no other
    /// writer.
    pub fn writers(&self, at: usize) -> Vec<Writer> {
        let mut writers = self.exact_writers(at);
        writers.retain(|writer| !writer.evidence.is_guess());
        if let Some(author) = self.author_before_reformatting(at)
            && writers.first().is_none_or(|it| self.is_from_earlier_exchange(author.edit, it.edit))
        {
            writers.insert(0, author);
        }
        if writers.is_empty() {
            writers.extend(self.guess(at));
        }
        writers
    }

    /// Returns the edit that brought a line into its commit. Unlike the line's origin, that may be
    /// an edit which only reformatted the line, or moved it here from another file.
    pub fn writer_for_commit(&self, at: usize) -> Option<Writer> {
        let Some(origin) = self.exact_writers(at).into_iter().find(|it| !it.evidence.is_guess())
        else {
            return self.author_before_reformatting(at).or_else(|| self.guess(at));
        };
        if !self.same_path.contains(&origin.edit)
            && let Some(repeater) = self.repeater(at)
        {
            return Some(Writer { evidence: Evidence::Neighbours, ..repeater });
        }
        Some(origin)
    }

    /// Returns the writer of the line at `above`, if the same exchange also wrote the line at
    /// `below`. Callers credit that writer with a line in between that has no stored hash, such as
    /// a blank one. The evidence is therefore `Evidence::Neighbours` at best.
    pub fn writer_between(&self, above: usize, below: usize) -> Option<Writer> {
        if below >= self.excerpt.lines.len() {
            return None;
        }
        let above = *self.writers(above).first()?;
        let below = *self.writers(below).first()?;
        if !self.is_same_exchange(above.edit, below.edit) {
            return None;
        }
        // Stronger evidence sorts first, so `max` picks the weaker.
        Some(Writer { evidence: above.evidence.max(Evidence::Neighbours), ..above })
    }

    /// Returns the edits that a session made to a file with the excerpt's path, in order.
    pub fn edits_by(&self, session_id: &str) -> Vec<EditId> {
        let mut edits: Vec<_> = self.same_path.iter().copied().collect();
        edits.retain(|edit| self.index.session(*edit).session.as_str() == session_id);
        edits.sort();
        edits
    }

    /// Tells whether a session wrote enough of the excerpt to show that it worked in the excerpt's
    /// repository.
    pub fn shows_session_in_repository(&self, session_id: &str) -> bool {
        self.edits_by(session_id)
            .iter()
            .any(|edit| self.sessions_in_repository.contains(&edit.session))
    }

    /// Tells whether the line at `at` was added by at most two sessions, and to at most two files.
    pub fn has_few_origins(&self, at: usize) -> bool {
        let occurrences = self.index.occurrences(self.excerpt.lines[at].hash);
        !occurrences.is_in_many_files && !occurrences.is_by_many_sessions
    }

    /// Returns the likeliest writer of a line that no edit is known to have written.
    fn guess(&self, at: usize) -> Option<Writer> {
        self.repeater(at).or_else(|| self.exact_writers(at).first().copied())
    }

    /// Returns the edits that added exactly the text of the line at `at`, the origin first, with at
    /// most one edit for each session. It leaves out matches that may be chance, and edits that
    /// only moved the line or wrote it again.
    fn exact_writers(&self, at: usize) -> Vec<Writer> {
        let line = &self.excerpt.lines[at];
        let mut writers = Vec::new();
        for occurrence in self.candidates(at) {
            let edit = self.index.edit(occurrence.edit);
            if edit.state == EditState::Repeated {
                continue;
            }
            let support = support(&self.excerpt.lines, at, &edit.lines, occurrence.at);
            if let Some(evidence) = self.evidence(line, occurrence.edit, support) {
                writers.push(Writer { edit: occurrence.edit, evidence, support });
            }
        }
        writers.sort_by_cached_key(|writer| self.rank(line, writer));

        let Some(&origin) = writers.first() else { return writers };
        // If even the best edit came after the line's commit, no edit is the line's origin.
        if timing(line, self.index.edit(origin.edit)) == Timing::AfterCommit {
            return Vec::new();
        }
        // For a line that could match by chance, only the origin is returned. Other sessions that
        // wrote the same text probably wrote it somewhere else.
        if origin.evidence != Evidence::Line {
            return vec![origin];
        }
        let mut seen = HashSet::default();
        writers.retain(|writer| !writer.evidence.is_guess() && seen.insert(writer.edit.session));
        writers
    }

    /// Returns the places where an edit added the text of the line at `at`. For a very common line,
    /// such as `}`, only two kinds of place are returned: the first `MOST_OCCURRENCES` in the
    /// excerpt's own file, and those near a less common line that is also its neighbour in the
    /// excerpt.
    fn candidates(&self, at: usize) -> Vec<Occurrence> {
        let lines = &self.excerpt.lines;
        let all = &self.index.occurrences(lines[at].hash).all;
        if all.len() <= MOST_OCCURRENCES {
            return all.clone();
        }
        let in_own_file = all.iter().filter(|occurrence| self.same_path.contains(&occurrence.edit));
        let mut found: Vec<_> = in_own_file.take(MOST_OCCURRENCES).copied().collect();
        for neighbour in indexes_around(at, lines.len()) {
            let anchors = &self.index.occurrences(lines[neighbour].hash).all;
            if anchors.len() > MOST_OCCURRENCES {
                continue;
            }
            for anchor in anchors {
                let added = &self.index.edit(anchor.edit).lines;
                let nearby = indexes_around(anchor.at, added.len());
                let matching = nearby.filter(|index| added[*index] == lines[at].hash);
                found.extend(matching.map(|at| Occurrence { edit: anchor.edit, at }));
            }
        }
        found.sort();
        found.dedup();
        found
    }

    /// Rates an edit that added the same text as `line`. Returns `None` if the match may be chance.
    fn evidence(&self, line: &CodeLine, edit: EditId, support: usize) -> Option<Evidence> {
        let is_rare = !self.index.occurrences(line.hash).is_in_many_files;
        let is_distinctive = line.is_long() && is_rare && self.excerpt.count(line.hash) == 1;
        let if_same_repository = if self.same_path.contains(&edit) {
            self.evidence_in_own_file(line, edit, support)?
        } else {
            evidence_in_other_file(is_distinctive, support)?
        };
        // The edit's repository is checked last, because that reads the session's note.
        match self.relation(edit) {
            Relation::Same => Some(if_same_repository),
            Relation::Unknown if is_distinctive => Some(Evidence::Elsewhere),
            _ if support >= STRONG_SUPPORT => Some(Evidence::Elsewhere),
            _ => None,
        }
    }

    /// Rates an edit that added the line to a file with the excerpt's path. Returns `None` if the
    /// match may be chance.
    fn evidence_in_own_file(
        &self,
        line: &CodeLine,
        edit: EditId,
        support: usize,
    ) -> Option<Evidence> {
        let is_rare = !self.index.occurrences(line.hash).is_in_many_files;
        let is_unique = self.excerpt.count(line.hash) == 1;
        if is_unique && (line.is_long() || (line.is_significant() && is_rare)) {
            return Some(Evidence::Line);
        }
        if line.is_significant() || support >= SOME_SUPPORT {
            return Some(Evidence::Neighbours);
        }
        // A short line such as `TRIES = 3` counts if the excerpt has it once, and the edit came
        // shortly before the line was committed or saved.
        if is_unique && !line.is_punctuation() && self.is_shortly_before(edit, line) {
            return Some(Evidence::Neighbours);
        }
        None
    }

    /// Returns the best-ranked edit of this file that wrote the line at `at` in another layout,
    /// before a formatter wrapped it, joined it or changed its quotes.
    fn author_before_reformatting(&self, at: usize) -> Option<Writer> {
        let line = &self.excerpt.lines[at];
        let reformatting = self
            .reformatting
            .get_or_init(|| Reformatting::find(self.index, self.excerpt, &self.same_path));
        let mut authors = Vec::new();
        for edit in reformatting.authors_of(at, self.excerpt) {
            let is_in_time = timing(line, self.index.edit(edit)) != Timing::AfterCommit;
            if is_in_time && self.relation(edit) == Relation::Same {
                authors.push(Writer { edit, evidence: Evidence::Reformatted, support: 0 });
            }
        }
        authors.into_iter().min_by_key(|author| (self.rank(line, author), author.edit))
    }

    /// Returns an edit that has the line at `at` among the lines that it wrote to this file shortly
    /// before the line's commit. This includes an edit that only moved the line or wrote it again.
    fn repeater(&self, at: usize) -> Option<Writer> {
        let line = &self.excerpt.lines[at];
        // Only a commit shows when the line was new. The boundary commit of a shallow clone does
        // not, because it seems to add every older line too.
        if line.commit.as_ref().is_none_or(|commit| commit.is_boundary) {
            return None;
        }
        let mut repeaters = Vec::new();
        for Occurrence { edit, at: at_in_edit } in self.candidates(at) {
            if !self.same_path.contains(&edit) || !self.is_shortly_before(edit, line) {
                continue;
            }
            let support =
                support(&self.excerpt.lines, at, &self.index.edit(edit).lines, at_in_edit);
            let is_unlikely_by_chance = line.is_significant() || support >= SOME_SUPPORT;
            if is_unlikely_by_chance && self.relation(edit) == Relation::Same {
                repeaters.push(Writer { edit, evidence: Evidence::Repeated, support });
            }
        }
        repeaters.into_iter().min_by_key(|repeater| self.rank(line, repeater))
    }

    /// Tells whether an edit was made in the excerpt's repository. If the session's note cannot
    /// tell, the lines that the session wrote may.
    fn relation(&self, edit: EditId) -> Relation {
        match self.relations.relation_of(self.index.session(edit), self.index.edit(edit)) {
            Relation::Unknown if self.sessions_in_repository.contains(&edit.session) => {
                Relation::Same
            }
            relation => relation,
        }
    }

    /// Tells whether an edit came within `TIME_TO_COMMIT` before the line was committed or, for an
    /// uncommitted line, before its file was saved.
    fn is_shortly_before(&self, edit: EditId, line: &CodeLine) -> bool {
        let authored = line.commit.as_ref().map(|commit| commit.authored);
        let Some(written) = authored.or(self.excerpt.saved) else { return false };
        (-CLOCK_SLACK..=TIME_TO_COMMIT).contains(&(written - self.index.edit(edit).time))
    }

    fn is_same_exchange(&self, a: EditId, b: EditId) -> bool {
        a.session == b.session && self.index.edit(a).turn == self.index.edit(b).turn
    }

    /// Tells whether `edit` came before `other`, and in a different exchange.
    fn is_from_earlier_exchange(&self, edit: EditId, other: EditId) -> bool {
        !self.is_same_exchange(edit, other)
            && self.index.edit(edit).time < self.index.edit(other).time
    }

    fn rank(&self, line: &CodeLine, writer: &Writer) -> Rank {
        let edit = self.index.edit(writer.edit);
        let timing = timing(line, edit);
        let since_author_time = line.commit.as_ref().map(|commit| edit.time - commit.authored);
        let since_author_time = since_author_time.unwrap_or_default();
        let support = if writer.evidence == Evidence::Line { usize::MAX } else { writer.support };
        Rank {
            is_after_commit: timing == Timing::AfterCommit,
            is_guess: writer.evidence.is_guess(),
            is_in_other_file: !self.same_path.contains(&writer.edit),
            support: Reverse(support),
            timing,
            state: edit.state,
            is_after_author_time: since_author_time > TimeDelta::zero(),
            distance_to_author_time: since_author_time.abs(),
            latest: Reverse(edit.time),
        }
    }
}

/// Rates an edit that added the line to another file. Matching neighbours show that the code was
/// moved from there. A line that matches alone may have been typed again, so it is at most a guess.
fn evidence_in_other_file(is_distinctive: bool, support: usize) -> Option<Evidence> {
    if is_distinctive && support >= SOME_SUPPORT {
        Some(Evidence::Line)
    } else if support >= STRONG_SUPPORT {
        Some(Evidence::Neighbours)
    } else if is_distinctive {
        Some(Evidence::Elsewhere)
    } else {
        None
    }
}

/// Returns the sessions that added at least `LINES_THAT_IDENTIFY` distinctive lines of the excerpt
/// to a file with its path. Two lines are enough for an excerpt of at most four.
fn sessions_identified_by_lines(
    index: &EditIndex,
    excerpt: &Excerpt,
    same_path: &HashSet<EditId>,
) -> HashSet<usize> {
    let mut lines_by_session: HashMap<usize, HashSet<LineHash>> = HashMap::default();
    for line in &excerpt.lines {
        let occurrences = index.occurrences(line.hash);
        if !line.is_long() || occurrences.is_in_many_files || excerpt.count(line.hash) > 1 {
            continue;
        }
        for Occurrence { edit, .. } in &occurrences.all {
            if same_path.contains(edit) {
                lines_by_session.entry(edit.session).or_default().insert(line.hash);
            }
        }
    }
    let needed = excerpt.lines.len().div_ceil(2).clamp(2, LINES_THAT_IDENTIFY);
    lines_by_session.retain(|_, lines| lines.len() >= needed);
    lines_by_session.into_keys().collect()
}

fn timing(line: &CodeLine, edit: &Addition) -> Timing {
    let Some(commit) = &line.commit else { return Timing::InTime };
    if edit.time - commit.committed.max(commit.authored) > CLOCK_SLACK {
        Timing::AfterCommit
    } else if edit.time - commit.authored > CLOCK_SLACK {
        Timing::AfterAuthoring
    } else {
        Timing::InTime
    }
}

/// Returns the index `at` and those of its neighbours, in a list of `len` lines.
fn indexes_around(at: usize, len: usize) -> std::ops::Range<usize> {
    at.saturating_sub(NEIGHBOURS)..len.min(at + NEIGHBOURS + 1)
}

/// Returns how much of the text around `lines[at]` also stands around `added[at_in_edit]`, roughly
/// in bytes.
fn support(lines: &[CodeLine], at: usize, added: &[LineHash], at_in_edit: usize) -> usize {
    let above = support_on_one_side(lines[..at].iter().rev(), added[..at_in_edit].iter().rev());
    let below = support_on_one_side(lines[at + 1..].iter(), added[at_in_edit + 1..].iter());
    above + below
}

/// Returns the support from above or from below a line. Both iterators start next to the line and
/// move away from it. The nearest neighbour counts with its length (up to `LONGEST_NEIGHBOUR`), the
/// next with 2/3 of it, then 2/4 and 2/5. A neighbour that the edit has nearby, but at a different
/// distance, gets a third of that.
fn support_on_one_side<'a>(
    lines: impl Iterator<Item = &'a CodeLine>,
    added: impl Iterator<Item = &'a LineHash> + Clone,
) -> usize {
    let mut support = 0;
    for (distance, line) in lines.take(NEIGHBOURS).enumerate() {
        let weight = (line.len.min(LONGEST_NEIGHBOUR) * 2).div_ceil(distance + 2);
        if added.clone().nth(distance) == Some(&line.hash) {
            support += weight;
        } else if added.clone().take(NEIGHBOURS + 2).any(|hash| *hash == line.hash) {
            support += weight / 3;
        }
    }
    support
}
