//! `sessnote archive`.

use std::cell::LazyCell;
use std::process::ExitCode;

use anyhow::{Result, bail};
use indicatif::DecimalBytes;
use rayon::prelude::*;

use super::output::{self, safe};
use crate::archive::{Archive, Kept, Size};
use crate::cli::{Archive as Args, ArchiveAction};
use crate::config::{Extras, Settings};
use crate::query::find;
use crate::session::Time;
use crate::text::count;
use crate::vault::{Catalog, Vault};
use crate::{files, source};

pub fn run(args: &Args, settings: &Settings) -> Result<ExitCode> {
    let archive = Archive::new(settings);
    let vault = Vault::new(settings);
    let notes = LazyCell::new(|| Catalog::new(&vault));
    let name = |kept: &Kept| match notes.get(kept.id.as_str()) {
        Some(note) => find::describe(&note),
        None => kept.id.to_string(),
    };
    match &args.action {
        None => describe(&archive, settings)?,
        Some(ArchiveAction::Remove { ids }) => {
            let sessions = ids.iter().map(|id| one_session(&archive, id, name));
            let mut sessions = sessions.collect::<Result<Vec<_>>>()?;
            sessions.sort_by(|a, b| a.id.cmp(&b.id));
            sessions.dedup_by(|a, b| a.id == b.id);
            remove(&archive, &sessions, name, args.dry_run)?;
        }
        Some(ArchiveAction::Prune { before }) => {
            let before = super::when::start("--before", before, settings.style.zone)?;
            let is_old = |kept: &Kept| last_active(kept).is_some_and(|time| time < before);
            let sessions: Vec<_> = archive.all().into_par_iter().filter(is_old).collect();
            remove(&archive, &sessions, name, args.dry_run)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(archive: &Archive<'_>, settings: &Settings) -> Result<()> {
    let sessions = archive.all();
    let Size { total, shared } = Size::of(&sessions);
    let (number, folder) = (count(sessions.len(), "session"), settings.archive_dir.display());
    output::say(safe(format_args!("{number}, {}, in {folder}", DecimalBytes(total))))?;
    if shared > 0 {
        let shared = DecimalBytes(shared);
        output::say(format_args!(
            "{shared} of it is linked to the agents' files and takes no space."
        ))?;
    }
    if settings.archive {
        return archive.check_place();
    }
    Ok(output::say("The archive is off. `sessnote install --archive` turns it on.")?)
}

fn one_session(archive: &Archive<'_>, start: &str, name: impl Fn(&Kept) -> String) -> Result<Kept> {
    let mut sessions = archive.matching(start);
    if sessions.len() > 1 {
        let candidates = sessions.iter().map(name).collect();
        bail!(find::Ambiguous { start: start.into(), candidates });
    }
    let Some(kept) = sessions.pop() else {
        bail!("the archive has no session {start:?}; `sessnote log` lists the ids");
    };
    Ok(kept)
}

/// By its records, because a file's time changes when it is copied or resumed.
fn last_active(kept: &Kept) -> Option<Time> {
    let loaded = source::load(&kept.found, Extras::default()).ok().flatten();
    let updated = loaded.and_then(|loaded| loaded.transcript.session.updated());
    updated.or_else(|| files::modified(&kept.found.path).map(Time::from))
}

fn remove(
    archive: &Archive<'_>,
    sessions: &[Kept],
    name: impl Fn(&Kept) -> String,
    dry_run: bool,
) -> Result<()> {
    let Size { total, shared } = Size::of(sessions);
    let verb = if dry_run { "Would remove" } else { "Removed" };
    for kept in sessions {
        if !dry_run {
            archive.remove(kept)?;
        }
        output::say(safe(name(kept)))?;
    }
    let (number, freed) = (count(sessions.len(), "session"), DecimalBytes(total - shared));
    Ok(output::say(format_args!(
        "{verb} {number} from the archive, freeing {freed}. Notes and the agents' own files stay."
    ))?)
}
