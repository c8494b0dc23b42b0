//! Lists the YAML properties that sessnote writes at the top of a note.

/// A property of a session note.
///
/// The variants are in the order of the properties in a note, and of their hashes in the note's
/// closing `<!-- sessnote … -->` comment. A new variant must go at the end, or the hashes in
/// existing notes would be matched with the wrong properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Title,
    SessionId,
    /// The coding agent that ran the session. It is absent for Claude Code.
    Agent,
    Project,
    Cwd,
    /// The root folder of the repository. For a git worktree, it is the root of the main checkout.
    Repository,
    /// The latest branch that the session was on.
    GitBranch,
    Created,
    Updated,
    Tags,
    /// Each date on which the session was used.
    Days,
    Models,
    /// The number of prompts that the user typed.
    Prompts,
    ToolCalls,
    TokensIn,
    TokensOut,
    FilesChanged,
    /// The commits that the session made, each as `<hash> <subject>`.
    Commits,
    PullRequests,
    /// Every branch that the session was on. It is absent unless there were several.
    GitBranches,
    /// The id of the session that this session forks or copies, or whose plan it implements.
    Continues,
    /// The repository's git remote, without credentials.
    Remote,
    /// The hash of an early commit, which identifies a repository that has no remote.
    RepositoryCommit,
    /// One line on what came of the session.
    Outcome,
    /// The id of the previous session on the same branch.
    Follows,
}

/// The type of a property's value, which decides how it is spelt in YAML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Text,
    /// A local date and time, such as `2026-07-03T09:15:00`.
    Time,
    Count,
    /// A list of texts.
    List,
    /// A list of dates.
    Dates,
}

/// Each key's name and type, in the order of the variants of [`Key`].
const KEYS: [(Key, &str, Form); 25] = [
    (Key::Title, "title", Form::Text),
    (Key::SessionId, "session_id", Form::Text),
    (Key::Agent, "agent", Form::Text),
    (Key::Project, "project", Form::Text),
    (Key::Cwd, "cwd", Form::Text),
    (Key::Repository, "repository", Form::Text),
    (Key::GitBranch, "git_branch", Form::Text),
    (Key::Created, "created", Form::Time),
    (Key::Updated, "updated", Form::Time),
    (Key::Tags, "tags", Form::List),
    (Key::Days, "days", Form::Dates),
    (Key::Models, "models", Form::List),
    (Key::Prompts, "prompts", Form::Count),
    (Key::ToolCalls, "tool_calls", Form::Count),
    (Key::TokensIn, "tokens_in", Form::Count),
    (Key::TokensOut, "tokens_out", Form::Count),
    (Key::FilesChanged, "files_changed", Form::List),
    (Key::Commits, "commits", Form::List),
    (Key::PullRequests, "pull_requests", Form::List),
    (Key::GitBranches, "git_branches", Form::List),
    (Key::Continues, "continues", Form::Text),
    (Key::Remote, "remote", Form::Text),
    (Key::RepositoryCommit, "repository_commit", Form::Text),
    (Key::Outcome, "outcome", Form::Text),
    (Key::Follows, "follows", Form::Text),
];

impl Key {
    /// Returns every key, in the order in which a note lists its properties.
    pub fn all() -> impl Iterator<Item = Self> {
        KEYS.iter().map(|(key, ..)| *key)
    }

    /// Returns the key with this name, or `None` if sessnote writes no such property.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|key| key.name() == name)
    }

    /// Returns the name under which the property stands in a note.
    pub fn name(self) -> &'static str {
        KEYS[self.index()].1
    }

    pub fn form(self) -> Form {
        KEYS[self.index()].2
    }

    /// Returns the key's position in [`Self::all`], counted from 0.
    pub(super) fn index(self) -> usize {
        self as usize
    }
}

#[cfg(test)]
#[test]
fn the_table_is_in_the_order_of_the_keys() {
    for (index, key) in Key::all().enumerate() {
        assert_eq!(key.index(), index, "{key:?}");
    }
}
