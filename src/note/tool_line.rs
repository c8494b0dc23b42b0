//! One line per tool call.

use std::fmt::Write;

use super::escape::Escaper;
use super::labels::{FAILED, REFUSED, TOOL};
use super::paths;
use crate::session::{Lines, Project, Status, Subject, ToolCall};
use crate::text;

const LONGEST_SUBJECT: usize = 100;
const LONGEST_PATH: usize = 300;

pub fn line(call: &ToolCall, project: &Project, escaper: Escaper) -> String {
    let mut line = format!("{TOOL} {}", escaper.span(&text::shorten(&call.name, LONGEST_SUBJECT)));
    let mut add = |separator: &str, piece: &str| {
        if !piece.is_empty() {
            line.extend([separator, piece]);
        }
    };
    let path = |path: &str| {
        escaper.span(text::cut_to_bytes(&paths::relative(path, project), LONGEST_PATH))
    };
    match &call.subject {
        Subject::None => {}
        Subject::Words(words) => add(" ", &escaper.inline(&text::shorten(words, LONGEST_SUBJECT))),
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
    for commit in &call.commits {
        add(" → ", &escaper.span(&commit.hash));
    }
    if let Some(url) = &call.pull_request {
        add(" → ", &escaper.inline(url));
    }
    match call.status {
        Status::Failed => add(" ", FAILED),
        Status::Refused => add(" ", REFUSED),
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

fn counts(Lines { added, removed }: Lines) -> String {
    let mut counts = String::new();
    for (sign, count) in [('+', added), ('−', removed)] {
        if count > 0 {
            let _ = write!(counts, "{}{sign}{count}", if counts.is_empty() { "" } else { " " });
        }
    }
    counts
}
