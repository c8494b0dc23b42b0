//! Tells the work behind a branch or a pull request in order of time, one piece of work at a time.
//!
//! A piece of work is all the turns of one session that served the same task, or carried on
//! from one another.

use std::cmp::Reverse;

use chrono::NaiveDateTime;
use foldhash::HashSet;

use super::{Author, Explanation, LONGEST_REQUEST, Quote, Task, decision};
use crate::note::Decision;
use crate::note::summary::{self, Intent};
use crate::text;

/// More pieces would not fit on two screens.
const MOST_PIECES: usize = 14;
/// A piece with a smaller share of the lines is a touch-up, unless it is its session's main work.
const SMALLEST_PERCENT: usize = 2;
/// A chore such as "commit and push" is told only if it wrote this much, as after a review.
const SMALLEST_PERCENT_OF_CHORE: usize = 10;

pub struct Story {
    /// The words with which the work began.
    pub opening_request: String,
    /// The pieces, in order of time.
    pub pieces: Vec<PieceOfWork>,
    /// How many pieces are shown by default. Those with the lowest `rank` are chosen.
    pub default_limit: usize,
    pub sessions: usize,
}

pub struct PieceOfWork {
    /// The request that the first of its turns served.
    pub task: Task,
    /// The first turn that wrote much of it, whose reason stands for the whole piece.
    pub main: Explanation,
    pub began: NaiveDateTime,
    pub last_turn: Option<usize>,
    /// How many of the lines in question it wrote.
    pub written: usize,
    /// The files that it wrote, with any tests last.
    pub files: Vec<String>,
    /// The user's decisions, each with the options that were turned down.
    pub decisions: Vec<String>,
    /// This is 0 for the piece that matters most.
    pub rank: usize,
}

impl Story {
    pub(super) fn of(explanations: Vec<Explanation>) -> Self {
        let mut pieces = group_by_task(explanations);
        pieces.sort_by_key(|piece| piece.began);
        let mut told = HashSet::default();
        for piece in &mut pieces {
            piece.decisions = decisions_of(piece);
            piece.decisions.retain(|decision| told.insert(decision.clone()));
        }
        let sessions: HashSet<_> = pieces.iter().map(PieceOfWork::session_id).collect();
        let sessions = sessions.len();
        let default_limit = assign_ranks(&mut pieces).clamp(1, MOST_PIECES);
        let first = pieces.iter().find(|piece| piece.rank < default_limit);
        let opening_request = first.map(PieceOfWork::opening_request).unwrap_or_default();
        Self { opening_request, pieces, default_limit, sessions }
    }
}

impl PieceOfWork {
    /// Makes a piece from `turns`, which are in order. Returns `None` if there are none.
    fn of(turns: Vec<Explanation>) -> Option<Self> {
        let first = turns.first()?;
        let task = first.reasoning.task.clone();
        let began = first.finding.time;
        let last_turn = turns.last()?.finding.turn;
        let written = turns.iter().map(|turn| turn.finding.written).sum();
        let most = turns.iter().map(|turn| turn.finding.written).max()?;
        let mut files = text::distinct(turns.iter().flat_map(|turn| &turn.finding.files));
        files.sort_by_key(|file| is_test(file));
        let main = turns.into_iter().find(|turn| turn.finding.written * 4 >= most)?;
        Some(Self { task, main, began, last_turn, written, files, decisions: Vec::new(), rank: 0 })
    }

    fn session_id(&self) -> &str {
        &self.main.session.session_id
    }

    /// A task such as "yes, that one too" means nothing to a reviewer. The session's first
    /// request then says better what the work is about.
    fn opening_request(&self) -> String {
        let request = self.task.before_plan.as_ref().map_or(&self.task.text, |prompt| &prompt.text);
        let is_plan_title = self.task.is_plan && self.task.before_plan.is_none();
        let is_request = summary::intent(request) == Intent::Request;
        if is_plan_title || (is_request && summary::stands_alone(request)) {
            return request.clone();
        }
        self.main.finding.note.body().opening_request(LONGEST_REQUEST)
    }

    fn is_chore(&self) -> bool {
        !self.task.is_plan && summary::intent(&self.task.text) == Intent::Chore
    }

