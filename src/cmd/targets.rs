//! The transcripts that an argument of `export` stands for.

use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::archive::Archive;
use crate::config::Settings;
use crate::source::discover::{self, Found};

pub enum Resolved {
    One(Found),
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
        let matches = glob::glob(&glob).context("not a valid glob")?.flatten();
        matches
            .flat_map(
                |path| if path.is_dir() { discover::below(&path) } else { vec![Found::at(path)] },
            )
            .collect()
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

/// The part of a path that exists is no pattern, even if a folder there has `[` in its name.
fn as_glob(path: &Path) -> Option<String> {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new(""));
    let (text, existing) = (path.to_str()?, existing.to_str()?);
    let rest = text.strip_prefix(existing).filter(|rest| rest.contains(['*', '?', '[']))?;
    Some(glob::Pattern::escape(existing) + rest)
}

fn by_id(start: &str, settings: &Settings) -> Result<Found> {
    let mut found = discover::matching(start, settings);
    let archived = Archive::new(settings).matching(start);
    // The agent's own transcript wins, because the user may have cleaned it.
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
