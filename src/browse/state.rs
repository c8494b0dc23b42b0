//! Holds what the browser shows, and says what the background threads should fetch next. This
//! module touches no file or terminal.
//!
//! A "page" is the text of one turn of a session, or of the outline that lists its turns. A page is
//! shown as a preview next to the list of sessions, or in the "reader", which fills the screen.

use anyhow::Result;

use super::input::QueryLine;
use super::page::PreviewPage;
use super::workers::{PageRequest, SearchRequest};
use super::wrap::{self, ScreenRow};
use crate::query::search::{self, Results, SessionHits};

/// When a page must be scrolled to show a match of the query, this many rows are left above the
/// match.
const ROWS_ABOVE_A_MATCH: usize = 2;

/// An effect of a key press that the main loop has to carry out.
#[derive(Debug, PartialEq)]
pub enum Action {
    Quit,
    /// Resume the session with this id.
    Resume(String),
    /// Open this `obsidian://` URL.
    Open(String),
}

#[derive(Default)]
pub struct State {
    pub query: QueryLine,
    /// Whether only the sessions of the current directory's repository are listed.
    pub only_here: bool,
    /// The name of the current directory's project.
    pub project: String,
    pub results: Results,
    /// The request that produced `results`. It is `None` until the first search has finished.
    answered: Option<SearchRequest>,
    /// The index of the selected session in `results.sessions`.
    pub selected: usize,
    /// The index of the first session in view. Drawing sets it.
    pub list_top: usize,
    /// How many sessions fit in the list. Drawing sets it.
    pub list_height: usize,
    /// Whether the reader is open.
    pub is_reading: bool,
    /// The number of the turn to show, counted from 1. `None` stands for the outline.
    turn: Option<usize>,
    /// Whether to show tool calls and subagents' reports in full. It is `None` until the user
    /// chooses. While it is `None`, they are shown in full only if the query matches inside them
    /// and nowhere else in the turn.
    unfold: Option<bool>,
    pub pane: Pane,
    /// This message replaces the help line until the next key is pressed.
    pub notice: Option<String>,
}

/// The page, as it is laid out in the preview or the reader.
#[derive(Default)]
pub struct Pane {
    pub page: PreviewPage,
    pub rows: Vec<ScreenRow>,
    /// The index of the first row in view.
    pub top: usize,
    /// How many rows fit in view.
    pub height: usize,
    /// The number of columns that `rows` were wrapped for. It is `None` until the page is laid out.
    width: Option<usize>,
}

impl State {
    pub fn new(query: &str, only_here: bool, project: String) -> Self {
        let mut state = Self { only_here, project, ..Self::default() };
        state.query.insert(query);
        state
    }

    /// Returns the search for the query as it now stands.
    pub fn wanted_search(&self) -> SearchRequest {
        SearchRequest { words: search::split_line(&self.query.text()), only_here: self.only_here }
    }

    /// Returns the request for the page that should be in view, or `None` if no session is
    /// selected.
    pub fn wanted_page(&self) -> Option<PageRequest> {
        Some(PageRequest {
            path: self.selection()?.session.path.clone(),
            turn: self.turn,
            unfold: self.unfold,
            words: self.answered.as_ref()?.words.clone(),
            respellings: self.results.respellings.clone(),
        })
    }

    pub fn is_searching(&self) -> bool {
        self.answered != Some(self.wanted_search())
    }

    /// Shows a search's results, and selects the first. The results are shown even if the user has
    /// changed the query since, until those of the newer search arrive.
    pub fn show_results(&mut self, request: SearchRequest, results: Result<Results>) {
        self.answered = Some(request);
        match results {
            Ok(results) => self.results = results,
            Err(error) => {
                self.results = Results::default();
                self.notice = Some(error.to_string());
            }
        }
        self.is_reading = self.is_reading && !self.results.sessions.is_empty();
        self.select(0);
    }

    /// Shows a loaded page, unless the user has moved to another page since it was requested.
    pub fn show_page(&mut self, request: PageRequest, page: PreviewPage) {
        if self.wanted_page() == Some(request) {
            self.pane = Pane { page, ..Pane::default() };
        }
    }

    pub fn selection(&self) -> Option<&SessionHits> {
        self.results.sessions.get(self.selected)
    }

    pub fn move_selection(&mut self, by: isize) {
        let last = self.results.sessions.len().saturating_sub(1);
        self.select(self.selected.saturating_add_signed(by).min(last));
    }

    /// Selects a session, and asks for the turn of its best hit. It asks for the outline if there
    /// is no hit, or if the best hit lies outside the turns.
    pub fn select(&mut self, index: usize) {
        self.selected = index;
        let hit = self.selection().and_then(|session| session.hits.first());
        self.turn = hit.and_then(|hit| hit.turn.as_ref()).map(|turn| turn.number);
        self.unfold = None;
    }

    /// Moves to an earlier or a later turn. The outline comes before the first turn.
    pub fn move_turn(&mut self, by: isize) {
        let number =
            self.turn.unwrap_or(0).saturating_add_signed(by).min(self.pane.page.turn_count);
        self.turn = if number == 0 { None } else { Some(number) };
    }

    pub fn toggle_folds(&mut self) {
        self.unfold = Some(!self.unfold.unwrap_or(self.pane.page.is_unfolded));
    }

    pub fn resume(&self) -> Option<Action> {
        Some(Action::Resume(self.selection()?.session.session_id.clone()))
    }

    pub fn open_in_obsidian(&self) -> Option<Action> {
        let turn = self.pane.page.turn.as_ref().filter(|turn| Some(turn.number) == self.turn);
        Some(Action::Open(self.selection()?.session.url(turn)))
    }
}

impl Pane {
    /// Wraps the page for a size in columns and rows. A new page is scrolled to its best match. A
    /// page that is wrapped again keeps the same line at the top, if it can still scroll that far.
    pub fn lay_out(&mut self, width: usize, height: usize) {
        self.height = height;
        if self.width != Some(width) {
            let top_line = self.rows.get(self.top).map(|row| row.line_index);
            self.rows = wrap::rows(&self.page, width);
            self.width = Some(width);
            self.top = match top_line {
                Some(line) => self.rows.partition_point(|row| row.line_index < line),
                None => self.opening_row(),
            };
        }
        // Scrolling by 0 only brings `top` back within its limit.
        self.scroll(0);
    }

    /// Returns the row to put at the top of a new page, so that its best match is in view.
    fn opening_row(&self) -> usize {
        let Some(line) = self.page.lines.get(self.page.best_match_line) else { return 0 };
        let offset = line.highlights.first().map_or(0, |range| range.start);
        let place = (self.page.best_match_line, offset);
        let rows_to_match =
            self.rows.partition_point(|row| (row.line_index, row.range.start) <= place);
        if rows_to_match < self.height {
            0
        } else {
            rows_to_match.saturating_sub(1 + ROWS_ABOVE_A_MATCH)
        }
    }

    pub fn scroll(&mut self, by: isize) {
        let max_top = self.rows.len().saturating_sub(self.height);
        self.top = self.top.saturating_add_signed(by).min(max_top);
    }
}
