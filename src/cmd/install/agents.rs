//! Chooses the agents that `install` sets up.

use anyhow::Result;

use super::questions::confirm;
use crate::cli::AgentFlags;
use crate::config::Settings;
use crate::setup::agent::AgentSetup;
use crate::source::{self, Source};

/// Returns the default agent, those that flags name, those that were set up before, and those
/// that the user accepts when asked.
pub fn choose(
    flags: &AgentFlags,
    settings: &Settings,
    can_ask: bool,
) -> Result<Vec<&'static dyn Source>> {
    let mut chosen = Vec::new();
    for &source in source::OPTIONAL {
        if flags.names(source.agent()) || is_wanted(source, settings, can_ask)? {
            chosen.push(source);
        }
    }
    // Someone who has only another agent gets no folder for the default one.
    if chosen.is_empty() || settings.home_of(source::DEFAULT.agent()).is_dir() {
        chosen.insert(0, source::DEFAULT);
    }
    Ok(chosen)
}

fn is_wanted(source: &'static dyn Source, settings: &Settings, can_ask: bool) -> Result<bool> {
    // An agent whose settings cannot be read is skipped. That is an error only if a flag names it.
    let Ok(setup) = AgentSetup::read(source, settings) else { return Ok(false) };
    if setup.is_registered() || setup.has_plugin() {
        return Ok(true);
    }
    if !can_ask || !setup.home.is_dir() {
        return Ok(false);
    }
    confirm(&format!("Also keep notes of {} sessions as they happen?", source.agent().name))
}
