//! Keeps each project's note in step with its sessions.

mod layout;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Result, anyhow};
use rayon::prelude::*;

use self::layout::Brief;
use super::SessionNote;
use crate::config::Settings;
use crate::files;
use crate::note::{Frontmatter, name};
use crate::state::{Milestone, State};
use crate::vault::{self, Vault, extras};

/// What a hook has just done to a project.
pub struct Change<'a> {
    pub project: &'a str,
    pub note: Option<&'a Path>,
    pub renamed_from: Option<&'a Path>,
}

/// Refreshes one project's note, or gives up quietly at the deadline: a later run will do it.
pub fn refresh_one(
    change: &Change<'_>,
    vault: &Vault,
    settings: &Settings,
    state: &State,
    deadline: Instant,
) -> Result<()> {
    let Ok(_lock) = state.lock_project_notes(deadline.saturating_duration_since(Instant::now()))
    else {
        return Ok(());
    };
    let folder = vault.project_folder(change.project);
    let mut paths = super::project_files(vault, &folder);
    paths.retain(|path| Some(&**path) != change.renamed_from && Some(&**path) != change.note);
    // Only when a listed note has gone is it worth opening the rest of the vault.
    let elsewhere = paths
        .iter()
        .any(|path| !path.exists())
        .then(|| vault.markdown_files())
        .into_iter()
        .flatten();
    let mut briefs = Vec::new();
    for path in paths.into_iter().chain(change.note.map(Path::to_owned)).chain(elsewhere) {
        if Instant::now() > deadline {
            return Ok(());
        }
        let is_member = |front: Frontmatter| {
            front
                .text("project")
                .is_some_and(|project| name::is_same_project(project, change.project))
        };
        if vault::read_properties(&path).is_some_and(is_member) {
            briefs.extend(SessionNote::read(&path).map(|note| Brief::of(&note, vault)));
        }
    }
    write(&folder, briefs, vault, settings, state)
}

pub fn refresh_all(vault: &Vault, settings: &Settings, state: &State) -> Result<()> {
    let _lock = state.lock_project_notes(Duration::from_secs(10))?;
    let began = files::now();
    let mut projects: BTreeMap<String, Vec<Brief>> = BTreeMap::new();
    for brief in super::scan(vault, |_| true, |note| Some(Brief::of(&note, vault))) {
        projects.entry(name::folded(&name::folder(&brief.project))).or_default().push(brief);
    }
    let with_briefs = |folder: PathBuf| {
        (projects.remove(&name::folded(&vault::file_name(&folder))).unwrap_or_default(), folder)
    };
    let folders: Vec<_> = vault.project_folders().map(with_briefs).collect();
    let results: Vec<_> = folders
        .into_par_iter()
        .map(|(briefs, folder)| write(&folder, briefs, vault, settings, state))
        .collect();
    state.reach(Milestone::AllProjectNotes, began);
    results.into_iter().collect()
}

fn write(
    folder: &Path,
    mut briefs: Vec<Brief>,
    vault: &Vault,
    settings: &Settings,
    state: &State,
) -> Result<()> {
    let inside = vault.relative(folder) + "/";
    if !briefs.iter().any(|brief| brief.link.starts_with(&inside)) {
        extras::remove_project_note(folder);
        if !extras::project_note_path(folder).exists() {
            return Ok(());
        }
    }
    briefs.sort_by(|a, b| {
        (b.created, &a.id, b.updated, &a.link).cmp(&(a.created, &b.id, a.updated, &b.link))
    });
    briefs.dedup_by(|a, b| a.id == b.id);
    let project = briefs
        .last()
        .map_or_else(|| vault::file_name(folder).into_owned(), |oldest| oldest.project.clone());
    let generated = layout::render(&project, &briefs, &settings.style);
    let is_new = !extras::project_note_path(folder).exists();
    let mut written =
        extras::write_project_note(folder, &project, &generated, settings.style.labels());
    if is_new && state.reached(Milestone::BaseWritten).is_none() {
        written = written.and_then(|()| vault.write_base());
        state.reach(Milestone::BaseWritten, SystemTime::now());
    }
    written.map_err(|error| {
        anyhow!("cannot update the project note in {}: {}", folder.display(), files::cause(&error))
    })
}
