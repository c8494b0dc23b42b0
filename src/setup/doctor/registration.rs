//! Whether each agent will call us, once, and whether that call works.

use std::env;
use std::path::PathBuf;

use super::Check;
use super::self_test::{self, Shell};
use crate::config::{self, Settings};
use crate::path::shell;
use crate::setup::hooks::{Call, Entry, HookFile, Line, OLD_SCRIPT, Whereabouts};
use crate::setup::programs;
use crate::source::{self, Source};

pub fn check(settings: &Settings) -> Vec<Check> {
    let is_set_up = |source: &dyn Source| {
        HookFile::read(source, settings).map_or(true, |file| !file.ours().is_empty())
    };
    let (mut checks, mut calls) = (Vec::new(), Vec::new());
    for &source in source::ALL {
        let agent = source.agent();
        let is_default = agent.key == source::DEFAULT.agent().key;
        let (name, install) = match is_default {
            true => ("hooks".to_owned(), "`sessnote install`".to_owned()),
            false => {
                (format!("{} hooks", agent.key), format!("`sessnote install --{}`", agent.key))
            }
        };
        let file = match HookFile::read(source, settings) {
            Ok(file) => file,
            Err(error) => {
                checks.push(Check::problem(&name, format!("{error:#}"), "fix that file"));
                continue;
            }
        };
        let ours = file.ours();
        let is_expected = is_default
            && (file.path().exists() || !source::OPTIONAL.iter().any(|other| is_set_up(*other)));
        if is_expected || !ours.is_empty() {
            let (shell, install) = (Shell::of(&file), format!("run {install}"));
            let registration = Registration { source, file, ours, shell, settings, name, install };
            checks.extend(registration.checks());
            calls.extend(registration.call().map(|call| (call, registration.shell)));
        } else if file.home.is_dir() {
            checks.push(Check::fine(&name, format!("not registered; {install} adds them")));
        }
    }
    let spelling = |call: &Call| call.words().map(|word| word.spelt.clone()).collect::<Vec<_>>();
    calls.dedup_by_key(|(call, shell)| (spelling(call), shell.clone()));
    checks.extend(calls.iter().map(|(call, shell)| self_test::run(call, shell, &settings.dirs)));
    checks
}

/// An agent that is meant to call us.
struct Registration<'a> {
    source: &'a dyn Source,
    file: HookFile<'a>,
    ours: Vec<Entry>,
    shell: Shell,
    settings: &'a Settings,
    /// Of its checks.
    name: String,
    /// The usual remedy.
    install: String,
}

