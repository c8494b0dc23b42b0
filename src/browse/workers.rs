//! The threads that search the vault, load pages and start Obsidian.
//!
//! A "page" is the text of one turn of a session, or of the session's outline, which lists its
//! turns.

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;

use anyhow::Result;

use super::BrowserEvent;
use super::page::PreviewPage;
use crate::config::Settings;
use crate::note::labels;
use crate::project::Repository;
use crate::query::Filter;
use crate::query::search::{self, MatchMode, Query, Respelling, Results};
use crate::vault::{self, Vault};

const MAX_RANKED_SESSIONS: usize = 100;

#[derive(Clone, PartialEq)]
pub struct SearchRequest {
    pub words: Vec<String>,
    /// Whether to search only the sessions of the current directory's repository.
    pub only_here: bool,
}

#[derive(Clone, PartialEq)]
pub struct PageRequest {
    /// The path of the session's note.
    pub path: PathBuf,
    /// The turn's number, counted from 1. `None` asks for the session's outline.
    pub turn: Option<usize>,
    /// Whether to show tool calls and subagents' reports in full. `None` shows them in full only if
    /// the query matches inside them and nowhere else in the turn.
    pub unfold: Option<bool>,
    /// The query's words, which are highlighted in the page.
    pub words: Vec<String>,
    /// Corrected spellings of the query's words, which are highlighted too.
    pub respellings: Vec<Respelling>,
}

pub struct Workers {
    searcher: Worker<SearchRequest>,
    loader: Worker<PageRequest>,
    messages: Sender<BrowserEvent>,
}

/// A thread that answers requests. When several are waiting, it answers only the newest.
struct Worker<R> {
    requests: Sender<R>,
    /// The latest request, or `None` before the first.
    last_sent: Option<R>,
}

struct Searcher {
    vault: Vault,
    filter: Filter,
    /// This holds the current directory's repository while all projects are searched. The value
    /// moves into `filter`, leaving `None`, while the search is limited to that repository.
    unused_repository: Option<Repository>,
}

impl Workers {
    pub fn start(
        filter: Filter,
        current_repository: Repository,
        settings: &Settings,
        messages: &Sender<BrowserEvent>,
    ) -> Self {
        let mut searcher = Searcher {
            vault: Vault::new(settings),
            filter,
            unused_repository: Some(current_repository),
        };
        let labels = labels::of(settings.style.language);
        Self {
            searcher: Worker::spawn(messages.clone(), move |request| {
                let results = searcher.search(&request);
                BrowserEvent::Found(request, results)
            }),
            loader: Worker::spawn(messages.clone(), move |request: PageRequest| {
                let page = match vault::read_note(&request.path) {
                    Some(note) => PreviewPage::from_note(&note, &request, labels),
                    None => PreviewPage::missing(),
                };
                BrowserEvent::Loaded(request, page)
            }),
            messages: messages.clone(),
        }
    }

    pub fn search(&mut self, request: SearchRequest) {
        self.searcher.send_if_changed(request);
    }

    pub fn load(&mut self, request: PageRequest) {
        self.loader.send_if_changed(request);
    }

    /// Asks the operating system to open an `obsidian://` URL, without waiting for the result. A
    /// failure is reported later, as `BrowserEvent::NotOpened`.
    pub fn open(&self, url: String) {
        let messages = self.messages.clone();
        thread::spawn(move || {
            let (program, arguments) = opener();
            let mut command = Command::new(program);
            command.args(arguments).arg(url);
            command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            if !command.status().is_ok_and(|status| status.success()) {
                let reason = format!("{program} could not open Obsidian; is it installed here?");
                let _ = messages.send(BrowserEvent::NotOpened(reason));
            }
        });
    }
}

/// Returns the program that opens a URL, and the arguments that go before the URL. None of these
/// programs is a shell, so the URL needs no quoting.
fn opener() -> (&'static str, &'static [&'static str]) {
    if cfg!(target_os = "macos") {
        ("open", &[])
    } else if cfg!(windows) || std::env::var_os("WSL_DISTRO_NAME").is_some() {
        ("rundll32.exe", &["url.dll,FileProtocolHandler"])
    } else {
        ("xdg-open", &[])
    }
}

impl<R: Clone + PartialEq + Send + 'static> Worker<R> {
    fn spawn(
        messages: Sender<BrowserEvent>,
        mut answer: impl FnMut(R) -> BrowserEvent + Send + 'static,
    ) -> Self {
        let (requests, received) = mpsc::channel();
        thread::spawn(move || {
            while let Ok(request) = received.recv() {
                let latest = received.try_iter().last().unwrap_or(request);
                let message = panic::catch_unwind(AssertUnwindSafe(|| answer(latest)));
                let _ = messages.send(message.unwrap_or(BrowserEvent::Broken));
            }
        });
        Self { requests, last_sent: None }
    }

    fn send_if_changed(&mut self, request: R) {
        if self.last_sent.as_ref() != Some(&request) {
            self.last_sent = Some(request.clone());
            let _ = self.requests.send(request);
        }
    }
}

impl Searcher {
    fn search(&mut self, request: &SearchRequest) -> Result<Results> {
        if request.only_here != self.filter.repository.is_some() {
            std::mem::swap(&mut self.filter.repository, &mut self.unused_repository);
        }
        if request.words.is_empty() {
            return Ok(Results {
                sessions: search::sessions(&self.vault, &self.filter),
                ..Results::default()
            });
        }
        let query = Query {
            words: &request.words,
            mode: MatchMode::Ranked,
            filter: &self.filter,
            limit: MAX_RANKED_SESSIONS,
            limit_per_session: 1,
        };
        search::search(&self.vault, &query)
    }
}
