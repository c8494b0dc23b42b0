//! Checks that notes are being written, since a hook that always exits 0 fails silently.

mod archive;
mod notes;
mod registration;
mod schedule;
mod self_test;
mod sessions;

use serde::Serialize;

use crate::config::{Flags, Origin, Settings};
use crate::files;
use crate::store::log;
use crate::text::count;
use crate::vault::Vault;

const RECENT_RUNS: usize = 100;

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    fn fine(name: &str, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), ok: true, detail: detail.into(), remedy: None }
    }

    fn problem(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { ok: false, remedy: Some(remedy.into()), ..Self::fine(name, detail) }
    }
}

pub struct Diagnosis {
    /// `None` if they cannot be loaded.
    pub settings: Option<Settings>,
    pub checks: Vec<Check>,
}

pub fn examine(flags: &Flags) -> Diagnosis {
    let settings = match Settings::load(flags, &crate::source::agents()) {
        Ok(settings) => settings,
        Err(error) => {
            let check = Check::problem(
                "config",
                format!("{error:#}"),
                "fix that, then run `sessnote doctor` again",
            );
            return Diagnosis { settings: None, checks: vec![check] };
        }
    };
    let mut checks = vec![config(&settings), vault(&settings)];
    checks.extend(registration::check(&settings));
    if settings.vault.is_dir() {
        let items = sessions::dry_backfill(&settings);
        checks.extend(sessions::check(&items, &settings));
        checks.extend(archive::check(&items, &settings));
        checks.extend(notes::check(&Vault::new(&settings), &sessions::ids(&items)));
    }
    checks.push(schedule::check(&settings));
    checks.push(hook_runs(&settings));
    Diagnosis { settings: Some(settings), checks }
}

fn config(settings: &Settings) -> Check {
    let path = &settings.dirs.config_file;
    Check::fine(
        "config",
        format!("{}{}", path.display(), if path.exists() { "" } else { " (absent)" }),
    )
}

fn vault(settings: &Settings) -> Check {
    let path = settings.vault.display();
    if !settings.vault.is_dir() {
        let remedy = match settings.origin("vault") {
            Origin::Variable(name) => format!("mount its drive, or correct {name}"),
            _ => "mount its drive, or run `sessnote install` to choose a vault".to_owned(),
        };
        return Check::problem("vault", format!("{path} is not a folder"), remedy);
    }
    let folder = Some(settings.sessions_folder())
        .filter(|folder| folder.is_dir())
        .unwrap_or_else(|| settings.vault.clone());
    match tempfile::tempfile_in(&folder) {
        Ok(_) => Check::fine("vault", format!("{path} is writable")),
        Err(error) => Check::problem(
            "vault",
            format!("cannot write to {}: {}", folder.display(), files::cause(&error)),
            files::remedy(&error),
        ),
    }
}

fn hook_runs(settings: &Settings) -> Check {
    let runs = log::runs(&settings.dirs.state);
    let runs = &runs[runs.len().saturating_sub(RECENT_RUNS)..];
    let mut millis: Vec<f64> = runs.iter().map(|run| run.millis).collect();
    millis.sort_by(f64::total_cmp);
    let (Some(last), Some(slowest)) = (runs.last(), millis.last()) else {
        return Check::fine("hook runs", "none yet");
    };
    let median = millis[millis.len() / 2];
    let mut detail = format!(
        "{}, last at {}, median {median:.1} ms, slowest {slowest:.1} ms",
        count(runs.len(), "recent run"),
        last.time
    );
    if let Some((time, error)) =
        runs.iter().rev().find_map(|run| Some((&run.time, run.error.as_ref()?)))
    {
        detail += &format!("; last error at {time}: {error}");
    }
    if last.outcome == "failed" {
        let remedy = format!(
            "fix that error; the next good run clears this. The log is {}",
            log::path(&settings.dirs.state).display()
        );
        return Check::problem("hook runs", detail, remedy);
    }
    Check::fine("hook runs", detail)
}
