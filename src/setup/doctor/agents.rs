//! Checks that each coding agent will run `sessnote hook` exactly once per event, and reports
//! whether the agent has the skill, a file of instructions for reading the notes.
//!
//! An agent gets the hook either from its hook file, which `sessnote install` edits, or from
//! sessnote's plugin for that agent. The default agent, Claude Code, is the one that `install` sets
//! up when no agent is named.

use std::env;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Check;
use super::hook_faults::{self, Fault};
use super::self_test::{SelfTest, Shell};
use crate::config::{self, DISABLE_VARIABLE, Settings};
use crate::files;
use crate::path::shell;
use crate::setup::agent::{AgentSetup, Registration};
use crate::setup::shell_line::{ShellLine, SimpleCommand};
use crate::setup::skill::Skill;
use crate::setup::{Condition, programs};
use crate::source::hooks::Obstacle;
use crate::source::{self, Source};

/// Checks the hook and the skill of each agent that is expected to run sessnote. Then gives each
/// distinct hook command a self-test, which runs it on a sample session.
pub fn check(settings: &Settings) -> Vec<Check> {
    let mut checks = Vec::new();
    let mut self_tests = Vec::new();
    for &source in source::ALL {
        let name = check_name(source, "hooks");
        let setup = match AgentSetup::read(source, settings) {
            Ok(setup) => setup,
            Err(error) => {
                checks.push(Check::fail(&name, format!("{error:#}"), "fix that file"));
                continue;
            }
        };
        if !should_run_sessnote(&setup, settings) {
            if setup.home.is_dir() {
                let install = install_command(source);
                checks.push(Check::ok(&name, format!("not registered; `{install}` adds them")));
            }
            continue;
        }
        checks.extend(check_hooks(&name, &setup, settings));
        checks.push(check_skill(&setup, settings));
        if let Some(command) = hook_command(&setup, settings) {
            let test = SelfTest::new(command, Shell::used_by(&setup));
            if !self_tests.contains(&test) {
                self_tests.push(test);
            }
        }
    }
    checks.extend(self_tests.iter().map(|test| test.run(&settings.dirs)));
    checks
}

/// Returns the name of a check: `topic` alone for the default agent, as in `hooks`, and with the
/// agent's key in front for any other agent, as in `codex hooks`.
fn check_name(source: &dyn Source, topic: &str) -> String {
    if is_default(source) { topic.to_owned() } else { format!("{} {topic}", source.agent().key) }
}

fn install_command(source: &dyn Source) -> String {
    if is_default(source) {
        return "sessnote install".to_owned();
    }
    format!("sessnote install --{}", source.agent().key)
}

fn is_default(source: &dyn Source) -> bool {
    source.agent().key == source::DEFAULT.agent().key
}

/// Tells whether an agent is expected to run `sessnote hook`. That is true of any agent that has
/// the hook or the plugin. It is also true of the default agent, unless that agent has no hook file
/// and another agent is set up.
fn should_run_sessnote(setup: &AgentSetup<'_>, settings: &Settings) -> bool {
    if setup.is_registered() || setup.has_plugin() {
        return true;
    }
    if !is_default(setup.source) {
        return false;
    }
    setup.path().exists() || !source::OPTIONAL.iter().any(|other| may_be_set_up(*other, settings))
}

/// Tells whether an agent has the hook or the plugin. Also returns true if its hook file cannot be
/// read.
fn may_be_set_up(source: &'static dyn Source, settings: &Settings) -> bool {
    match AgentSetup::read(source, settings) {
        Ok(setup) => setup.is_registered() || setup.has_plugin(),
        Err(_) => true,
    }
}

/// Returns a check called `name` for each problem with an agent's hook, or one passing check if
/// there is no problem.
fn check_hooks(name: &str, setup: &AgentSetup<'_>, settings: &Settings) -> Vec<Check> {
    let mut faults = hook_faults::find(setup, settings);
    faults.extend(plugin_faults(setup, settings));
    if config::switch(DISABLE_VARIABLE) {
        let detail = format!("disabled by {DISABLE_VARIABLE} in the environment");
        faults.push(Fault::fixed_by_user(detail, "remove that setting"));
    }
    let install = format!("run `{}`", install_command(setup.source));
    let mut checks = Vec::new();
    for Fault { detail, remedy } in faults {
        checks.push(Check::fail(name, detail, remedy.unwrap_or(&install)));
    }
    if let Some(obstacle) = setup.obstacle() {
        checks.push(check_obstacle(name, obstacle, setup));
    }
    if checks.is_empty() && setup.has_plugin() {
        checks.push(Check::ok(name, "registered in the plugin"));
    } else if checks.is_empty() {
        checks.push(Check::ok(name, format!("registered in {}", setup.path().display())));
    }
    checks
}

