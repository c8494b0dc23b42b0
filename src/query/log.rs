//! Lists sessions by the days on which they were active, each entry with only that day's results.
//!
//! A turn is one prompt with its response, which the `note` module calls an exchange. A note
//! records when each turn began and on which days the session was active, but not when a turn
//! ended. A turn is therefore assumed to have continued on each active day before the day on which
//! the next turn began. For example, if turn 1 began on Monday, turn 2 began on Thursday and
//! Tuesday was active, then turn 1 ran on Monday and Tuesday. A turn's commits count on its last
//! day.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use chrono::{NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};

use super::{Citation, Filter, find};
use crate::note::labels::Labels;
use crate::note::{Exchange, Key, SessionNote, Summary, TurnSummary};
use crate::text;
use crate::vault::{Catalog, Vault};

/// One session on one day.
pub struct SessionDay {
    pub session: Citation,
    /// When the session's first turn of the day began. It is midnight if that turn went on from an
    /// earlier day.
    pub time: NaiveDateTime,
    /// When the session was last active, on any day.
    pub updated: NaiveDateTime,
    pub branches: Vec<String>,
    /// A short summary of what the day's finished turns achieved.
    pub outcome: Option<String>,
    /// Each entry is a commit's hash, followed by its subject if that is known.
    pub commits: Vec<String>,
    /// The URLs of the day's pull requests.
    pub pull_requests: Vec<String>,
    /// The numbers, counted from 1, of the turns that were under way on this day. The range is
    /// `1..usize::MAX` if the entry stands for the whole session.
    pub turns: Range<usize>,
    /// Whether the last of `turns` went on into a later day. Its commits and pull requests then
    /// count on that later day.
    pub is_unfinished: bool,
}

/// The part of a turn that falls on one day.
struct TurnDay {
    /// The turn's number.
    turn: usize,
    start: NaiveDateTime,
    /// An estimate of when this part of the turn ended.
    end: NaiveDateTime,
    /// Whether the turn ended on this day.
    is_final_day: bool,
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

/// Returns an entry for each day within the filter's period on which the session was active. A note
/// with no turns gives one entry for the whole session.
fn days_of(note: &SessionNote, filter: &Filter, labels: &Labels) -> Vec<SessionDay> {
    let created = note.created();
    let updated = note.updated();
    // Most sessions lie within one day. If the filter covers all of such a session, the note's
    // frontmatter is enough, and its body need not be parsed.
    if created.date() == updated.date() && filter.covers(created) && filter.covers(updated) {
        return vec![whole_session(note)];
    }
    let body = note.body();
    if body.exchanges.is_empty() {
        return vec![whole_session(note)];
    }
    let mut turn_days_by_date: BTreeMap<NaiveDate, Vec<TurnDay>> = BTreeMap::new();
    for turn_day in split_turns_by_day(note, &body.exchanges) {
        if filter.overlaps(turn_day.start, turn_day.end) {
            turn_days_by_date.entry(turn_day.start.date()).or_default().push(turn_day);
        }
    }
    let all_commits = note.front.list(Key::Commits);
    let summaries = Summary::new(&body.exchanges, all_commits).turns(find::agent_of(&note.front));

    let mut days = Vec::new();
    for turn_days in turn_days_by_date.values() {
        let mut day = SessionDay::from_turn_days(note, turn_days);
        let finished = day.finished_turns();
        for summary in summaries.iter().filter(|it| finished.contains(&it.exchange.number)) {
            day.commits.extend_from_slice(&summary.commits);
            day.pull_requests.extend_from_slice(&summary.pull_requests);
        }
        if finished.contains(&body.exchanges.len()) {
            day.add_results_without_a_turn(note, &summaries);
        }
        day.pull_requests = text::distinct(&day.pull_requests);
        let exchanges =
            body.exchanges.get(finished.start - 1..finished.end - 1).unwrap_or_default();
        day.outcome = if exchanges.len() == body.exchanges.len() {
            note.outcome()
        } else {
            Summary::new(exchanges, all_commits).outcome_property(labels)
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

/// Splits each turn into one part for each day on which it ran.
fn split_turns_by_day(note: &SessionNote, exchanges: &[Exchange<'_>]) -> Vec<TurnDay> {
    let updated = note.updated();
    let listed_days = note.front.list(Key::Days).iter();
    // The first 10 bytes of a listed day are its date, as `YYYY-MM-DD`.
    let mut active_days: Vec<NaiveDate> =
        listed_days.filter_map(|day| day.get(..10)?.parse().ok()).collect();
    active_days.push(updated.date());
    active_days.sort_unstable();
    active_days.dedup();

    let mut turn_days = Vec::new();
    for (index, exchange) in exchanges.iter().enumerate() {
        let next_turn = exchanges.get(index + 1).map(|next| next.time);
        let mut starts = vec![exchange.time];
        for day in &active_days {
            if *day > exchange.time.date() && next_turn.is_none_or(|next| *day < next.date()) {
                starts.push(day.and_time(NaiveTime::MIN));
            }
        }
        for (part, &start) in starts.iter().enumerate() {
            let is_final_day = part + 1 == starts.len();
            // The session's last turn ends when the note was last updated. No other end is known: a
            // turn within one day is taken to end when it starts, and each part of a longer turn at
            // the end of its day.
            let end = if next_turn.is_none() && is_final_day {
                updated.max(start)
            } else if part == 0 && is_final_day {
                start
            } else {
                end_of_day(start)
            };
            turn_days.push(TurnDay { turn: exchange.number, start, end, is_final_day });
        }
    }
    turn_days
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

    /// Makes the entry for one day. `turn_days` must all be of that day, in the order of their
    /// turns, and must not be empty.
    fn from_turn_days(note: &SessionNote, turn_days: &[TurnDay]) -> Self {
        let first = &turn_days[0];
        let last = &turn_days[turn_days.len() - 1];
        Self {
            is_unfinished: !last.is_final_day,
            ..Self::new(note, first.start, first.turn..last.turn + 1)
        }
    }

    /// Returns the numbers of the turns that ended on this day.
    pub fn finished_turns(&self) -> Range<usize> {
        self.turns.start..self.turns.end - usize::from(self.is_unfinished)
    }

    /// Adds the session's commits and pull requests that belong to no known turn, as in a note that
    /// lists no tool calls. This is called for the session's last day.
    fn add_results_without_a_turn(&mut self, note: &SessionNote, summaries: &[TurnSummary<'_>]) {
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
