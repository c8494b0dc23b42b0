//! Builds the one line that a note shows for a tool call, and shortens the texts in it.
//!
//! Secrets have already been masked by this point. That order matters, because a secret that was
//! cut short might no longer be recognised.

use foldhash::HashMap;

use crate::note::syntax::{Target, ToolLine};
use crate::session::{Edit, Lines, Project, Status, Subject, ToolCall};
use crate::text;

/// A tool's name, and the description of a call, are each cut to this many characters.
const MAX_DESCRIPTION_CHARS: usize = 100;
const MAX_COMMAND_CHARS: usize = 160;
const MAX_PATH_BYTES: usize = 300;

/// Returns the content of a call's line. `project` supplies the session's working directory.
pub fn tool_line<'a>(call: &'a ToolCall, project: &Project) -> ToolLine<'a> {
    let mut line = ToolLine {
        tool: text::shorten(&call.name, MAX_DESCRIPTION_CHARS).into(),
        side_effects: changed_files(&call.side_effects),
        commits: call.commits.iter().map(|commit| commit.hash.as_str().into()).collect(),
        pull_requests: call.pull_requests.iter().map(|url| url.as_str().into()).collect(),
        status: call.status,
        ..ToolLine::default()
    };
    match &call.subject {
        Subject::None => {}
        Subject::Described { description, command: code } => {
            line.description = text::shorten(description, MAX_DESCRIPTION_CHARS).into();
            line.targets.push(command_target(code, project));
        }
        Subject::Words(words) => {
            line.description = text::shorten(words, MAX_DESCRIPTION_CHARS).into()
        }
        Subject::Code(code) => line.targets.push(command_target(code, project)),
        Subject::Path(path) => line.targets.push(file_target(path, Lines::default())),
        Subject::Edits(edits) => {
            for edit in edits {
                // The counts of added and removed lines are shown only if the edit was carried out.
                let lines = if call.status == Status::Done { edit.lines } else { Lines::default() };
                line.targets.push(file_target(&edit.path, lines));
            }
        }
    }
    // The note has a separate `*Interrupted*` line, so an interrupted call is given `Done`, which
    // prints no status. An interrupted edit keeps its status, to show that the file was not
    // changed.
    if call.status == Status::Interrupted && !matches!(call.subject, Subject::Edits(_)) {
        line.status = Status::Done;
    }
    line
}

/// Returns a command or a search pattern as a target: what the line shows that the tool acted on.
fn command_target(command: &str, project: &Project) -> Target<'static> {
    let text = text::shorten(without_cd(command, project), MAX_COMMAND_CHARS);
    Target { text: text.into(), lines: Lines::default() }
}

/// Returns a file as a target. `lines` counts the lines that were added to it and removed from it.
fn file_target(path: &str, lines: Lines) -> Target<'_> {
    Target { text: text::cut_to_bytes(path, MAX_PATH_BYTES).into(), lines }
}

/// Removes a leading `cd <folder> && ` if the folder is the session's working directory, since that
/// tells the reader nothing new.
fn without_cd<'a>(command: &'a str, project: &Project) -> &'a str {
    if let Some(arguments) = command.strip_prefix("cd ")
        && let Some((folder, rest)) = arguments.split_once(" && ")
        && folder.trim_matches(['"', '\'']) == project.cwd
    {
        return rest;
    }
    command
}

/// Returns each edited file once, with its added and removed lines summed over the edits. Drafts
/// (the agent's own working files, such as plans) are left out.
pub fn changed_files<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<Target<'a>> {
    let mut files: Vec<Target<'a>> = Vec::new();
    let mut index_of: HashMap<&str, usize> = HashMap::default();
    for edit in edits.into_iter().filter(|edit| !edit.is_draft) {
        let index = *index_of.entry(&edit.path).or_insert(files.len());
        match files.get_mut(index) {
            Some(known) => known.lines = known.lines.plus(edit.lines),
            None => files.push(file_target(&edit.path, edit.lines)),
        }
    }
    files
}
