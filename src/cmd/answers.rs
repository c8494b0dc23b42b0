//! What `search`, `why`, `show` and `log` share: their filters, and how they cite a session.

use anyhow::Result;

use super::output::{self, BOLD, DIM, ID, safe, styled};
use super::when;
use crate::cli::Filters;
use crate::config::Settings;
use crate::note::name;
use crate::query::{Citation, FileFilter, Filter, Turn};
use crate::text;
use crate::vault::{self, Vault};

pub fn filter(flags: Filters, settings: &Settings) -> Result<Filter> {
    let Filters { project, branch, since, until, file } = flags;
    let zone = settings.style.zone;
    let since = since.map(|since| when::start("--since", &since, zone)).transpose()?;
    let until = until.map(|until| when::end("--until", &until, zone)).transpose()?;
    let [since, until] = [since, until].map(|time| time.map(|time| zone.local(time).naive_local()));
    let file = file.map(|file| FileFilter::new(&file, settings));
    Ok(Filter { project, branch, file, since, until })
}

/// Says that nothing was found, and which projects there are if the one asked for is none of them.
pub fn say_nothing_found(what: &str, filter: &Filter, vault: &Vault) {
    let mut projects: Vec<_> =
        vault.project_folders().map(|folder| vault::file_name(&folder).into_owned()).collect();
    projects.sort();
    let is_unknown = |wanted: &&String| projects.iter().all(|p| !name::is_same_project(p, wanted));
    let hint = match filter.project.as_ref().filter(is_unknown) {
        _ if projects.is_empty() => "; `sessnote backfill` exports your sessions".to_owned(),
        Some(_) => format!("; --project takes {}", text::any_of(&projects)),
        None => String::new(),
    };
    output::complain(format_args!("no session note in {} {what}{hint}", vault.root.display()));
}

/// A session's short id, some words about it, and its title as a link.
pub fn heading(session: &Citation, about: &[&str], turn: Option<&Turn>) -> String {
    let title = output::linked(&session.url(turn), styled(BOLD, &session.title));
    let about = about.iter().filter(|words| !words.is_empty()).map(safe);
    let parts: Vec<_> =
        [styled(ID, &session.short_id)].into_iter().chain(about).chain([title]).collect();
    parts.join("  ")
}

/// The command that shows a turn, and a link to it where the title could not be one.
pub fn read_on(session: &Citation, turn: Option<&Turn>) -> Vec<String> {
    let flag = turn.map_or("--outline".to_owned(), |turn| format!("--turn {}", turn.number));
    let command = format!("sessnote show {} {flag}", session.short_id);
    let url = (!output::has_hyperlinks()).then(|| session.url(turn));
    [command].into_iter().chain(url).map(|line| styled(DIM, line)).collect()
}
