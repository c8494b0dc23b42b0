//! Runs `sessnote redact`, which masks secrets in notes that are already written, and
//! `sessnote forget`, which deletes all that sessnote holds of one session. Each shows what it will
//! do, and then asks, unless `--yes` or `--dry-run` is given.
//!
//! A rewrite is the planned redaction of one file. A session's holdings are the files that sessnote
//! keeps for it, among them its fingerprints, which are hashes of the lines of code that the
//! session wrote.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::install::questions;
use super::output::{self, safe};
use crate::cli::{Consent, Forget, Redact};
use crate::config::Settings;
use crate::export::purge::{self, Holdings, Rewrite};
use crate::export::{Export, Mode, Trigger};
use crate::text::count;
use crate::vault::Vault;

pub fn redact(args: &Redact, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let export = export_context(settings, &args.consent);
    let mut ids = Vec::new();
    for id_prefix in &args.ids {
        ids.push(purge::find_session(&export, id_prefix)?);
    }
    let plan = purge::plan_redaction(&export, &ids);
    print_failures(&plan.failures);
    let all_were_read = plan.failures.is_empty();
    if plan.rewrites.is_empty() {
        output::say("Found nothing to redact.")?;
        return Ok(super::exit_code(all_were_read));
    }
    show_rewrites(&plan.rewrites, &export, settings)?;
    let files = count(plan.rewrites.len(), "file");
    if !ask_consent(&args.consent, &format!("Redact {files}?"))? {
        return Ok(super::exit_code(all_were_read && args.consent.dry_run));
    }

    let (backups, failures) = purge::redact(&export, &plan.rewrites);
    print_failures(&failures);
    let all_were_written = failures.is_empty();
    if let Some(folder) = backups.first().and_then(|backup| backup.parent()) {
        output::say(safe(format_args!(
            "Redacted {}. The backups in {} still hold the secrets, so delete them once you have \
             looked at the result.",
            count(backups.len(), "file"),
            folder.display()
        )))?;
        output::say("Transcripts, the archive and your sync service's history are not redacted.")?;
    }
    Ok(super::exit_code(all_were_read && all_were_written))
}

/// Lists the files to redact, each with the kinds of secret in it. A file is listed under the name
/// that it will have afterwards, since its present name may hold a secret.
fn show_rewrites(rewrites: &[Rewrite], export: &Export<'_>, settings: &Settings) -> Result<()> {
    let vault = Vault::new(settings);
    for rewrite in rewrites {
        let kinds: Vec<&str> = rewrite.kinds.iter().copied().collect();
        let path = vault.relative(&rewrite.target);
        output::say(safe(format_args!("{path}: {}", kinds.join(", "))))?;
        if rewrite.breaks_a_link(export) {
            output::say("  This is its new name. Your links to the old one are yours to change.")?;
        } else if rewrite.is_move() {
            output::say("  This is its new name.")?;
        }
    }
    Ok(())
}

pub fn forget(args: &Forget, settings: &Settings) -> Result<ExitCode> {
    settings.require_vault()?;
    let export = export_context(settings, &args.consent);
    let holdings = Holdings::of(&export, purge::find_session(&export, &args.id)?);
    show_holdings(&holdings)?;
    if !ask_consent(&args.consent, "Remove all that, with no backup?")? {
        return Ok(super::exit_code(args.consent.dry_run));
    }

    let failures = holdings.remove(&export)?;
    print_failures(&failures);
    let is_complete = failures.is_empty();
    let id = &holdings.session;
    let outcome = if is_complete { "Forgot" } else { "Apart from that, forgot" };
    output::say(format_args!("{outcome} session {id}."))?;
    if !holdings.transcripts.is_empty() {
        output::say(format_args!("It gets no note again, unless you run `sessnote export {id}`."))?;
    }
    Ok(super::exit_code(is_complete))
}

fn show_holdings(holdings: &Holdings) -> Result<()> {
    output::say(format_args!("Of session {}, this removes:", holdings.session))?;
    show_paths("note", &holdings.notes)?;
    show_paths("fingerprints", &holdings.fingerprints)?;
    show_paths("image", &holdings.images)?;
    show_paths("archive", &holdings.archive_folders)?;
    show_paths("backup", &holdings.backups)?;
    output::say("  its entry in the project note, our links to it, and the caches")?;
    for transcript in &holdings.transcripts {
        let path = transcript.path.display();
        output::say(safe(format_args!("The agent's own transcript stays: {path}")))?;
    }
    Ok(())
}

fn show_paths(label: &str, paths: &[PathBuf]) -> Result<()> {
    for path in paths {
        output::say(format_args!("  {label:13}{}", safe(path.display())))?;
    }
    Ok(())
}

/// Returns the `Export` through which both commands reach the vault, the archive and sessnote's own
/// state. Creating it exports no session.
fn export_context<'a>(settings: &'a Settings, consent: &Consent) -> Export<'a> {
    Export::new(
        settings,
        Trigger::Named { force: false, one_by_one: Vec::new() },
        Mode::from_flag(consent.dry_run),
    )
}

/// Returns whether to go ahead: never in a dry run, always with `--yes`, and otherwise if the user
/// answers yes to `question`. Fails if it must ask and there is no terminal.
fn ask_consent(consent: &Consent, question: &str) -> Result<bool> {
    if consent.dry_run {
        output::say("Dry run: nothing was changed.")?;
        return Ok(false);
    }
    if consent.yes {
        return Ok(true);
    }
    if !io::stdin().is_terminal() {
        bail!("nothing was changed, since there is no terminal to ask in; add --yes");
    }
    let is_accepted = questions::ask_default_no(question)?;
    if !is_accepted {
        output::say("Nothing was changed.")?;
    }
    Ok(is_accepted)
}

fn print_failures(failures: &[anyhow::Error]) {
    for failure in failures {
        output::complain(format_args!("{failure:#}"));
    }
}
