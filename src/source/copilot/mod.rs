//! Finds and reads GitHub Copilot CLI's sessions.
//!
//! A session is a folder with an event log, and a small YAML file that holds the session's title.
//! Subagents write to the same log. When the user undoes turns, Copilot deletes their events from
//! the log and leaves only a notice.

mod edits;
mod form;
mod hooks;
mod prompt;
mod record;
mod result;
mod tools;
mod translate;
mod workspace;

use std::io;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use self::record::{LogEvent, LogPart};
use self::translate::CopilotTranslator;
use self::workspace::Workspace;
use super::json::Json;
use super::resuming::Resuming;
use super::{Description, Extras, Found, Source, Transcript, discover, jsonl};
use crate::session::{Agent, AgentHome, SessionId, ShortId};

/// The subfolder of Copilot's folder that holds a folder for each session.
const SESSIONS_FOLDER: &str = "session-state";
/// The name of a session's event log, without `.jsonl`.
const LOG_STEM: &str = "events";

const AGENT: Agent = Agent {
    name: "Copilot CLI",
    key: "copilot",
    tag: "copilot",
    property: Some("copilot"),
    short_id: ShortId::Start,
    home: AgentHome { config_key: "copilot_dir", variable: "COPILOT_HOME", default: ".copilot" },
    resume: &["copilot", "--resume={id}"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    other_files: &[],
    worktree_folders: &["copilot-worktrees/{repo}/*"],
    chat_folders: &[],
    draft_folders: &["session-state/{id}"],
    edit_tools: &edits::TOOLS,
};

pub struct Copilot;

impl Source for Copilot {
    fn description(&self) -> &'static Description {
        &Description { agent: AGENT, hooks: hooks::HOOKS, resuming: Resuming::BY_ID }
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let walk = WalkDir::new(home.join(SESSIONS_FOLDER)).max_depth(2).follow_links(true);
        let logs = discover::transcripts(walk)
            .filter(|path| jsonl::stem(path) == Some(LOG_STEM) || is_unmigrated_log(path));
        logs.map(Found::at).collect()
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        let folder = path.parent().filter(|_| jsonl::stem(path) == Some(LOG_STEM))?;
        SessionId::from_uuid(folder.file_name()?.to_str()?)
    }

    fn usual_place(&self, _transcript: &Path, id: &SessionId) -> PathBuf {
        Path::new(SESSIONS_FOLDER).join(id.as_str()).join(format!("{LOG_STEM}.jsonl"))
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, data] = record.pick(["type", "data"]);
        let type_prefixes = ["session.", "user.", "assistant.", "tool.", "system.", "hook."];
        data.is_object() && type_prefixes.iter().any(|start| kind.starts_with(start))
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        let mut files = vec![path.to_owned()];
        files.extend(workspace::file_beside(path));
        files
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        let (parts, damage) = jsonl::read(&found.path, || LogPart::new(extras))?;
        let written_until = parts.iter().filter_map(|part| part.latest).max();
        let mut translator = CopilotTranslator::default();
        let workspace = Workspace::read(&found.path);
        // An older log may not give the working directory, which then comes from the YAML file.
        if !parts.iter().flat_map(|part| &part.events).any(LogEvent::has_cwd) {
            translator.apply_context(workspace.context());
        }
        for event in parts.into_iter().flat_map(|part| part.events) {
            translator.add_event(event);
        }
        let mut session = translator.finish();
        if session.id == SessionId::default() {
            // No event gave the id, as when the log's first line is damaged. The id comes from the
            // folder's name, or else the log's whole path serves as the id.
            let path = found.path.to_string_lossy();
            session.id = found.id.clone().unwrap_or_else(|| SessionId::new(&path));
        }
        session.title = workspace.title(&session);
        let files = self.files(&found.path);
        Ok(Transcript { session, damage, files, written_until, ..Transcript::default() })
    }
}

/// Tells whether a file is `session-state/<id>.jsonl`, as the oldest versions of Copilot wrote it,
/// and no later version has copied it to `session-state/<id>/events.jsonl`.
fn is_unmigrated_log(path: &Path) -> bool {
    path.parent().is_some_and(|folder| folder.ends_with(SESSIONS_FOLDER))
        && jsonl::stem(path).and_then(SessionId::from_uuid).is_some()
        && !path.with_extension("").join(format!("{LOG_STEM}.jsonl")).exists()
}
