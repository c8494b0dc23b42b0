//! Describes a coding agent, such as Claude Code, to the rest of the program. Each agent's module
//! under `source` defines one [`Agent`].

use super::SessionId;

pub struct Agent {
    /// The agent's name as messages spell it, such as "Claude Code".
    pub name: &'static str,
    /// The agent's name as one lower-case word, such as `claude`, for flags and folder names.
    pub key: &'static str,
    /// The Obsidian tag on the notes of the agent's sessions, such as `claude-code`.
    pub tag: &'static str,
    /// The value of the `agent` property in those notes. It is `None` for Claude Code, the default
    /// agent, whose notes omit the property.
    pub property: Option<&'static str>,
    pub short_id: ShortId,
    pub home: AgentHome,
    /// The command line that continues a session, with `{id}` for its id.
    pub resume: &'static [&'static str],
    /// The environment variable in which the agent passes the session's id to the commands that it
    /// runs.
    pub session_variable: Option<&'static str>,
    /// Name prefixes of the JSONL files that lie among the agent's sessions but are not sessions,
    /// such as `history.`.
    pub other_files: &'static [&'static str],
    /// Patterns for the folders in which the agent makes git worktrees, such as
    /// `{repo}/.claude/worktrees/*`. `project::layout` defines the notation.
    pub worktree_folders: &'static [&'static str],
    /// Patterns, in the same notation, for the folders in which the agent runs chats that belong to
    /// no project.
    pub chat_folders: &'static [&'static str],
    /// Patterns, in the same notation, for the folders of the agent's own working files, such as
    /// plans. An edit there does not count as a change to the project.
    pub draft_folders: &'static [&'static str],
    /// The tools that change files, by the names that a note shows.
    pub edit_tools: &'static [&'static str],
}

/// Which eight characters of a session's id form its short id, which is used in file names and
/// messages.
pub enum ShortId {
    /// The first eight.
    Start,
    /// The last eight. This is for ids that start with a timestamp, whose first eight characters
    /// are the same for sessions of the same minute.
    End,
}

/// The folder in which an agent keeps its files, and the settings that override its location.
pub struct AgentHome {
    /// The key in sessnote's config file that sets the folder, such as `claude_dir`.
    pub config_key: &'static str,
    /// The agent's environment variable that sets the folder, such as `CLAUDE_CONFIG_DIR`.
    pub variable: &'static str,
    /// The usual folder, relative to the user's home.
    pub default: &'static str,
}

impl Agent {
    pub fn short_id<'a>(&self, id: &'a SessionId) -> &'a str {
        let id = id.as_str();
        match self.short_id {
            ShortId::Start => &id[..id.len().min(8)],
            ShortId::End => &id[id.len().saturating_sub(8)..],
        }
    }

    /// Tells whether the session's id or its short id begins with `start`, ignoring case. An empty
    /// `start` matches nothing.
    pub fn id_starts_with(&self, id: &SessionId, start: &str) -> bool {
        !start.is_empty()
            && [id.as_str(), self.short_id(id)]
                .iter()
                .filter_map(|name| name.get(..start.len()))
                .any(|own_start| own_start.eq_ignore_ascii_case(start))
    }

    /// Returns the program and the arguments that continue this session.
    pub fn resume_command(&self, id: &SessionId) -> Vec<String> {
        self.resume.iter().map(|word| word.replace("{id}", id.as_str())).collect()
    }
}
