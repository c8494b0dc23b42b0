//! Runs `sessnote why`, which tells which turns wrote some code, and for what reason. The user asks
//! about lines, a file, a commit, a range of commits or a pull request. A turn is one prompt with
//! its response.
//!
//! The `Tracer` searches git and the notes. It returns findings, each of which links the code to a
//! turn that may have written it. An explanation is a finding with the turn's task and quoted
//! reasons. A series is a range of commits or a pull request. The answer for a series is a story,
//! which groups the turns by task into pieces of work.

mod answer;
mod blame;
mod json;
mod location;
mod nothing;
mod publish;
mod question;
mod rows;
mod runs;
mod story;

use std::cmp::Reverse;
use std::io;
use std::process::ExitCode;

use anyhow::Result;

use self::blame::BlamedFile;
use self::publish::Publisher;
use self::question::{Asked, Inquiry};
use self::story::StoryView;
use super::output::{self, safe};
use super::size;
use crate::cli;
use crate::config::Settings;
use crate::note::labels;
use crate::query::why::trace::{Finding, Tracer};
use crate::query::why::{self, Explanation, Story};

/// How many turns the default format prints if `-n` is not given. A range of lines has no default
/// limit.
const DEFAULT_TURN_LIMIT: usize = 10;

pub fn run(args: &cli::Why, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let tracer = Tracer::new(settings);
    let inquiry = question::inquire(&tracer, args, settings)?;
    let file_lines: Vec<&str> = inquiry.file_text.lines().collect();
    let printer = Printer { args, settings, tracer: &tracer, inquiry: &inquiry, file_lines };
    let has_answer = !inquiry.trace.findings.is_empty();

    if args.json {
        printer.print_json()?;
    } else if args.blame {
        printer.print_blame()?;
    } else if has_answer && args.markdown {
        printer.print_markdown()?;
    } else if has_answer && inquiry.trace.is_series {
        printer.print_story()?;
    } else if has_answer {
        printer.print_turns()?;
    }
    if !has_answer {
        nothing::report(&inquiry, &args.place, &tracer);
    }
    if tracer.is_git_missing() {
        output::complain("git is not installed, so commits were not looked at");
    }
    Ok(super::exit_code(has_answer))
}

/// Prints the answer in any of the output formats of `why`.
struct Printer<'a> {
    args: &'a cli::Why,
    settings: &'a Settings,
    tracer: &'a Tracer<'a>,
    /// The user's question, with the findings for it.
    inquiry: &'a Inquiry,
    /// All lines of the file if the question is about lines, and otherwise none.
    file_lines: Vec<&'a str>,
}

