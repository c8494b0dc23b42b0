//! Renders `sessnote why --blame`: a file's lines, with the session and the turn that wrote them in
//! a gutter on the left, as `git blame` does with commits.
//!
//! A turn is one prompt with its response. A run is a stretch of neighbouring lines that one turn
//! wrote, or that no known turn wrote. A legend above the lines gives each turn's task and reason.

use super::rows::{self, Rows};
use super::runs::LineRun;
use crate::cmd::output::{self, DIM, ID, safe, styled};
use crate::query::why::Explanation;
use crate::text;

const MAX_TASK_CHARS: usize = 100;
const MAX_REASON_CHARS: usize = 160;

pub struct BlamedFile<'a> {
    /// All lines of the file.
    pub lines: &'a [&'a str],
    /// An entry for each turn that wrote some of the lines, with the turn's task and reasons. A
    /// run's `finding` is an index into this list.
    pub explanations: &'a [Explanation],
}

impl BlamedFile<'_> {
    /// Returns the legend for `runs`, and then their lines.
    pub fn render(&self, runs: &[LineRun]) -> String {
        let mut in_legend = vec![false; self.explanations.len()];
        let mut output_lines = Vec::new();
        let mut label_width = 0;
        for index in runs.iter().filter_map(|run| run.finding) {
            if !in_legend[index] {
                in_legend[index] = true;
                output_lines.push(legend_entry(&self.explanations[index]));
                label_width = label_width.max(label(&self.explanations[index]).len());
            }
        }
        if !output_lines.is_empty() {
            output_lines.push(String::new());
        }
        let digits = runs.last().map_or(0, |run| run.lines.end().to_string().len());
        for run in runs {
            for line_number in run.lines.clone() {
                let gutter = self.gutter(run, line_number, label_width);
                let number_column = styled(DIM, format_args!("{line_number:digits$}"));
                output_lines.push(format!(
                    "{gutter} {number_column} {}",
                    safe(self.lines[line_number - 1])
                ));
            }
        }
        output_lines.join("\n")
    }

    /// Returns the text to the left of a line: the turn's label on the first line of a run, a bar
    /// on the run's other lines, and spaces if no known turn wrote the run.
    fn gutter(&self, run: &LineRun, line_number: usize, width: usize) -> String {
        match run.finding {
            Some(index) if line_number == *run.lines.start() => {
                linked_label(&self.explanations[index], width)
            }
            Some(_) => styled(DIM, format_args!("{:width$}", "│")),
            None => " ".repeat(width),
        }
    }
}

/// Returns a turn's label, date and task. Up to two rows follow. One has the last follow-up prompt
/// ("then"). The other has the best quoted reason or, if there is none, the reason that the task's
/// plan gives ("context").
fn legend_entry(explanation: &Explanation) -> String {
    let task = &explanation.reasoning.task;
    let day = explanation.finding.time.date();
    let words = safe(text::shorten(&task.text, MAX_TASK_CHARS));
    let mut rows = Rows::under(format!("{}  {day}  {words}", linked_label(explanation, 0)));
    if let Some(prompt) = task.follow_ups.last() {
        rows.add("then", &text::shorten(&prompt.text, MAX_TASK_CHARS), "");
    }
    if let Some(quote) = explanation.reasoning.best_quotes(1).first() {
        let words = rows::quoted(quote, &text::shorten(&quote.text, MAX_REASON_CHARS));
        rows.add("reason", &words, quote.author.name());
    } else if let Some(context) = &task.context {
        rows.add("context", &text::shorten(context, MAX_REASON_CHARS), "");
    }
    rows.finish()
}

/// Returns the turn's label, padded to `width` columns and linked to the turn in the note.
fn linked_label(explanation: &Explanation, width: usize) -> String {
    let label = styled(ID, format_args!("{:width$}", label(explanation)));
    output::linked(&explanation.session.url(explanation.turn.as_ref()), label)
}

/// Returns the session's short id and, if it is known, the turn's number, as in `7c1e04ab turn 3`.
/// A `?` follows if it is only a guess that the turn wrote the lines.
fn label(explanation: &Explanation) -> String {
    let mut label = explanation.session.short_id.clone();
    if let Some(turn) = &explanation.turn {
        label.push_str(&format!(" turn {}", turn.number));
    }
    if explanation.finding.evidence.is_guess() {
        label.push('?');
    }
    label
}
