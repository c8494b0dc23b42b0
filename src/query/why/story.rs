//! Tells the work behind a branch or a pull request in order of time, one piece of work at a time.
//!
//! A piece of work is all the turns of one session that served the same task.

use std::cmp::Reverse;

use chrono::NaiveDateTime;
use foldhash::{HashMap, HashSet};

use super::{Author, Explanation, Quote, decision};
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
    /// The pieces, in order of time.
    pub pieces: Vec<PieceOfWork>,
    /// How many of them are worth telling unasked. They are those of the lowest ranks.
    pub worth_telling: usize,
    pub sessions: usize,
}

pub struct PieceOfWork {
    /// The turn that wrote the most, whose reason stands for the whole piece.
    pub main: Explanation,
    pub began: NaiveDateTime,
    pub last_turn: Option<usize>,
    /// How many of the lines in question it wrote.
    pub written: usize,
    /// The files that it wrote, those of the main turn first.
    pub files: Vec<String>,
    /// Each has the options that were turned down.
    pub decisions: Vec<String>,
    /// This is 0 for the piece that matters most.
    pub rank: usize,
}

impl Story {
    pub fn of(explanations: Vec<Explanation>) -> Self {
        let mut pieces = group_by_task(explanations);
        pieces.sort_by_key(|piece| piece.began);
        let mut told = HashSet::default();
        for piece in &mut pieces {
            piece.decisions = decisions_of(piece);
            piece.decisions.retain(|decision| told.insert(decision.clone()));
        }
        let sessions: HashSet<_> = pieces.iter().map(PieceOfWork::session_id).collect();
        let sessions = sessions.len();
        let worth_telling = assign_ranks(&mut pieces).clamp(1, MOST_PIECES);
        Self { pieces, worth_telling, sessions }
    }

    /// Returns the words with which the work began.
    pub fn opening_request(&self) -> &str {
        let mut real_work = self.pieces.iter().filter(|piece| piece.rank < self.worth_telling);
        let Some(first) = real_work.next() else { return "" };
        let task = &first.main.reasoning.task;
        task.before_plan.as_ref().map_or(&task.text, |prompt| &prompt.text)
    }
}

impl PieceOfWork {
    fn new(main: Explanation) -> Self {
        Self {
            began: main.finding.time,
            last_turn: main.finding.turn,
            written: main.finding.written,
            files: files_of(&main),
            decisions: Vec::new(),
            rank: 0,
            main,
        }
    }

    fn add(&mut self, turn: &Explanation) {
        self.began = self.began.min(turn.finding.time);
        self.last_turn = self.last_turn.max(turn.finding.turn);
        self.written += turn.finding.written;
        self.files = text::distinct(self.files.iter().chain(&files_of(turn)));
    }

    fn session_id(&self) -> &str {
        &self.main.session.session_id
    }

    fn is_chore(&self) -> bool {
        let task = &self.main.reasoning.task;
        !task.is_plan && summary::intent(&task.text) == Intent::Chore
    }

    /// Returns the best `count` sentences of the reason. Decisions are left out, because a story
    /// lists those by themselves.
    pub fn reasons(&self, count: usize) -> Vec<&Quote> {
        self.main.reasoning.best_quotes_where(count, |quote| quote.author != Author::Decision)
    }
}

fn files_of(turn: &Explanation) -> Vec<String> {
    let finding = &turn.finding;
    let files = [&finding.file].into_iter().chain(&finding.files);
    text::distinct(files.filter(|file| !file.is_empty()))
}

fn group_by_task(mut explanations: Vec<Explanation>) -> Vec<PieceOfWork> {
    explanations.sort_by_key(|turn| Reverse((turn.finding.written, turn.finding.files.len())));
    let mut pieces: Vec<PieceOfWork> = Vec::new();
    let mut piece_of_task = HashMap::default();
    for explanation in explanations {
        let task = (explanation.session.session_id.clone(), explanation.reasoning.task.turn);
        match piece_of_task.get(&task) {
            Some(&index) => PieceOfWork::add(&mut pieces[index], &explanation),
            None => {
                piece_of_task.insert(task, pieces.len());
                pieces.push(PieceOfWork::new(explanation));
            }
        }
    }
    pieces
}

/// Returns what the user decided from the piece's first request to its last turn.
fn decisions_of(piece: &PieceOfWork) -> Vec<String> {
    let task = &piece.main.reasoning.task;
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
