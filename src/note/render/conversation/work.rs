//! Gathers tool calls and the remarks between them, and folds a long run of both.
//!
//! A remark is a short reply of the assistant's. To fold is to put into a collapsed callout.

use super::Conversation;
use super::tools::{changed_files, tool_line};
use crate::note::escape::Headings;
use crate::note::labels::{REPORT_CALLOUT, WORK_CALLOUT};
use crate::note::summary::{gist, is_remark};
use crate::note::syntax::{Callout, print_counts, quote};
use crate::session::{Lines, Status, ToolCall};

/// A run of more calls is folded.
const MOST_OPEN_CALLS: usize = 5;
const MOST_NAMED_COMMITS: usize = 3;
/// A short reply before the first call is an answer to the prompt if its gist has this many bytes.
const SHORTEST_ANSWER: usize = 60;

#[derive(Clone, Copy)]
pub enum WorkItem<'a> {
    Remark(&'a str),
    Call(&'a ToolCall),
}

impl<'a> WorkItem<'a> {
    fn call(&self) -> Option<&'a ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Remark(_) => None,
        }
    }
}

impl<'a> Conversation<'a> {
    /// Holds a remark back, since it may end up in a fold. Any other reply is written in the open.
    pub(super) fn add_reply(&mut self, reply: &'a str) {
        if is_remark(reply) && !self.answers_the_prompt(reply) {
            self.work.push(WorkItem::Remark(reply));
            return;
        }
        self.flush_work();
        self.write_as_assistant(&self.escaper.message(reply, Headings::Demote));
    }

    fn answers_the_prompt(&self, reply: &str) -> bool {
        self.work.is_empty() && gist(reply, 4 * SHORTEST_ANSWER).len() >= SHORTEST_ANSWER
    }

    pub(super) fn add_call(&mut self, call: &'a ToolCall) {
        // A refusal stays in view above its reason, and a subagent's line above its report.
        let stays_in_view = call.status == Status::Refused || call.report.is_some();
        if stays_in_view && self.work.iter().filter_map(WorkItem::call).count() >= MOST_OPEN_CALLS {
            self.flush_work();
        }
        if self.renderer.style.tools {
            self.work.push(WorkItem::Call(call));
        }
        if stays_in_view {
            self.flush_work();
        }
        if let Some(report) = &call.report {
            let report = self.escaper.within_quote().message(report, Headings::Demote);
            self.write_as_assistant(
                &Callout::new(REPORT_CALLOUT, self.labels.report, &report).print(),
            );
        }
    }

    /// Writes the calls and remarks that were held back.
    pub(super) fn flush_work(&mut self) {
        let items = std::mem::take(&mut self.work);
        // A remark after the last call closes the turn or leads to something in view, so it stays
        // open.
        let last_call = items.iter().rposition(|item| item.call().is_some());
        let (work, closing) = items.split_at(last_call.map_or(0, |last| last + 1));
        let calls: Vec<_> = work.iter().filter_map(WorkItem::call).collect();
        if calls.len() > MOST_OPEN_CALLS {
            self.write_folded(work, &self.fold_title(&calls));
        } else {
            self.write_open(work);
        }
        self.write_open(closing);
    }

    fn write_folded(&mut self, items: &[WorkItem<'_>], title: &str) {
        let mut blocks = Vec::new();
        for group in groups(items) {
            let block = match group {
                [WorkItem::Remark(remark)] => {
                    self.escaper.within_quote().message(remark, Headings::Demote)
                }
                calls => self.tool_lines(calls),
            };
            if !block.is_empty() {
                blocks.push(block);
            }
        }
        self.write_as_assistant(&Callout::new(WORK_CALLOUT, title, &blocks.join("\n\n")).print());
    }

    fn write_open(&mut self, items: &[WorkItem<'_>]) {
        for group in groups(items) {
            let block = match group {
                [WorkItem::Remark(remark)] => self.escaper.message(remark, Headings::Demote),
                calls => quote(&self.tool_lines(calls)),
            };
            self.write_as_assistant(&block);
        }
    }

    fn tool_lines(&self, items: &[WorkItem<'_>]) -> String {
        let mut lines = Vec::new();
        for call in items.iter().filter_map(WorkItem::call) {
            lines.push(tool_line(call, self.renderer.project).print(self.escaper));
        }
        lines.join("\n")
    }

    /// Returns a title such as ``12 tool calls, 1 failed · 3 files +40 −2 · `3f9a1c2` ``.
    fn fold_title(&self, calls: &[&ToolCall]) -> String {
        let mut title = (self.labels.tool_calls)(calls.len());
        let failed = calls.iter().filter(|call| call.status == Status::Failed).count();
        if failed > 0 {
            title.extend([", ", &(self.labels.failed)(failed)]);
        }
        let files = changed_files(calls.iter().flat_map(|call| call.changes()));
        if !files.is_empty() {
            let lines = files.iter().fold(Lines::default(), |sum, file| sum.plus(file.lines));
            let changes = format!("{} {}", (self.labels.files)(files.len()), print_counts(lines));
            title.extend([" · ", changes.trim_end()]);
        }
        for (index, commit) in calls.iter().flat_map(|call| &call.commits).enumerate() {
            title.push_str(if index == 0 { " · " } else { ", " });
            if index == MOST_NAMED_COMMITS {
                title.push('…');
                break;
            }
            title.push_str(&self.escaper.span(&commit.hash));
        }
        title
    }
}

/// Returns each remark by itself, and each run of calls together.
fn groups<'s, 'a>(items: &'s [WorkItem<'a>]) -> impl Iterator<Item = &'s [WorkItem<'a>]> {
    items.chunk_by(|a, b| a.call().is_some() && b.call().is_some())
}
