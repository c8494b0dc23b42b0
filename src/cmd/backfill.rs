//! `sessnote backfill`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::{output, refile};
use crate::cli::Backfill;
use crate::config::Settings;
use crate::export::batch::{Item, Progress};
use crate::export::refile::Misfiled;
use crate::export::{Export, Filter, Outcome, Policy, Skip};
use crate::source::discover;
use crate::store::{Milestone, Store};
use crate::text;

pub fn run(args: &Backfill, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let since = args
        .since
        .as_ref()
        .map(|since| super::when::start("--since", since, settings.style.zone))
        .transpose()?;
    let filter = Filter { since, project: args.project.clone() };
    let policy = Policy::backfill(filter).with_flags(args.dry_run, args.force);
    let bar = (io::stderr().is_terminal() && !args.quiet).then(progress_bar);
    let (export, found) = (Export::new(settings, policy), discover::all(settings));
    let misfiled = if args.refile { export.refile(&found) } else { Vec::new() };
    let fixed = if args.refile && !args.dry_run { export.fix_thread_links() } else { Ok(()) };
    let mut batch = export.backfill(found, &bar);
    bar.iter().for_each(ProgressBar::finish_and_clear);

    refile::print_failures(&misfiled);
    batch.items.iter().for_each(|item| print_problems(item, args.quiet));
    batch
        .warning
        .iter()
        .chain(fixed.as_ref().err())
        .for_each(|warning| output::complain(format_args!("{warning:#}")));
    let found_any = !batch.items.is_empty();
    batch.items.retain(|item| skip_of(item) != Some(Skip::Filtered));
    let succeeded = batch.items.iter().all(|item| item.result.is_ok())
        && fixed.is_ok()
        && misfiled.iter().all(|note| note.result.is_ok());
    if succeeded && args.quiet && !args.dry_run {
        let store = Store::new(settings);
        store.reach(Milestone::QuietBackfill, SystemTime::now());
    }
    if args.json {
        output::json(&to_json(&batch.items, &misfiled, args.dry_run))?;
    } else if !args.quiet || !succeeded {
        if args.refile {
            refile::print(&misfiled, args.dry_run)?;
        }
        if !found_any {
            output::complain(format_args!(
                "found no transcripts in {}",
                super::agent_folders(settings)
            ));
        }
        output::say(output::safe(summary(&batch.items, args.dry_run)))?;
    }
    Ok(super::exit_code(succeeded))
}

fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("Exporting {wide_bar} {pos}/{len}");
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

impl Progress for Option<ProgressBar> {
    fn start(&self, total: usize) {
        self.iter().for_each(|bar| bar.set_length(total as u64));
    }

    fn advance(&self) {
        self.iter().for_each(|bar| bar.inc(1));
    }
}

fn print_problems(item: &Item, quiet: bool) {
    let path = item.transcript.display();
    match &item.result {
        Err(error) => output::complain(format_args!("{path}: {error:#}")),
        Ok(report) => {
            skip_of(item)
                .into_iter()
                .for_each(|skip| output::debug(format_args!("skipped {path}: {}", skip.reason())));
            for remark in output::remarks(report) {
                let message = format!("{path}: {remark}");
                if quiet { output::debug(message) } else { output::complain(message) }
            }
        }
    }
}

fn skip_of(item: &Item) -> Option<Skip> {
    item.result.as_ref().ok()?.outcome.skip()
}

fn outcome_of(item: &Item) -> String {
    item.result.as_ref().map_or_else(|_| "failed".to_owned(), |report| report.outcome.to_string())
}

fn counts(items: &[Item]) -> [(&'static str, usize); 5] {
    let mut counts = ["created", "updated", "unchanged", "skipped", "failed"].map(|name| (name, 0));
    let [created, updated, unchanged, skipped, failed] = &mut counts;
    for item in items {
        match item.result.as_ref().map(|report| report.outcome) {
            Ok(Outcome::Created) => created.1 += 1,
            Ok(Outcome::Updated) => updated.1 += 1,
            Ok(Outcome::Unchanged) => unchanged.1 += 1,
            Ok(Outcome::Skipped(_)) => skipped.1 += 1,
            Err(_) => failed.1 += 1,
        }
    }
    counts
}

fn summary(items: &[Item], dry_run: bool) -> String {
    let counts = counts(items).map(|(name, count)| format!("{count} {name}")).join(", ");
    let mut line = format!(
        "{}{}: {counts}.",
        if dry_run { "Dry run, " } else { "" },
        text::count(items.len(), "session")
    );
    let skipped = |skip| items.iter().filter(|item| skip_of(item) == Some(skip)).count();
    if let count @ 1.. = skipped(Skip::Empty) + skipped(Skip::Subagent) {
        line += &format!(" {count} had no conversation with you.");
    }
    if let count @ 1.. = skipped(Skip::Copy) {
        line += &format!(" {count} only repeated another agent's session.");
    }
    if let count @ 1.. = skipped(Skip::Excluded) + skipped(Skip::Headless) {
        line += &format!(" {count} left out by your config.");
    }
    if let count @ 1.. = skipped(Skip::Deleted) {
        line += &format!(
            " {} not brought back; `sessnote export ID` restores one.",
            text::count(count, "deleted note")
        );
    }
    if let count @ 1.. = skipped(Skip::Legacy) {
        line += &format!(
            " {} from the original script left alone; `sessnote backfill --force` takes them over.",
            text::count(count, "note")
        );
    }
    let mut backups = items.iter().flat_map(|item| &item.result).flat_map(|report| &report.backups);
    if let Some(folder) = backups.next().and_then(|backup| backup.parent()) {
        line += &format!(
            " {} saved in {}.",
            text::count(backups.count() + 1, "backup"),
            folder.display()
        );
    }
    line
}

fn to_json(items: &[Item], misfiled: &[Misfiled], dry_run: bool) -> Value {
    let detail = |item: &Item| {
        let report = item.result.as_ref().ok();
        let lossy = |path: &PathBuf| path.to_string_lossy().into_owned();
        let backups = report.iter().flat_map(|report| &report.backups);
        json!({
            "session_id": report.map(|report| report.session.as_str()),
            "transcript": lossy(&item.transcript),
            "outcome": outcome_of(item),
            "path": report.and_then(|report| report.note.as_ref()).map(lossy),
            "reason": skip_of(item),
            "error": item.result.as_ref().err().map(|error| format!("{error:#}")),
            "warnings": report.map(output::remarks).unwrap_or_default(),
            "backups": backups.map(lossy).collect::<Vec<_>>(),
        })
    };
    let rest = [
        ("dry_run", dry_run.into()),
        ("details", items.iter().map(detail).collect()),
        ("refiled", misfiled.iter().map(refile::to_json).collect()),
    ];
    counts(items).into_iter().map(|(name, count)| (name, Value::from(count))).chain(rest).collect()
}
