//! Whether each agent will call us, once, and whether that call works.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Check, self_test};
use crate::config::{self, Settings, VAULT_VARIABLE};
use crate::files;
use crate::setup::hooks::{self, HookFile, OLD_SCRIPT, RECALL_EVENT, Registered};
use crate::source::{self, Source};

const INSTALL: &str = "run `sessnote install`";

pub fn check(settings: &Settings) -> Vec<Check> {
    let [claude, codex] = [source::ALL[0], source::ALL[1]]
        .map(|agent| HookFile::read(&hooks::file_of(agent, settings)));
    let uses_codex = codex.as_ref().map_or(true, |file| registered_command(file).is_some());
    let uses_claude = !uses_codex || hooks::file_of(source::ALL[0], settings).exists();
    let mut checks = Vec::new();
    if uses_claude {
        checks.extend(check_file("hooks", source::ALL[0], &claude, settings));
    }
    if uses_codex {
        checks.extend(check_file("codex hooks", source::ALL[1], &codex, settings));
    } else if settings.home_of(source::ALL[1].agent()).is_dir() {
        checks.push(Check::fine(
            "codex hooks",
            "not registered; `sessnote install --codex` adds them",
        ));
    }
    let has_plugin = claude.as_ref().is_ok_and(HookFile::has_our_plugin);
    let command = [claude, codex].iter().flatten().find_map(registered_command);
    let command = command
        .or_else(|| plugins_program(settings).filter(|_| has_plugin).map(|p| hooks::command(&p)));
    checks.extend(command.as_deref().map(self_test::run));
    checks
}

fn registered_command(file: &HookFile) -> Option<String> {
    file.registered().into_iter().find(Registered::runs_us).map(|hook| hook.command)
}

/// The program that the plugin's script would find.
fn plugins_program(settings: &Settings) -> Option<String> {
    let cargo =
        env::var_os("CARGO_HOME").map_or_else(|| settings.dirs.home.join(".cargo"), PathBuf::from);
    let installed = cargo.join("bin").join(format!("sessnote{}", env::consts::EXE_SUFFIX));
    ["sessnote".to_owned(), installed.display().to_string()]
        .into_iter()
        .find(|program| is_present(program, settings))
}

fn check_file(
    name: &str,
    agent: &dyn Source,
    file: &Result<HookFile>,
    settings: &Settings,
) -> Vec<Check> {
    let file = match file {
        Ok(file) => file,
        Err(error) => return vec![Check::problem(name, format!("{error:#}"), "fix that file")],
    };
    let problems = problems(agent, file, settings);
    if problems.is_empty() {
        let path = hooks::file_of(agent, settings).display().to_string();
        let place = if file.has_our_plugin() { "the plugin" } else { &path };
        return vec![Check::fine(name, format!("registered in {place}"))];
    }
    problems.into_iter().map(|(detail, remedy)| Check::problem(name, detail, remedy)).collect()
}

/// Each with its remedy.
fn problems(agent: &dyn Source, file: &HookFile, settings: &Settings) -> Vec<(String, String)> {
    let path = hooks::file_of(agent, settings);
    let install =
        if agent.agent().key == "codex" { "run `sessnote install --codex`" } else { INSTALL };
    let (ours, others): (Vec<_>, Vec<_>) =
        file.registered().into_iter().partition(Registered::runs_us);
    let times = |event: &str| ours.iter().filter(|hook| hook.event == event).count();
    let recall = (settings.recall && agent.agent().key == "claude").then_some(RECALL_EVENT);
    let events = || agent.hooks().events.iter().map(|(event, _)| *event).chain(recall);
    let missing: Vec<_> =
        events().filter(|event| times(event) == 0 && !file.has_our_plugin()).collect();
    let lost_program =
        ours.iter().filter_map(Registered::program).find(|program| !is_present(program, settings));
    let disabled_by = file.disabled_by().map(|key| format!("{key} in {}", path.display()));
    let disabled_by = disabled_by.or(config::switch("SESSNOTE_DISABLE")
        .then(|| "SESSNOTE_DISABLE in the environment".to_owned()));

    let mut problems = Vec::new();
    let mut add = |detail: String, remedy: &str| problems.push((detail, remedy.to_owned()));
    if !missing.is_empty() {
        add(format!("not registered for {} in {}", missing.join(", "), path.display()), install);
    }
    if let Some(event) = events().find(|event| times(event) > 1) {
        add(format!("registered more than once for {event}"), install);
    }
    if file.has_our_plugin() && !ours.is_empty() {
        add(
            "doubled: both the plugin and settings.json run the hook".to_owned(),
            "run `sessnote uninstall`, or disable the plugin",
        );
    }
    if others.iter().any(Registered::is_old_script) {
        add(
            format!(
                "the original script {OLD_SCRIPT} is registered, and would overwrite the notes"
            ),
            INSTALL,
        );
    }
    if let Some(program) = lost_program {
        // `install` leaves a command of the user's own as it is.
        let remedy =
            if ours.iter().all(Registered::is_ours) { install } else { "correct that command" };
        add(format!("the registered binary {program} is missing"), remedy);
    }
    if file.has_our_plugin() && plugins_program(settings).is_none() {
        add("the plugin cannot find the binary".to_owned(), "put sessnote on your PATH");
    }
    if let Some(vault) = file.other_vault(settings) {
        add(
            format!("env.{VAULT_VARIABLE} in {} sends notes to {vault}", path.display()),
            "remove that setting",
        );
    }
    if let Some(cause) = disabled_by {
        add(format!("disabled by {cause}"), "remove that setting");
    }
    if agent.agent().key == "codex" && !has_approvals(settings) {
        add(
            "Codex has not approved them yet, and skips them until then".to_owned(),
            "start `codex` and approve the hooks when it asks",
        );
    }
    problems
}

fn is_present(program: &str, settings: &Settings) -> bool {
    let program = program.replacen("$HOME", "~", 1).replacen("${HOME}", "~", 1);
    if program.contains(['/', '\\']) {
        return settings.dirs.expand_home(Path::new(&program)).is_file();
    }
    let name = program.trim_end_matches(".exe").to_owned() + env::consts::EXE_SUFFIX;
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(&name).is_file())
}

/// Whether any Stop hook in `hooks.json` is approved. Only Codex can tell if it is ours.
fn has_approvals(settings: &Settings) -> bool {
    let config =
        files::read_settings(&settings.home_of(source::ALL[1].agent()).join("config.toml"));
    config.ok().flatten().is_some_and(|text| text.contains("hooks.json:stop:"))
}
