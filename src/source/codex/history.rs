//! Codex's folder: which files make up a session, and what it is called.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use walkdir::WalkDir;

use super::header::{Header, id_in_name, stem};
use crate::session::SessionId;
use crate::source::json::{Cursor, Json, Parsed};
use crate::source::jsonl::{self, Sink};

pub const SESSION_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
pub const INDEX: &str = "session_index";
const IMPORTS: &str = "external_agent_session_imports.json";

/// The Codex folder that a rollout lies in.
pub fn home(path: &Path) -> Option<&Path> {
    let holds_sessions = |folder: &&Path| SESSION_FOLDERS.iter().any(|name| folder.ends_with(name));
    path.ancestors().take(5).find(holds_sessions)?.parent()
}

/// Codex remembers a rollout's path, so as much of it is kept as is known.
pub fn usual_place(path: &Path, id: &SessionId) -> PathBuf {
    let sessions = Path::new(SESSION_FOLDERS[0]);
    let Some(name) = path.file_name().filter(|_| id_in_name(path).as_ref() == Some(id)) else {
        return sessions.join(format!("rollout-1970-01-01T00-00-00-{id}.jsonl"));
    };
    let within_home = home(path).and_then(|home| path.strip_prefix(home).ok());
    within_home.map_or_else(|| sessions.join(name), Path::to_owned)
}

/// A session's files up to `path`, oldest first, each with the ordinal from which it was rewound.
pub fn files(path: &Path, header: &Header) -> io::Result<Vec<(PathBuf, u64)>> {
    let continues = header.base.is_some() || stem(path).contains('_');
    let mut files = vec![(path.to_owned(), u64::MAX)];
    let mut base = header.base.clone();
    for earlier in if continues { earlier_files(path, &header.id) } else { Vec::new() } {
        let mut live_until = 0;
        if let Some((_, end)) = base.take_if(|(rollout, _)| stem(&earlier).ends_with(&*rollout)) {
            live_until = end;
            base = Header::read(&earlier)?.base;
        }
        files.push((earlier, live_until));
    }
    files.reverse();
    Ok(files)
}

/// Every rollout in the Codex folder that `path` lies in, or else beside it, with its session.
pub fn rollouts_near(path: &Path) -> Vec<(SessionId, PathBuf)> {
    let beside = |folder: &Path| WalkDir::new(Path::new(".").join(folder)).max_depth(1);
    let walks = match home(path) {
        Some(home) => SESSION_FOLDERS.map(|folder| WalkDir::new(home.join(folder))).into(),
        None => Vec::from_iter(path.parent().map(beside)),
    };
    let files = walks.into_iter().flatten().filter_map(|entry| Some(entry.ok()?.into_path()));
    files.filter_map(|file| Some((id_in_name(&file)?, file))).collect()
}

/// Newest first.
fn earlier_files(path: &Path, id: &SessionId) -> Vec<PathBuf> {
    let is_earlier = |(known, file): &(SessionId, PathBuf)| known == id && stem(file) < stem(path);
    let rollouts = rollouts_near(path).into_iter().filter(is_earlier);
    let mut files: Vec<_> = rollouts.map(|(_, file)| file).collect();
    files.sort_by(|a, b| stem(b).cmp(stem(a)));
    files.dedup_by(|a, b| stem(a) == stem(b));
    files
}

/// The other agent's transcript that Codex made this session from.
pub fn imported_from(path: &Path, id: &SessionId) -> Option<PathBuf> {
    let source = |ledger: Json<'_>| {
        let imports = ledger.get("records").items();
        let import = imports.iter().find(|import| import.get("imported_thread_id").is(id.as_str()));
        import?.get("source_path").text().map(PathBuf::from)
    };
    jsonl::find_map(&home(path)?.join(IMPORTS), source).ok()?.0
}

/// The latest name of each session.
pub fn titles(home: &Path) -> HashMap<SessionId, String> {
    let parts = jsonl::read(&home.join(INDEX).with_extension("jsonl"), Titles::default)
        .map(|(parts, _)| parts);
    parts.unwrap_or_default().into_iter().flat_map(|part| part.0).collect()
}

#[derive(Default)]
struct Titles(Vec<(SessionId, String)>);

impl Sink for Titles {
    fn record(&mut self, cursor: &mut Cursor<'_>) -> Parsed {
        let [id, name] = cursor.pick(["id", "thread_name"])?;
        self.0.extend(name.text().map(|name| (SessionId::new(&id.string()), name)));
        Ok(())
    }
}
