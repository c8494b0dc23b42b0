//! Runs `sessnote browse`, a full-screen terminal browser for the notes. If the user picks a
//! session to resume, this module then resumes it.

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anstream::ColorChoice;
use anyhow::{Result, bail};

use super::{answers, resume};
use crate::browse::{self, Ending, Start};
use crate::cli;
use crate::config::Settings;

pub fn run(args: cli::Browse, settings: &Settings) -> Result<ExitCode> {
    let is_dumb_terminal = env::var_os("TERM").is_some_and(|name| name == "dumb");
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() || is_dumb_terminal {
        bail!("browse needs a terminal; use `sessnote search` here");
    }
    settings.require_vault()?;
    let only_here = args.filters.here;
    let start = Start {
        query: query_line(&args.words),
        // `--here` is passed as `only_here` and not in the filter, because the user can switch it
        // on and off with a key while browsing.
        filter: answers::filter(cli::Filters { here: false, ..args.filters }, settings)?,
        repository: answers::current_repository(settings)?,
        only_here,
        has_colour: anstream::stdout().current_choice() != ColorChoice::Never,
    };
    match browse::run(start, settings)? {
        Ending::Quit => Ok(ExitCode::SUCCESS),
        Ending::Killed => Ok(ExitCode::FAILURE),
        Ending::Resume(id) => resume::run(
            &cli::Resume { id: Some(id), print: false, arguments: Vec::new() },
            settings,
        ),
    }
}

/// Joins the arguments into the text of the browser's search box. An argument with a space is a
/// phrase whose quotes the shell removed, so it is quoted again, unless it holds a quote already.
fn query_line(arguments: &[String]) -> String {
    let mut words = Vec::new();
    for argument in arguments {
        let is_phrase = argument.contains(' ') && !argument.contains('"');
        words.push(if is_phrase { format!("\"{argument}\"") } else { argument.clone() });
    }
    words.join(" ")
}
