//! Prints the turns behind a line, a range, a file or a commit, each with its task and reason.
//!
//! A finding links code to a turn that may have written it, and its evidence says how sure that is.
//! An explanation adds the turn's task and quoted reasons. A run is a stretch of neighbouring lines
//! from one turn.

use std::ops::RangeInclusive;

use super::rows::{self, Rows};
use super::runs::LineRun;
use crate::cmd::answers;
use crate::query::Citation;
use crate::query::why::trace::{Evidence, Finding};
use crate::query::why::{Explanation, Quote, Task};
use crate::text;

// A brief answer shortens its rows to these lengths, in characters.
const BRIEF_TASK: usize = 140;
const BRIEF_REASON: usize = 240;
const QUOTES_IN_BRIEF: usize = 2;

/// Describes the turn that wrote one line in full, and only names any others that wrote it too.
pub fn origin_and_history(explanations: &[Explanation]) -> Vec<String> {
    let Some((origin, others)) = explanations.split_first() else { return Vec::new() };
    let mut items = vec![in_full(origin)];
    for (index, other) in others.iter().enumerate() {
        // With weaker evidence, any of the turns may be the origin, so each is described.
        if other.finding.evidence > Evidence::Reformatted {
            items.push(in_brief(other, &[], 0));
            continue;
        }
        let lead = if index == 0 { "The same line was also written in:\n" } else { "" };
        let mut rows = Rows::under(format!("{lead}{}", heading(other)));
        rows.add("task", &text::shorten(&other.reasoning.task.text, BRIEF_TASK), "");
        items.push(rows.finish());
    }
    items
}

/// Describes each turn with the lines that it wrote. A run's `finding` is an index into the turns.
pub fn for_range(explanations: &[Explanation], runs: &[LineRun]) -> Vec<String> {
    let mut lines_of_turn = vec![Vec::new(); explanations.len()];
    for run in runs {
        if let Some(lines) = run.finding.and_then(|index| lines_of_turn.get_mut(index)) {
            lines.push(run.lines.clone());
        }
    }
    let mut items = Vec::new();
    for (explanation, lines) in explanations.iter().zip(&lines_of_turn) {
        // A turn has no run if it wrote only braces within another turn's run. The lines of its
        // finding are listed instead.
        let lines = if lines.is_empty() { &explanation.finding.lines } else { lines };
        items.push(in_brief(explanation, lines, 0));
    }
    items
}

/// Describes the turns behind a file, or behind a commit that added `added_lines`.
pub fn for_turns(explanations: &[Explanation], added_lines: usize) -> Vec<String> {
    explanations.iter().map(|explanation| in_brief(explanation, &[], added_lines)).collect()
}

fn in_full(explanation: &Explanation) -> String {
    let mut rows = Rows::under(heading(explanation));
    rows.add("evidence", evidence(&explanation.finding), "");
    let task = &explanation.reasoning.task;
    if let Some(prompt) = &task.before_plan {
        rows.add("asked", &prompt.text, &turn_of(prompt, explanation));
    }
    rows.add("task", &task.text, &source_of_task(task));
    rows.add("context", task.context.as_deref().unwrap_or_default(), "");
    for (index, prompt) in task.follow_ups.iter().enumerate() {
        if index + 1 == task.follow_ups.len() {
            rows.add("refused", task.refused.as_deref().unwrap_or_default(), "");
        }
        rows.add("then", &prompt.text, &turn_of(prompt, explanation));
    }
    add_stage(&mut rows, explanation);
    let quotes = explanation.reasoning.quotes();
    for quote in &quotes {
        rows.add("reason", &rows::quoted(quote, &quote.text), &source_of(quote, explanation));
    }
    if quotes.is_empty() {
        rows.add("reason", no_reason(explanation), "");
    }
    rows.add_hint(&show_command(explanation, &quotes));
    rows.finish()
}

fn in_brief(
    explanation: &Explanation,
    lines: &[RangeInclusive<usize>],
    added_lines: usize,
) -> String {
    let finding = &explanation.finding;
    let mut rows = Rows::under(heading(explanation));
    let spans: Vec<_> = lines.iter().map(span).collect();
    rows.add("lines", &spans.join(", "), "");
    if added_lines > 0 && finding.written > 0 {
        rows.add("evidence", &share_of_commit(finding, added_lines), "");
    } else {
        rows.add("evidence", evidence(finding), "");
    }
    let task = &explanation.reasoning.task;
    rows.add("task", &text::shorten(&task.text, BRIEF_TASK), &source_of_task(task));
    if let Some(prompt) = task.follow_ups.last() {
        rows.add("refused", task.refused.as_deref().unwrap_or_default(), "");
        rows.add("then", &text::shorten(&prompt.text, BRIEF_TASK), &turn_of(prompt, explanation));
    }
    add_stage(&mut rows, explanation);
    let mut quotes = explanation.reasoning.best_quotes(QUOTES_IN_BRIEF);
    if let Some(context) = &task.context {
        rows.add("context", &text::shorten(context, BRIEF_REASON), "");
        quotes = explanation.reasoning.best_quotes(QUOTES_IN_BRIEF - 1);
    }
    for quote in &quotes {
        let words = rows::quoted(quote, &text::shorten(&quote.text, BRIEF_REASON));
        rows.add("reason", &words, &source_of(quote, explanation));
    }
    if quotes.is_empty() && task.context.is_none() {
        rows.add("reason", no_reason(explanation), "");
    }
    rows.add_hint(&show_command(explanation, &quotes));
    rows.finish()
}

