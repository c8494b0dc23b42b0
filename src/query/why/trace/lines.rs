//! Traces lines of a file to the sessions that wrote them: by the lines' fingerprints, or else by
//! the commits and changed files that notes list.
//!
//! A fingerprint is the stored hash of a line that an edit (a tool call) added. A line's writer is
//! an edit that added it. An excerpt holds the non-blank lines of the file that is being traced.

use std::ops::RangeInclusive;
use std::path::Path;
use std::slice;
use std::sync::Arc;

use anyhow::Result;
use foldhash::HashMap;

use super::excerpt::Excerpt;
use super::findings::{Collector, EditNotes};
use super::index::EditIndex;
use super::matcher::{Matcher, Writer};
use super::place::Place;
use super::unrecorded::Fallback;
use super::{Finding, Trace, Tracer};
use crate::files;
use crate::git::{Blame, Commit};
use crate::session::Time;

impl Tracer<'_> {
    /// Finds the exchange (a prompt with its response) that wrote each line. For a single line, it
    /// also finds the other sessions that wrote it. `text` is the whole file, and `numbers` are
    /// line numbers within it, counted from 1.
    ///
    /// If nothing is found, the trace lists the sessions that changed the file. Its `commits` and
    /// `committer` are filled in only for a single line, and never for a longer range.
    pub fn lines(
        &self,
        path: &Path,
        text: &[&str],
        numbers: RangeInclusive<usize>,
    ) -> Result<Trace> {
        let place = Place::new(path, self.settings);
        let blames = match self.git(&place.repository)? {
            Some(git) => git.blame(&place.relative, &numbers)?,
            None => HashMap::default(),
        };
        let excerpt = excerpt_of(&place, text, &numbers, &blames);
        let index = EditIndex::load(&self.vault, slice::from_ref(&excerpt));
        let notes = EditNotes::new(self, &place.repository, &index);
        let matcher = Matcher::new(&index, &excerpt, &notes);
        let mut fallback = Fallback::new(&notes, &matcher, &excerpt);

        let is_one_line = numbers.start() == numbers.end();
        let mut collector = Collector::default();
        for number in numbers.clone() {
            let position = excerpt.lines.binary_search_by_key(&number, |line| line.number);
            let writers = self.writers_at(position, &excerpt, &matcher);
            let mut found: Vec<Finding> =
                writers.iter().filter_map(|it| notes.finding_of(it)).collect();
            if let Ok(at) = position
                && found.is_empty()
            {
                found = fallback.findings(at);
            }
            if !is_one_line {
                found.truncate(1);
            }
            let commit = blames.get(&number).map(|blame| &blame.commit);
            let code = position.map_or("", |at| &excerpt.lines[at].text);
            for finding in &found {
                collector.add(finding, Some(number), code, commit);
            }
        }

        let mut trace = Trace { findings: collector.finish(), ..Trace::default() };
        if is_one_line {
            trace.commits.extend(commit_of(&blames, *numbers.start()));
        }
        if trace.findings.is_empty() {
            trace.committer = trace.commits.first().and_then(|commit| fallback.committer(commit));
            trace.file_changers = fallback.file_changers();
        }
        Ok(trace)
    }

    /// Returns the writers of a line, the likeliest first. `position` is `Ok` with the line's index
    /// in the excerpt or, for a blank line, `Err` with the index of the next non-blank line.
    fn writers_at(
        &self,
        position: Result<usize, usize>,
        excerpt: &Excerpt,
        matcher: &Matcher<'_>,
    ) -> Vec<Writer> {
        match position {
            Ok(at) => {
                let writers = matcher.writers(at);
                if writers.is_empty() {
                    return Vec::from_iter(self.writer_by_both_sides(at, excerpt, matcher));
                }
                writers
            }
            Err(0) => Vec::new(),
            Err(next) => Vec::from_iter(matcher.writer_between(next - 1, next)),
        }
    }

    /// Returns the writer of the line above the one at index `at`, if the same exchange wrote the
    /// line below. This applies only to two kinds of line that can lack a fingerprint. A line with
    /// a secret never gets one. A new line of only punctuation, such as `}`, gets none if the
    /// edit's diff paired it with an old one.
    pub(super) fn writer_by_both_sides(
        &self,
        at: usize,
        excerpt: &Excerpt,
        matcher: &Matcher<'_>,
    ) -> Option<Writer> {
        let line = &excerpt.lines[at];
        let writer = matcher.writer_between(at.checked_sub(1)?, at + 1)?;
        if !line.is_punctuation() && !self.redactor.hides_line(&line.text) {
            return None;
        }
        Some(writer)
    }
}

/// Makes an excerpt of the whole file `text`, in which the lines with these `numbers` are the ones
/// to trace. `blames` holds the result of `git blame`, by line number.
fn excerpt_of(
    place: &Place,
    text: &[&str],
    numbers: &RangeInclusive<usize>,
    blames: &HashMap<usize, Blame>,
) -> Excerpt {
    let mut names = place.names();
    names.extend(blames.values().map(|blame| blame.path.clone()));
    names.sort();
    names.dedup();
    let mut excerpt = Excerpt::new(names, text.iter().copied());
    excerpt.ask_about(numbers);
    excerpt.checkout = place.repository.checkout.clone();
    excerpt.saved = files::modified(&place.path).map(Time::from);
    for line in &mut excerpt.lines {
        line.commit = commit_of(blames, line.number);
    }
    excerpt
}

fn commit_of(blames: &HashMap<usize, Blame>, number: usize) -> Option<Arc<Commit>> {
    blames.get(&number).map(|blame| blame.commit.clone())
}
