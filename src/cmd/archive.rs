//! Runs `sessnote archive`, which shows the archive's size or deletes from it.
//!
//! The archive is sessnote's store of transcripts, which keeps them after the agents delete their
//! own. The catalog is the index of the session notes, and is used here to describe a session.

use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::DecimalBytes;
use rayon::prelude::*;

use super::output::{self, safe};
use crate::archive::{Archive, ArchivedSession, DiskUsage};
use crate::cli::{ArchiveAction, ArchiveArgs};
use crate::config::{Extras, Settings};
use crate::query::find;
use crate::session::Time;
use crate::text::count;
use crate::vault::{Catalog, Vault};
use crate::{files, source};

pub fn run(args: &ArchiveArgs, settings: &Settings) -> Result<ExitCode> {
    let archive = Archive::new(settings);
    let catalog = Catalog::new(&Vault::new(settings));
    match &args.action {
        None => show_size(&archive, settings)?,
        Some(ArchiveAction::Remove { ids }) => {
            let mut sessions = Vec::new();
            for id in ids {
                sessions.push(find_one_session(&archive, id, &catalog)?);
            }
            sessions.sort_by(|a, b| a.id.cmp(&b.id));
            sessions.dedup_by(|a, b| a.id == b.id);
            remove(&archive, &sessions, &catalog, args.dry_run)?;
        }
        Some(ArchiveAction::Prune { before }) => {
            let before = super::when::start("--before", before, settings.style.zone)?;
            let all = archive.all().into_par_iter();
            let old: Vec<_> = all.filter(|session| ended_before(session, before)).collect();
            remove(&archive, &old, &catalog, args.dry_run)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show_size(archive: &Archive<'_>, settings: &Settings) -> Result<()> {
    let sessions = archive.all();
    let DiskUsage { total, shared } = DiskUsage::of(&sessions);
    output::say(safe(format_args!(
        "{}, {}, in {}",
        count(sessions.len(), "session"),
        DecimalBytes(total),
        settings.archive_dir.display()
    )))?;
    // `shared` counts the bytes in files that are hard links to the agents' own transcripts.
    if shared > 0 {
        let shared = DecimalBytes(shared);
        output::say(format_args!(
            "{shared} of it is linked to the agents' files and takes no space."
        ))?;
    }
    if settings.archive {
        // This fails if the archive's root is in a forbidden place, such as inside the vault.
        return archive.check_place();
    }
    output::say("The archive is off. `sessnote install --archive` turns it on.")?;
    Ok(())
}

/// Returns the archived session whose id, or its short form, begins with `id_prefix`. Fails unless
/// exactly one matches.
fn find_one_session(
    archive: &Archive<'_>,
    id_prefix: &str,
    catalog: &Catalog,
) -> Result<ArchivedSession> {
    let mut sessions = archive.matching(id_prefix);
    if sessions.len() > 1 {
        let candidates = sessions.iter().map(|session| describe(session, catalog)).collect();
        bail!(find::Ambiguous { start: id_prefix.into(), candidates });
    }
    let Some(session) = sessions.pop() else {
        bail!("the archive has no session {id_prefix:?}; `sessnote log` lists the ids");
    };
    Ok(session)
}

/// Describes a session in one line from its note, or gives only its id if it has no note.
fn describe(session: &ArchivedSession, catalog: &Catalog) -> String {
    match catalog.get(session.id.as_str()) {
        Some(note) => find::describe(&note),
        None => session.id.to_string(),
    }
}

fn ended_before(session: &ArchivedSession, cutoff: Time) -> bool {
    // The time of the transcript's last record is preferred. The file's modification time is only a
    // fallback, because it changes when the file is copied or the session is resumed.
    if let Ok(Some(loaded)) = source::load(&session.found, Extras::default())
        && let Some(updated) = loaded.transcript.session.updated()
    {
        return updated < cutoff;
    }
    files::modified(&session.found.path).is_some_and(|modified| Time::from(modified) < cutoff)
}

/// Deletes the sessions from the archive, unless this is a dry run, and prints each one and a
/// total.
fn remove(
    archive: &Archive<'_>,
    sessions: &[ArchivedSession],
    catalog: &Catalog,
    dry_run: bool,
) -> Result<()> {
    let DiskUsage { total, shared } = DiskUsage::of(sessions);
    for session in sessions {
        if !dry_run {
            archive.forget(&session.id)?;
        }
        output::say(safe(describe(session, catalog)))?;
    }
    output::say(format_args!(
        "{} {} from the archive, freeing {}. Notes and the agents' own files stay.",
        if dry_run { "Would remove" } else { "Removed" },
        count(sessions.len(), "session"),
        DecimalBytes(total - shared)
    ))?;
    Ok(())
}
