//! Renders the answer of `sessnote why` for a line, a range of lines, a file or a commit: a
//! paragraph for each turn that wrote the code, with the turn's task and reasons.
//!
//! A turn is one prompt with its response. A finding links code to a turn that may have written it,
//! and its evidence says how sure that is. An explanation is a finding with the turn's task and the
//! reasons quoted from the note. The task is the prompt or the plan that began the work, and
//! follow-ups are later prompts that steered it. A run is a stretch of neighbouring lines from one
//! turn.

use std::ops::RangeInclusive;

use super::rows::{self, Rows};
use super::runs::LineRun;
use crate::cmd::answers;
use crate::query::Citation;
use crate::query::why::trace::{Evidence, Finding};
use crate::query::why::{Explanation, Quote, Task};
use crate::text;

/// A brief description shortens a task or a prompt to this length.
const BRIEF_TASK_CHARS: usize = 140;
/// A brief description shortens a reason to this length.
const BRIEF_REASON_CHARS: usize = 240;
/// A brief description quotes at most this many reasons. The reason that a plan gives,
/// `Task::context`, counts as one.
const BRIEF_QUOTE_COUNT: usize = 2;

/// Returns a paragraph for each turn that wrote one line. The first turn is the line's likeliest
/// origin, and is described in full. Each other turn gets a brief description if its evidence is
/// weak, and otherwise only its task.
pub fn for_line(explanations: &[Explanation]) -> Vec<String> {
    let Some((origin, others)) = explanations.split_first() else { return Vec::new() };
    let mut paragraphs = vec![describe_in_full(origin)];
    for (index, other) in others.iter().enumerate() {
        // `Evidence` is ordered from strongest to weakest. With evidence weaker than `Reformatted`,
        // this turn is as likely to be the origin as the first, so its reasons are given too.
        if other.finding.evidence > Evidence::Reformatted {
            paragraphs.push(describe_briefly(other, &[], 0));
            continue;
        }
        let introduction = if index == 0 { "The same line was also written in:\n" } else { "" };
        let mut rows = Rows::under(format!("{introduction}{}", heading(other)));
        rows.add("task", &text::shorten(&other.reasoning.task.text, BRIEF_TASK_CHARS), "");
        paragraphs.push(rows.finish());
    }
    paragraphs
}

/// Returns a paragraph for each turn, with the numbers of the lines that it wrote. A run's
/// `finding` is an index into `explanations`.
pub fn for_range(explanations: &[Explanation], runs: &[LineRun]) -> Vec<String> {
    let mut lines_of_turn = vec![Vec::new(); explanations.len()];
    for run in runs {
        if let Some(lines) = run.finding.and_then(|index| lines_of_turn.get_mut(index)) {
            lines.push(run.lines.clone());
        }
    }
    let mut paragraphs = Vec::new();
    for (explanation, lines) in explanations.iter().zip(&lines_of_turn) {
        // A turn may have no run, as when it wrote only braces within another turn's run. The lines
        // of its finding are listed instead.
        let lines = if lines.is_empty() { &explanation.finding.lines } else { lines };
        paragraphs.push(describe_briefly(explanation, lines, 0));
    }
    paragraphs
}

/// Returns a paragraph for each turn that changed a file or contributed to a commit. `added_lines`
/// is how many lines the commit added, and is 0 for a file.
pub fn for_file_or_commit(explanations: &[Explanation], added_lines: usize) -> Vec<String> {
    explanations.iter().map(|explanation| describe_briefly(explanation, &[], added_lines)).collect()
}

fn describe_in_full(explanation: &Explanation) -> String {
    let mut rows = Rows::under(heading(explanation));
    rows.add("evidence", describe_evidence(&explanation.finding), "");
    let task = &explanation.reasoning.task;
    if let Some(prompt) = &task.before_plan {
        rows.add("asked", &prompt.text, &turn_label(prompt, explanation));
    }
    rows.add("task", &task.text, &task_attribution(task));
    rows.add("context", task.context.as_deref().unwrap_or_default(), "");
    for (index, prompt) in task.follow_ups.iter().enumerate() {
        // A refused tool call came just before the last follow-up, so its row goes there.
        if index + 1 == task.follow_ups.len() {
            rows.add("refused", task.refused.as_deref().unwrap_or_default(), "");
        }
        rows.add("then", &prompt.text, &turn_label(prompt, explanation));
    }
    add_step_row(&mut rows, explanation);
    let quotes = explanation.reasoning.quotes();
    for quote in &quotes {
        rows.add(
            "reason",
            &rows::quoted(quote, &quote.text),
            &quote_attribution(quote, explanation),
        );
    }
    if quotes.is_empty() {
        rows.add("reason", why_no_reason(explanation), "");
    }
    rows.add_hint(&show_command(explanation, &quotes));
    rows.finish()
}

