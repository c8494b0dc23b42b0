//! `sessnote log`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use super::answers;
use super::output::{self, BOLD, DIM, safe, styled};
use crate::config::Settings;
use crate::note::escape::Escaper;
use crate::query::log::{self, Entry};
use crate::session::Commit;
use crate::vault::Vault;
use crate::{cli, text};

pub fn run(args: cli::Log, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let cli::Log { filters, limit, markdown, json } = args;
    let (vault, filter) = (Vault::new(settings), answers::filter(filters, settings)?);
    let mut entries = log::log(&vault, &filter);
    entries.truncate(limit.unwrap_or(usize::MAX));
    let days = entries.chunk_by(|a, b| a.time.date() == b.time.date());
    if json {
        output::json(&entries.iter().map(to_json).collect())?;
    } else if entries.is_empty() {
        answers::say_nothing_found("matches", &filter, &vault);
    } else if markdown {
        let escaper = Escaper::new(&settings.style);
        // A report is read from its first day on.
        let days: Vec<_> = days.rev().map(|day| day_in_markdown(day, escaper)).collect();
        output::say(text::printable(&days.join("\n\n")))?;
    } else {
        output::say(days.map(day_in_text).collect::<Vec<_>>().join("\n\n"))?;
    }
    Ok(super::exit_code(!entries.is_empty()))
}

fn day_in_text(entries: &[Entry]) -> String {
    let describe =
        |Entry { session, time, branches, outcome, commits, pull_requests, .. }: &Entry| {
            let branches = if branches.is_empty() {
                String::new()
            } else {
                format!(" ({})", branches.join(", "))
            };
            let (time, place) =
                (time.format("%H:%M").to_string(), session.project.clone() + &branches);
            let commits =
                by_subject(commits).map(|(hashes, subject)| hashes.join(" ") + " " + subject);
            let deeds = commits.chain(pull_requests.clone()).map(|it| styled(DIM, it.trim_end()));
            let details: String =
                outcome.iter().map(safe).chain(deeds).map(|l| format!("\n    {l}")).collect();
            format!("\n  {}{details}", answers::heading(session, &[&time, &place], None))
        };
    styled(BOLD, day_of(entries)) + &entries.iter().map(describe).collect::<String>()
}

fn day_in_markdown(entries: &[Entry], escaper: Escaper) -> String {
    let commit = |(hashes, subject): (Vec<&str>, &str)| {
        let parts = hashes.iter().map(|hash| escaper.span(hash)).chain([escaper.inline(subject)]);
        parts.collect::<Vec<_>>().join(" ").trim_end().to_owned()
    };
    let describe = |Entry { session, branches, outcome, commits, pull_requests, .. }: &Entry| {
        let mut head = vec![
            escaper.link(&session.title, &session.url(None)),
            escaper.inline(&session.project),
        ];
        head.extend(branches.iter().map(|branch| escaper.span(branch)));
        let details = (outcome.iter().map(|outcome| escaper.inline(outcome)))
            .chain(by_subject(commits).map(commit))
            .chain(pull_requests.iter().map(|url| escaper.pull_request(url)));
        details
            .fold(format!("\n- {}", head.join(" · ")), |entry, detail| entry + "\n  - " + &detail)
    };
    format!("## {}\n{}", day_of(entries), entries.iter().rev().map(describe).collect::<String>())
}

/// An amended commit is recorded again with a new hash, and its subject is worth reading once.
fn by_subject(commits: &[String]) -> impl Iterator<Item = (Vec<&str>, &str)> {
    let mut groups: Vec<(Vec<&str>, &str)> = Vec::new();
    for commit in commits {
        let (hash, subject) = Commit::split_entry(commit);
        match groups.last_mut().filter(|(_, last)| *last == subject) {
            Some((hashes, _)) => hashes.push(hash),
            None => groups.push((vec![hash], subject)),
        }
    }
    groups.into_iter()
}

fn day_of(entries: &[Entry]) -> String {
    entries[0].time.format("%Y-%m-%d %A").to_string()
}

fn to_json(entry: &Entry) -> Value {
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
