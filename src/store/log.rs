//! The hook's log, and the warnings that it has already shown. Neither holds conversation text.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::files::{self, Symlinks};

/// A file with more bytes than this is renamed to `<name>.old`, replacing any earlier one.
const LONGEST: u64 = 128 << 10;

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub time: String,
    pub event: String,
    pub session: String,
    pub outcome: String,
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

/// Tells whether this session has not been shown this message before. Records that it now has.
pub fn is_first_warning(state: &Path, session: &str, message: &str) -> bool {
    let path = state.join("warned");
    let key = format!("{:016x}", xxh3_64(format!("{session} {message}").as_bytes()));
    let is_first_warning = !read(&path).contains(&key);
    if is_first_warning {
        let _ = append(&path, key);
    }
    is_first_warning
}

fn append(path: &Path, line: String) -> io::Result<()> {
    let mut file = files::open_private(path, OpenOptions::new().append(true))?;
    file.write_all((line + "\n").as_bytes())?;
    if file.metadata()?.len() > LONGEST {
        fs::rename(path, path.with_added_extension("old"))?;
    }
    Ok(())
}

/// Reads a file together with the older part that was renamed away from it.
fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    for part in [&path.with_added_extension("old"), path] {
        bytes.extend(files::read(part, Symlinks::Follow, 4 * LONGEST).unwrap_or_default());
    }
    files::decode_lossy(&bytes).into_owned()
}
