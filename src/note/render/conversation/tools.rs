//! Chooses what the line of a tool call shows, and shortens it. Redaction has already been done.

use foldhash::HashMap;

use crate::note::syntax::{Target, ToolLine};
use crate::session::{Edit, Lines, Project, Status, Subject, ToolCall};
use crate::text;

const LONGEST_SUBJECT: usize = 100;
const LONGEST_COMMAND: usize = 160;
const LONGEST_PATH: usize = 300;

pub fn tool_line<'a>(call: &'a ToolCall, project: &Project) -> ToolLine<'a> {
    let mut line = ToolLine {
        tool: text::shorten(&call.name, LONGEST_SUBJECT).into(),
        side_effects: changed_files(&call.side_effects),
        commits: call.commits.iter().map(|commit| commit.hash.as_str().into()).collect(),
        pull_requests: call.pull_requests.iter().map(|url| url.as_str().into()).collect(),
        status: call.status,
        ..ToolLine::default()
    };
    match &call.subject {
        Subject::None => {}
        Subject::Described { description, command: code } => {
            line.description = text::shorten(description, LONGEST_SUBJECT).into();
            line.targets.push(command(code, project));
        }
        Subject::Words(words) => line.description = text::shorten(words, LONGEST_SUBJECT).into(),
        Subject::Code(code) => line.targets.push(command(code, project)),
        Subject::Path(path) => line.targets.push(file(path, Lines::default())),
        Subject::Edits(edits) => {
            for edit in edits {
                let lines = if call.status == Status::Done { edit.lines } else { Lines::default() };
                line.targets.push(file(&edit.path, lines));
            }
        }
    }
    // An interruption gets a line of its own, so the call's line leaves it out. An edit keeps the
    // status, to show that the file was not changed.
    if call.status == Status::Interrupted && !matches!(call.subject, Subject::Edits(_)) {
        line.status = Status::Done;
    }
    line
}

fn command(command: &str, project: &Project) -> Target<'static> {
    let text = text::shorten(without_cd(command, project), LONGEST_COMMAND);
    Target { text: text.into(), lines: Lines::default() }
}

fn file(path: &str, lines: Lines) -> Target<'_> {
    Target { text: text::cut_to_bytes(path, LONGEST_PATH).into(), lines }
}

/// Removes a leading `cd <the project> && `, which tells the reader nothing new.
fn without_cd<'a>(command: &'a str, project: &Project) -> &'a str {
    if let Some(arguments) = command.strip_prefix("cd ")
        && let Some((folder, rest)) = arguments.split_once(" && ")
        && folder.trim_matches(['"', '\'']) == project.cwd
    {
        return rest;
    }
    command
}

/// Returns each of the project's files once, with the sum of its edits.
pub fn changed_files<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Target<'a>> {
    let mut files: Vec<Target<'a>> = Vec::new();
    let mut index_of: HashMap<&str, usize> = HashMap::default();
    for edit in edits.into_iter().filter(|edit| !edit.is_draft) {
        let index = *index_of.entry(&edit.path).or_insert(files.len());
        match files.get_mut(index) {
            Some(known) => known.lines = known.lines.plus(edit.lines),
            None => files.push(file(&edit.path, edit.lines)),
        }
    }
    files
}