impl Printer<'_> {
    fn print_json(&self) -> io::Result<()> {
        let labels = labels::of(self.settings.style.language);
        let explanations = self.explain_first(self.args.limit.unwrap_or(usize::MAX));
        let items: Vec<_> = explanations
            .iter()
            .map(|explanation| json::explanation_to_json(explanation, labels))
            .collect();
        let ranks = self.ranks(&explanations);
        output::json_within(self.args.size.max_bytes, items.len(), "turn", |kept| {
            most_relevant(&items, &ranks, kept).cloned().collect()
        })
    }

    /// Prints the default format: a paragraph for each turn, with its task and reasons.
    fn print_turns(&self) -> io::Result<()> {
        let is_range = matches!(self.inquiry.asked, Asked::Lines(_));
        let default_limit = if is_range { usize::MAX } else { DEFAULT_TURN_LIMIT };
        let explanations = self.explain_first(self.args.limit.unwrap_or(default_limit));
        let beyond_limit = self.findings().len() - explanations.len();
        let items = self.describe_turns(&explanations);
        let ranks = self.ranks(&explanations);
        self.page_within_limit(items.len(), "turn", |kept| {
            let mut parts = Vec::from_iter(self.inquiry.opening_line(&self.args.place).map(safe));
            parts.extend(most_relevant(&items, &ranks, kept).cloned());
            if beyond_limit > 0 {
                parts.push(format!("{beyond_limit} more; -n shows them"));
            }
            parts.join("\n\n")
        })
    }

    /// Returns one paragraph for each explanation, in the same order.
    fn describe_turns(&self, explanations: &[Explanation]) -> Vec<String> {
        match &self.inquiry.asked {
            Asked::Line(_) => answer::for_line(explanations),
            Asked::Lines(range) => {
                let runs = runs::split_into_runs(&self.file_lines, range.clone(), self.findings());
                answer::for_range(explanations, &runs)
            }
            _ => answer::for_file_or_commit(explanations, self.inquiry.trace.added_lines),
        }
    }

    /// Prints the lines in question with the turn that wrote each, as `git blame` does with
    /// commits. A size limit drops whole runs from the end. A run is a stretch of lines with the
    /// same origin.
    fn print_blame(&self) -> io::Result<()> {
        let Some(range) = self.inquiry.asked.lines() else { return Ok(()) };
        let explanations = self.explain_first(usize::MAX);
        let file = BlamedFile { lines: &self.file_lines, explanations: &explanations };
        let runs = runs::split_into_runs(&self.file_lines, range.clone(), self.findings());
        let fitted = size::fit(self.args.size.max_bytes, runs.len(), |kept| {
            let text = file.render(&runs[..kept]);
            let Some(next) = runs.get(kept) else { return text };
            let omitted_lines = format!("{}-{}", next.lines.start(), range.end());
            format!(
                "{text}\n\nLines {omitted_lines} left out; FILE:{omitted_lines} or a larger \
                 --max-bytes shows them"
            )
        });
        output::page(fitted.text.trim_start_matches('\n'))
    }

    fn print_story(&self) -> io::Result<()> {
        let story = why::story(self.tracer.notes(), self.findings());
        let trace = &self.inquiry.trace;
        self.page_within_limit(self.piece_limit(&story), "piece", |kept| {
            StoryView { story: &story, trace, kept }.for_terminal(&self.args.place)
        })
    }

    /// Prints the story as Markdown that can be pasted into a pull request.
    ///
    /// Whole notes are redacted before quotes are cut from them, since a secret that is cut short
    /// would no longer be recognised. The notice about a size limit goes to standard error, so that
    /// it is not pasted too.
    fn print_markdown(&self) -> io::Result<()> {
        let publisher = Publisher::new(self.findings(), self.settings);
        let story = why::redacted_story(self.tracer.notes(), self.findings(), &publisher.redactor);
        let trace = &self.inquiry.trace;
        let count = self.piece_limit(&story);
        let fitted = size::fit(self.args.size.max_bytes, count, |kept| {
            StoryView { story: &story, trace, kept }.as_markdown(&publisher)
        });
        output::say(fitted.text)?;
        if fitted.kept < count {
            output::complain(size::notice(count - fitted.kept, "piece"));
        }
        Ok(())
    }

    /// Returns how many of the story's pieces to print, before any size limit applies.
    fn piece_limit(&self, story: &Story) -> usize {
        self.args.limit.unwrap_or(story.default_limit).min(story.pieces.len())
    }

    fn findings(&self) -> &[Finding] {
        &self.inquiry.trace.findings
    }

    /// Returns the explanations of the first `count` findings, or of all if there are fewer.
    fn explain_first(&self, count: usize) -> Vec<Explanation> {
        let findings = &self.findings()[..count.min(self.findings().len())];
        why::explain(self.tracer.notes(), findings, &self.file_lines)
    }

    /// Returns a rank for each explanation. Rank 0 is the most relevant, and is the last that a
    /// size limit drops. For a series or a range of lines, the turn that wrote the most lines has
    /// rank 0. For other questions, an explanation's rank is its index.
    fn ranks(&self, explanations: &[Explanation]) -> Vec<usize> {
        let mut order: Vec<usize> = (0..explanations.len()).collect();
        if self.inquiry.trace.is_series || matches!(self.inquiry.asked, Asked::Lines(_)) {
            order.sort_by_key(|&index| Reverse(explanations[index].finding.written));
        }
        let mut ranks = vec![0; order.len()];
        for (rank, index) in order.into_iter().enumerate() {
            ranks[index] = rank;
        }
        ranks
    }

    /// Prints as many of `count` items as `--max-bytes` allows. Long output may go through the
    /// pager. `render(kept)` returns the text for `kept` items, and `noun` names one item in the
    /// notice about the rest.
    fn page_within_limit(
        &self,
        count: usize,
        noun: &str,
        render: impl Fn(usize) -> String,
    ) -> io::Result<()> {
        let fitted = size::fit(self.args.size.max_bytes, count, |kept| {
            if kept == count {
                return render(kept);
            }
            format!("{}\n\n{}", render(kept), size::notice(count - kept, noun))
        });
        output::page(fitted.text.trim_start_matches('\n'))
    }
}

/// Returns the `kept` items with the lowest ranks, in the order that they have in `items`.
fn most_relevant<'a, T>(
    items: &'a [T],
    ranks: &'a [usize],
    kept: usize,
) -> impl Iterator<Item = &'a T> {
    items.iter().zip(ranks).filter(move |(_, rank)| **rank < kept).map(|(item, _)| item)
}
