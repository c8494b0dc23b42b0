//! What the rest of the program needs to know about an agent. Each source describes its own.

use super::SessionId;

pub struct Agent {
    /// Its name as messages spell it, such as "Claude Code".
    pub name: &'static str,
    /// One lower-case word, for flags and folder names.
    pub key: &'static str,
    /// The tag on its notes.
    pub tag: &'static str,
    /// The value of a note's `agent` property. The default agent's notes have none.
    pub property: Option<&'static str>,
    pub short_id: ShortId,
    pub home: AgentHome,
    /// The command line that continues a session, with `{id}` for its id.
    pub resume: &'static [&'static str],
    /// The environment variable that gives the session's id to the commands that it runs.
    pub session_variable: Option<&'static str>,
    /// Name prefixes of the JSONL files that lie among the agent's sessions but are not sessions,
    /// such as `history.`.
    pub other_files: &'static [&'static str],
    /// The folders in which the agent makes worktrees, in the notation of `project::layout`.
    pub worktree_folders: &'static [&'static str],
    /// The folders in which the agent runs chats that belong to no project, in the same notation.
    pub chat_folders: &'static [&'static str],
    /// Folders for the agent's own drafts. An edit there is no change to the project.
    pub draft_folders: &'static [&'static str],
    /// The tools that change files, by the names that a note shows.
    pub edit_tools: &'static [&'static str],
}

/// Which eight characters of an id tell sessions apart.
pub enum ShortId {
    Start,
    /// The id starts with a timestamp, which sessions of the same minute share.
    End,
}

/// Where an agent keeps its files, and the settings that move them.
pub struct AgentHome {
    pub config_key: &'static str,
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

    /// Tells whether the session's id or its short id begins with `start`.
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
