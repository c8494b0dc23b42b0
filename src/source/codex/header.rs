//! Reads the first line of a rollout (Codex's transcript file), and the session's id in its name.
//!
//! An ordinal is a line's number in the session's history, which may span several rollouts.

use std::io;
use std::path::Path;

use crate::session::{RecordedGit, SessionId};
use crate::source::json::Json;
use crate::source::jsonl;

const LINE_TYPES: [&str; 4] = ["session_meta", "event_msg", "response_item", "turn_context"];

/// What a rollout's first line says.
pub struct RolloutHeader {
    pub id: SessionId,
    pub cwd: Option<String>,
    pub git: RecordedGit,
    pub is_repository: bool,
    pub forked_from: Option<SessionId>,
    pub is_subagent: bool,
    pub headless: bool,
    /// A subagent's records before this ordinal repeat its parent's.
    pub first_own_ordinal: u64,
    /// The earlier rollout that this one continues, and the ordinal from which it replaces it.
    pub base: Option<(String, u64)>,
}

impl RolloutHeader {
    pub fn read(path: &Path) -> io::Result<Self> {
        let (header, _) = jsonl::find_map(path, |record| {
            if is_rollout_line(record) { Some(Self::of(record, path)) } else { None }
        })?;
        Ok(header.unwrap_or_else(|| Self::of(Json::default(), path)))
    }

    fn of(record: Json<'_>, path: &Path) -> Self {
        let [kind, payload] = record.pick(["type", "payload"]);
        let [id, cwd, git, forked_from, source, base, first_own] = payload.pick([
            "id",
            "cwd",
            "git",
            "forked_from_id",
            "source",
            "history_base",
            "subagent_history_start_ordinal",
        ]);
        let [base_id, base_end] = base.pick(["thread_id", "end_ordinal_exclusive"]);
        let id = match id.text() {
            Some(id) if kind.is("session_meta") => SessionId::new(&id),
            _ => id_from_path(path),
        };
        Self {
            id,
            cwd: cwd.text(),
            git: RecordedGit {
                checkout: None,
                remote: git.get("repository_url").text(),
                commit: git.get("commit_hash").text(),
            },
            is_repository: git.is_present(),
            forked_from: forked_from.text().map(|id| SessionId::new(&id)),
            is_subagent: source.get("subagent").is_present(),
            headless: source.is("exec"),
            first_own_ordinal: first_own.number().unwrap_or(0),
            base: base_id.text().zip(base_end.number()),
        }
    }
}

pub fn is_rollout_line(record: Json<'_>) -> bool {
    let kind = record.get("type");
    LINE_TYPES.iter().any(|known| kind.is(known))
}

/// Returns an id from the file's name, for a rollout whose first line is damaged.
fn id_from_path(path: &Path) -> SessionId {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    id_in_name(path).unwrap_or_else(|| SessionId::new(&name))
}

/// Returns the session in `rollout-<time>-<session>[_<rollout>].jsonl`.
pub fn id_in_name(path: &Path) -> Option<SessionId> {
    let time_and_id = stem(path).strip_prefix("rollout-")?.split('_').next()?;
    let start = time_and_id.len().checked_sub(SessionId::UUID_LENGTH)?;
    SessionId::from_uuid(time_and_id.get(start..)?)
}

/// Returns a file's name up to its first dot.
pub fn stem(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    name.split('.').next().unwrap_or_default()
}
