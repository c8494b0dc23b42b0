//! Builds a story: the work behind a branch or a pull request, as pieces in order of time.
//!
//! A turn, or exchange, is one prompt with its response. A turn's task is the request that it
//! served, which an earlier prompt may have made. A piece of work is a run of turns of one session
//! that served the same task, or whose tasks follow on from one another. A chore is a routine
//! request such as "commit and push". A decision is the user's answer to a question, a plan or a
//! tool call.

use std::cmp::Reverse;

use chrono::NaiveDateTime;
use foldhash::HashSet;

use super::{Author, Explanation, LONGEST_REQUEST, Quote, Task, decision};
use crate::note::Decision;
use crate::note::summary::{self, Intent};
use crate::text;

/// At most this many pieces are shown by default, since more would not fit on two screens.
const MOST_PIECES: usize = 14;
/// A piece is worth showing if it wrote at least this percentage of all pieces' lines. `Importance`
/// gives the other grounds for showing a piece.
const SMALLEST_PERCENT: usize = 2;
/// A chore that wrote less than this percentage of all pieces' lines is `Importance::Minor`.
const SMALLEST_PERCENT_OF_CHORE: usize = 10;

/// The pieces of work behind a branch or a pull request.
pub struct Story {
    /// The request behind the earliest piece that is shown by default.
    pub opening_request: String,
    /// The pieces, in order of time.
    pub pieces: Vec<PieceOfWork>,
    /// How many pieces are shown by default. Those with the lowest `rank` are chosen.
    pub default_limit: usize,
    /// How many different sessions the pieces come from.
    pub sessions: usize,
}

/// A run of turns of one session that served one task, or tasks that follow on from one another.
pub struct PieceOfWork {
    /// The request that the piece's first turn served.
    pub task: Task,
    /// The turn whose reason is quoted for the whole piece. It is the first turn that wrote at
    /// least a quarter as many lines as the piece's largest turn.
    pub main: Explanation,
    /// When the piece's first turn began, in the note's time zone.
    pub began: NaiveDateTime,
    /// The number of the piece's last turn, or `None` if the note no longer shows that turn.
    pub last_turn: Option<usize>,
    /// How many of the lines that the commits added were written by this piece.
    pub written: usize,
    /// The files that the piece changed, with any tests last.
    pub files: Vec<String>,
    /// The user's decisions, each with the options that were turned down. Those that an earlier
    /// piece lists are left out.
    pub decisions: Vec<String>,
    /// The piece's place in order of importance, where 0 is the most important.
    pub rank: usize,
}

impl Story {
    /// Groups the explained turns into pieces, and ranks the pieces.
    pub(super) fn from_turns(explanations: Vec<Explanation>) -> Self {
        let mut pieces = group_by_task(explanations);
        pieces.sort_by_key(|piece| piece.began);
        let mut listed = HashSet::default();
        for piece in &mut pieces {
            piece.decisions = decisions_of(piece);
            piece.decisions.retain(|decision| listed.insert(decision.clone()));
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
    fn from_turns(turns: Vec<Explanation>) -> Option<Self> {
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

    /// Returns the piece's task, or the prompt that asked for its plan. A prompt must be a request
    /// that can be understood alone. For any other, such as "yes, that one too", the session's
    /// first request is returned.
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

    /// Returns the `count` best sentences that say why the piece was done. Decisions are left out,
    /// because a story lists them separately.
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
            Some(group) if group.last().is_some_and(|last| is_same_piece(last, &turn)) => {
                group.push(turn)
            }
            _ => groups.push(vec![turn]),
        }
    }
    groups.into_iter().filter_map(PieceOfWork::from_turns).collect()
}

/// Tells whether `later` is of the same session as `earlier`, and its task was requested in the
/// turn `earlier` or before it. An unknown turn (`None`) counts as coming before all others.
fn is_same_piece(earlier: &Explanation, later: &Explanation) -> bool {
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
    // Answers to questions come first, since they say more than a refused tool call does.
    decisions.sort_by_key(|decision| !matches!(decision, Decision::Answered { .. }));
    decisions.iter().filter_map(decision::describe).collect()
}

/// How much a piece matters, the most important first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Importance {
    /// The piece is the earliest that is no chore.
    BeganTheWork,
    /// The piece wrote the most lines in its session, small chores aside.
    MainWorkOfSession,
    /// The piece wrote at least `SMALLEST_PERCENT` of the lines, or has a decision.
    Substantial,
    /// The piece is hidden by default. If all pieces are minor, one is still shown.
    Minor,
}

/// Sets the `rank` of the pieces, which are in order of time. Returns how many are not minor.
fn assign_ranks(pieces: &mut [PieceOfWork]) -> usize {
    let total: usize = pieces.iter().map(|piece| piece.written).sum();
    let mut largest_first: Vec<usize> = (0..pieces.len()).collect();
    largest_first.sort_by_key(|&index| Reverse(pieces[index].written));

    let mut importance = vec![Importance::Minor; pieces.len()];
    let mut sessions_seen = HashSet::default();
    for &index in &largest_first {
        let piece = &pieces[index];
        // `percent` is `None` if no piece has a traced line. Every piece but a chore then counts as
        // large enough.
        let percent = (piece.written * 100).checked_div(total);
        if piece.is_chore() && percent.is_none_or(|percent| percent < SMALLEST_PERCENT_OF_CHORE) {
            continue;
        }
        if sessions_seen.insert(piece.session_id()) {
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