fn add_stage(rows: &mut Rows, explanation: &Explanation) {
    if let Some(stage) = &explanation.reasoning.stage {
        rows.add("step", &stage.name, stage.source);
    }
}

/// Names the session, the turn and the day on one line.
fn heading(explanation: &Explanation) -> String {
    let turn = explanation.turn.as_ref();
    let number = turn.map(|turn| format!("turn {}", turn.number)).unwrap_or_default();
    let day = explanation.finding.time.date().to_string();
    answers::heading(&explanation.session, &[&number, &day], turn)
}

/// Returns the heading without its colours and its link.
pub fn plain_heading(explanation: &Explanation) -> String {
    anstream::adapter::strip_str(&heading(explanation)).to_string()
}

fn evidence(finding: &Finding) -> &'static str {
    let is_about_lines = !finding.lines.is_empty();
    let is_one_line = matches!(finding.lines.as_slice(), [lines] if lines.start() == lines.end());
    match finding.evidence {
        Evidence::Line if is_one_line => "certain: an edit in this turn wrote this line",
        Evidence::Line => "certain: edits in this turn wrote these lines",
        Evidence::Neighbours => "likely: an edit in this turn wrote it with the lines around it",
        Evidence::Reformatted => {
            "likely: an edit in this turn wrote it, and it was reformatted since"
        }
        Evidence::Repeated => "a guess: this turn moved it or wrote it out again",
        Evidence::Elsewhere => "a guess: this turn wrote the same in another file or repository",
        Evidence::Hash if is_about_lines => {
            "certain: this session changed the file and made that commit"
        }
        Evidence::Hash => "this session made the commit",
        Evidence::Subject => {
            "likely: this session made a commit with that subject, as before a rebase or squash"
        }
        Evidence::PullRequest => "this session has the pull request",
        Evidence::FileAndTime => {
            "a guess, by file and time: this session changed the file shortly before"
        }
        Evidence::File => "",
    }
}

fn share_of_commit(finding: &Finding, added_lines: usize) -> String {
    let share = format!("wrote {} of {}", finding.written, text::count(added_lines, "line"));
    match finding.evidence {
        Evidence::Line | Evidence::Hash => format!("certain: this turn {share}"),
        Evidence::Elsewhere => format!("a guess: this turn {share}, but elsewhere"),
        Evidence::Repeated | Evidence::FileAndTime => format!("a guess: this turn {share}"),
        _ => format!("likely: this turn {share}"),
    }
}

fn no_reason(explanation: &Explanation) -> &'static str {
    if explanation.turn.is_none() {
        "not known, because the note no longer shows the turn"
    } else if explanation.finding.is_rewound {
        "not known, because the turn was rewound"
    } else {
        "none stated beyond the task"
    }
}

fn source_of_task(task: &Task) -> String {
    match task.turn {
        Some(turn) if task.is_plan => format!("plan, turn {turn}"),
        Some(turn) => format!("turn {turn}"),
        None => String::new(),
    }
}

fn source_of(quote: &Quote, explanation: &Explanation) -> String {
    format!("{}, {}", quote.author.name(), turn_of(quote, explanation))
}

fn turn_of(quote: &Quote, explanation: &Explanation) -> String {
    match &explanation.planner {
        Some(planner) if quote.is_in_planning_session => {
            format!("session {}, turn {}", Citation::of(planner).short_id, quote.turn)
        }
        _ => format!("turn {}", quote.turn),
    }
}

/// Returns the `sessnote show` command for the edit's turn and for the turns that are quoted.
fn show_command(explanation: &Explanation, quotes: &[&Quote]) -> String {
    let id = &explanation.session.short_id;
    let Some(turn) = &explanation.turn else { return format!("sessnote show {id} --outline") };
    let mut turns = turn.number..=turn.number;
    for quote in quotes.iter().filter(|quote| !quote.is_in_planning_session) {
        turns = quote.turn.min(*turns.start())..=quote.turn.max(*turns.end());
    }
    format!("sessnote show {id} --turn {}", span(&turns))
}

fn span(numbers: &RangeInclusive<usize>) -> String {
    if numbers.start() == numbers.end() {
        return numbers.start().to_string();
    }
    format!("{}-{}", numbers.start(), numbers.end())
}
