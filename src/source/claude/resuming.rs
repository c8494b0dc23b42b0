//! Describes how Claude Code finds the session to resume.
//!
//! If a session has two copies, Claude Code takes the one that is filed under the directory that it
//! is started in. If neither copy is filed there, it does not find the session.

use std::path::{Path, PathBuf};

use crate::source::jsonl;
use crate::source::resuming::Resuming;

pub const RESUMING: Resuming = Resuming {
    by_path: Some(&["claude", "--resume", "{path}"]),
    folder_of_copy,
    ..Resuming::BY_ID
};

/// Finds the working directory that a transcript is filed under. The name of its folder cannot be
/// decoded, so it is compared with the directories in the records.
fn folder_of_copy(transcript: &Path) -> Option<PathBuf> {
    let filed_under = transcript.parent()?.file_name()?.to_str()?;
    let search = jsonl::find_map(transcript, |record| {
        record.get("cwd").text().filter(|cwd| encoded(cwd) == encoded(filed_under))
    });
    let (cwd, _) = search.ok()?;
    cwd.map(PathBuf::from)
}

/// Turns `/home/dev/my.shop` into `-home-dev-my-shop`.
fn encoded(folder: &str) -> String {
    folder.replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}
