//! The threads that search the vault, load pages and start Obsidian.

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

const MOST_RANKED_SESSIONS: usize = 100;

#[derive(Clone, PartialEq)]
pub struct SearchRequest {
    pub words: Vec<String>,
    pub only_here: bool,
}

#[derive(Clone, PartialEq)]
pub struct PageRequest {
    pub path: PathBuf,
    /// `None` asks for the session's outline.
    pub turn: Option<usize>,
    /// Whether to show tool calls and subagents' reports in full. `None` shows them only if the
    /// query's words are nowhere else in the turn.
    pub unfold: Option<bool>,
    pub words: Vec<String>,
    pub respellings: Vec<Respelling>,
}

pub struct Workers {
    searcher: Worker<SearchRequest>,
    loader: Worker<PageRequest>,
    messages: Sender<BrowserEvent>,
}

/// A thread that answers the latest request, and skips those that it had no time for.
struct Worker<R> {
    requests: Sender<R>,
    latest: Option<R>,
}

struct Searcher {
    vault: Vault,
    filter: Filter,
    /// The user's repository is kept here while the filter does not hold it.
    unused_repository: Option<Repository>,
}

impl Workers {
    pub fn start(
        filter: Filter,
        here: Repository,
        settings: &Settings,
        messages: &Sender<BrowserEvent>,
    ) -> Self {
        let mut searcher =
            Searcher { vault: Vault::new(settings), filter, unused_repository: Some(here) };
        let labels = labels::of(settings.style.language);
        Self {
            searcher: Worker::spawn(messages.clone(), move |request| {
                let results = searcher.search(&request);
                BrowserEvent::Found(request, results)
            }),
            loader: Worker::spawn(messages.clone(), move |request: PageRequest| {
                let page = match vault::read_note(&request.path) {
                    Some(note) => PreviewPage::of(&note, &request, labels),
                    None => PreviewPage::missing(),
                };
                BrowserEvent::Loaded(request, page)
            }),
            messages: messages.clone(),
        }
    }

    pub fn search(&mut self, request: SearchRequest) {
        self.searcher.ask(request);
    }

    pub fn load(&mut self, request: PageRequest) {
        self.loader.ask(request);
    }

    /// Hands an `obsidian://` address to the system.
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

/// Returns the program that opens an address, with its first arguments. No shell sees the address.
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
        Self { requests, latest: None }
    }

    fn ask(&mut self, request: R) {
        if self.latest.as_ref() != Some(&request) {
            self.latest = Some(request.clone());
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
            limit: MOST_RANKED_SESSIONS,
            limit_per_session: 1,
        };
        search::search(&self.vault, &query)
    }
}
