//! Finds the folders in which Pi keeps its sessions, and reads and builds the names of their files.

use std::env;
use std::path::{Path, PathBuf};

use crate::session::SessionId;
use crate::source::{hooks, jsonl};

/// The subfolder of Pi's folder that holds the sessions by default.
const SESSIONS: &str = "sessions";
/// A session file's name starts with a time in this form. This value serves as the pattern for such
/// a time, and as a placeholder where the real time is unknown.
const PLACEHOLDER_TIME: &str = "1970-01-01T00-00-00-000Z";

/// Returns the default sessions folder in `home` (Pi's folder), and any that the environment or
/// `settings.json` names. A leading `~` is expanded. Any other relative path is left out, because
/// Pi resolves it against each project's folder. Such sessions are found only when Pi passes their
/// path to sessnote's hook.
pub fn session_folders(home: &Path) -> Vec<PathBuf> {
    let settings = hooks::read_json(&home.join("settings.json"));
    let from_variable = env::var("PI_CODING_AGENT_SESSION_DIR").ok();
    let chosen = [from_variable.as_deref(), settings["sessionDir"].as_str()];
    let mut folders = vec![home.join(SESSIONS)];
    for folder in chosen.into_iter().flatten().map(Path::new) {
        if let Ok(below_home) = folder.strip_prefix("~") {
            folders.extend(env::home_dir().map(|user_home| user_home.join(below_home)));
        } else if folder.is_absolute() {
            folders.push(folder.to_owned());
        }
    }
    folders
}

/// Returns the session id in `2026-01-31T09-30-00-000Z_<id>`. The id need not be a UUID, since the
/// user can choose it.
pub fn id_in_stem(stem: &str) -> Option<SessionId> {
    let (time, id) = stem.split_once('_')?;
    let mut pairs = time.bytes().zip(PLACEHOLDER_TIME.bytes());
    let is_time = time.len() == PLACEHOLDER_TIME.len()
        && pairs
            .all(|(byte, form)| byte == form || (byte.is_ascii_digit() && form.is_ascii_digit()));
    if is_time && !id.is_empty() { Some(SessionId::new(id)) } else { None }
}

/// Returns the path, relative to Pi's folder, at which Pi looks for a transcript. Pi has a
/// subfolder for each project, so the name of the transcript's parent folder is kept. If the path
/// has no such folder, `restored` is used.
pub fn usual_place(transcript: &Path, id: &SessionId) -> PathBuf {
    let project = transcript.parent().and_then(Path::file_name).unwrap_or("restored".as_ref());
    let name = match jsonl::stem(transcript) {
        Some(stem) if id_in_stem(stem).as_ref() == Some(id) => format!("{stem}.jsonl"),
        _ => format!("{PLACEHOLDER_TIME}_{id}.jsonl"),
    };
    Path::new(SESSIONS).join(project).join(name)
}