/// Reports an obstacle, which is a reason why the agent skips a hook that is registered.
fn check_obstacle(name: &str, obstacle: Obstacle, setup: &AgentSetup<'_>) -> Check {
    let agent = setup.source.agent().name;
    let approve = format!("start {agent} and approve the hooks when it asks");
    match obstacle {
        Obstacle::SwitchedOff { setting, file } => {
            let detail = format!("disabled by {setting} in {}", file.display());
            Check::fail(name, detail, "remove that setting")
        }
        Obstacle::ApprovalVoided => {
            let detail = format!("changed or moved since you approved them, so {agent} skips them");
            Check::fail(name, detail, approve)
        }
        Obstacle::NotApproved if has_run_since_registration(setup) => {
            let detail = format!("{agent} has run without your approval of them, and skips them");
            Check::fail(name, detail, approve)
        }
        Obstacle::NotApproved => Check::todo(
            name,
            format!("registered, and waiting for your approval in {agent}"),
            approve,
        ),
    }
}

/// Tells whether the agent has begun a session since its hook file was last written.
fn has_run_since_registration(setup: &AgentSetup<'_>) -> bool {
    let Some(registered) = files::modified(setup.path()) else { return false };
    let sessions = setup.source.discover(setup.home);
    sessions.iter().any(|found| creation_time(&found.path) > Some(registered))
}

fn creation_time(file: &Path) -> Option<SystemTime> {
    let metadata = file.metadata().ok()?;
    // Some file systems do not record when a file was created.
    metadata.created().or(metadata.modified()).ok()
}

fn plugin_faults(setup: &AgentSetup<'_>, settings: &Settings) -> Vec<Fault> {
    let mut faults = Vec::new();
    if !setup.has_plugin() {
        return faults;
    }
    if setup.is_registered() {
        let file = setup.source.hooks().file;
        let detail = format!("doubled: both the plugin and {file} run the hook");
        faults
            .push(Fault::fixed_by_user(detail, "run `sessnote uninstall`, or disable the plugin"));
    }
    if Shell::used_by(setup) == Shell::PowerShell && programs::find("sh").is_none() {
        let remedy = "install Git for Windows, or disable the plugin and run `sessnote install`";
        faults.push(Fault::fixed_by_user("the plugin needs Git Bash", remedy));
    } else if sessnote_run_by_plugin(settings).is_none() {
        let remedy = "put sessnote on your PATH";
        faults.push(Fault::fixed_by_user("the plugin cannot find the binary", remedy));
    }
    faults
}

/// Returns the sessnote executable that the plugin would run. The plugin looks on the `PATH`, and
/// then in Cargo's `bin` folder.
fn sessnote_run_by_plugin(settings: &Settings) -> Option<PathBuf> {
    let cargo_home = match env::var_os("CARGO_HOME") {
        Some(folder) => PathBuf::from(folder),
        None => settings.dirs.home.join(".cargo"),
    };
    programs::find("sessnote").or_else(|| programs::find(cargo_home.join("bin").join("sessnote")))
}

/// Returns the command with which the agent runs `sessnote hook`, if it has one.
fn hook_command(setup: &AgentSetup<'_>, settings: &Settings) -> Option<SimpleCommand> {
    let program = match &setup.registration {
        Registration::Commands(file) if setup.is_registered() => {
            return file.our_entries().into_iter().find_map(|entry| entry.our_command);
        }
        Registration::Extension(file) if setup.is_registered() => file.program()?,
        _ if setup.has_plugin() => sessnote_run_by_plugin(settings)?.to_str()?.to_owned(),
        _ => return None,
    };
    ShellLine::parse(&format!("{} hook", shell::program(&program))).commands.pop()
}

fn check_skill(setup: &AgentSetup<'_>, settings: &Settings) -> Check {
    let name = &check_name(setup.source, "skill");
    let skill = match Skill::read(setup.source, settings) {
        Ok(skill) => skill,
        Err(error) => return Check::fail(name, format!("{error:#}"), "fix or delete that file"),
    };
    let path = skill.path().display();
    match skill.condition() {
        Condition::Absent if setup.has_plugin() => Check::ok(name, "offered by the plugin"),
        Condition::Absent => Check::ok(name, "not installed; `sessnote install --skill` adds it"),
        Condition::Foreign => Check::ok(name, format!("not installed; {path} is not ours")),
        _ if skill.is_outdated() => {
            Check::todo(name, format!("{path} is from another version"), "run `sessnote install`")
        }
        _ if programs::find("sessnote").is_none() => {
            let detail = format!("installed as {path}, but the agent may not find `sessnote`");
            Check::todo(name, detail, "put sessnote on your PATH")
        }
        Condition::Edited => Check::ok(name, format!("installed as {path}, with your edits")),
        Condition::Intact => Check::ok(name, format!("installed as {path}")),
    }
}
