//! What happened in a coding agent's session, in a form that is the same for every agent.
//!
//! The `source` module builds this model from an agent's transcript, and all later stages read it.
//! This module imports no other module of the crate. A record is one line of a transcript, and an
//! event is something in the records that a note shows.

mod agent;
mod copies;
mod event;
mod id;
mod raw;

use chrono::{DateTime, Utc};
use xxhash_rust::xxh3::xxh3_64;

pub use self::agent::*;
pub use self::event::*;
pub use self::id::*;
pub use self::raw::*;

pub type Time = DateTime<Utc>;

#[derive(Debug, Default)]
pub struct Session {
    pub id: SessionId,
    /// A title that the user or the agent gave.
    pub title: Option<String>,
    /// The first working directory.
    pub cwd: Option<String>,
    /// The working directories that the session used later.
    pub later_cwds: Vec<String>,
    pub git: RecordedGit,
    /// The top folder of the main repository, if the transcript says that `cwd` is in a git
    /// worktree.
    pub main_checkout: Option<String>,
    /// Each branch that the session was on, in order. A branch that it returned to is listed again.
    pub branches: Vec<String>,
    /// The session that this one was forked or copied from, or whose plan it implements.
    pub continues: Option<SessionId>,
    /// Whether the session was only ever run non-interactively, as by `claude -p`.
    pub headless: bool,
    /// The names of the language models that the session used, each listed once.
    pub models: Vec<String>,
    /// How many tool calls the session made.
    pub tool_calls: u64,
    pub tokens: Tokens,
    /// The URLs of the pull requests that the agent linked to the session as a whole, and not to
    /// one tool call.
    pub pull_requests: Vec<String>,
    /// The ids of the conversation's records in file order, including records that produced no
    /// event. Lines that are no part of the conversation, such as a title, may be omitted.
    pub records: Vec<RecordId>,
    /// The record ids of each transcript, if several copies of the session were
    /// [joined](Self::join). It is empty otherwise.
    pub records_by_copy: Vec<Vec<RecordId>>,
    pub events: Vec<Event>,
    /// The model's last reply, if the agent has passed it to sessnote's hook but has not yet
    /// written it to the transcript.
    pub pending_reply: Option<Kind>,
}

impl Session {
    /// Appends an event that comes from the latest record, and returns its index.
    pub fn push(&mut self, time: Option<Time>, kind: Kind) -> usize {
        self.events.push(Event { position: self.records.len(), time, rewound: false, kind });
        self.events.len() - 1
    }

    pub fn add_model(&mut self, model: &str) {
        if !model.is_empty() && !self.models.iter().any(|known| known == model) {
            self.models.push(model.to_owned());
        }
    }

    /// Appends a branch, unless it is already the last in `branches`.
    pub fn add_branch(&mut self, branch: String) {
        if self.branches.last() != Some(&branch) {
            self.branches.push(branch);
        }
    }

    pub fn last_kind(&self) -> Option<&Kind> {
        self.events.last().map(|event| &event.kind)
    }

    /// Tells whether there is any event other than empty prompts and notices such as "interrupted".
    pub fn has_conversation(&self) -> bool {
        self.events.iter().any(|event| match &event.kind {
            Kind::Mark(_) => false,
            Kind::Prompt(_, parts) => !parts.is_empty(),
            _ => true,
        })
    }

    pub fn started(&self) -> Option<Time> {
        self.events.iter().find_map(|event| event.time)
    }

    pub fn updated(&self) -> Option<Time> {
        self.events.iter().filter_map(|event| event.time).max()
    }

    /// Returns a hash of what can change in a session without a new record: the title, and the
    /// counts of indirect edits (as by subagents), commits, rewound events and pull requests. A
    /// note stores the hash to tell whether it is up to date. No setting affects the hash, so all
    /// machines compute the same value.
    pub fn digest(&self) -> u64 {
        let mut changes = 0;
        for event in &self.events {
            if let Kind::Tool(call) = &event.kind {
                changes += call.side_effects.len() + call.commits.len();
            }
        }
        let rewound = self.events.iter().filter(|event| event.rewound).count();
        let linked = self.pull_requests.len();
        let title = self.title.as_deref().unwrap_or_default();
        xxh3_64(format!("{changes} {rewound} {linked} {title}").as_bytes())
    }

    /// Returns how many prompts the user sent. Prompts that the user later undid (rewound) are
    /// included, so that the count never falls.
    pub fn turns(&self) -> usize {
        self.events.iter().filter(|event| event.kind.is_typed()).count()
    }
}

/// What the transcript says about the git repository. Unlike `.git`, this is still available after
/// the checkout is deleted.
#[derive(Debug, Default)]
pub struct RecordedGit {
    /// The top of the checkout that holds the first working directory.
    pub checkout: Option<String>,
    /// The remote's URL, which may hold credentials.
    pub remote: Option<String>,
    /// The hash of the commit that was checked out in the first working directory.
    pub commit: Option<String>,
}

/// Where a session ran. Paths are text, because they may be another machine's.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub name: String,
    /// The session's first working directory.
    pub cwd: String,
    /// The main repository's root.
    pub repository: Option<String>,
    /// The root of the checkout that holds `cwd`, which may be a worktree.
    pub checkout: Option<String>,
    /// The repository's remote as `host/path`, without credentials. It identifies the repository
    /// even after its folder is renamed, and in another clone.
    pub remote: Option<String>,
    /// The hash of one of the repository's commits, which helps to identify the repository when
    /// there is no remote to compare.
    pub known_commit: Option<String>,
}

impl Project {
    /// The name that a project gets when no name can be found for it.
    pub const UNKNOWN: &str = "unknown-project";
}

/// How many tokens the model read (cached input included) and wrote. A count of 0 means that it is
/// not known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Tokens {
    pub fn minus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_sub(other.input),
            output: self.output.saturating_sub(other.output),
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}
