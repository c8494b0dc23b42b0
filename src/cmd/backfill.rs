//! Runs `sessnote backfill`, which exports every session that is new or has changed, and prints a
//! summary.
//!
//! To export a session is to write its note. The batch is the result of the run, and has an item
//! for each session. With `--refile`, a note that is misfiled, that is, in the wrong project's
//! folder, is first moved to the right one.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use super::{output, refile, when};
use crate::cli::Backfill;
use crate::config::Settings;
use crate::export::batch::{self, Batch, Item, Progress};
use crate::export::refile::Misfiled;
use crate::export::{self, BackfillFilter, Export, Mode, Skip, Trigger};
use crate::source::discover;
use crate::store::{Milestone, Store};
use crate::vault::Vault;
use crate::{project_note, text};

/// What can become of a session in a backfill, in the order in which the summary lists the counts.
const OUTCOMES: [&str; 5] = ["created", "updated", "unchanged", "skipped", "failed"];

pub fn run(args: &Backfill, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let trigger = Trigger::Backfill { force: args.force, filter: filter(args, settings)? };
    let export = Export::new(settings, trigger, Mode::from_flag(args.dry_run));
    let sessions = discover::all(settings);

    let misfiled =
        if args.refile { export::refile::refile(&export, &sessions) } else { Vec::new() };
    let bar = progress_bar(args.quiet);
    let mut batch = batch::backfill(&export, sessions, &bar);
    bar.finish_and_clear();

    let succeeded = batch.items.iter().all(|item| item.result.is_ok())
        && misfiled.iter().all(|note| note.result.is_ok());
    if succeeded && args.quiet && !args.dry_run {
        // A scheduler runs this with `--quiet`. The time is recorded so that `doctor` can tell
        // whether the scheduled backfill is running.
        Store::new(settings).reach(Milestone::QuietBackfill, SystemTime::now());
    }
    // The `.base` file defines Obsidian's table views of the notes. A scheduler always passes
    // `--quiet`, and its runs must not recreate the file if the user has deleted it.
    if !args.quiet && !args.dry_run {
        batch.warnings.extend(project_note::write_base(&Vault::new(settings)).err());
    }
    refile::print_failures(&misfiled);
    print_problems(&batch, args.quiet);

    let found_none = batch.items.is_empty();
    // Sessions outside `--since` or `--project` are left out of the counts.
    batch.items.retain(|item| skip_reason(item) != Some(Skip::Filtered));
    if args.json {
        output::json(&to_json(&batch.items, &misfiled, args.dry_run))?;
    } else if !args.quiet || !succeeded {
        if args.refile {
            refile::print(&misfiled, args.dry_run)?;
        }
        if found_none {
            let folders = super::describe_agent_folders(settings);
            output::complain(format_args!("found no transcripts in {folders}"));
        }
        output::say(output::safe(summary(&batch, args.dry_run)))?;
    }
    Ok(super::exit_code(succeeded))
}

fn filter(args: &Backfill, settings: &Settings) -> Result<BackfillFilter> {
    let since = match &args.since {
        Some(since) => Some(when::start("--since", since, settings.style.zone)?),
        None => None,
    };
    Ok(BackfillFilter { since, project: args.project.clone() })
}

fn progress_bar(quiet: bool) -> ProgressBar {
    if quiet || !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("Exporting {wide_bar} {pos}/{len}");
    ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

impl Progress for ProgressBar {
    fn start(&self, total: usize) {
        self.set_length(total as u64);
    }

    fn advance(&self) {
        self.inc(1);
    }
}

/// Prints failures and warnings to standard error. With `quiet`, a warning about a single session
/// is printed only as debug output.
fn print_problems(batch: &Batch, quiet: bool) {
    for item in &batch.items {
        let path = item.transcript.display();
        let report = match &item.result {
            Ok(report) => report,
            Err(error) => {
                output::complain(format_args!("{path}: {error:#}"));
                continue;
            }
        };
        if let Some(reason) = report.outcome.skip() {
            output::debug(format_args!("skipped {path}: {}", reason.describe()));
        }
        for remark in output::remarks(report) {
            let message = format!("{path}: {remark}");
            if quiet { output::debug(message) } else { output::complain(message) }
        }
    }
    for warning in &batch.warnings {
        output::complain(format_args!("{warning:#}"));
    }
}

/// Returns why the session was skipped, or `None` if it was exported or its export failed.
fn skip_reason(item: &Item) -> Option<Skip> {
    item.result.as_ref().ok()?.outcome.skip()
}

/// Returns one of [`OUTCOMES`].
fn outcome_name(item: &Item) -> &'static str {
    item.result.as_ref().map_or("failed", |report| report.outcome.name())
}

