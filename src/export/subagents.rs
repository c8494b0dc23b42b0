//! Notices that a note shows work by subagents whose transcripts have since been lost.
//!
//! That happens when a transcript is copied without its `subagents` folder. Rebuilding the note
//! from such a transcript would drop those files and commits.

use foldhash::HashSet;

use crate::note::{Key, Note, SessionNote};
use crate::session::{Kind, Session, ToolCall};
use crate::vault::Snapshot;

/// Tells whether the note in `file` credits the session with changes that its transcript no longer
/// shows.
pub fn note_has_more_work(file: &Snapshot, note: &Note, session: &Session) -> bool {
    // Calls after the note's last record cannot make up for lost ones.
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

/// Counts the files that tool lines name as changed along the way, as a subagent's line does.
fn side_effects_in(file: &Snapshot) -> usize {
    let Some(note) = SessionNote::parse(&file.path, file.text.clone()) else { return 0 };
    let exchanges = note.body().exchanges;
    let lines = exchanges.iter().flat_map(|exchange| exchange.tool_lines());
    lines.map(|line| line.side_effects.len()).sum()
}
