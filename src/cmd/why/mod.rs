//! `sessnote why`: works out what is being asked, has it traced, and prints the answer.
//!
//! Tracing gives findings, each of which links the code to a turn that may have written it. A story
//! is the answer for a branch or a pull request, and groups its turns into pieces of work.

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

/// This many turns are printed without `-n`, unless the question is about a range of lines.
const USUAL_LIMIT: usize = 10;

pub fn run(args: &cli::Why, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let tracer = Tracer::new(settings);
    let inquiry = question::ask(&tracer, args, settings)?;
    let file_lines: Vec<&str> = inquiry.file_text.lines().collect();
    let printer = Printer { args, settings, tracer: &tracer, inquiry: &inquiry, file_lines };
    let has_answer = !inquiry.trace.findings.is_empty();

    if args.json {
        printer.json()?;
    } else if args.blame {
        printer.blame()?;
    } else if has_answer && args.markdown {
        printer.markdown()?;
    } else if has_answer && inquiry.trace.is_series {
        printer.story()?;
    } else if has_answer {
        printer.turns()?;
    }
    if !has_answer {
        nothing::report(&inquiry, &args.place, &tracer);
    }
    if tracer.is_git_missing() {
        output::complain("git is not installed, so commits were not looked at");
    }
    Ok(super::exit_code(has_answer))
}

/// Prints one inquiry in any of the forms that `why` has.
struct Printer<'a> {
    args: &'a cli::Why,
    settings: &'a Settings,
    tracer: &'a Tracer<'a>,
    inquiry: &'a Inquiry,
    file_lines: Vec<&'a str>,
}

impl Printer<'_> {
    fn json(&self) -> io::Result<()> {
        let labels = labels::of(self.settings.style.language);
        let explanations = self.explain_first(self.args.limit.unwrap_or(usize::MAX));
        let items: Vec<_> = explanations.iter().map(|it| json::of(it, labels)).collect();
        let Some(max_bytes) = self.args.size.max_bytes else {
            return output::json(&items.into());
        };
        let ranks = self.ranks(&explanations);
        let fitted = size::fit(Some(max_bytes), items.len(), |kept| {
            format!(
                "{:#}",
                serde_json::Value::from_iter(most_relevant(&items, &ranks, kept).cloned())
            )
        });
        output::say(fitted.text)?;
        if fitted.kept < items.len() {
            output::complain(size::notice(items.len() - fitted.kept, "turn"));
        }
        Ok(())
    }

    fn turns(&self) -> io::Result<()> {
        let is_range = matches!(self.inquiry.asked, Asked::Lines(_));
        let usual_limit = if is_range { usize::MAX } else { USUAL_LIMIT };
        let explanations = self.explain_first(self.args.limit.unwrap_or(usual_limit));
        let beyond_limit = self.findings().len() - explanations.len();
        let items = self.describe(&explanations);
        let ranks = self.ranks(&explanations);
        self.page(items.len(), "turn", |kept| {
            let mut parts = Vec::from_iter(self.inquiry.opening(&self.args.place).map(safe));
            parts.extend(most_relevant(&items, &ranks, kept).cloned());
            if beyond_limit > 0 {
                parts.push(format!("{beyond_limit} more; -n shows them"));
            }
            parts.join("\n\n")
        })
    }

    fn describe(&self, explanations: &[Explanation]) -> Vec<String> {
        match &self.inquiry.asked {
            Asked::Line(_) => answer::origin_and_history(explanations),
            Asked::Lines(range) => {
                let runs = runs::runs(&self.file_lines, range.clone(), self.findings());
                answer::for_range(explanations, &runs)
            }
            _ => answer::for_turns(explanations, self.inquiry.trace.added_lines),
        }
    }

    fn blame(&self) -> io::Result<()> {
        let Some(range) = self.inquiry.asked.lines() else { return Ok(()) };
        let explanations = self.explain_first(usize::MAX);
        let file = BlamedFile { lines: &self.file_lines, explanations: &explanations };
        let runs = runs::runs(&self.file_lines, range.clone(), self.findings());
        let fitted = size::fit(self.args.size.max_bytes, runs.len(), |kept| {
            let printed = file.print(&runs[..kept]);
            let Some(next) = runs.get(kept) else { return printed };
            let rest = format!("{}-{}", next.lines.start(), range.end());
            format!(
                "{printed}\n\nLines {rest} left out; FILE:{rest} or a larger --max-bytes shows them"
            )
        });
        output::page(fitted.text.trim_start_matches('\n'))
    }

    fn story(&self) -> io::Result<()> {
        let story = why::story(self.tracer.notes(), self.findings());
        let trace = &self.inquiry.trace;
        self.page(self.piece_limit(&story), "piece", |kept| {
            StoryView { story: &story, trace, kept }.for_terminal(&self.args.place)
        })
    }

    /// Prints the story as Markdown that can be pasted elsewhere. The notes are redacted again
    /// before anything is quoted, since a clipped secret would no longer match its rule. The notice
    /// of a size limit goes to standard error, so that it is not pasted too.
    fn markdown(&self) -> io::Result<()> {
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

    fn piece_limit(&self, story: &Story) -> usize {
        self.args.limit.unwrap_or(story.default_limit).min(story.pieces.len())
    }

    fn findings(&self) -> &[Finding] {
        &self.inquiry.trace.findings
    }

    fn explain_first(&self, count: usize) -> Vec<Explanation> {
        let findings = &self.findings()[..count.min(self.findings().len())];
        why::explain(self.tracer.notes(), findings, &self.file_lines)
    }

    /// Returns each turn's rank, from 0. A size limit drops the highest ranks first. Turns that are
    /// listed by line or by time rank by how many lines they wrote, and others keep their order.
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

    /// Pages as many of `count` items as the size limit allows. `render` prints that many.
    fn page(&self, count: usize, noun: &str, render: impl Fn(usize) -> String) -> io::Result<()> {
        let fitted = size::fit(self.args.size.max_bytes, count, |kept| {
            if kept == count {
                return render(kept);
            }
            format!("{}\n\n{}", render(kept), size::notice(count - kept, noun))
        });
        output::page(fitted.text.trim_start_matches('\n'))
    }
}

/// Returns the `kept` items of the lowest ranks, in their own order.
fn most_relevant<'a, T>(
    items: &'a [T],
    ranks: &'a [usize],
    kept: usize,
) -> impl Iterator<Item = &'a T> {
    items.iter().zip(ranks).filter(move |(_, rank)| **rank < kept).map(|(item, _)| item)
}
