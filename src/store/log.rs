//! Keeps two files for `sessnote hook`, the command that coding agents run: the log of its runs,
//! and a record of the warnings that it has already shown. Neither file holds conversation text.
//!
//! The parameter `state` is sessnote's state folder, which holds both files.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Symlinks};

/// A file that grows beyond this size is renamed to `<name>.old`, replacing any earlier one.
const MAX_FILE_BYTES: u64 = 128 << 10;

/// One line of the log: a run of the hook, or a failed run of the hourly scheduled export.
#[derive(Serialize, Deserialize)]
pub struct Run {
    /// When the run ended, in RFC 3339 format.
    pub time: String,
    /// What caused the run, such as the agent's `Stop` event.
    pub event: String,
    /// The session's id, or an empty string if there is none.
    pub session: String,
    /// A word for the result, such as `updated` or `failed`.
    pub outcome: String,
    /// How long the run took, in milliseconds.
    pub millis: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

pub fn path(state: &Path) -> PathBuf {
    state.join("hook.log")
}

pub fn record(state: &Path, run: &Run) -> io::Result<()> {
    append(&path(state), serde_json::to_string(run)?)
}

/// Returns the logged runs, the oldest first.
pub fn runs(state: &Path) -> Vec<Run> {
    read(&path(state)).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

/// Returns true the first time that it is called with this session id and message, and records the
/// pair so that later calls return false. Old pairs are forgotten once the file has been renamed
/// twice for its size.
pub fn is_first_warning(state: &Path, session: &str, message: &str) -> bool {
    let path = state.join("warned");
    let key = format!("{:016x}", xxh3_64(format!("{session} {message}").as_bytes()));
    let is_first_warning = !read(&path).contains(&key);
    if is_first_warning {
        let _ = append(&path, key);
    }
    is_first_warning
}

/// Appends a line to a file, and renames the file to `<name>.old` if it has grown too large. That
/// overwrites the previous `<name>.old`.
fn append(path: &Path, line: String) -> io::Result<()> {
    let mut file = files::open_private(path, OpenOptions::new().append(true))?;
    file.write_all((line + "\n").as_bytes())?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        fs::rename(path, path.with_added_extension("old"))?;
    }
    Ok(())
}

/// Returns the text of `<path>.old` followed by the text of `path`.
fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    for part in [&path.with_added_extension("old"), path] {
        // A file can exceed its maximum before it is renamed, so the limit for reading is higher.
        bytes.extend(files::read(part, Symlinks::Follow, 4 * MAX_FILE_BYTES).unwrap_or_default());
    }
    files::decode_lossy(&bytes).into_owned()
}
