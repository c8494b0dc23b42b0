//! What happened in a session, in terms that hold for every agent.
//!
//! Sources build this model and everything downstream reads it. It imports no sibling.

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
    /// The checkout that `cwd` is a worktree of, when the transcript says so.
    pub main_checkout: Option<String>,
    /// Each branch that the session was on, in order. A branch that it returned to is listed again.
    pub branches: Vec<String>,
    /// The session that this one was forked or copied from, or whose plan it implements.
    pub continues: Option<SessionId>,
    /// A script ran the session, and nobody ever opened it interactively.
    pub headless: bool,
    pub models: Vec<String>,
    pub tool_calls: u64,
    pub tokens: Tokens,
    /// Pull requests that the agent linked to the session as a whole.
    pub pull_requests: Vec<String>,
    /// The conversation's records in file order, whether or not they gave an event.
    pub records: Vec<RecordId>,
    /// If several transcripts were [joined](Self::join), the records that each of them has.
    pub records_by_copy: Vec<Vec<RecordId>>,
    pub events: Vec<Event>,
    /// The turn's last reply, while only the hook's payload has it and the transcript does not.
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

    pub fn add_branch(&mut self, branch: String) {
        if self.branches.last() != Some(&branch) {
            self.branches.push(branch);
        }
    }

    pub fn last_kind(&self) -> Option<&Kind> {
        self.events.last().map(|event| &event.kind)
    }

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

    /// A hash of what a transcript can gain without a new record, such as a title or a subagent's
    /// work. No setting changes it, so any machine can tell whether a note is up to date.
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

    /// Returns the user's turns, rewound ones included, so that the count never falls.
    pub fn turns(&self) -> usize {
        self.events.iter().filter(|event| event.kind.is_typed()).count()
    }
}

/// What the agent recorded of the repository. It is still known once the checkout is gone.
#[derive(Debug, Default)]
pub struct RecordedGit {
    /// The top of the checkout that holds the first working directory.
    pub checkout: Option<String>,
    /// A URL, which may hold credentials.
    pub remote: Option<String>,
    pub commit: Option<String>,
}

/// Where a session ran. Paths are text, because they may be another machine's.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub name: String,
    pub cwd: String,
    /// The main repository's root.
    pub repository: Option<String>,
    /// The root of the checkout that holds `cwd`, which may be a worktree.
    pub checkout: Option<String>,
    /// The repository's remote, without credentials. It outlasts a rename and another clone.
    pub remote: Option<String>,
    /// One of the repository's commits, which identifies it where there is no remote.
    pub known_commit: Option<String>,
}

impl Project {
    /// The name that a project gets when no name can be found for it.
    pub const UNKNOWN: &str = "unknown-project";
}

/// How many tokens the model read and wrote. A count of 0 means that it is not known.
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
