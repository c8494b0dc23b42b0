//! What a tool line says that its call did.

use crate::note::labels::{CHANGED, FAILED, NOT_APPLIED, REFUSED, RESULT, TOOL};
use crate::path::AnyPath;
use crate::session::{Agent, Commit};

/// A tool line after its emoji: name, subject, side effects, results and status.
#[derive(Clone, Copy)]
pub struct ToolLine<'a>(pub &'a str);

impl<'a> ToolLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        line.strip_prefix(TOOL).map(|rest| Self(rest.trim()))
    }

    /// The call, if the user refused it.
    pub fn refused(self) -> Option<&'a str> {
        self.0.strip_suffix(REFUSED).map(str::trim_end)
    }

    /// The project's files that it changed.
    pub fn files(self, agent: &Agent) -> impl Iterator<Item = &'a str> {
        let call = self.0.split(RESULT).next().unwrap_or_default();
        let (own, side_effects) = call.split_once(CHANGED).unwrap_or((call, ""));
        let mut own = spans(own);
        let edits = own.next().is_some_and(|tool| agent.edit_tools.contains(&tool))
            && ![FAILED, REFUSED, NOT_APPLIED].iter().any(|status| self.0.ends_with(status));
        let files = own.filter(move |_| edits).chain(spans(side_effects));
        files.filter(|file| !agent.draft_folders.iter().any(|folder| leads_through(file, folder)))
    }

    pub fn commits(self) -> impl Iterator<Item = &'a str> {
        let hashes =
            self.results().filter_map(|result| result.strip_prefix('`')?.strip_suffix('`'));
        hashes.filter(|hash| Commit::is_hash(hash) || *hash == Commit::UNKNOWN_HASH)
    }

    pub fn pull_requests(self) -> impl Iterator<Item = &'a str> {
        self.results().filter(|result| result.starts_with("http"))
    }

    fn results(self) -> impl Iterator<Item = &'a str> {
        self.0.split(RESULT).skip(1).filter_map(|result| result.split(' ').next())
    }
}

/// A folder with a placeholder in it lies outside the project, where a path is shown whole.
fn leads_through(file: &str, folder: &str) -> bool {
    match folder.split_once('{') {
        Some((start, _)) => {
            AnyPath::new(file).is_absolute() && file.replace('\\', "/").contains(start)
        }
        None => file.contains(folder),
    }
}

/// The content of each code span.
fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}
