//! One line per tool call, in runs that fold when they are long.

use std::fmt::Write;

use super::Conversation;
use crate::note::callout::{self, callout};
use crate::note::escape::{Escaper, Headings};
use crate::note::labels::{CHANGED, FAILED, REFUSED, TOOL};
use crate::session::{Edit, Lines, Project, Status, Subject, ToolCall};
use crate::text;

/// Longer runs of tool calls are folded.
const LONGEST_OPEN_RUN: usize = 5;
const LONGEST_SUBJECT: usize = 100;
const MOST_SIDE_EFFECTS: usize = 20;
const LONGEST_PATH: usize = 300;

impl<'a> Conversation<'a> {
    pub(super) fn tool(&mut self, call: &'a ToolCall) {
        if self.renderer.style.tools {
            self.run.push(call);
        }
        if let Some(report) = &call.report {
            self.end_run();
            let head = format!("[!quote]- 📨 {}", self.labels.report);
            self.as_assistant(&callout(&head, &self.quoted().message(report, Headings::Demote)));
        }
    }

    pub(super) fn end_run(&mut self) {
        let mut run = std::mem::take(&mut self.run);
        // What the user refused stays in sight, above their reason.
        let ends_in_sight = run.len() > LONGEST_OPEN_RUN;
        let last = run.pop_if(|call| {
            ends_in_sight && (call.status == Status::Refused || call.report.is_some())
        });
        for calls in [&run[..], last.as_slice()] {
            if !calls.is_empty() {
                self.as_assistant(&self.tool_lines(calls));
            }
        }
    }

    fn tool_lines(&self, calls: &[&ToolCall]) -> String {
        let lines: Vec<_> =
            calls.iter().map(|call| line(call, self.renderer.project, self.escaper)).collect();
        if calls.len() <= LONGEST_OPEN_RUN {
            return callout::quote(&lines.join("\n"));
        }
        let mut head = format!("[!example]- {TOOL} {}", (self.labels.tool_calls)(calls.len()));
        for (status, label) in
            [(Status::Failed, self.labels.failed), (Status::Refused, self.labels.refused)]
        {
            match calls.iter().filter(|call| call.status == status).count() {
                0 => {}
                count => head.extend([", ", &label(count)]),
            }
        }
        callout(&head, &lines.join("\n"))
    }
}

fn line(call: &ToolCall, project: &Project, escaper: Escaper) -> String {
    let mut line = format!("{TOOL} {}", escaper.span(&text::shorten(&call.name, LONGEST_SUBJECT)));
    let mut add = |separator: &str, piece: &str| {
        if !piece.is_empty() {
            line.extend([separator, piece]);
        }
    };
    let path = |path: &str| escaper.span(text::cut_to_bytes(path, LONGEST_PATH));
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
    let side_effects = by_file(&call.side_effects);
    for (index, (file, lines)) in side_effects.iter().take(MOST_SIDE_EFFECTS).enumerate() {
        add(if index == 0 { CHANGED } else { ", " }, &path(file));
        add(" ", &counts(*lines));
    }
    if side_effects.len() > MOST_SIDE_EFFECTS {
        add(", ", "…");
    }
    for commit in &call.commits {
        add(" → ", &escaper.span(&commit.hash));
    }
    for url in &call.pull_requests {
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

/// Each file once, with the sum of its edits.
fn by_file<'a>(edits: impl IntoIterator<Item = &'a Edit>) -> Vec<(&'a str, Lines)> {
    let mut files: Vec<(&str, Lines)> = Vec::new();
    for edit in edits.into_iter().filter(|edit| !edit.is_draft) {
        match files.iter_mut().find(|(path, _)| *path == edit.path) {
            Some((_, lines)) => *lines = lines.plus(edit.lines),
            None => files.push((&edit.path, edit.lines)),
        }
    }
    files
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
