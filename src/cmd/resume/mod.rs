//! Runs `sessnote resume`, which finds a session's transcript and starts the agent that wrote it,
//! so that the user can continue the session.
//!
//! A profile is a folder in which an agent keeps its settings and transcripts, such as `~/.claude`.
//! A profile may hold several copies of one session's transcript, each for another working
//! directory.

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
    let id_prefix = match &args.id {
        Some(id_prefix) => id_prefix.trim().to_owned(),
        None => {
            let here = std::env::current_dir().context("cannot tell the current folder")?;
            find::latest_here(&vault, &here, settings)?
        }
    };
    let notes = find::notes_by_id(&vault, &id_prefix);
    let resumable = transcript::find_or_restore(&id_prefix, &notes, settings)?;
    let mut launch = plan_launch(&resumable, notes.first(), settings)?;
    launch.words.extend(args.arguments.iter().cloned());
    if args.print {
        launch.print()?;
        return Ok(ExitCode::SUCCESS);
    }
    launch.run(resumable.source.agent())
}

/// Works out the command line, the working directory and the environment that resume the session.
fn plan_launch(
    resumable: &Resumable,
    note: Option<&SessionNote>,
    settings: &Settings,
) -> Result<Launch> {
    let Resumable { source, id, found, profile, has_copies } = resumable;
    let error_context = format!("cannot resume {}", found.path.display());
    let loaded = source::load(found, Extras::default()).context(error_context.clone())?;
    let session = loaded.context("it is empty").context(error_context)?.transcript.session;
    let project = project::of_session(&session, settings);

    let resuming = source.resuming();
    let mut working_folder = Some(PathBuf::from(&project.cwd));
    if *has_copies {
        working_folder = (resuming.folder_of_copy)(&found.path);
    }
    let working_folder = working_folder.filter(|folder| is_existing_absolute_folder(folder));
    // An agent that can resume by path is given the path instead of the id in two cases. Either it
    // prefers a path, or there are copies and the working directory that selects this copy is
    // unknown or gone. From any other directory, the id would lead the agent to the wrong copy or
    // to none.
    let needs_path = resuming.prefers_path || (*has_copies && working_folder.is_none());
    let words = match resuming.by_path {
        Some(words) if needs_path => {
            let path = found.path.to_string_lossy();
            words.iter().map(|word| word.replace("{path}", &path)).collect()
        }
        _ => source.agent().resume_command(id),
    };
    Ok(Launch {
        folder: working_folder.or_else(|| fallback_folder(&project, note)),
        variable: ProfileVariable::for_profile(source.agent(), profile, settings),
        words,
    })
}

/// Returns the first of these folders that still exists: the one that the session started in, the
/// root of its checkout, and the root of its main repository. The note's `Cwd` and `Repository` are
/// tried along with `project`'s. If `project.cwd` is known and the result differs from it, the user
/// is told.
fn fallback_folder(project: &Project, note: Option<&SessionNote>) -> Option<PathBuf> {
    let candidates = [
        Some(project.cwd.as_str()),
        note.and_then(|note| note.front.text(Key::Cwd)),
        project.checkout.as_deref(),
        note.and_then(|note| note.front.text(Key::Repository)),
        project.repository.as_deref(),
    ];
    let folder = candidates
        .into_iter()
        .flatten()
        .find(|folder| is_existing_absolute_folder(Path::new(folder)));
    if folder != Some(&project.cwd) && !project.cwd.is_empty() {
        output::complain(format_args!(
            "{} is gone, so the session goes on in {}",
            project.cwd,
            folder.unwrap_or("the current folder")
        ));
    }
    folder.map(PathBuf::from)
}

fn is_existing_absolute_folder(folder: &Path) -> bool {
    folder.is_absolute() && folder.is_dir()
}
