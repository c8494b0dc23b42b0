//! One line per tool call.

use std::fmt::Write;

use crate::note::escape::Escaper;
use crate::note::labels::{CHANGED, FAILED, NOT_APPLIED, REFUSED, RESULT, TOOL};
use crate::session::{Edit, Lines, Project, Status, Subject, ToolCall};
use crate::text;

const LONGEST_SUBJECT: usize = 100;
const MOST_SIDE_EFFECTS: usize = 20;
const LONGEST_PATH: usize = 300;

pub fn line(call: &ToolCall, project: &Project, escaper: Escaper) -> String {
    let mut line = format!("{TOOL} {}", escaper.span(&text::shorten(&call.name, LONGEST_SUBJECT)));
    let mut add = |separator: &str, piece: &str| {
        if !piece.is_empty() {
            line.extend([separator, piece]);
        }
    };
    let path = |path: &str| escaper.span(text::cut_to_bytes(path, LONGEST_PATH));
    match &call.subject {
        Subject::None => {}
        Subject::Words(words) | Subject::Described { description: words, .. } => {
            add(" ", &escaper.inline(&text::shorten(words, LONGEST_SUBJECT)))
        }
        Subject::Code(code) => {
            add(" ", &escaper.span(&text::shorten(without_cd(code, project), LONGEST_SUBJECT)))
        }
        Subject::Path(file) => add(" ", &path(file)),
        Subject::Edits(edits) => {
            for (index, edit) in edits.iter().enumerate() {
                add(if index == 0 { " " } else { ", " }, &path(&edit.path));
                if call.status == Status::Done {
                    add(" ", &counts(edit.lines));
                }
            }
        }
    }
    let side_effects = by_file(&call.side_effects);
    for (index, (file, lines)) in side_effects.iter().take(MOST_SIDE_EFFECTS).enumerate() {
        add(if index == 0 { CHANGED } else { ", " }, &path(file));
        add(" ", &counts(*lines));
    }
    if side_effects.len() > MOST_SIDE_EFFECTS {
        add(", ", "…");
    }
    for commit in &call.commits {
        add(RESULT, &escaper.span(&commit.hash));
    }
    for url in &call.pull_requests {
        add(RESULT, &escaper.inline(url));
    }
    match call.status {
        Status::Failed => add(" ", FAILED),
        Status::Refused => add(" ", REFUSED),
        Status::Interrupted if matches!(call.subject, Subject::Edits(_)) => add(" ", NOT_APPLIED),
        Status::Done | Status::Interrupted => {}
    }
    line
}

/// `cd <the project> && …` would fill the line with what the reader already knows.
fn without_cd<'a>(command: &'a str, project: &Project) -> &'a str {
    let rest = command.strip_prefix("cd ").and_then(|rest| rest.split_once(" && "));
    rest.filter(|(folder, _)| folder.trim_matches(['"', '\'']) == project.cwd)
        .map_or(command, |(_, rest)| rest)
}

/// Each file once, with the sum of its edits.
pub fn by_file<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<(&'a str, Lines)> {
    let mut files: Vec<(&str, Lines)> = Vec::new();
    for edit in edits.into_iter().filter(|edit| !edit.is_draft) {
        match files.iter_mut().find(|(path, _)| *path == edit.path) {
            Some((_, lines)) => *lines = lines.plus(edit.lines),
            None => files.push((&edit.path, edit.lines)),
        }
    }
    files
}

pub fn counts(Lines { added, removed }: Lines) -> String {
    let mut counts = String::new();
    for (sign, count) in [('+', added), ('−', removed)] {
        if count > 0 {
            let _ = write!(counts, "{}{sign}{count}", if counts.is_empty() { "" } else { " " });
        }
    }
    counts
}
