//! What a tool line says that its call did.

use crate::note::labels::{CHANGED, FAILED, REFUSED, RESULT, TOOL};
use crate::session::Agent;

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
            && !self.0.ends_with(FAILED)
            && !self.0.ends_with(REFUSED);
        let files = own.filter(move |_| edits).chain(spans(side_effects));
        files.filter(|file| !agent.draft_folders.iter().any(|folder| file.contains(folder)))
    }

    pub fn commits(self) -> impl Iterator<Item = &'a str> {
        let hashes =
            self.results().filter_map(|result| result.strip_prefix('`')?.strip_suffix('`'));
        hashes.filter(|hash| hash.len() >= 7 && hash.bytes().all(|b| b.is_ascii_hexdigit()))
    }

    pub fn pull_requests(self) -> impl Iterator<Item = &'a str> {
        self.results().filter(|result| result.starts_with("http"))
    }

    fn results(self) -> impl Iterator<Item = &'a str> {
        self.0.split(RESULT).skip(1).filter_map(|result| result.split(' ').next())
    }
}

/// The content of each code span.
fn spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}