    /// Returns the best `count` sentences of the reason. Decisions are left out, because a story
    /// lists those by themselves.
    pub fn reasons(&self, count: usize) -> Vec<&Quote> {
        self.main.reasoning.best_quotes_where(count, |quote| quote.author != Author::Decision)
    }
}

fn is_test(file: &str) -> bool {
    file.split(['/', '_', '.', '-']).any(|part| text::is_one_of(part, "test tests spec"))
}

fn group_by_task(mut turns: Vec<Explanation>) -> Vec<PieceOfWork> {
    turns.sort_by_cached_key(|turn| (turn.session.session_id.clone(), turn.finding.turn));
    let mut groups: Vec<Vec<Explanation>> = Vec::new();
    for turn in turns {
        match groups.last_mut() {
            Some(group) if group.last().is_some_and(|last| carries_on(last, &turn)) => {
                group.push(turn)
            }
            _ => groups.push(vec![turn]),
        }
    }
    groups.into_iter().filter_map(PieceOfWork::of).collect()
}

/// A turn carries on from an earlier one if its task was set no later than that.
fn carries_on(earlier: &Explanation, later: &Explanation) -> bool {
    earlier.session.session_id == later.session.session_id
        && later.reasoning.task.turn <= earlier.finding.turn
}

/// Returns what the user decided from the piece's first request to its last turn.
fn decisions_of(piece: &PieceOfWork) -> Vec<String> {
    let task = &piece.task;
    let mut first_turn = task.turn.unwrap_or(usize::MAX);
    let mut decisions: Vec<Decision> = Vec::new();
    match (&task.before_plan, &piece.main.planner) {
        (Some(prompt), Some(planner)) if prompt.is_in_planning_session => {
            let planning = planner.body().exchanges;
            for exchange in planning.iter().filter(|exchange| exchange.number >= prompt.turn) {
                decisions.extend(exchange.decisions(&planning));
            }
        }
        (Some(prompt), _) => first_turn = prompt.turn,
        (None, _) => {}
    }
    let exchanges = piece.main.finding.note.body().exchanges;
    let turns = first_turn..=piece.last_turn.unwrap_or(0);
    for exchange in exchanges.iter().filter(|exchange| turns.contains(&exchange.number)) {
        decisions.extend(exchange.decisions(&exchanges));
    }
    // A choice among options says more than a refused call does.
    decisions.sort_by_key(|decision| !matches!(decision, Decision::Answered { .. }));
    decisions.iter().filter_map(decision::describe).collect()
}

/// Why a piece is told. The most pressing comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    BeganTheWork,
    MainWorkOfSession,
    Substantial,
    Minor,
}

/// Ranks the pieces, which are in order of time, and returns how many are not minor.
fn assign_ranks(pieces: &mut [PieceOfWork]) -> usize {
    let total: usize = pieces.iter().map(|piece| piece.written).sum();
    let mut largest_first: Vec<usize> = (0..pieces.len()).collect();
    largest_first.sort_by_key(|&index| Reverse(pieces[index].written));

    let mut importance = vec![Importance::Minor; pieces.len()];
    let mut sessions_told = HashSet::default();
    for &index in &largest_first {
        let piece = &pieces[index];
        // Where no line is known, all pieces count alike.
        let percent = (piece.written * 100).checked_div(total);
        if piece.is_chore() && percent.is_none_or(|percent| percent < SMALLEST_PERCENT_OF_CHORE) {
            continue;
        }
        if sessions_told.insert(piece.session_id()) {
            importance[index] = Importance::MainWorkOfSession;
        } else if percent.is_none_or(|it| it >= SMALLEST_PERCENT) || !piece.decisions.is_empty() {
            importance[index] = Importance::Substantial;
        }
    }
    if let Some(first) = pieces.iter().position(|piece| !piece.is_chore()) {
        importance[first] = Importance::BeganTheWork;
    }

    let mut order = largest_first;
    order.sort_by_key(|&index| importance[index]);
    for (rank, index) in order.into_iter().enumerate() {
        pieces[index].rank = rank;
    }
    importance.iter().filter(|&&it| it != Importance::Minor).count()
}
