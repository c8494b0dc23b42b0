//! Reads the transcripts of Claude Code 1.0 and later. A transcript logs one session, with one JSON
//! record per line.
//!
//! The module `fields` locates a line's JSON fields, `record` keeps those that a note needs, and
//! `translate` gives the records to the session builder in file order. Each record also names a
//! parent record, but following those links back from the last record would miss parallel tool
//! calls.

mod background;
mod copies;
mod edits;
mod fields;
mod hooks;
mod load;
mod metadata;
mod queue;
mod record;
mod result;
mod resuming;
mod sender;
mod subagents;
mod tools;
mod translate;
mod usage;
mod user_content;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use self::hooks::sample_turn;
use super::json::Json;
use super::{Description, Extras, Found, Source, Transcript, discover, jsonl};
use crate::session::{Agent, AgentHome, SessionId, ShortId};

const AGENT: Agent = Agent {
    name: "Claude Code",
    key: "claude",
    tag: "claude-code",
    property: None,
    short_id: ShortId::Start,
    home: AgentHome { config_key: "claude_dir", variable: "CLAUDE_CONFIG_DIR", default: ".claude" },
    resume: &["claude", "--resume", "{id}"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    // These name prefixes mark files that are not sessions: subagents' transcripts, the prompt
    // history, and the `audit.jsonl` in which the Claude desktop app's Cowork mode repeats a
    // session.
    other_files: &["agent-", "history.", "audit."],
    worktree_folders: &["{repo}/.claude/worktrees/*", ".claude-worktrees/{repo}/*"],
    // A session that runs in one of these folders belongs to no project.
    chat_folders: &["local-agent-mode-sessions/*"],
    // Edits in these folders are of the agent's own working files, and not of the project.
    draft_folders: &[".claude/plans"],
    edit_tools: &edits::TOOLS,
};

pub struct Claude;

impl Source for Claude {
    fn description(&self) -> &'static Description {
        &Description { agent: AGENT, hooks: hooks::HOOKS, resuming: resuming::RESUMING }
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let projects = WalkDir::new(home.join("projects")).min_depth(2).max_depth(2);
        discover::transcripts(projects.follow_links(true)).map(Found::at).collect()
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        SessionId::from_uuid(jsonl::stem(path)?)
    }

    /// Returns `projects/<folder>/<id>.jsonl`. Claude Code finds a session in any folder under
    /// `projects`, so `<folder>` is simply the name of the folder that `transcript` is now in, or
    /// `restored` if its path names none.
    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf {
        let project = transcript.parent().and_then(Path::file_name).unwrap_or("restored".as_ref());
        Path::new("projects").join(project).join(format!("{id}.jsonl"))
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        const RECORD_TYPES: [&str; 11] = [
            "user",
            "assistant",
            "attachment",
            "queue-operation",
            "system",
            "summary",
            "custom-title",
            "ai-title",
            "pr-link",
            "worktree-state",
            "file-history-snapshot",
        ];
        let [kind, session, sidechain] = record.pick(["type", "sessionId", "isSidechain"]);
        session.is_present()
            || sidechain.is_true()
            || RECORD_TYPES.iter().any(|known| kind.is(known))
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        [vec![path.to_owned()], subagents::files(path)].concat()
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        load::load(found, extras)
    }
}
