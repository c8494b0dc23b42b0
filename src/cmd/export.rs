//! `sessnote export`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::output::{self, safe};
use super::targets::{Resolved, resolve};
use crate::cli::Export;
use crate::config::{Origin, Settings};
use crate::export::{self, Outcome, Policy, Report, Skip};
use crate::source::discover::{self, Found};

pub fn run(args: &Export, settings: &Settings) -> Result<ExitCode> {
    let mut succeeded = true;
    let mut fail = |path: &Path, error: &anyhow::Error| {
        output::complain(format_args!("{}: {error:#}", path.display()));
        succeeded = false;
    };
    let (mut found, mut named) = (Vec::new(), Vec::new());
    for argument in &args.paths {
        match resolve(argument, settings) {
            Ok(Resolved::One(one)) => {
                named.push(one.path.clone());
                found.push(one);
            }
            Ok(Resolved::Many(many)) => found.extend(many),
            Err(error) => fail(argument, &error),
        }
    }
    let found = discover::once_each(found);
    let policy = Policy::EXPORT.with_flags(args.dry_run || args.stdout, args.force);
    if args.stdout {
        let export = export::Export::new(settings, policy);
        for found @ Found { path, .. } in &found {
            match export.preview(found) {
                Ok((note, report)) => {
                    io::stdout().write_all(note.unwrap_or_default().as_bytes())?;
                    print(path, &report, &named)?;
                }
                Err(error) => fail(path, &error),
            }
        }
    } else if !found.is_empty() {
        prepare_vault(settings, args.dry_run)?;
        let batch = export::Export::new(settings, policy).all(found);
        batch.warning.iter().for_each(|warning| output::complain(format_args!("{warning:#}")));
        for item in &batch.items {
            match &item.result {
                Ok(report) => print(&item.transcript, report, &named)?,
                Err(error) => fail(&item.transcript, error),
            }
        }
        if args.dry_run {
            output::complain("dry run: nothing was changed");
        }
    }
    Ok(super::exit_code(succeeded))
}

/// Only a vault that is named on this command line is created.
fn prepare_vault(settings: &Settings, dry_run: bool) -> Result<()> {
    match settings.origin("vault") {
        Origin::Flag if dry_run => Ok(()),
        Origin::Flag => fs::create_dir_all(&settings.vault)
            .with_context(|| format!("cannot create the vault {}", settings.vault.display())),
        _ => settings.require_vault(),
    }
}

fn print(transcript: &Path, report: &Report, named: &[PathBuf]) -> io::Result<()> {
    match (report.outcome, &report.note) {
        (Outcome::Skipped(skip), _) => print_skip(transcript, skip, named),
        (outcome, Some(note)) => {
            let here = std::env::current_dir().unwrap_or_default();
            output::say(format_args!(
                "{outcome:9} {}",
                safe(note.strip_prefix(here).unwrap_or(note).display())
            ))?;
        }
        (_, None) => {}
    }
    for backup in &report.backups {
        output::say(format_args!("{:9} {}", "backup", safe(backup.display())))?;
    }
    for remark in output::remarks(report) {
        output::complain(format_args!("{}: {remark}", transcript.display()));
    }
    Ok(())
}

fn print_skip(transcript: &Path, skip: Skip, named: &[PathBuf]) {
    let message = format!("skipped {}: {}", transcript.display(), skip.reason());
    let is_routine = matches!(skip, Skip::Empty | Skip::Subagent | Skip::Copy)
        && !named.iter().any(|path| path == transcript);
    if is_routine { output::debug(message) } else { output::complain(message) }
}
