//! Holds what `search`, `why`, `show` and `log` share: their filters, and how they cite a session.

use std::env;

use anyhow::{Context, Result};

use super::output::{self, BOLD, DIM, ID, safe, styled};
use super::when;
use crate::cli::Filters;
use crate::config::Settings;
use crate::note::name;
use crate::project::Repository;
use crate::query::{Citation, FileFilter, Filter, Turn};
use crate::vault::{self, Vault};
use crate::{source, text};

pub fn filter(flags: Filters, settings: &Settings) -> Result<Filter> {
    let zone = settings.style.zone;
    let mut filter = Filter { project: flags.project, branch: flags.branch, ..Filter::default() };
    if let Some(since) = flags.since {
        filter.since = Some(zone.local(when::start("--since", &since, zone)?).naive_local());
    }
    if let Some(until) = flags.until {
        filter.until = Some(zone.local(when::end("--until", &until, zone)?).naive_local());
    }
    if let Some(file) = flags.file {
        filter.file = Some(FileFilter::new(&file, settings));
    }
    if flags.here {
        filter.repository = Some(current_repository(settings)?);
    }
    Ok(filter)
}

/// Returns the repository that holds the working directory.
pub fn current_repository(settings: &Settings) -> Result<Repository> {
    let folder = env::current_dir().context("cannot tell the current folder")?;
    Ok(Repository::at(&folder, settings))
}

/// Returns the ids of the sessions whose agent runs this command. One agent may have started
/// another.
pub fn calling_sessions() -> Vec<String> {
    let variables = source::agents().into_iter().filter_map(|agent| agent.session_variable);
    variables.filter_map(|variable| env::var(variable).ok()).collect()
}

/// Says that nothing was found, with a hint if the cause is plain.
pub fn say_nothing_found(what: &str, filter: &Filter, vault: &Vault) {
    let mut projects: Vec<_> =
        vault.project_folders().map(|folder| vault::file_name(&folder).into_owned()).collect();
    projects.sort();
    let mut message = format!("no session note in {} {what}", vault.root.display());
    if projects.is_empty() {
        message.push_str("; `sessnote backfill` exports your sessions");
    } else if let Some(wanted) = &filter.project
        && !projects.iter().any(|project| name::is_same_project(project, wanted))
    {
        message.push_str(&format!("; --project takes {}", text::any_of(&projects)));
    } else if let Some(repository) = &filter.repository {
        message.push_str(&format!("; --here keeps to {}", repository.root.display()));
    }
    output::complain(message);
}

/// Returns a session's short id, some words about it, and its title as a link.
pub fn heading(session: &Citation, about: &[&str], turn: Option<&Turn>) -> String {
    let mut parts = vec![styled(ID, &session.short_id)];
    parts.extend(about.iter().filter(|words| !words.is_empty()).map(safe));
    parts.push(output::linked(&session.url(turn), styled(BOLD, &session.title)));
    parts.join("  ")
}

/// Returns the command that shows a turn. The turn's URL follows if the terminal has no hyperlinks.
pub fn read_on(session: &Citation, turn: Option<&Turn>) -> Vec<String> {
    let flag = turn.map_or("--outline".to_owned(), |turn| format!("--turn {}", turn.number));
    let mut lines = vec![styled(DIM, format_args!("sessnote show {} {flag}", session.short_id))];
    if !output::has_hyperlinks() {
        lines.push(styled(DIM, session.url(turn)));
    }
    lines
}
