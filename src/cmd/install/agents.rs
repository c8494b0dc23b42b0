//! Chooses the coding agents that `install` sets up. A `Source` stands for one supported agent. The
//! default agent is Claude Code, and the others are optional.

use anyhow::Result;

use super::questions::ask_default_yes;
use crate::cli::AgentFlags;
use crate::config::Settings;
use crate::setup::agent::AgentSetup;
use crate::source::{self, Source};

/// Returns the optional agents that a flag names, that were set up before, or that the user accepts
/// when asked. The default agent is added at the front if its folder exists, and also if the list
/// would otherwise be empty.
///
/// `can_ask` says whether questions may be put to the user.
pub fn choose(
    flags: &AgentFlags,
    settings: &Settings,
    can_ask: bool,
) -> Result<Vec<&'static dyn Source>> {
    let mut chosen = Vec::new();
    for &source in source::OPTIONAL {
        if flags.names(source.agent()) || is_set_up_or_accepted(source, settings, can_ask)? {
            chosen.push(source);
        }
    }
    // Setting up the default agent creates its folder, which a user of only other agents does not
    // want.
    if chosen.is_empty() || settings.home_of(source::DEFAULT.agent()).is_dir() {
        chosen.insert(0, source::DEFAULT);
    }
    Ok(chosen)
}

/// Returns true if the agent already has sessnote's hook or plugin. Otherwise, if `can_ask` is true
/// and the agent's folder exists, it asks whether to set the agent up and returns the answer.
fn is_set_up_or_accepted(
    source: &'static dyn Source,
    settings: &Settings,
    can_ask: bool,
) -> Result<bool> {
    // An agent whose settings cannot be read is skipped. If a flag names such an agent, this
    // function is not called, and planning the installation reports the error.
    let Ok(setup) = AgentSetup::read(source, settings) else { return Ok(false) };
    if setup.is_registered() || setup.has_plugin() {
        return Ok(true);
    }
    if !can_ask || !setup.home.is_dir() {
        return Ok(false);
    }
    ask_default_yes(&format!("Also keep notes of {} sessions as they happen?", source.agent().name))
}
