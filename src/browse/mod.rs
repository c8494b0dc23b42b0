//! The terminal browser. It has a list of sessions, ranked again as the user types a query, and a
//! "reader" in which one session fills the screen.
//!
//! The main thread holds the `state` and draws it (`view`). Key presses, search results and loaded
//! pages all reach it as messages from other threads, so typing never waits for a note to be read.
//! A "page" is the text of one turn of a session, or of the session's outline.

mod input;
mod keys;
mod page;
mod screen;
mod state;
mod view;
mod workers;
mod wrap;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Result, bail};
use ratatui::crossterm::event::Event;

use self::page::PreviewPage;
use self::screen::Screen;
use self::state::{Action, State};
use self::workers::{PageRequest, SearchRequest, Workers};
use crate::config::Settings;
use crate::project::Repository;
use crate::query::Filter;
use crate::query::search::Results;

/// How often the browser looks whether a signal has asked it to end.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(100);

/// What the browser starts with.
pub struct Start {
    pub query: String,
    pub filter: Filter,
    /// The repository of the current directory.
    pub repository: Repository,
    /// Whether the list starts with only the sessions of `repository`.
    pub only_here: bool,
    pub has_colour: bool,
}

/// How the user left the browser.
pub enum Ending {
    Quit,
    /// The session with this id is to be resumed.
    Resume(String),
    /// A signal such as SIGTERM ended the browser.
    Killed,
}

enum BrowserEvent {
    Input(Event),
    /// A search has finished.
    Found(SearchRequest, Result<Results>),
    /// A page has been read from its note.
    Loaded(PageRequest, PreviewPage),
    /// Opening a note in Obsidian has failed, for this reason.
    NotOpened(String),
    /// A thread has panicked, or the terminal is gone.
    Broken,
}

/// Runs the browser until the user leaves it. The terminal is restored before this returns.
pub fn run(start: Start, settings: &Settings) -> Result<Ending> {
    let (sender, messages) = mpsc::channel();
    let mut state =
        State::new(&start.query, start.only_here, start.repository.project.name.clone());
    let mut workers = Workers::start(start.filter, start.repository, settings, &sender);
    let mut screen = Screen::open(sender)?;
    loop {
        workers.search(state.wanted_search());
        if let Some(request) = state.wanted_page() {
            workers.load(request);
        }
        screen.terminal.draw(|frame| view::draw(frame, &mut state, start.has_colour))?;

        let first = loop {
            if screen.is_signalled() {
                return Ok(Ending::Killed);
            }
            match messages.recv_timeout(SIGNAL_POLL_INTERVAL) {
                Ok(message) => break message,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break BrowserEvent::Broken,
            }
        };
        // Whatever else has arrived is handled before the next drawing.
        for message in [first].into_iter().chain(messages.try_iter()) {
            match message {
                BrowserEvent::Input(event) => match keys::apply_event(&mut state, &event) {
                    Some(Action::Quit) => return Ok(Ending::Quit),
                    Some(Action::Resume(id)) => return Ok(Ending::Resume(id)),
                    Some(Action::Open(url)) => workers.open(url),
                    None => {}
                },
                BrowserEvent::Found(request, results) => state.show_results(request, results),
                BrowserEvent::Loaded(request, page) => state.show_page(request, page),
                BrowserEvent::NotOpened(reason) => state.notice = Some(reason),
                BrowserEvent::Broken => {
                    bail!("the browser has stopped; `sessnote search` may still work")
                }
            }
        }
    }
}

#[cfg(test)]
mod tests;
