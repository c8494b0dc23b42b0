//! Which agents `install` sets up.

use anyhow::Result;

use super::questions::confirm;
use crate::cli::AgentFlags;
use crate::config::Settings;
use crate::setup::hooks::HookFile;
use crate::source::{self, Source};

/// The default agent, those that flags name, those that were set up before, and those that the
/// user accepts when asked.
pub fn choose(
    flags: &AgentFlags,
    settings: &Settings,
    can_ask: bool,
) -> Result<Vec<&'static dyn Source>> {
    let is_present = |source: &dyn Source| settings.home_of(source.agent()).is_dir();
    let mut chosen = Vec::new();
    for &source in source::OPTIONAL {
        let offer = || {
            confirm(&format!("Also keep notes of {} sessions as they happen?", source.agent().name))
        };
        let is_chosen = match HookFile::read(source, settings) {
            _ if flags.names(source.agent()) => true,
            Ok(file) => !file.ours().is_empty() || (can_ask && is_present(source) && offer()?),
            // It stands in the way only of someone who asks for this agent.
            Err(_) => false,
        };
        chosen.extend(is_chosen.then_some(source));
    }
    // Someone who has only another agent gets no folder for this one.
    if chosen.is_empty() || is_present(source::DEFAULT) {
        chosen.insert(0, source::DEFAULT);
    }
    Ok(chosen)
}
