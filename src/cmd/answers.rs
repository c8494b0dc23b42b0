//! Holds what the commands that read notes (`search`, `why`, `show`, `log` and `browse`) share:
//! their filters, and the lines that name a session in their output.
//!
//! A turn is one prompt with its response. A `Citation` holds a session's id, title and project,
//! and the path of its note.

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

/// Builds the filter that flags such as `--project` and `--since` ask for.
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

/// Returns the id of the agent session that runs this command, read from the environment. The list
/// is empty if no agent runs it, and may have several ids if one agent started another.
pub fn calling_session_ids() -> Vec<String> {
    let variables = source::agents().into_iter().filter_map(|agent| agent.session_variable);
    variables.filter_map(|variable| env::var(variable).ok()).collect()
}

/// Prints "no session note in VAULT" and then the `predicate`, such as "matches". It adds a hint
/// for the first of these that holds: the vault has no project folder, `--project` names an unknown
/// project, or `--here` narrowed the search.
pub fn say_nothing_found(predicate: &str, filter: &Filter, vault: &Vault) {
    let mut projects: Vec<_> =
        vault.project_folders().map(|folder| vault::file_name(&folder).into_owned()).collect();
    projects.sort();
    let mut message = format!("no session note in {} {predicate}", vault.root.display());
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

/// Returns one line with a session's short id, `details` such as its date, and its title. The title
/// links to the note in Obsidian, at `turn` if one is given.
pub fn heading(session: &Citation, details: &[&str], turn: Option<&Turn>) -> String {
    let mut parts = vec![styled(ID, &session.short_id)];
    parts.extend(details.iter().filter(|words| !words.is_empty()).map(safe));
    parts.push(output::linked(&session.url(turn), styled(BOLD, &session.title)));
    parts.join("  ")
}

/// Returns a line with the `sessnote show` command for the turn, or for the session's outline if
/// `turn` is `None`. A second line has the note's URL if the terminal has no hyperlinks.
pub fn how_to_read(session: &Citation, turn: Option<&Turn>) -> Vec<String> {
    let flag = turn.map_or("--outline".to_owned(), |turn| format!("--turn {}", turn.number));
    let mut lines = vec![styled(DIM, format_args!("sessnote show {} {flag}", session.short_id))];
    if !output::has_hyperlinks() {
        lines.push(styled(DIM, session.url(turn)));
    }
    lines
}
