//! Runs `sessnote resume`: it finds a session's transcript, and starts its agent on it.

mod launch;
mod transcript;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};

use self::launch::{Launch, ProfileVariable};
use self::transcript::Resumable;
use super::output;
use crate::cli::Resume;
use crate::config::{Extras, Settings};
use crate::note::{Key, SessionNote};
use crate::project;
use crate::query::find;
use crate::session::Project;
use crate::source;
use crate::vault::Vault;

pub fn run(args: &Resume, settings: &Settings) -> Result<ExitCode> {
    let vault = Vault::new(settings);
    let start = match &args.id {
        Some(start) => start.trim().to_owned(),
        None => {
            let here = std::env::current_dir().context("cannot tell the current folder")?;
            find::latest_here(&vault, &here, settings)?
        }
    };
    let notes = find::notes_by_id(&vault, &start);
    let resumable = transcript::find_or_restore(&start, &notes, settings)?;
    let mut launch = plan_launch(&resumable, notes.first(), settings)?;
    launch.words.extend(args.arguments.iter().cloned());
    if args.print {
        launch.print()?;
        return Ok(ExitCode::SUCCESS);
    }
    launch.run(resumable.source.agent())
}

fn plan_launch(
    resumable: &Resumable,
    note: Option<&SessionNote>,
    settings: &Settings,
) -> Result<Launch> {
    let Resumable { source, id, found, profile, has_copies } = resumable;
    let unreadable = format!("cannot resume {}", found.path.display());
    let loaded = source::load(found, Extras::default()).context(unreadable.clone())?;
    let session = loaded.context("it is empty").context(unreadable)?.transcript.session;
    let project = project::of_session(&session, settings);

    let resuming = source.resuming();
    let mut own_folder = Some(PathBuf::from(&project.cwd));
    if *has_copies {
        own_folder = (resuming.folder_of_copy)(&found.path);
    }
    let own_folder = own_folder.filter(|folder| is_usable(folder));
    // A transcript with copies is resumed by path if its own folder cannot be used. From another
    // folder, the id would lead the agent to the wrong copy or to none.
    let needs_path = resuming.prefers_path || (*has_copies && own_folder.is_none());
    let words = match resuming.by_path {
        Some(words) if needs_path => {
            let path = found.path.to_string_lossy();
            words.iter().map(|word| word.replace("{path}", &path)).collect()
        }
        _ => source.agent().resume_command(id),
    };
    Ok(Launch {
        folder: own_folder.or_else(|| nearest_folder(&project, note)),
        variable: ProfileVariable::for_profile(source.agent(), profile, settings),
        words,
    })
}

/// Returns the first that still exists of the session's starting folder, its checkout and its
/// repository. It tells the user if the starting folder is gone.
fn nearest_folder(project: &Project, note: Option<&SessionNote>) -> Option<PathBuf> {
    let candidates = [
        Some(project.cwd.as_str()),
        note.and_then(|note| note.front.text(Key::Cwd)),
        project.checkout.as_deref(),
        note.and_then(|note| note.front.text(Key::Repository)),
        project.repository.as_deref(),
    ];
    let folder = candidates.into_iter().flatten().find(|folder| is_usable(Path::new(folder)));
    if folder != Some(&project.cwd) && !project.cwd.is_empty() {
        output::complain(format_args!(
            "{} is gone, so the session goes on in {}",
            project.cwd,
            folder.unwrap_or("the current folder")
        ));
    }
    folder.map(PathBuf::from)
}

fn is_usable(folder: &Path) -> bool {
    folder.is_absolute() && folder.is_dir()
}
