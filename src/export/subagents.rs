//! Notices that a note shows work by subagents whose transcripts have since been lost.
//!
//! That happens when a transcript is copied without its `subagents` folder. Rebuilding the note
//! from such a transcript would drop those files and commits.

use foldhash::HashSet;

use crate::note::{Key, Note, SessionNote, ToolLine};
use crate::session::{Kind, Session, ToolCall};
use crate::vault::Snapshot;

/// Tells whether a note lists more changed files or commits than the session's transcript shows.
/// `note` is the parsed content of `file`.
pub fn note_lists_more_changes(file: &Snapshot, note: &Note, session: &Session) -> bool {
    // Only the tool calls that the note already covers are counted. Newer calls would raise the
    // counts and hide the loss.
    let mut calls: Vec<&ToolCall> = Vec::new();
    for event in &session.events {
        if let Kind::Tool(call) = &event.kind
            && event.position <= note.progress()
        {
            calls.push(call);
        }
    }
    let files: HashSet<_> =
        calls.iter().flat_map(|call| call.changes()).map(|edit| &edit.path).collect();
    let commits: usize = calls.iter().map(|call| call.commits.len()).sum();
    let side_effects: usize = calls.iter().map(|call| call.side_effects.len()).sum();

    note.front.list(Key::FilesChanged).len() > files.len()
        || note.front.list(Key::Commits).len() > commits
        || side_effects_in(file) > side_effects
}

/// Counts the files that the note's tool calls changed indirectly, as a subagent or a shell command
/// does. A file counts once for each call that changed it.
fn side_effects_in(file: &Snapshot) -> usize {
    let Some(note) = SessionNote::parse(&file.path, file.text.clone()) else { return 0 };
    let mut exchanges = note.body().exchanges;
    exchanges.retain(|exchange| ToolLine::may_list_side_effects(exchange.response));
    let lines = exchanges.iter().flat_map(|exchange| exchange.tool_lines());
    lines.map(|line| line.side_effects.len()).sum()
}
