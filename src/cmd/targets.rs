//! Finds the transcripts that an argument of `export` stands for: a file, a folder, a glob or an
//! id.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::archive::Archive;
use crate::config::Settings;
use crate::source::discover::{self, Found};

pub enum Resolved {
    /// The argument is a file or an id.
    One(Found),
    /// The argument is a folder or a glob.
    Many(Vec<Found>),
}

pub fn resolve(argument: &Path, settings: &Settings) -> Result<Resolved> {
    let path = settings.dirs.expand_home(argument);
    let text = path.to_string_lossy();
    let many = if path.is_dir() {
        discover::below(&path)
    } else if path.exists() {
        return Ok(Resolved::One(Found::at(path)));
    } else if let Some(glob) = as_glob(&path) {
        matching(&glob)?
    } else if text.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-') {
        return by_id(&text.to_ascii_lowercase(), settings).map(Resolved::One);
    } else {
        bail!("no such file or folder, and not the start of a session id");
    };
    if many.is_empty() {
        bail!("no transcripts (.jsonl files) there");
    }
    Ok(Resolved::Many(many))
}

/// Returns the path as a glob if it has wildcards. The part of it that exists is taken literally,
/// even if a folder there has `[` in its name.
fn as_glob(path: &Path) -> Option<String> {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let existing = existing.to_str()?;
    let rest = path.to_str()?.strip_prefix(existing)?;
    if !rest.contains(['*', '?', '[']) {
        return None;
    }
    Some(glob::Pattern::escape(existing) + rest)
}

fn matching(glob: &str) -> Result<Vec<Found>> {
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

fn by_id(start: &str, settings: &Settings) -> Result<Found> {
    let mut found = discover::matching(start, settings);
    let archived = Archive::new(settings).matching(start);
    // An archived copy is used only if the agent has none, because the user may have removed
    // secrets from the agent's own transcript.
    for session in archived {
        if !found.iter().any(|found| found.id.as_ref() == Some(&session.id)) {
            found.push(session.into_transcript());
        }
    }
    if found.len() > 1 {
        let ids: Vec<_> =
            found.iter().take(5).filter_map(|found| Some(found.id.as_ref()?.as_str())).collect();
        bail!("{} sessions match, such as {}; give more of the id", found.len(), ids.join(", "));
    }
    found.pop().with_context(|| {
        format!("no such file, and no session in {} has that id", super::agent_folders(settings))
    })
}
