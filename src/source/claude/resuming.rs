//! Describes how Claude Code finds the session to resume.
//!
//! Claude Code keeps a transcript in a folder that is named after the session's working directory.
//! If two such folders hold a copy of the same session, it resumes the copy in the folder for its
//! current working directory. If neither copy is in that folder, it does not find the session.

use std::path::{Path, PathBuf};

use crate::source::jsonl;
use crate::source::resuming::Resuming;

pub const RESUMING: Resuming = Resuming {
    by_path: Some(&["claude", "--resume", "{path}"]),
    folder_of_copy,
    ..Resuming::BY_ID
};

/// Returns the working directory after which a transcript's folder is named. The folder's name
/// cannot be decoded, so each `cwd` in the transcript is encoded and compared with the name.
fn folder_of_copy(transcript: &Path) -> Option<PathBuf> {
    let folder_name = transcript.parent()?.file_name()?.to_str()?;
    let search = jsonl::find_map(transcript, |record| {
        record.get("cwd").text().filter(|cwd| encoded(cwd) == encoded(folder_name))
    });
    let (cwd, _) = search.ok()?;
    cwd.map(PathBuf::from)
}

/// Returns the name of Claude Code's folder for a working directory: `/home/dev/my.shop` gives
/// `-home-dev-my-shop`.
fn encoded(folder: &str) -> String {
    folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
