//! `sessnote resume`.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};

use super::output;
use crate::archive::Archive;
use crate::cli::Resume;
use crate::config::{Extras, Settings};
use crate::note::{Key, SessionNote};
use crate::path::shell;
use crate::project;
use crate::query::find;
use crate::session::{Agent, Session, SessionId};
use crate::setup::programs;
use crate::source::{self, Found, Loaded, discover};
use crate::vault::Vault;

/// A program to start. No shell is involved unless the user runs its printed form.
struct Launch {
    folder: Option<PathBuf>,
    /// Tells the agent where its folder is, if that is not the usual one.
    variable: Option<(&'static str, PathBuf)>,
    words: Vec<String>,
}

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
    let found = resumable(&start, &notes, settings)?;
    let unreadable = || format!("cannot resume {}", found.path.display());
    let loaded = source::load(&found, Extras::default()).with_context(unreadable)?;
    let Loaded { source, transcript, .. } =
        loaded.context("it is empty").with_context(unreadable)?;

    let (agent, session) = (source.agent(), transcript.session);
    // The agent finds a session by its file's name, whatever the records in it say.
    let id = found.id.as_ref().unwrap_or(&session.id);
    let launch = Launch {
        folder: folder_for(&session, notes.first(), settings),
        variable: home_variable(agent, settings),
        words: [agent.resume_command(id), args.arguments.clone()].concat(),
    };
    if args.print {
        launch.print()?;
        return Ok(ExitCode::SUCCESS);
    }
    launch.run(agent)
}

/// The transcript of the one session that `start` means, in a place where its agent finds it.
fn resumable(start: &str, notes: &[SessionNote], settings: &Settings) -> Result<Found> {
    let archive = Archive::new(settings);
    let (mut present, mut kept) = (discover::matching(start, settings), archive.matching(start));
    let ids = present.iter().filter_map(|found| found.id.as_ref());
    let id = one_session(start, notes, ids.chain(kept.iter().map(|kept| &kept.id)))?;
    if let Some(found) = present.pop() {
        return Ok(found);
    }
    let Some(kept) = kept.pop() else {
        let advice = if settings.archive {
            "The archive does not have it either"
        } else {
            "`sessnote install --archive` keeps transcripts from now on"
        };
        bail!(
            "this session's transcript has expired or is on another machine; \
             `sessnote show {id}` prints its note. {advice}"
        );
    };
    let path = archive.restore(&kept)?;
    output::complain(format_args!("restored {} from the archive", path.display()));
    if settings.archive {
        // Spares the next hook the decompressing. If it fails, that hook tries again and says so.
        let _ = archive.keep(kept.source, &id, &path);
    }
    Ok(Found { path, ..kept.found })
}

/// Fails unless the notes and the transcripts that fit `start` are all of one session.
fn one_session<'a>(
    start: &str,
    notes: &[SessionNote],
    transcripts: impl Iterator<Item = &'a SessionId>,
) -> Result<SessionId> {
    let mut ids: Vec<_> =
        notes.iter().map(|n| SessionId::new(n.property(Key::SessionId))).collect();
    let mut candidates: Vec<_> = notes.iter().map(find::describe).collect();
    for id in transcripts {
        if !ids.contains(id) {
            ids.push(id.clone());
            candidates.push(id.to_string());
        }
    }
    if candidates.len() > 1 {
        bail!(find::Ambiguous { start: start.into(), candidates });
    }
    ids.pop().with_context(|| {
        format!(
            "no note, transcript or archive has a session {start:?}, so there is nothing to resume \
             or `show`; `sessnote log` lists the ids"
        )
    })
}

/// The session's folder, or the main repository if that has gone.
fn folder_for(
    session: &Session,
    note: Option<&SessionNote>,
    settings: &Settings,
) -> Option<PathBuf> {
    let project = project::of_session(session, settings);
    let noted = |key| note.and_then(|note| note.front.text(key));
    let places = [
        Some(&*project.cwd),
        noted(Key::Cwd),
        project.checkout.as_deref(),
        noted(Key::Repository),
        project.repository.as_deref(),
    ];
    let folder =
        places.into_iter().flatten().map(Path::new).find(|p| p.is_absolute() && p.is_dir());
    if folder != Some(Path::new(&project.cwd)) && !project.cwd.is_empty() {
        let instead = folder.map_or("the current folder".into(), Path::to_string_lossy);
        output::complain(format_args!(
            "{} is gone, so the session goes on in {instead}",
            project.cwd
        ));
    }
    folder.map(Path::to_owned)
}

fn home_variable(agent: &Agent, settings: &Settings) -> Option<(&'static str, PathBuf)> {
    let home = settings.home_of(agent);
    let is_usual = home == settings.dirs.home.join(agent.home.default);
    (!is_usual).then(|| (agent.home.variable, home.to_owned()))
}

impl Launch {
    fn print(&self) -> io::Result<()> {
        let quote = |word: &str| shell_escape::unix::escape(word.into()).into_owned();
        let mut words: Vec<_> = self.words.iter().map(|word| quote(word)).collect();
        match &self.variable {
            // Its shells have no common way to set one.
            Some((name, path)) if cfg!(windows) => {
                output::complain(format_args!("{name} must be set to {}", path.display()));
            }
            Some((name, path)) => {
                words.insert(0, format!("{name}={}", quote(&path.to_string_lossy())))
            }
            None => {}
        }
        let command = words.join(" ");
        output::say(output::safe(match &self.folder {
            Some(folder) => shell::in_folder(&folder.to_string_lossy(), &command),
            None => command,
        }))
    }

    fn run(&self, agent: &Agent) -> Result<ExitCode> {
        let name = &self.words[0];
        let program = programs::find(name).with_context(|| {
            format!("found no `{name}` on your PATH; install {}, or use --print", agent.name)
        })?;
        let mut command = Command::new(std::path::absolute(&program)?);
        command.args(&self.words[1..]).envs(self.variable.clone());
        if let Some(folder) = &self.folder {
            command.current_dir(folder).env("PWD", folder);
        }
        hand_over(&mut command).with_context(|| format!("cannot start {}", program.display()))
    }
}

/// Becomes the agent, so that signals and the exit code are its own.
#[cfg(unix)]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn hand_over(command: &mut Command) -> io::Result<ExitCode> {
    let code = command.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
