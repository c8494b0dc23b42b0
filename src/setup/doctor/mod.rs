//! Runs the checks of `sessnote doctor`, which find out whether notes are being written. The
//! command that agents run, `sessnote hook`, always exits with 0, so its failures are easy to miss.

mod agents;
mod archive;
mod hook_faults;
mod hook_runs;
mod notes;
mod schedule;
mod self_test;
mod sessions;

use serde::Serialize;

use crate::config::{Flags, SettingOrigin, Settings};
use crate::files;
use crate::vault::Vault;

/// The result of one check.
pub struct Check {
    /// What was checked, such as `vault` or `codex hooks`.
    pub name: String,
    pub status: CheckStatus,
    /// What the check found, in words for the user.
    pub detail: String,
    /// What the user should do. It is `None` if the status is `Ok`.
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckStatus {
    Ok,
    /// Nothing is broken, but the set-up has a step that only the user can take.
    Todo,
    Fail,
}

impl Check {
    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), status: CheckStatus::Ok, detail: detail.into(), remedy: None }
    }

    fn todo(name: &str, detail: impl Into<String>, step: impl Into<String>) -> Self {
        Self { status: CheckStatus::Todo, remedy: Some(step.into()), ..Self::ok(name, detail) }
    }

    fn fail(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { status: CheckStatus::Fail, remedy: Some(remedy.into()), ..Self::ok(name, detail) }
    }

    pub fn has_failed(&self) -> bool {
        self.status == CheckStatus::Fail
    }
}

/// The results of all checks.
pub struct Diagnosis {
    /// The settings that the checks used, or `None` if they could not be loaded.
    pub settings: Option<Settings>,
    pub checks: Vec<Check>,
}

/// Loads the settings, with the command line's `flags` applied, and runs the checks. Those of
/// sessions, the archive and notes are skipped if the vault is missing.
pub fn examine(flags: &Flags) -> Diagnosis {
    let settings = match Settings::load(flags, &crate::source::agents()) {
        Ok(settings) => settings,
        Err(error) => {
            let remedy = "fix that, then run `sessnote doctor` again";
            let check = Check::fail("config", format!("{error:#}"), remedy);
            return Diagnosis { settings: None, checks: vec![check] };
        }
    };
    let mut checks = vec![check_config(&settings), check_vault(&settings)];
    checks.extend(agents::check(&settings));
    if settings.vault.is_dir() {
        let items = sessions::dry_backfill(&settings);
        checks.extend(sessions::check(&items, &settings));
        checks.extend(archive::check(&items, &settings));
        checks.extend(notes::check(&Vault::new(&settings), &sessions::ids(&items)));
    }
    checks.push(schedule::check(&settings));
    checks.push(hook_runs::check(&settings));
    Diagnosis { settings: Some(settings), checks }
}

/// Reports the path of the config file. This check never fails, because the settings have loaded.
fn check_config(settings: &Settings) -> Check {
    let path = &settings.dirs.config_file;
    let remark = if path.exists() { "" } else { " (absent)" };
    Check::ok("config", format!("{}{remark}", path.display()))
}

/// Checks that the Obsidian vault exists, and that a temporary file can be created in its folder
/// for session notes. If that folder does not exist, the vault's top folder is tried.
fn check_vault(settings: &Settings) -> Check {
    let path = settings.vault.display();
    if !settings.vault.is_dir() {
        let remedy = match settings.origin("vault") {
            SettingOrigin::Variable(name) => format!("mount its drive, or correct {name}"),
            _ => "mount its drive, or run `sessnote install` to choose a vault".to_owned(),
        };
        return Check::fail("vault", format!("{path} is not a folder"), remedy);
    }
    let mut folder = settings.sessions_folder();
    if !folder.is_dir() {
        folder = settings.vault.clone();
    }
    match tempfile::tempfile_in(&folder) {
        Ok(_) => Check::ok("vault", format!("{path} is writable")),
        Err(error) => {
            let detail = format!("cannot write to {}: {}", folder.display(), files::cause(&error));
            Check::fail("vault", detail, files::remedy(&error))
        }
    }
}
