//! Finds the faults in the file that tells an agent to run `sessnote hook`.
//!
//! That file is either JSON that lists shell commands by event, or an extension, which is a
//! JavaScript file that sessnote writes. An entry is one shell line in the JSON file.

use super::self_test::Shell;
use crate::config::{Dirs, Settings};
use crate::setup::agent::{AgentSetup, Registration};
use crate::setup::extension::ExtensionFile;
use crate::setup::hook_file::{HookEntry, HookFile, OLD_SCRIPT, ProgramLocation};
use crate::setup::programs;

pub struct Fault {
    /// What is wrong, in words for the user.
    pub detail: String,
    /// What the user must do, or `None` if running `sessnote install` is enough.
    pub remedy: Option<&'static str>,
}

impl Fault {
    fn fixed_by_install(detail: String) -> Self {
        Self { detail, remedy: None }
    }

    pub fn fixed_by_user(detail: impl Into<String>, remedy: &'static str) -> Self {
        Self { detail: detail.into(), remedy: Some(remedy) }
    }
}

pub fn find(setup: &AgentSetup<'_>, settings: &Settings) -> Vec<Fault> {
    match &setup.registration {
        Registration::Commands(file) => {
            let mut faults = faults_in_events(file, setup, settings);
            faults.extend(faults_in_commands(file, &Shell::used_by(setup), &settings.dirs));
            faults
        }
        Registration::Extension(file) => Vec::from_iter(fault_in_extension(file)),
    }
}

fn fault_in_extension(file: &ExtensionFile) -> Option<Fault> {
    let path = file.path().display();
    let detail = match file.program() {
        Some(program) if programs::find(&program).is_none() => {
            format!("the registered binary {program} is missing")
        }
        _ if file.is_outdated() => format!("{path} is from another version"),
        None => format!("{path} does not name the sessnote to run"),
        Some(_) => return None,
    };
    Some(Fault::fixed_by_install(detail))
}

/// Finds the events for which sessnote's hook is missing or registered twice, and an event that an
/// old version of the agent cannot accept. No event counts as missing if the agent has sessnote's
/// plugin, which brings its own hook.
fn faults_in_events(
    file: &HookFile<'_>,
    setup: &AgentSetup<'_>,
    settings: &Settings,
) -> Vec<Fault> {
    let mut details = Vec::new();
    let required = file.required_events(settings.recall);
    let mut missing: Vec<_> = required.iter().map(|subscription| subscription.event).collect();
    missing.retain(|event| !file.is_registered_for(event));
    if !missing.is_empty() && !setup.has_plugin() {
        let path = file.path().display();
        details.push(format!("not registered for {} in {path}", missing.join(", ")));
    }
    if let Some(entry) = file.duplicates().first() {
        details.push(format!("registered more than once for {}", entry.event()));
    }
    if let Some(newer) = &file.format.newer_event
        && file.is_registered_for(newer.subscription.event)
        && (newer.is_tolerated)(setup.home) == Some(false)
    {
        details.push(format!(
            "a recent session ran in a {} so old that the {} hook makes it ignore all of {}",
            setup.source.agent().name,
            newer.subscription.event,
            setup.source.hooks().file
        ));
    }
    details.into_iter().map(Fault::fixed_by_install).collect()
}

/// Finds what is wrong with the registered commands: the Python script that sessnote replaces is
/// still among them, a sessnote command cannot run, or the file sends the notes to another vault.
fn faults_in_commands(file: &HookFile<'_>, shell: &Shell, dirs: &Dirs) -> Vec<Fault> {
    let mut faults = Vec::new();
    if file.entries().iter().any(|entry| entry.old_script().is_some()) {
        faults.push(Fault::fixed_by_install(format!(
            "the original script {OLD_SCRIPT} is registered, and would overwrite the notes"
        )));
    }
    // The entries usually share one command, so only the first faulty entry is reported.
    faults.extend(file.our_entries().iter().find_map(|entry| fault_in_entry(entry, shell, dirs)));
    if let Some(vault) = file.other_vault() {
        let path = file.path().display();
        let detail = format!("{} in {path} sends notes to {}", vault.key, vault.value);
        faults.push(Fault::fixed_by_user(detail, "remove that setting"));
    }
    faults
}

/// Returns the reason why an entry's sessnote command would fail in `shell`, if there is one.
fn fault_in_entry(entry: &HookEntry, shell: &Shell, dirs: &Dirs) -> Option<Fault> {
    let command = entry.our_command.as_ref()?;
    let text = &entry.line.text;
    let is_powershell = *shell == Shell::PowerShell;
    let detail = if matches!(command.locate(dirs), ProgramLocation::Missing) {
        format!("the registered binary {} is missing", command.program.text)
    } else if !command.has_valid_flags() {
        format!("sessnote does not accept the arguments in: {text}")
    } else if is_powershell && !entry.has_args() && text.starts_with(['"', '\'']) {
        format!("PowerShell cannot run a command that starts with a quote: {text}")
    } else if !is_powershell && text.starts_with('&') {
        format!("only PowerShell can run a command that starts with &: {text}")
    } else if command.has_quoted_windows_path() && command.program.expands() {
        format!("the shell takes a part of the path for a variable in: {text}")
    } else {
        return None;
    };
    if command.is_editable() {
        Some(Fault::fixed_by_install(detail))
    } else {
        Some(Fault::fixed_by_user(detail, "correct that command"))
    }
}
