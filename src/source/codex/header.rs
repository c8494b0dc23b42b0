//! A rollout's first line, and the session's id in its file name.

use std::io;
use std::path::Path;

use crate::session::{RecordedGit, SessionId};
use crate::source::json::Json;
use crate::source::jsonl;

/// What a rollout's first line says.
pub struct Header {
    pub id: SessionId,
    pub cwd: Option<String>,
    pub git: RecordedGit,
    pub is_repository: bool,
    pub forked_from: Option<SessionId>,
    pub is_subagent: bool,
    pub headless: bool,
    /// A subagent's records before this ordinal repeat its parent's.
    pub own_start: u64,
    /// The earlier rollout that this one continues, and the ordinal from which it replaces it.
    pub base: Option<(String, u64)>,
}

impl Header {
    pub fn read(path: &Path) -> io::Result<Self> {
        let first = |record: Json<'_>| is_rollout_line(record).then(|| Self::of(record, path));
        Ok(jsonl::find_map(path, first)?.0.unwrap_or_else(|| Self::of(Json::default(), path)))
    }

    fn of(record: Json<'_>, path: &Path) -> Self {
        let [kind, payload] = record.pick(["type", "payload"]);
        let [id, cwd, git, forked_from, source, base] =
            payload.pick(["id", "cwd", "git", "forked_from_id", "source", "history_base"]);
        let [base_id, base_end] = base.pick(["thread_id", "end_ordinal_exclusive"]);
        let id = id.text().filter(|_| kind.is("session_meta")).map(|id| SessionId::new(&id));
        // A rollout whose first line is damaged still has its name.
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self {
            id: id.or_else(|| id_in_name(path)).unwrap_or_else(|| SessionId::new(&name)),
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
            own_start: payload.get("subagent_history_start_ordinal").number().unwrap_or(0),
            base: base_id.text().zip(base_end.number()),
        }
    }
}

pub fn is_rollout_line(record: Json<'_>) -> bool {
    let kind = record.get("type");
    ["session_meta", "event_msg", "response_item", "turn_context"].iter().any(|k| kind.is(k))
}

/// The session in `rollout-<time>-<session>[_<rollout>].jsonl`.
pub fn id_in_name(path: &Path) -> Option<SessionId> {
    let stem = stem(path).strip_prefix("rollout-")?.split('_').next()?;
    SessionId::from_uuid(stem.get(stem.len().checked_sub(36)?..)?)
}

pub fn stem(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()?.split('.').next()).unwrap_or_default()
}