impl Registration<'_> {
    fn checks(&self) -> Vec<Check> {
        let problems = [self.events(), self.commands(), self.plugin(), self.obstacles()];
        let problems: Vec<_> = problems.into_iter().flatten().collect();
        if !problems.is_empty() {
            return problems;
        }
        let path = self.file.path().display().to_string();
        let place = if self.file.has_our_plugin() { "the plugin" } else { &path };
        vec![Check::fine(&self.name, format!("registered in {place}"))]
    }

    fn problem(&self, detail: String, remedy: &str) -> Check {
        Check::problem(&self.name, detail, remedy)
    }

    fn events(&self) -> Vec<Check> {
        let (file, mut details) = (&self.file, Vec::new());
        let has = |event: &str| self.ours.iter().any(|entry| entry.event == event);
        let required = file.required_events(self.settings.recall).into_iter().map(|(name, _)| name);
        let missing: Vec<_> = required.filter(|event| !has(event)).collect();
        if !missing.is_empty() && !file.has_our_plugin() {
            let (events, path) = (missing.join(", "), file.path().display());
            details.push(format!("not registered for {events} in {path}"));
        }
        if let Some(entry) = file.doubles().first() {
            details.push(format!("registered more than once for {}", entry.event));
        }
        if let Some(newer) = &file.hooks.newer_event
            && let (event, _) = newer.event
            && has(event)
            && (newer.is_tolerated)(file.home) == Some(false)
        {
            details.push(format!(
                "a recent session ran in a {} so old that the {event} hook makes it ignore all of {}",
                self.source.agent().name,
                file.hooks.file
            ));
        }
        details.into_iter().map(|detail| self.problem(detail, &self.install)).collect()
    }

    fn commands(&self) -> Vec<Check> {
        let fault = |entry: &Entry| {
            let (call, text) = (entry.ours.as_ref()?, &entry.line.text);
            let detail = if matches!(call.whereabouts(&self.settings.dirs), Whereabouts::Missing) {
                format!("the registered binary {} is missing", call.program.text)
            } else if !call.has_valid_flags() {
                format!("sessnote does not accept the arguments in: {text}")
            } else if self.shell.is_powershell() && !entry.has_args && text.starts_with(['"', '\''])
            {
                format!("PowerShell cannot run a command that starts with a quote: {text}")
            } else if !self.shell.is_powershell() && text.starts_with('&') {
                format!("only PowerShell can run a command that starts with &: {text}")
            } else if call.has_quoted_windows_path() && call.program.expands() {
                format!("the shell takes a part of the path for a variable in: {text}")
            } else {
                return None;
            };
            let is_editable = entry.line.replacing(call, "").is_some();
            Some(
                self.problem(
                    detail,
                    if is_editable { &self.install } else { "correct that command" },
                ),
            )
        };
        let old_script = self.file.entries().iter().any(|e| e.old_script().is_some()).then(|| {
            let detail = format!(
                "the original script {OLD_SCRIPT} is registered, and would overwrite the notes"
            );
            self.problem(detail, &self.install)
        });
        old_script.into_iter().chain(self.ours.iter().find_map(fault)).collect()
    }

    fn plugin(&self) -> Vec<Check> {
        let mut problems = Vec::new();
        if !self.file.has_our_plugin() {
            return problems;
        }
        if !self.ours.is_empty() {
            let detail =
                format!("doubled: both the plugin and {} run the hook", self.file.hooks.file);
            problems.push(self.problem(detail, "run `sessnote uninstall`, or disable the plugin"));
        }
        let (detail, remedy) = if self.shell.is_powershell() {
            (
                "the plugin needs Git Bash",
                "install Git for Windows, or use `sessnote install` instead",
            )
        } else if self.plugins_program().is_none() {
            ("the plugin cannot find the binary", "put sessnote on your PATH")
        } else {
            return problems;
        };
        problems.push(self.problem(detail.to_owned(), remedy));
        problems
    }

    /// Settings that keep a sound registration from having its effect.
    fn obstacles(&self) -> Vec<Check> {
        let (file, path) = (&self.file, self.file.path().display());
        let elsewhere = file
            .other_vault()
            .map(|(key, vault)| format!("{key} in {path} sends notes to {vault}"));
        let in_environment = config::switch("SESSNOTE_DISABLE")
            .then(|| "disabled by SESSNOTE_DISABLE in the environment".to_owned());
        let disabled = file.disabled_by().map(|key| format!("disabled by {key} in {path}"));
        let settings = elsewhere.into_iter().chain(disabled.or(in_environment));
        let mut problems: Vec<_> =
            settings.map(|detail| self.problem(detail, "remove that setting")).collect();
        if file.hooks.is_approved.is_some_and(|is_approved| !is_approved(file.home)) {
            let name = self.source.agent().name;
            problems.push(self.problem(
                format!("{name} has not approved them yet, and skips them until then"),
                &format!("start {name} and approve the hooks when it asks"),
            ));
        }
        problems
    }

    /// The program that the plugin's script would find.
    fn plugins_program(&self) -> Option<PathBuf> {
        let default = || self.settings.dirs.home.join(".cargo");
        let cargo = env::var_os("CARGO_HOME").map_or_else(default, PathBuf::from);
        programs::find("sessnote").or_else(|| programs::find(cargo.join("bin").join("sessnote")))
    }

    /// How the agent calls us.
    fn call(&self) -> Option<Call> {
        self.ours.iter().find_map(|entry| entry.ours.clone()).or_else(|| {
            let program = self.plugins_program().filter(|_| self.file.has_our_plugin())?;
            Line::parse(&format!("{} hook", shell::program(program.to_str()?))).calls.pop()
        })
    }
}
