//! Writes the assistant's replies and its work. Work is a run of tool calls with the remarks
//! between them, and a remark is a short reply such as "Now I'll run the tests."
//!
//! Work is held back in `Conversation::work` until its run ends. A run with many calls is then
//! folded, which means put into a callout (an Obsidian quote box) that starts collapsed.

use super::Conversation;
use super::tools::{changed_files, tool_line};
use crate::note::escape::Headings;
use crate::note::labels::{REPORT_CALLOUT, WORK_CALLOUT};
use crate::note::summary::{gist, is_remark};
use crate::note::syntax::{Callout, print_counts, quote};
use crate::session::{Lines, Status, ToolCall};

/// A run with more tool calls than this is folded.
const MAX_UNFOLDED_CALLS: usize = 5;
/// The title of a folded run shows the hashes of at most this many commits.
const MAX_NAMED_COMMITS: usize = 3;
/// A short reply with no work held back before it counts as an answer, and not as a remark, if its
/// gist has at least this many bytes. The gist is its first sentences, without narration such as
/// "Let me look."
const MIN_ANSWER_BYTES: usize = 60;

#[derive(Clone, Copy)]
pub enum WorkItem<'a> {
    Remark(&'a str),
    Call(&'a ToolCall),
}

impl<'a> WorkItem<'a> {
    fn as_call(&self) -> Option<&'a ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Remark(_) => None,
        }
    }
}

impl<'a> Conversation<'a> {
    /// Holds a reply back if it is a remark, since it may end up folded. Any other reply ends the
    /// run of work, and is written unfolded.
    pub(super) fn add_reply(&mut self, reply: &'a str) {
        if is_remark(reply) && !self.answers_the_prompt(reply) {
            self.work.push(WorkItem::Remark(reply));
            return;
        }
        self.flush_work();
        self.write_as_assistant(&self.escaper.message(reply, Headings::Demote));
    }

    /// Tells whether a short reply counts as an answer: no work is held back before it, and its
    /// gist is long enough. The gist's length limit is set well above the minimum, so that it has
    /// no effect.
    fn answers_the_prompt(&self, reply: &str) -> bool {
        self.work.is_empty() && gist(reply, 4 * MIN_ANSWER_BYTES).len() >= MIN_ANSWER_BYTES
    }

    /// Adds a call to the held-back work, unless the settings hide tool calls. If the call has a
    /// subagent's report, the report is written in either case.
    pub(super) fn add_call(&mut self, call: &'a ToolCall) {
        // Two kinds of call are never folded, because the text after them needs them: a call that
        // the user refused, whose reason follows, and a subagent's call, whose report follows. Such
        // a call ends the run. If it would make the run long enough to fold, the run is written
        // first.
        let stays_in_view = call.status == Status::Refused || call.report.is_some();
        if stays_in_view
            && self.work.iter().filter_map(WorkItem::as_call).count() >= MAX_UNFOLDED_CALLS
        {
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
        // Remarks after the last call are never folded, because they end the response or introduce
        // what comes next.
        let last_call = items.iter().rposition(|item| item.as_call().is_some());
        let (work, closing_remarks) = items.split_at(last_call.map_or(0, |last| last + 1));
        let calls: Vec<_> = work.iter().filter_map(WorkItem::as_call).collect();
        if calls.len() > MAX_UNFOLDED_CALLS {
            self.write_folded(work, &self.fold_title(&calls));
        } else {
            self.write_unfolded(work);
        }
        self.write_unfolded(closing_remarks);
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

    /// Writes the items without folding them: remarks as paragraphs, and calls as quoted lines.
    fn write_unfolded(&mut self, items: &[WorkItem<'_>]) {
        for group in groups(items) {
            let block = match group {
                [WorkItem::Remark(remark)] => self.escaper.message(remark, Headings::Demote),
                calls => quote(&self.tool_lines(calls)),
            };
            self.write_as_assistant(&block);
        }
    }

    /// Renders one line for each call among the items.
    fn tool_lines(&self, items: &[WorkItem<'_>]) -> String {
        let mut lines = Vec::new();
        for call in items.iter().filter_map(WorkItem::as_call) {
            lines.push(tool_line(call, self.renderer.project).print(self.escaper));
        }
        lines.join("\n")
    }

    /// Returns the title of a folded run, which sums up its calls, changed files, added and removed
    /// lines, and commits: ``12 tool calls, 1 failed · 3 files +40 −2 · `3f9a1c2` ``.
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
            if index == MAX_NAMED_COMMITS {
                title.push('…');
                break;
            }
            title.push_str(&self.escaper.span(&commit.hash));
        }
        title
    }
}

/// Splits the items into groups, each of which is either one remark or consecutive calls.
fn groups<'s, 'a>(items: &'s [WorkItem<'a>]) -> impl Iterator<Item = &'s [WorkItem<'a>]> {
    items.chunk_by(|a, b| a.as_call().is_some() && b.as_call().is_some())
}
