//! Works out what `sessnote why` is asked about, and traces it. To trace is to search git and the
//! notes for the turns (each a prompt with its response) that wrote the code. Each turn that is
//! found is a finding.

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

/// What the user's argument turned out to name. Line numbers count from 1.
pub enum Asked {
    Line(usize),
    Lines(RangeInclusive<usize>),
    /// A file or a folder that exists.
    Path,
    /// A name that is not an existing path, a pull request or a commit. It may be a deleted file.
    MissingPath,
    /// One commit, or a range of them.
    Commits,
    /// The pull request with this number.
    PullRequest(u64),
}

/// A question with what was found for it.
pub struct Inquiry {
    pub asked: Asked,
    pub trace: Trace,
    /// The file's content if the question is about lines, and otherwise empty.
    pub file_text: String,
}

/// Interprets the user's argument, `args.place`, and traces what it names.
pub fn inquire(tracer: &Tracer<'_>, args: &cli::Why, settings: &Settings) -> Result<Inquiry> {
    let location = Location::parse(&args.place);
    let path = std::path::absolute(settings.dirs.expand_home(Path::new(location.name)))?;
    let path = path::normalize(&path);
    if location.lines.is_some() || args.blame {
        return inquire_about_lines(tracer, &location, &path);
    }
    // An existing path wins over a commit or a pull request of the same name.
    if path.exists() {
        return Ok(Inquiry::new(Asked::Path, without_calling_sessions(tracer.path(&path)?)));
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

fn inquire_about_lines(
    tracer: &Tracer<'_>,
    location: &Location<'_>,
    path: &Path,
) -> Result<Inquiry> {
    let file_text = location.read(path)?;
    let file_lines: Vec<&str> = file_text.lines().collect();
    let range = location.lines_within(file_lines.len())?;
    let trace = tracer.lines(path, &file_lines, range.clone())?;
    let is_one_line = range.start() == range.end();
    let asked = if is_one_line { Asked::Line(*range.start()) } else { Asked::Lines(range) };
    Ok(Inquiry { asked, trace, file_text })
}

/// Removes the findings from the session of the agent that runs this command, which already knows
/// what it did to the file. This is done only for a question about an existing path. An answer
/// about lines or commits would be wrong without that session.
fn without_calling_sessions(mut trace: Trace) -> Trace {
    let calling_ids = answers::calling_session_ids();
    trace.findings.retain(|finding| {
        !calling_ids.iter().any(|id| id == finding.note.property(Key::SessionId))
    });
    trace
}

impl Asked {
    /// Returns the line numbers that are asked about, or `None` if the question is not about lines.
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

    /// Returns the line to print above the answer, if this kind of question has one. `argument` is
    /// the question as the user typed it.
    pub fn opening_line(&self, argument: &str) -> Option<String> {
        match self.asked {
            Asked::Line(_) => Some(format!("{argument} {}", self.origin_of_line()?)),
            Asked::Commits => Some(hash_and_subject(self.trace.commits.first()?)),
            Asked::MissingPath => Some(format!("{argument} does not exist now")),
            _ => None,
        }
    }

    /// Returns the end of a sentence about the line, such as "comes from 3f9a1c2 Fix the totals".
    /// It returns `Some` only if the question is about one line and the trace has that line's
    /// commit.
    pub fn origin_of_line(&self) -> Option<String> {
        let Asked::Line(_) = self.asked else { return None };
        let commit = self.trace.commits.first()?;
        if commit.is_boundary {
            return Some("is older than this shallow clone's history".to_owned());
        }
        Some(format!("comes from {}", hash_and_subject(commit)))
    }
}

fn hash_and_subject(commit: &Commit) -> String {
    format!("{:.7} {}", commit.hash, commit.subject())
}
