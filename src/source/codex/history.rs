//! Finds, in Codex's folder, the files that make up a session and the session's title.
//!
//! A rollout is one transcript file. An ordinal is a line's number in the session's history, which
//! may span several rollouts.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use walkdir::WalkDir;

use super::header::{RolloutHeader, id_in_name, stem};
use crate::session::SessionId;
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};

/// The subfolders of Codex's folder that hold rollouts.
pub const SESSION_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
/// The file to which Codex appends a line whenever a session is given a title.
pub const INDEX: &str = "session_index.jsonl";
/// The file in which Codex lists the sessions that it has imported from other agents.
const IMPORTS: &str = "external_agent_session_imports.json";

/// Returns Codex's folder, given a path such as `<Codex's folder>/sessions/2026/01/31/<rollout>`.
pub fn home(path: &Path) -> Option<&Path> {
    // The five paths are those of the file, the day, the month, the year and `sessions`.
    let mut folders = path.ancestors().take(5);
    folders.find(|folder| SESSION_FOLDERS.iter().any(|name| folder.ends_with(name)))?.parent()
}

/// Returns the path, relative to Codex's folder, at which Codex looks for a rollout. Codex
/// remembers each rollout's path, so the date folders and the file name are kept where they are
/// known. A file whose name lacks the session's id gets a name with a placeholder time.
pub fn usual_place(path: &Path, id: &SessionId) -> PathBuf {
    let sessions = Path::new(SESSION_FOLDERS[0]);
    if id_in_name(path).as_ref() != Some(id) {
        return sessions.join(format!("rollout-1970-01-01T00-00-00-{id}.jsonl"));
    }
    match home(path).and_then(|home| path.strip_prefix(home).ok()) {
        Some(within_home) => within_home.to_owned(),
        None => sessions.join(path.file_name().unwrap_or_default()),
    }
}

/// One of a session's rollouts. When the user rewinds (undoes the latest turns), Codex starts a new
/// rollout, whose header says at which line it continues an earlier rollout.
pub struct HistoryFile {
    pub path: PathBuf,
    /// The user undid the records from this ordinal on. It is `u64::MAX` for the newest rollout.
    pub rewound_from: u64,
}

/// Returns the rollout at `path` and the session's earlier ones, the newest first.
pub fn files(path: &Path, header: &RolloutHeader) -> io::Result<Vec<HistoryFile>> {
    let mut files = vec![HistoryFile { path: path.to_owned(), rewound_from: u64::MAX }];
    // Only the later rollouts of a session have `_<rollout id>` in their names.
    if header.base.is_none() && !stem(path).contains('_') {
        return Ok(files);
    }
    let mut base = header.base.clone();
    for earlier in earlier_files(path, &header.id) {
        // If no later rollout continues `earlier`, the user undid all of its records.
        let mut rewound_from = 0;
        if let Some((rollout, end)) = &base
            && stem(&earlier).ends_with(rollout.as_str())
        {
            rewound_from = *end;
            base = RolloutHeader::read(&earlier)?.base;
        }
        files.push(HistoryFile { path: earlier, rewound_from });
    }
    Ok(files)
}

/// Returns the session id and the path of every rollout in the Codex folder that contains `path`.
/// If `path` is in no Codex folder, this returns the rollouts in the same folder as `path`.
pub fn rollouts_near(path: &Path) -> Vec<(SessionId, PathBuf)> {
    let mut walks = Vec::new();
    if let Some(home) = home(path) {
        walks.extend(SESSION_FOLDERS.map(|folder| WalkDir::new(home.join(folder))));
    } else if let Some(folder) = path.parent() {
        walks.push(WalkDir::new(Path::new(".").join(folder)).max_depth(1));
    }
    let mut rollouts = Vec::new();
    for entry in walks.into_iter().flatten().flatten() {
        if let Some(id) = id_in_name(entry.path()) {
            rollouts.push((id, entry.into_path()));
        }
    }
    rollouts
}

/// Returns the session's rollouts from before the one at `path`, starting with the newest.
fn earlier_files(path: &Path, id: &SessionId) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for (session, file) in rollouts_near(path) {
        if session == *id && stem(&file) < stem(path) {
            files.push(file);
        }
    }
    files.sort_by(|a, b| stem(b).cmp(stem(a)));
    files.dedup_by(|a, b| stem(a) == stem(b));
    files
}

/// If Codex imported the session `id` from another agent, returns the path of that agent's
/// transcript. `path` is the session's rollout.
pub fn imported_from(path: &Path, id: &SessionId) -> Option<PathBuf> {
    let imports = home(path)?.join(IMPORTS);
    let (original, _) = jsonl::find_map(&imports, |json| import_source(json, id)).ok()?;
    original
}

fn import_source(imports: Json<'_>, id: &SessionId) -> Option<PathBuf> {
    let records = imports.get("records").items();
    let import = records.iter().find(|import| import.get("imported_thread_id").is(id.as_str()))?;
    import.get("source_path").text().map(PathBuf::from)
}

/// Returns the latest title of each session in `home`, which is Codex's folder.
pub fn titles(home: &Path) -> HashMap<SessionId, String> {
    let (parts, _) = jsonl::read(&home.join(INDEX), Titles::default).unwrap_or_default();
    parts.into_iter().flat_map(|part| part.0).collect()
}

/// Collects the session id and the title from each line of the index file.
#[derive(Default)]
struct Titles(Vec<(SessionId, String)>);

impl Sink for Titles {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [id, name] = cursor.pick(["id", "thread_name"])?;
        if let Some(name) = name.text() {
            self.0.push((SessionId::new(&id.string()), name));
        }
        Ok(())
    }
}
