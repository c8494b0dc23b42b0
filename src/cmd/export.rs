//! `sessnote export`.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::output::{self, safe};
use crate::cli::Export;
use crate::config::{Origin, Settings};
use crate::export::{Outcome, Report, Run, Skip};
use crate::session::Agent;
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
    let mut run = Run::new(settings);
    if args.stdout {
        for Found { path, .. } in &found {
            match run.render(path) {
                Ok((note, report)) => {
                    io::stdout().write_all(note.unwrap_or_default().as_bytes())?;
                    print(path, &report, &named)?;
                }
                Err(error) => fail(path, &error),
            }
        }
    } else if !found.is_empty() {
        run.policy.dry_run = args.dry_run;
        if args.force {
            run.force();
        }
        prepare_vault(settings, args.dry_run)?;
        let batch = run.export_all(found, &());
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
        (Outcome::Skipped(skip), _) => tell_of_skip(transcript, skip, named),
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

fn tell_of_skip(transcript: &Path, skip: Skip, named: &[PathBuf]) {
    let message = format!("skipped {}: {}", transcript.display(), skip.reason());
    let is_routine = matches!(skip, Skip::Empty | Skip::Subagent)
        && !named.iter().any(|path| path == transcript);
    if is_routine { output::debug(message) } else { output::complain(message) }
}

enum Resolved {
    One(Found),
    Many(Vec<Found>),
}

fn resolve(argument: &Path, settings: &Settings) -> Result<Resolved> {
    let path = settings.dirs.expand_home(argument);
    let text = path.to_string_lossy();
    let many = if path.is_dir() {
        discover::below(&path)
    } else if path.exists() {
        return Ok(Resolved::One(Found::at(path)));
    } else if text.contains(['*', '?', '[']) {
        let matches = glob::glob(&text).context("not a valid glob")?.flatten();
        matches
            .flat_map(
                |path| if path.is_dir() { discover::below(&path) } else { vec![Found::at(path)] },
            )
            .collect()
    } else if text.bytes().all(|b| b.is_ascii_hexdigit() || b == b'-') {
        return by_id(&text.to_ascii_lowercase(), settings).map(Resolved::One);
    } else {
        bail!("no such file or folder, and not the start of a session id");
    };
    if many.is_empty() {
        bail!("no transcripts (.jsonl files) there");
    }
    Ok(Resolved::Many(many))
}

fn by_id(start: &str, settings: &Settings) -> Result<Found> {
    let mut found = discover::all(&settings.claude_dir, &settings.codex_dir);
    // A Codex note's name shows the end of its id.
    found.retain(|found| {
        found
            .id
            .as_ref()
            .is_some_and(|id| id.as_str().starts_with(start) || id.short(Agent::Codex) == start)
    });
    if found.len() > 1 {
        let ids: Vec<_> =
            found.iter().take(5).filter_map(|found| Some(found.id.as_ref()?.as_str())).collect();
        bail!("{} sessions match, such as {}; give more of the id", found.len(), ids.join(", "));
    }
    found.pop().with_context(|| {
        format!("no such file, and no session in {} has that id", settings.claude_dir.display())
    })
}
