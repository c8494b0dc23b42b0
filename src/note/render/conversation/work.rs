//! Gathers tool calls and the narration between them, and folds a long stretch of both.

use super::Conversation;
use super::tools::{by_file, counts, line};
use crate::note::callout::{callout, quote};
use crate::note::escape::Headings;
use crate::note::labels::{REPORT_CALLOUT, WORK_CALLOUT};
use crate::note::parse::{gist, is_remark};
use crate::session::{Lines, Status, ToolCall};

/// A stretch with more calls is folded.
const MOST_OPEN_CALLS: usize = 5;
const MOST_NAMED_COMMITS: usize = 3;
/// A short reply that opens a stretch is an answer to the prompt if it says this much.
const SHORTEST_ANSWER: usize = 60;

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Narration(&'a str),
    Call(&'a ToolCall),
}

impl<'a> Step<'a> {
    fn call(&self) -> Option<&'a ToolCall> {
        match self {
            Self::Call(call) => Some(call),
            Self::Narration(_) => None,
        }
    }
}

impl<'a> Conversation<'a> {
    pub(super) fn reply(&mut self, words: &'a str) {
        let answers =
            || self.work.is_empty() && gist(words, 4 * SHORTEST_ANSWER).len() >= SHORTEST_ANSWER;
        if is_remark(words) && !answers() {
            return self.work.push(Step::Narration(words));
        }
        self.end_work();
        self.open_steps(&[Step::Narration(words)]);
    }

    pub(super) fn tool(&mut self, call: &'a ToolCall) {
        let shows = self.renderer.style.tools;
        // A refusal stays in view above its reason, and a subagent's line above its report.
        let stays_in_view = call.status == Status::Refused || call.report.is_some();
        if stays_in_view && self.work.iter().filter_map(Step::call).count() >= MOST_OPEN_CALLS {
            self.end_work();
        }
        self.work.extend(shows.then_some(Step::Call(call)));
        if stays_in_view {
            self.end_work();
        }
        if let Some(report) = &call.report {
            let head = format!("{REPORT_CALLOUT}{}", self.labels.report);
            self.as_assistant(&callout(&head, &self.quoted().message(report, Headings::Demote)));
        }
    }

    pub(super) fn end_work(&mut self) {
        let steps = std::mem::take(&mut self.work);
        // What follows the last call closes the turn, or leads to something that is in view.
        let end = steps.iter().rposition(|step| step.call().is_some()).map_or(0, |last| last + 1);
        let (stretch, closing) = steps.split_at(end);
        let calls: Vec<_> = stretch.iter().filter_map(Step::call).collect();
        if calls.len() > MOST_OPEN_CALLS {
            let blocks = chunks(stretch).map(|chunk| match chunk {
                [Step::Narration(words)] => self.quoted().message(words, Headings::Demote),
                calls => self.tool_lines(calls),
            });
            let blocks: Vec<_> = blocks.filter(|block| !block.is_empty()).collect();
            self.as_assistant(&callout(&self.work_title(&calls), &blocks.join("\n\n")));
        } else {
            self.open_steps(stretch);
        }
        self.open_steps(closing);
    }

    fn open_steps(&mut self, steps: &[Step<'_>]) {
        for chunk in chunks(steps) {
            self.as_assistant(&match chunk {
                [Step::Narration(words)] => self.escaper.message(words, Headings::Demote),
                calls => quote(&self.tool_lines(calls)),
            });
        }
    }

    fn tool_lines(&self, steps: &[Step<'_>]) -> String {
        let calls = steps.iter().filter_map(Step::call);
        let lines = calls.map(|call| line(call, self.renderer.project, self.escaper));
        lines.collect::<Vec<_>>().join("\n")
    }

    fn work_title(&self, calls: &[&ToolCall]) -> String {
        let labels = self.labels;
        let mut title = format!("{WORK_CALLOUT}{}", (labels.tool_calls)(calls.len()));
        match calls.iter().filter(|call| call.status == Status::Failed).count() {
            0 => {}
            failed => title.extend([", ", &(labels.failed)(failed)]),
        }
        let files = by_file(calls.iter().flat_map(|call| call.changes()));
        if !files.is_empty() {
            let lines = files.iter().fold(Lines::default(), |sum, (_, lines)| sum.plus(*lines));
            title += format!(" · {} {}", (labels.files)(files.len()), counts(lines)).trim_end();
        }
        let commits = calls.iter().flat_map(|call| &call.commits);
        for (index, commit) in commits.take(MOST_NAMED_COMMITS + 1).enumerate() {
            let hash = self.escaper.span(&commit.hash);
            title += if index == 0 { " · " } else { ", " };
            title += if index == MOST_NAMED_COMMITS { "…" } else { &hash };
        }
        title
    }
}

/// Each narration by itself, and each run of calls together.
fn chunks<'s, 'a>(steps: &'s [Step<'a>]) -> impl Iterator<Item = &'s [Step<'a>]> {
    steps.chunk_by(|a, b| a.call().is_some() && b.call().is_some())
}
