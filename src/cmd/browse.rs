//! Runs `sessnote browse`, and resumes the session that the user picks there, if any.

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
    let is_dumb = env::var_os("TERM").is_some_and(|name| name == "dumb");
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() || is_dumb {
        bail!("browse needs a terminal; use `sessnote search` here");
    }
    settings.require_vault()?;
    let only_here = args.filters.here;
    let start = Start {
        query: query_line(&args.words),
        // `--here` is left out of the filter, because a key in the browser switches it on and off.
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

/// Returns the arguments as they would be typed in the browser, where a phrase needs its quotes
/// back.
fn query_line(arguments: &[String]) -> String {
    let mut words = Vec::new();
    for argument in arguments {
        let is_phrase = argument.contains(' ') && !argument.contains('"');
        words.push(if is_phrase { format!("\"{argument}\"") } else { argument.clone() });
    }
    words.join(" ")
}
