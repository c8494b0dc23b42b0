//! Works out what `why` is asked about, and has it traced.

use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};

use super::location::Location;
use crate::cmd::answers;
use crate::config::Settings;
use crate::git::Commit;
use crate::note::Key;
use crate::query::why::trace::{PullRequest, Trace, Tracer};
use crate::{cli, path};

pub enum Asked {
    Line(usize),
    Lines(RangeInclusive<usize>),
    /// A file or a folder that exists.
    Path,
    /// A name that is neither a path nor a commit. It may be a file that was deleted.
    MissingPath,
    /// One commit, or a range of them.
    Commits,
    PullRequest(u64),
}

/// A question with what was found for it.
pub struct Inquiry {
    pub asked: Asked,
    pub trace: Trace,
    /// The file's content, if the question is about lines.
    pub file_text: String,
}

pub fn ask(tracer: &Tracer<'_>, args: &cli::Why, settings: &Settings) -> Result<Inquiry> {
    let location = Location::parse(&args.place);
    let path = std::path::absolute(settings.dirs.expand_home(Path::new(location.name)))?;
    let path = path::normalize(&path);
    if location.lines.is_some() || args.blame {
        return ask_about_lines(tracer, &location, &path);
    }
    // An existing path wins over a commit or a pull request of the same name.
    if path.exists() {
        return Ok(Inquiry::new(Asked::Path, without_caller(tracer.path(&path)?)));
    }
    let here = std::env::current_dir().context("cannot tell the current folder")?;
    if let Some(pull_request) = PullRequest::parse(location.name) {
        let trace = tracer.pull_request(&here, &pull_request)?;
        return Ok(Inquiry::new(Asked::PullRequest(pull_request.number), trace));
    }
    if let Some(trace) = tracer.revision(&here, location.name)? {
        return Ok(Inquiry::new(Asked::Commits, trace));
    }
    Ok(Inquiry::new(Asked::MissingPath, tracer.path(&path)?))
}

fn ask_about_lines(tracer: &Tracer<'_>, location: &Location<'_>, path: &Path) -> Result<Inquiry> {
    let file_text = location.read(path)?;
    let file_lines: Vec<&str> = file_text.lines().collect();
    let range = location.lines_within(file_lines.len())?;
    let trace = tracer.lines(path, &file_lines, range.clone())?;
    let is_one_line = range.start() == range.end();
    let asked = if is_one_line { Asked::Line(*range.start()) } else { Asked::Lines(range) };
    Ok(Inquiry { asked, trace, file_text })
}

/// Removes the session of the agent that runs this command, which already knows what it did to the
/// file. Answers about a line or a branch keep that session, as they would be wrong without it.
fn without_caller(mut trace: Trace) -> Trace {
    let callers = answers::calling_sessions();
    trace.findings.retain(|it| !callers.iter().any(|id| id == it.note.property(Key::SessionId)));
    trace
}

impl Asked {
    pub fn lines(&self) -> Option<RangeInclusive<usize>> {
        match self {
            Self::Line(number) => Some(*number..=*number),
            Self::Lines(range) => Some(range.clone()),
            _ => None,
        }
    }
}

impl Inquiry {
    fn new(asked: Asked, trace: Trace) -> Self {
        Self { asked, trace, file_text: String::new() }
    }

    /// Returns the line that comes before the answer. `argument` is what the user asked about.
    pub fn opening(&self, argument: &str) -> Option<String> {
        match self.asked {
            Asked::Line(_) => Some(format!("{argument} {}", self.origin_of_line()?)),
            Asked::Commits => Some(name_commit(self.trace.commits.first()?)),
            Asked::MissingPath => Some(format!("{argument} does not exist now")),
            _ => None,
        }
    }

    /// Says which commit has the line, if the question is about one line that is committed.
    pub fn origin_of_line(&self) -> Option<String> {
        let Asked::Line(_) = self.asked else { return None };
        let commit = self.trace.commits.first()?;
        if commit.is_boundary {
            return Some("is older than this shallow clone's history".to_owned());
        }
        Some(format!("comes from {}", name_commit(commit)))
    }
}

fn name_commit(commit: &Commit) -> String {
    format!("{:.7} {}", commit.hash, commit.subject())
}
