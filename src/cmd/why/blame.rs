//! Prints a file with the session and the turn beside each run of lines, under a legend.
//!
//! A run is a stretch of neighbouring lines that one turn wrote. The legend gives each turn's task
//! and reason once.

use super::rows::{self, Rows};
use super::runs::LineRun;
use crate::cmd::output::{self, DIM, ID, safe, styled};
use crate::query::why::Explanation;
use crate::text;

const LONGEST_TASK: usize = 100;
const LONGEST_REASON: usize = 160;

pub struct BlamedFile<'a> {
    pub lines: &'a [&'a str],
    /// The turns that wrote the file. A run's `finding` is an index into this list.
    pub explanations: &'a [Explanation],
}

impl BlamedFile<'_> {
    pub fn print(&self, runs: &[LineRun]) -> String {
        let mut in_legend = vec![false; self.explanations.len()];
        let mut printed = Vec::new();
        let mut label_width = 0;
        for index in runs.iter().filter_map(|run| run.finding) {
            if !std::mem::replace(&mut in_legend[index], true) {
                printed.push(legend_entry(&self.explanations[index]));
                label_width = label_width.max(label(&self.explanations[index]).len());
            }
        }
        if !printed.is_empty() {
            printed.push(String::new());
        }
        let digits = runs.last().map_or(0, |run| run.lines.end().to_string().len());
        for run in runs {
            for number in run.lines.clone() {
                let gutter = self.gutter(run, number, label_width);
                let line_number = styled(DIM, format_args!("{number:digits$}"));
                printed.push(format!("{gutter} {line_number} {}", safe(self.lines[number - 1])));
            }
        }
        printed.join("\n")
    }

    fn gutter(&self, run: &LineRun, number: usize, width: usize) -> String {
        match run.finding {
            Some(index) if number == *run.lines.start() => cite(&self.explanations[index], width),
            Some(_) => styled(DIM, format_args!("{:width$}", "│")),
            None => " ".repeat(width),
        }
    }
}

fn legend_entry(explanation: &Explanation) -> String {
    let task = &explanation.reasoning.task;
    let day = explanation.finding.time.date();
    let words = safe(text::shorten(&task.text, LONGEST_TASK));
    let mut rows = Rows::under(format!("{}  {day}  {words}", cite(explanation, 0)));
    if let Some(prompt) = task.follow_ups.last() {
        rows.add("then", &text::shorten(&prompt.text, LONGEST_TASK), "");
    }
    if let Some(quote) = explanation.reasoning.best_quotes(1).first() {
        let words = rows::quoted(quote, &text::shorten(&quote.text, LONGEST_REASON));
        rows.add("reason", &words, quote.author.name());
    } else if let Some(context) = &task.context {
        rows.add("context", &text::shorten(context, LONGEST_REASON), "");
    }
    rows.finish()
}

fn cite(explanation: &Explanation, width: usize) -> String {
    let label = styled(ID, format_args!("{:width$}", label(explanation)));
    output::linked(&explanation.session.url(explanation.turn.as_ref()), label)
}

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
