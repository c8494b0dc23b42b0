//! Lists sessions by the days on which they were worked on, each with only that day's work.
//!
//! A note tells when each turn began, and on which days anything happened. A turn is taken to have
//! run into each such day that comes before the next turn's. Its commits count on its last day.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{Citation, Filter, find};
use crate::note::labels::Labels;
use crate::note::summary::outcome_property;
use crate::note::{Exchange, Key, Overview, SessionNote, TurnSummary};
use crate::text;
use crate::vault::{Catalog, Vault};

/// One session on one day.
pub struct SessionDay {
    pub session: Citation,
    /// When the day's work began. It is midnight for a turn that went on from the day before.
    pub time: NaiveDateTime,
    /// When the session was last active, on any day.
    pub updated: NaiveDateTime,
    pub branches: Vec<String>,
    pub outcome: Option<String>,
    /// Each is a hash and a subject.
    pub commits: Vec<String>,
    pub pull_requests: Vec<String>,
    /// The numbers of the turns that were under way on this day.
    pub turns: Range<usize>,
    /// The last of those turns went on into a later day, where its results count.
    pub is_unfinished: bool,
}

/// The part of a turn that falls on one day.
struct Stint {
    turn: usize,
    start: NaiveDateTime,
    /// The latest time at which it may have ended.
    end: NaiveDateTime,
    is_last: bool,
}

/// Returns an entry for each session and day that the filter admits, the newest first.
pub fn log(vault: &Vault, filter: &Filter, labels: &Labels) -> Vec<SessionDay> {
    let sessions = Catalog::new(vault).scan(|note| {
        if filter.admits(&note) { Some(days_of(&note, filter, labels)) } else { None }
    });
    let mut days: Vec<_> = sessions.into_iter().flatten().collect();
    days.sort_by_cached_key(|day| (Reverse((day.time, day.updated)), day.session.path.clone()));
    days
}

fn days_of(note: &SessionNote, filter: &Filter, labels: &Labels) -> Vec<SessionDay> {
    let created = note.created();
    let updated = note.updated();
    // Most sessions lie within one day, and then their properties say it all.
    if created.date() == updated.date() && filter.covers(created) && filter.covers(updated) {
        return vec![whole_session(note)];
    }
    let body = note.body();
    if body.exchanges.is_empty() {
        return vec![whole_session(note)];
    }
    let mut stints_by_day: BTreeMap<NaiveDate, Vec<Stint>> = BTreeMap::new();
    for stint in stints(note, &body.exchanges) {
        if filter.overlaps(stint.start, stint.end) {
            stints_by_day.entry(stint.start.date()).or_default().push(stint);
        }
    }
    let all_commits = note.front.list(Key::Commits);
    let summaries = Overview::of(&body.exchanges, all_commits, find::agent_of(&note.front)).turns;

    let mut days = Vec::new();
    for stints in stints_by_day.values() {
        let mut day = SessionDay::of_stints(note, stints);
        let finished = day.finished_turns();
        for summary in summaries.iter().filter(|it| finished.contains(&it.exchange.number)) {
            day.commits.extend_from_slice(&summary.commits);
            day.pull_requests.extend_from_slice(&summary.pull_requests);
        }
        if finished.contains(&body.exchanges.len()) {
            day.add_unplaced_results(note, &summaries);
        }
        day.pull_requests = text::distinct(&day.pull_requests);
        let exchanges =
            body.exchanges.get(finished.start - 1..finished.end - 1).unwrap_or_default();
        day.outcome = if exchanges.len() == body.exchanges.len() {
            note.outcome()
        } else {
            outcome_property(exchanges, all_commits, labels)
        };
        days.push(day);
    }
    days
}

fn whole_session(note: &SessionNote) -> SessionDay {
    SessionDay {
        outcome: note.outcome(),
        commits: note.front.list(Key::Commits).to_vec(),
        pull_requests: note.front.list(Key::PullRequests).to_vec(),
        ..SessionDay::new(note, note.created(), 1..usize::MAX)
    }
}

/// Cuts the turns at each midnight that they ran past.
fn stints(note: &SessionNote, exchanges: &[Exchange<'_>]) -> Vec<Stint> {
    let updated = note.updated();
    let listed_days = note.front.list(Key::Days).iter();
    let mut active_days: Vec<NaiveDate> =
        listed_days.filter_map(|day| day.get(..10)?.parse().ok()).collect();
    active_days.push(updated.date());
    active_days.sort_unstable();
    active_days.dedup();

    let mut stints = Vec::new();
    for (index, exchange) in exchanges.iter().enumerate() {
        let next_turn = exchanges.get(index + 1).map(|next| next.time);
        let mut starts = vec![exchange.time];
        for day in &active_days {
            if *day > exchange.time.date() && next_turn.is_none_or(|next| *day < next.date()) {
                starts.push(day.and_time(NaiveTime::MIN));
            }
        }
        for (part, &start) in starts.iter().enumerate() {
            let is_last = part + 1 == starts.len();
            // Only the last turn's end is known. Any other turn is taken to end when it starts, or
            // at the end of each day if it ran past midnight.
            let end = if next_turn.is_none() && is_last {
                updated.max(start)
            } else if part == 0 && is_last {
                start
            } else {
                end_of_day(start)
            };
            stints.push(Stint { turn: exchange.number, start, end, is_last });
        }
    }
    stints
}

fn end_of_day(time: NaiveDateTime) -> NaiveDateTime {
    time.date().and_time(NaiveTime::MIN - TimeDelta::seconds(1))
}

impl SessionDay {
    fn new(note: &SessionNote, time: NaiveDateTime, turns: Range<usize>) -> Self {
        Self {
            session: Citation::of(note),
            time,
            updated: note.updated(),
            branches: note.branches(),
            outcome: None,
            commits: Vec::new(),
            pull_requests: Vec::new(),
            turns,
            is_unfinished: false,
        }
    }

    /// `stints` are those of one day, in the order of their turns, and there is at least one.
    fn of_stints(note: &SessionNote, stints: &[Stint]) -> Self {
        let first = &stints[0];
        let last = &stints[stints.len() - 1];
        Self {
            is_unfinished: !last.is_last,
            ..Self::new(note, first.start, first.turn..last.turn + 1)
        }
    }

    /// Returns the numbers of the turns that ended on this day.
    pub fn finished_turns(&self) -> Range<usize> {
        self.turns.start..self.turns.end - usize::from(self.is_unfinished)
    }

    /// A note without tool lines does not tell which turn made a commit or a pull request. Those
    /// count on the session's last day.
    fn add_unplaced_results(&mut self, note: &SessionNote, summaries: &[TurnSummary<'_>]) {
        for commit in note.front.list(Key::Commits) {
            if !summaries.iter().any(|turn| turn.commits.contains(commit)) {
                self.commits.push(commit.clone());
            }
        }
        for url in note.front.list(Key::PullRequests) {
            if !summaries.iter().any(|turn| turn.pull_requests.contains(url)) {
                self.pull_requests.push(url.clone());
            }
        }
    }
}
