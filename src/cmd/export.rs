//! Runs `sessnote export`, which turns the transcripts that the user names into notes. It writes
//! the notes to the vault, the user's Obsidian folder, or prints them with `--stdout`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result};

use super::output::{self, safe};
use super::targets::{Resolved, resolve};
use crate::cli;
use crate::config::{SettingOrigin, Settings};
use crate::export::{Export, Mode, Outcome, Report, Skip, Trigger, batch};
use crate::source::discover::{self, Found};

pub fn run(args: &cli::Export, settings: &Settings) -> Result<ExitCode> {
    let mut printer = ReportPrinter::default();
    let mut sessions = Vec::new();
    for argument in &args.paths {
        match resolve(argument, settings) {
            Ok(Resolved::One(found)) => {
                printer.named_one_by_one.push(found.path.clone());
                sessions.push(found);
            }
            Ok(Resolved::Many(found)) => sessions.extend(found),
            Err(error) => printer.print_failure(argument, &error),
        }
    }
    let sessions = discover::once_each(sessions);
    if args.stdout {
        print_notes(&sessions, settings, &mut printer)?;
    } else if !sessions.is_empty() {
        write_notes(sessions, args, settings, &mut printer)?;
    }
    Ok(super::exit_code(!printer.has_failed))
}

fn print_notes(sessions: &[Found], settings: &Settings, printer: &mut ReportPrinter) -> Result<()> {
    let trigger = Trigger::Named { force: false, one_by_one: printer.named_one_by_one.clone() };
    let export = Export::new(settings, trigger, Mode::DryRun);
    for found in sessions {
        match export.preview(found) {
            Ok((note, report)) => {
                io::stdout().write_all(note.unwrap_or_default().as_bytes())?;
                printer.print_report(&found.path, &report)?;
            }
            Err(error) => printer.print_failure(&found.path, &error),
        }
    }
    Ok(())
}

fn write_notes(
    sessions: Vec<Found>,
    args: &cli::Export,
    settings: &Settings,
    printer: &mut ReportPrinter,
) -> Result<()> {
    prepare_vault(settings, args.dry_run)?;
    let trigger =
        Trigger::Named { force: args.force, one_by_one: printer.named_one_by_one.clone() };
    let export = Export::new(settings, trigger, Mode::from_flag(args.dry_run));
    let batch = batch::export_all(&export, sessions);
    for warning in &batch.warnings {
        output::complain(format_args!("{warning:#}"));
    }
    for item in &batch.items {
        match &item.result {
            Ok(report) => printer.print_report(&item.transcript, report)?,
            Err(error) => printer.print_failure(&item.transcript, error),
        }
    }
    if args.dry_run {
        output::complain("dry run: nothing was changed");
    }
    Ok(())
}

/// Creates the vault's folder if `--vault` names it, except in a dry run. A vault from the config
/// file, the environment or the default must already exist.
fn prepare_vault(settings: &Settings, dry_run: bool) -> Result<()> {
    match settings.origin("vault") {
        SettingOrigin::Flag if dry_run => Ok(()),
        SettingOrigin::Flag => fs::create_dir_all(&settings.vault)
            .with_context(|| format!("cannot create the vault {}", settings.vault.display())),
        _ => settings.require_vault(),
    }
}

/// Prints the result of exporting each transcript, and remembers whether any failed.
#[derive(Default)]
struct ReportPrinter {
    /// The transcripts that the user named one by one, and not through a folder or a glob.
    named_one_by_one: Vec<PathBuf>,
    has_failed: bool,
}

impl ReportPrinter {
    fn print_failure(&mut self, path: &Path, error: &Error) {
        output::complain(format_args!("{}: {error:#}", path.display()));
        self.has_failed = true;
    }

    fn print_report(&self, transcript: &Path, report: &Report) -> io::Result<()> {
        if let Outcome::Skipped(reason) = report.outcome {
            self.print_skip(transcript, reason);
        } else if let Some(note) = &report.note {
            let current_folder = std::env::current_dir().unwrap_or_default();
            let note = note.strip_prefix(current_folder).unwrap_or(note);
            output::say(format_args!("{:9} {}", report.outcome, safe(note.display())))?;
        }
        for backup in &report.backups {
            output::say(format_args!("{:9} {}", "backup", safe(backup.display())))?;
        }
        for remark in output::remarks(report) {
            output::complain(format_args!("{}: {remark}", transcript.display()));
        }
        Ok(())
    }

    /// Says why a transcript was skipped. Empty transcripts, subagents' transcripts and copies of
    /// other sessions are common, so those go only to the debug output, unless the user named the
    /// transcript itself.
    fn print_skip(&self, transcript: &Path, reason: Skip) {
        let message = format!("skipped {}: {}", transcript.display(), reason.describe());
        let is_routine = matches!(reason, Skip::Empty | Skip::Subagent | Skip::Copy);
        if is_routine && !self.named_one_by_one.iter().any(|path| path == transcript) {
            output::debug(message);
        } else {
            output::complain(message);
        }
    }
}