/// Describes a turn with shortened texts and only its best reasons. `lines` are the line numbers to
/// list, and may be empty. `added_lines` is how many lines the commit in question added, or 0 if
/// the question is not about a commit.
fn describe_briefly(
    explanation: &Explanation,
    lines: &[RangeInclusive<usize>],
    added_lines: usize,
) -> String {
    let finding = &explanation.finding;
    let mut rows = Rows::under(heading(explanation));
    let ranges: Vec<_> = lines.iter().map(format_range).collect();
    rows.add("lines", &ranges.join(", "), "");
    if added_lines > 0 && finding.written > 0 {
        rows.add("evidence", &share_of_commit(finding, added_lines), "");
    } else {
        rows.add("evidence", describe_evidence(finding), "");
    }
    let task = &explanation.reasoning.task;
    rows.add("task", &text::shorten(&task.text, BRIEF_TASK_CHARS), &task_attribution(task));
    if let Some(prompt) = task.follow_ups.last() {
        rows.add("refused", task.refused.as_deref().unwrap_or_default(), "");
        rows.add(
            "then",
            &text::shorten(&prompt.text, BRIEF_TASK_CHARS),
            &turn_label(prompt, explanation),
        );
    }
    add_step_row(&mut rows, explanation);
    let mut quotes = explanation.reasoning.best_quotes(BRIEF_QUOTE_COUNT);
    if let Some(context) = &task.context {
        rows.add("context", &text::shorten(context, BRIEF_REASON_CHARS), "");
        quotes = explanation.reasoning.best_quotes(BRIEF_QUOTE_COUNT - 1);
    }
    for quote in &quotes {
        let words = rows::quoted(quote, &text::shorten(&quote.text, BRIEF_REASON_CHARS));
        rows.add("reason", &words, &quote_attribution(quote, explanation));
    }
    if quotes.is_empty() && task.context.is_none() {
        rows.add("reason", why_no_reason(explanation), "");
    }
    rows.add_hint(&show_command(explanation, &quotes));
    rows.finish()
}

/// Adds a row that names the step of the task in which the edit was made, such as an item of the
/// agent's to-do list, if the step is known.
fn add_step_row(rows: &mut Rows, explanation: &Explanation) {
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

fn describe_evidence(finding: &Finding) -> &'static str {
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

/// Says how many of the commit's `added_lines` the turn wrote, and how sure that is.
fn share_of_commit(finding: &Finding, added_lines: usize) -> String {
    let share = format!("wrote {} of {}", finding.written, text::count(added_lines, "line"));
    match finding.evidence {
        Evidence::Line | Evidence::Hash => format!("certain: this turn {share}"),
        Evidence::Elsewhere => format!("a guess: this turn {share}, but elsewhere"),
        Evidence::Repeated | Evidence::FileAndTime => format!("a guess: this turn {share}"),
        _ => format!("likely: this turn {share}"),
    }
}

/// Returns the text of the "reason" row for a turn that has no reason to quote.
fn why_no_reason(explanation: &Explanation) -> &'static str {
    if explanation.turn.is_none() {
        "not known, because the note no longer shows the turn"
    } else if explanation.finding.is_rewound {
        "not known, because the turn was rewound"
    } else {
        "none stated beyond the task"
    }
}

/// Says where the task was set, as in "plan, turn 2". It is empty if that turn is not known.
fn task_attribution(task: &Task) -> String {
    match task.turn {
        Some(turn) if task.is_plan => format!("plan, turn {turn}"),
        Some(turn) => format!("turn {turn}"),
        None => String::new(),
    }
}

/// Says who said the quote and where, as in "user, turn 3".
fn quote_attribution(quote: &Quote, explanation: &Explanation) -> String {
    format!("{}, {}", quote.author.name(), turn_label(quote, explanation))
}

/// Names the quote's turn, as in "turn 3". It names the session too if the quote is from the
/// planner, an earlier session that wrote the plan for the work.
fn turn_label(quote: &Quote, explanation: &Explanation) -> String {
    match &explanation.planner {
        Some(planner) if quote.is_in_planning_session => {
            format!("session {}, turn {}", Citation::of(planner).short_id, quote.turn)
        }
        _ => format!("turn {}", quote.turn),
    }
}

/// Returns the `sessnote show` command for a range of turns that covers the turn which wrote the
/// code and the quoted turns of the same session. If the writing turn is not known, the command
/// shows the session's outline.
fn show_command(explanation: &Explanation, quotes: &[&Quote]) -> String {
    let id = &explanation.session.short_id;
    let Some(turn) = &explanation.turn else { return format!("sessnote show {id} --outline") };
    let mut turns = turn.number..=turn.number;
    for quote in quotes.iter().filter(|quote| !quote.is_in_planning_session) {
        turns = quote.turn.min(*turns.start())..=quote.turn.max(*turns.end());
    }
    format!("sessnote show {id} --turn {}", format_range(&turns))
}

/// Returns "3-7", or "3" for a range of one number.
fn format_range(numbers: &RangeInclusive<usize>) -> String {
    if numbers.start() == numbers.end() {
        return numbers.start().to_string();
    }
    format!("{}-{}", numbers.start(), numbers.end())
}