fn count_outcome(items: &[Item], outcome: &str) -> usize {
    items.iter().filter(|item| outcome_name(item) == outcome).count()
}

fn count_skipped(items: &[Item], reasons: &[Skip]) -> usize {
    items.iter().filter_map(skip_reason).filter(|reason| reasons.contains(reason)).count()
}

fn summary(batch: &Batch, dry_run: bool) -> String {
    let items = &batch.items;
    let prefix = if dry_run { "Dry run, " } else { "" };
    let total = text::count(items.len(), "session");
    let counts = OUTCOMES.map(|outcome| format!("{} {outcome}", count_outcome(items, outcome)));
    let mut sentences = vec![format!("{prefix}{total}: {}.", counts.join(", "))];

    if let count @ 1.. = count_skipped(items, &[Skip::Empty, Skip::Subagent]) {
        sentences.push(format!("{count} had no conversation with you."));
    }
    if let count @ 1.. = count_skipped(items, &[Skip::Copy]) {
        sentences.push(format!("{count} only repeated another agent's session."));
    }
    if let count @ 1.. = count_skipped(items, &[Skip::Excluded, Skip::Headless]) {
        sentences.push(format!("{count} left out by your config."));
    }
    if let count @ 1.. = count_skipped(items, &[Skip::Deleted]) {
        let notes = text::count(count, "deleted note");
        sentences.push(format!("{notes} not brought back; `sessnote export ID` restores one."));
    }
    if let count @ 1.. = count_skipped(items, &[Skip::Forgotten]) {
        sentences.push(format!("{count} forgotten at your request."));
    }
    // The "original script" is the Python script that sessnote replaces.
    if let count @ 1.. = count_skipped(items, &[Skip::Legacy]) {
        let notes = text::count(count, "note");
        sentences.push(format!(
            "{notes} from the original script left alone; \
             `sessnote backfill --force` takes them over."
        ));
    }
    if !batch.redaction_backups.is_empty() {
        let notes = text::count(batch.redaction_backups.len(), "note");
        sentences.push(format!("New rules found secrets in {notes}."));
    }
    let mut backups: Vec<_> = batch.reports().flat_map(|report| &report.backups).collect();
    backups.extend(&batch.redaction_backups);
    if let Some(folder) = backups.first().and_then(|backup| backup.parent()) {
        let backups = text::count(backups.len(), "backup");
        sentences.push(format!("{backups} saved in {}.", folder.display()));
    }
    sentences.join(" ")
}

fn to_json(items: &[Item], misfiled: &[Misfiled], dry_run: bool) -> Value {
    let mut object = Map::new();
    for outcome in OUTCOMES {
        object.insert(outcome.into(), count_outcome(items, outcome).into());
    }
    object.insert("dry_run".into(), dry_run.into());
    object.insert("details".into(), items.iter().map(item_to_json).collect());
    object.insert("refiled".into(), misfiled.iter().map(refile::to_json).collect());
    Value::Object(object)
}

fn item_to_json(item: &Item) -> Value {
    let report = item.result.as_ref().ok();
    let backups = report.map_or(&[][..], |report| &report.backups);
    json!({
        "session_id": report.map(|report| report.session.as_str()),
        "transcript": item.transcript.to_string_lossy(),
        "outcome": outcome_name(item),
        "path": report.and_then(|report| report.note.as_deref()).map(Path::to_string_lossy),
        "reason": skip_reason(item),
        "error": item.result.as_ref().err().map(|error| format!("{error:#}")),
        "warnings": report.map(output::remarks).unwrap_or_default(),
        "backups": backups.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
    })
}
