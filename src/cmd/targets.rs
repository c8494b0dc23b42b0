//! Finds the transcripts that an argument of `sessnote export` stands for. The argument is a file,
//! a folder, a glob, or the start of a session id.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::archive::Archive;
use crate::config::Settings;
use crate::source::discover::{self, Found};

/// The error about an ambiguous id lists at most this many of the matching ids.
const MOST_IDS_LISTED: usize = 5;

/// The transcript files that an argument stands for.
pub enum Resolved {
    /// The argument is a file or an id.
    One(Found),
    /// The argument is a folder or a glob.
    Many(Vec<Found>),
}

pub fn resolve(argument: &Path, settings: &Settings) -> Result<Resolved> {
    let path = settings.dirs.expand_home(argument);
    let text = path.to_string_lossy();
    let transcripts = if path.is_dir() {
        discover::below(&path)
    } else if path.exists() {
        return Ok(Resolved::One(Found::at(path)));
    } else if let Some(glob) = as_glob(&path) {
        expand_glob(&glob)?
    } else if text.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-') {
        return find_by_id(&text.to_ascii_lowercase(), settings).map(Resolved::One);
    } else {
        bail!("no such file or folder, and not the start of a session id");
    };
    if transcripts.is_empty() {
        bail!("no transcripts (.jsonl files) there");
    }
    Ok(Resolved::Many(transcripts))
}

/// Returns the path as a glob. The leading folders that exist are taken literally, even if one has
/// `[` in its name. Returns `None` if the rest has no wildcard, or the path is not UTF-8.
fn as_glob(path: &Path) -> Option<String> {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let existing = existing.to_str()?;
    let rest = path.to_str()?.strip_prefix(existing)?;
    if !rest.contains(['*', '?', '[']) {
        return None;
    }
    Some(glob::Pattern::escape(existing) + rest)
}

/// Returns the files that match the glob, and the transcripts below the folders that match it.
fn expand_glob(glob: &str) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for path in glob::glob(glob).context("not a valid glob")?.flatten() {
        if path.is_dir() {
            found.extend(discover::below(&path));
        } else {
            found.push(Found::at(path));
        }
    }
    Ok(found)
}

/// Returns the transcript of the one session whose id, or its short form, begins with `id_prefix`.
/// It looks in the agents' folders and in the archive, where sessnote keeps transcripts that the
/// agents delete.
fn find_by_id(id_prefix: &str, settings: &Settings) -> Result<Found> {
    let mut found = discover::matching(id_prefix, settings);
    let archived = Archive::new(settings).matching(id_prefix);
    // An archived copy is used only if the agent has none, because the user may have removed
    // secrets from the agent's own transcript.
    for session in archived {
        if !found.iter().any(|found| found.id.as_ref() == Some(&session.id)) {
            found.push(session.into_transcript());
        }
    }
    if found.len() > 1 {
        let ids: Vec<_> = found
            .iter()
            .take(MOST_IDS_LISTED)
            .filter_map(|found| Some(found.id.as_ref()?.as_str()))
            .collect();
        bail!("{} sessions match, such as {}; give more of the id", found.len(), ids.join(", "));
    }
    found.pop().with_context(|| {
        format!(
            "no such file, and no session in {} has that id",
            super::describe_agent_folders(settings)
        )
    })
}
