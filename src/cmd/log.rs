//! Runs `sessnote log`, which lists sessions by day as text, JSON or a Markdown stand-up report.
//!
//! An entry is one session's activity on one day, so a session that spans two days has two entries.
//! A stand-up report lists what was done, as one would tell it at a team's daily meeting.

use std::collections::BTreeMap;
use std::process::ExitCode;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::output::{self, BOLD, DIM, safe, styled};
use super::{answers, size};
use crate::config::Settings;
use crate::note::escape::Escaper;
use crate::note::labels;
use crate::query::log::{self, SessionDay};
use crate::query::standup::{self, StandupItem};
use crate::session::SessionCommit;
use crate::vault::Vault;
use crate::{cli, text};

pub fn run(args: cli::Log, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let vault = Vault::new(settings);
    let filter = answers::filter(args.filters, settings)?;
    let labels = labels::of(settings.style.language);
    let mut entries = log::log(&vault, &filter, labels);
    entries.truncate(args.limit.unwrap_or(usize::MAX));

    // The newest entry comes first, so a size limit leaves out the oldest.
    let max_bytes = args.size.max_bytes;
    if args.json {
        let items: Vec<_> = entries.iter().map(to_json).collect();
        output::json_within(max_bytes, items.len(), "older session", |kept| {
            Value::from(&items[..kept])
        })?;
    } else if entries.is_empty() {
        answers::say_nothing_found("matches", &filter, &vault);
    } else if args.markdown {
        let escaper = Escaper::new(&settings.style);
        let work: Vec<_> =
            entries.par_iter().map(|entry| (entry, standup::work_items(entry, labels))).collect();
        page_within(max_bytes, work.len(), |kept| standup_report(&work[..kept], escaper))?;
    } else {
        page_within(max_bytes, entries.len(), |kept| to_text(&entries[..kept]))?;
    }
    Ok(super::exit_code(!entries.is_empty()))
}

/// Prints as many of `count` entries as fit in `max_bytes`. Long output may go through the pager.
/// `render(kept)` returns the paragraphs for the newest `kept` entries.
fn page_within(
    max_bytes: Option<usize>,
    count: usize,
    render: impl Fn(usize) -> Vec<String>,
) -> Result<()> {
    let fitted = size::fit(max_bytes, count, |kept| {
        let mut paragraphs = render(kept);
        if kept < count {
            paragraphs.push(size::notice(count - kept, "older session"));
        }
        paragraphs.join("\n\n")
    });
    Ok(output::page(fitted.text)?)
}

/// Returns a paragraph for each day.
fn to_text(entries: &[SessionDay]) -> Vec<String> {
    let mut days = Vec::new();
    for day in entries.chunk_by(|a, b| a.time.date() == b.time.date()) {
        let mut lines = vec![styled(BOLD, day_heading(&day[0]))];
        for entry in day {
            lines.extend(entry_lines(entry));
        }
        days.push(lines.join("\n"));
    }
    days
}

fn entry_lines(entry: &SessionDay) -> Vec<String> {
    let time = entry.time.format("%H:%M").to_string();
    let mut project_and_branches = entry.session.project.clone();
    if !entry.branches.is_empty() {
        project_and_branches.push_str(&format!(" ({})", entry.branches.join(", ")));
    }
    let mut lines = vec![format!(
        "  {}",
        answers::heading(&entry.session, &[&time, &project_and_branches], None)
    )];
    if let Some(outcome) = &entry.outcome {
        lines.push(format!("    {}", safe(outcome)));
    }
    for line in commit_lines(&entry.commits).iter().chain(&entry.pull_requests) {
        lines.push(format!("    {}", styled(DIM, line)));
    }
    if entry.is_unfinished {
        lines.push(format!("    {}", styled(DIM, "The last turn went on past midnight.")));
    }
    lines
}

/// Returns a line for each commit. Consecutive commits with one subject, as after an amend, share a
/// line: `3f9a1c2 8b04d7e Fix the totals`.
fn commit_lines(commits: &[String]) -> Vec<String> {
    let commits: Vec<_> = commits.iter().map(|commit| SessionCommit::split_entry(commit)).collect();
    let mut lines = Vec::new();
    for same_subject in commits.chunk_by(|(_, subject), (_, next)| subject == next) {
        let mut words: Vec<_> = same_subject.iter().map(|(hash, _)| *hash).collect();
        words.push(same_subject[0].1);
        lines.push(words.join(" ").trim_end().to_owned());
    }
    lines
}

/// Returns the stand-up report as Markdown paragraphs. `work` pairs each entry with its bullet
/// points, newest first. The report starts with the oldest day, and groups each day's bullet points
/// by project and branch.
fn standup_report(work: &[(&SessionDay, Vec<StandupItem>)], escaper: Escaper) -> Vec<String> {
    let mut paragraphs = Vec::new();
    for day in work.chunk_by(|(a, _), (b, _)| a.time.date() == b.time.date()).rev() {
        paragraphs.push(format!("## {}", day_heading(day[0].0)));
        let mut lines_by_heading: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for (entry, items) in day.iter().rev() {
            let lines = lines_by_heading.entry(project_heading(entry, escaper)).or_default();
            lines.extend(items.iter().map(|item| bullet(item, escaper)));
        }
        for (heading, lines) in lines_by_heading {
            paragraphs.push(heading);
            paragraphs.push(text::distinct(lines).join("\n"));
        }
    }
    paragraphs.iter().map(|paragraph| text::printable(paragraph).into_owned()).collect()
}

/// Returns a heading with the entry's project and, if it has branches, one of them: the last that
/// is not a default branch such as `main`, or else the last of all.
fn project_heading(entry: &SessionDay, escaper: Escaper) -> String {
    let project = escaper.inline(&entry.session.project);
    let topic_branch = entry.branches.iter().rfind(|branch| !text::is_default_branch(branch));
    match topic_branch.or(entry.branches.last()) {
        Some(branch) => format!("### {project} · {}", escaper.span(branch)),
        None => format!("### {project}"),
    }
}

fn bullet(item: &StandupItem, escaper: Escaper) -> String {
    let mut parts = vec![escaper.inline(&item.text)];
    parts.extend(item.pull_requests.iter().map(|url| escaper.pull_request(url)));
    format!("- {}", parts.join(" · "))
}

fn day_heading(entry: &SessionDay) -> String {
    entry.time.format("%Y-%m-%d %A").to_string()
}

fn to_json(entry: &SessionDay) -> Value {
    json!({
        "session_id": entry.session.session_id,
        "title": entry.session.title,
        "project": entry.session.project,
        "path": entry.session.path.to_string_lossy(),
        "time": format!("{:?}", entry.time),
        "updated": format!("{:?}", entry.updated),
        "branches": entry.branches,
        "outcome": entry.outcome,
        "commits": entry.commits,
        "pull_requests": entry.pull_requests,
        "url": entry.session.url(None),
    })
}
