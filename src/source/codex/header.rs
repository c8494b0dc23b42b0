//! Reads the first line of a rollout (Codex's transcript file), and the session's id in its name.
//!
//! An ordinal is a line's number in the session's history, which may span several rollouts.

use std::io;
use std::path::Path;

use crate::session::{RecordedGit, SessionId};
use crate::source::json::Json;
use crate::source::jsonl;

/// The values of `type` by which a line is recognised as Codex's.
const LINE_TYPES: [&str; 4] = ["session_meta", "event_msg", "response_item", "turn_context"];

/// What a rollout's first line says.
pub struct RolloutHeader {
    pub id: SessionId,
    pub cwd: Option<String>,
    pub git: RecordedGit,
    /// The session started in a Git repository.
    pub is_repository: bool,
    pub forked_from: Option<SessionId>,
    /// The rollout is a subagent's, and not that of a session that the user started.
    pub is_subagent: bool,
    /// The session was run by `codex exec`, with no interactive screen.
    pub headless: bool,
    /// In a subagent's rollout, the lines before this ordinal are copies of the parent session's
    /// lines. It is 0 if the header gives no such ordinal.
    pub first_own_ordinal: u64,
    /// The id of the earlier rollout that this rollout continues, and the ordinal of the first line
    /// of the earlier rollout that is left out of the continued history.
    pub base: Option<(String, u64)>,
}

impl RolloutHeader {
    /// Reads the first line that is recognised as Codex's. If that line is not the header, or there
    /// is no such line, the session's id comes from the file's name.
    pub fn read(path: &Path) -> io::Result<Self> {
        let (header, _) = jsonl::find_map(path, |record| {
            if is_rollout_line(record) { Some(Self::from_record(record, path)) } else { None }
        })?;
        Ok(header.unwrap_or_else(|| Self::from_record(Json::default(), path)))
    }

    fn from_record(record: Json<'_>, path: &Path) -> Self {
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

/// Returns the session id in the file's name, or else the whole name as an id. It is used when no
/// header gives the id.
fn id_from_path(path: &Path) -> SessionId {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    id_in_name(path).unwrap_or_else(|| SessionId::new(&name))
}

/// Returns the session id in a file named `rollout-<time>-<session id>[_<rollout id>].jsonl`.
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
