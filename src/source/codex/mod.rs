//! Reads Codex CLI's transcript files, which Codex calls rollouts, from version 0.39 on.
//!
//! A rollout records most content twice: as the model saw it, and as the user's screen showed it.
//! Messages are read from the screen's records, because those lack the text that Codex adds for the
//! model. Tool calls are read from both kinds of record.

mod header;
mod history;
mod hooks;
mod load;
mod output;
mod patch;
mod record;
mod reply;
mod resuming;
mod script;
mod subagents;
mod tools;
mod translate;
mod user_input;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::header::RolloutHeader;
use super::json::Json;
use super::{Description, Extras, Found, Revision, Source, Transcript, discover};
use crate::session::{Agent, AgentHome, SessionId, ShortId};

const AGENT: Agent = Agent {
    name: "Codex",
    key: "codex",
    tag: "codex",
    property: Some("codex"),
    short_id: ShortId::End,
    home: AgentHome { config_key: "codex_dir", variable: "CODEX_HOME", default: ".codex" },
    resume: &["codex", "resume", "{id}"],
    session_variable: Some("CODEX_THREAD_ID"),
    other_files: &[history::INDEX],
    worktree_folders: &[".codex/worktrees/*/{repo}"],
    chat_folders: &["Documents/Codex/{date}"],
    draft_folders: &[],
    edit_tools: &[tools::PATCH],
};

pub struct Codex;

impl Source for Codex {
    fn description(&self) -> &'static Description {
        &Description { agent: AGENT, hooks: hooks::HOOKS, resuming: resuming::RESUMING }
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let titles = history::titles(home);
        let mut found = Vec::new();
        for folder in history::SESSION_FOLDERS {
            for path in discover::transcripts(WalkDir::new(home.join(folder))) {
                let id = self.id_in_path(&path);
                let title = id.as_ref().and_then(|id| titles.get(id)).cloned();
                found.push(Found { path, id, title, copies: Vec::new() });
            }
        }
        found
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        header::id_in_name(path)
    }

    fn usual_place(&self, transcript: &Path, id: &SessionId) -> PathBuf {
        history::usual_place(transcript, id)
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        header::is_rollout_line(record)
    }

    /// Returns the session's title, which Codex keeps in an index outside the rollouts.
    fn outside_title(&self, path: &Path, id: &SessionId) -> Option<String> {
        history::titles(history::home(path)?).remove(id)
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        let history = RolloutHeader::read(path).and_then(|header| history::files(path, &header));
        let mut files = match history {
            Ok(history) => history.into_iter().map(|file| file.path).collect(),
            Err(_) => vec![path.to_owned()],
        };
        files.extend(subagents::files(&files));
        files
    }

    /// Returns a hash of the size and modification time of the newest rollout alone. That is enough
    /// to notice a change: earlier rollouts never change, and the newest gets a line whenever a
    /// subagent ends.
    fn revision(&self, path: &Path) -> Revision {
        Revision::of_files(&[path.to_owned()])
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        load::load(found, extras)
    }
}
