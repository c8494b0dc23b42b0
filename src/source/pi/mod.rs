//! Finds and reads the sessions of the Pi coding agent.
//!
//! A session is one file, `<start time>_<id>.jsonl`. Its entries (lines) form a tree: when the user
//! goes back to an earlier point, the next entry names an earlier entry as its parent, and the
//! abandoned turns stay in the file.

mod entry;
mod folders;
mod hooks;
mod prompt;
mod tools;
mod translate;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::entry::PiPart;
use super::json::Json;
use super::resuming::Resuming;
use super::{Description, Extras, Found, Source, Transcript, discover, jsonl};
use crate::session::{Agent, AgentHome, SessionId, ShortId};

const AGENT: Agent = Agent {
    name: "Pi",
    key: "pi",
    tag: "pi",
    property: Some("pi"),
    short_id: ShortId::End,
    home: AgentHome { config_key: "pi_dir", variable: "PI_CODING_AGENT_DIR", default: ".pi/agent" },
    resume: &["pi", "--session", "{id}"],
    session_variable: Some("PI_SESSION_ID"),
    other_files: &[],
    worktree_folders: &[],
    chat_folders: &[],
    draft_folders: &[],
    edit_tools: &tools::EDIT_TOOLS,
};

/// A session is resumed by its path. Given the id of another project's session, Pi would offer to
/// fork the session and not continue it.
const RESUMING: Resuming = Resuming {
    by_path: Some(&["pi", "--session", "{path}"]),
    prefers_path: true,
    ..Resuming::BY_ID
};

pub struct Pi;

impl Source for Pi {
    fn description(&self) -> &'static Description {
        &Description { agent: AGENT, hooks: hooks::HOOKS, resuming: RESUMING }
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let mut found = Vec::new();
        for folder in folders::session_folders(home) {
            let walk = WalkDir::new(folder).max_depth(2).follow_links(true);
            found.extend(discover::transcripts(walk).map(Found::at));
        }
        // A folder that the user chose may hold other JSONL files.
        found.retain(|found| self.id_in_path(&found.path).is_some());
        found
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        folders::id_in_stem(jsonl::stem(path)?)
    }

    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf {
        folders::usual_place(transcript, id)
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, id, cwd, message] = record.pick(["type", "id", "cwd", "message"]);
        let is_header = kind.is("session") && id.is_present() && cwd.is_present();
        is_header || (kind.is("message") && message.get("role").is_present())
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        let (parts, damage) = jsonl::read(&found.path, || PiPart::new(extras))?;
        let entries = parts.into_iter().flat_map(|part| part.entries).collect();
        let mut session = translate::build_session(entries);
        if let Some(id) = &found.id {
            session.id = id.clone();
        } else if session.id == SessionId::default() {
            // Neither the first line nor the file's name gives an id, so the path serves as the id.
            session.id = SessionId::new(&found.path.to_string_lossy());
        }
        Ok(Transcript { session, damage, files: vec![found.path.clone()], ..Transcript::default() })
    }
}
