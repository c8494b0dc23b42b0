//! GitHub Copilot CLI's sessions, from 1.0 on.
//!
//! A session is a folder with an event log and a small YAML file that holds its name. Subagents
//! write to the same log. A rewind deletes events from it, and leaves only a notice.

mod asking;
mod edits;
mod fold;
mod hooks;
mod record;
mod result;
mod tools;

use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use walkdir::WalkDir;

use self::record::Records;
use super::json::Json;
use super::payload::Payload;
use super::{Extras, Found, Hooks, Source, Transcript, discover, jsonl};
use crate::files;
use crate::session::{Agent, AgentHome, Kind, Part, Session, SessionId, ShortId};
use crate::text::letters;

const SESSIONS: &str = "session-state";
const LOG: &str = "events";
const WORKSPACE: &str = "workspace.yaml";

pub struct Copilot;

impl Source for Copilot {
    fn agent(&self) -> &'static Agent {
        &Agent {
            name: "Copilot CLI",
            key: "copilot",
            tag: "copilot",
            property: Some("copilot"),
            short_id: ShortId::Start,
            home: AgentHome {
                config_key: "copilot_dir",
                variable: "COPILOT_HOME",
                default: ".copilot",
            },
            resume: &["copilot", "--resume={id}"],
            session_variable: Some("COPILOT_AGENT_SESSION_ID"),
            worktree_folders: &["copilot-worktrees/{repo}/*"],
            chat_folders: &[],
            draft_folders: &["session-state/{id}"],
            edit_tools: &edits::TOOLS,
        }
    }

    fn hooks(&self) -> &'static Hooks {
        &hooks::HOOKS
    }

    fn complete_payload(&self, json: Json<'_>, payload: &mut Payload) {
        hooks::complete_payload(json, payload);
    }

    fn discover(&self, home: &Path) -> Vec<Found> {
        let walk = WalkDir::new(home.join(SESSIONS)).min_depth(2).max_depth(2).follow_links(true);
        let logs = discover::transcripts(walk).filter(|path| jsonl::stem(path) == Some(LOG));
        logs.map(Found::at).collect()
    }

    fn id_in_path(&self, path: &Path) -> Option<SessionId> {
        let folder = path.parent().filter(|_| jsonl::stem(path) == Some(LOG))?;
        SessionId::from_uuid(folder.file_name()?.to_str()?)
    }

    fn usual_place(&self, _transcript: &Path, id: &SessionId) -> PathBuf {
        Path::new(SESSIONS).join(id.as_str()).join(format!("{LOG}.jsonl"))
    }

    fn recognises(&self, record: Json<'_>) -> bool {
        let [kind, data] = record.pick(["type", "data"]);
        let families = ["session.", "user.", "assistant.", "tool.", "system.", "hook."];
        data.is_object() && families.iter().any(|start| kind.bytes().starts_with(start.as_bytes()))
    }

    fn files(&self, path: &Path) -> Vec<PathBuf> {
        [path.to_owned()].into_iter().chain(workspace_file(path)).collect()
    }

    fn load(&self, found: &Found, extras: Extras) -> io::Result<Transcript> {
        let (parts, damage) = jsonl::read(&found.path, || Records::new(extras))?;
        let written_until = parts.iter().filter_map(|part| part.latest).max();
        let mut session = fold::fold(parts.into_iter().flat_map(|part| part.records));
        if session.id == SessionId::default() {
            // The first line is damaged. Every log has the same name, so its whole path stands in.
            let by_path = || SessionId::new(&found.path.to_string_lossy());
            session.id = found.id.clone().unwrap_or_else(by_path);
        }
        session.title = title(&found.path, &session);
        let files = vec![found.path.clone()];
        Ok(Transcript { session, damage, files, written_until, ..Transcript::default() })
    }
}

fn workspace_file(log: &Path) -> Option<PathBuf> {
    (jsonl::stem(log) == Some(LOG)).then(|| log.with_file_name(WORKSPACE))
}

/// The session's name, unless it is only the start of the first prompt. The client cuts that
/// before we could redact it, and the note makes a better title of the whole prompt.
fn title(log: &Path, session: &Session) -> Option<String> {
    #[derive(Deserialize)]
    struct Workspace {
        name: String,
        #[serde(default)]
        user_named: bool,
    }
    let yaml = files::read_settings(&workspace_file(log)?).ok()??;
    let Workspace { name, user_named } = serde_saphyr::from_str(&yaml).ok()?;
    let first_prompt = session.events.iter().find_map(|event| match &event.kind {
        Kind::Prompt(_, parts) => parts.iter().find(|part| matches!(part, Part::Text(_))),
        _ => None,
    });
    let own = letters(name.trim_end_matches(" (fork)"));
    let is_echo = matches!(first_prompt, Some(Part::Text(text)) if letters(text).starts_with(&own));
    (!name.trim().is_empty() && (user_named || !is_echo)).then_some(name)
}
