//! Puts one session's note into the vault: find it, merge, place it, write it, then prune.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, anyhow, bail};

use super::Vault;
use super::locate::{Located, Snapshot};
use super::plan::{Placement, Plan};
use crate::files::{self, Draft};
use crate::note::{Rebuild, Renderer};
use crate::session::Session;
use crate::state::State;

/// Obsidian takes no lock, so a note can change between our reading and replacing it.
const ATTEMPTS: usize = 4;

#[derive(Clone, Copy)]
pub struct Policy {
    pub dry_run: bool,
    pub rebuild: Rebuild,
    /// Replace a note of the original script's.
    pub take_over: bool,
    /// Write a note even if there was one before and it is gone.
    pub restore: bool,
    /// Look for links again, although the title is the one that a link has already held back.
    pub retry_rename: bool,
}

/// What the last export on this machine left behind.
#[derive(Default)]
pub struct Remembered {
    pub path: Option<String>,
    /// Folders that have not changed since then need no new look.
    pub since: Option<SystemTime>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Created,
    Updated,
    Unchanged,
    LeftLegacy,
    LeftDeleted,
}

pub struct Stored {
    pub change: Change,
    pub path: Option<PathBuf>,
    pub renamed_from: Option<PathBuf>,
    pub backups: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// The note holds more than the transcript does.
    pub outlives_transcript: bool,
}

impl Stored {
    fn new(change: Change, path: Option<PathBuf>) -> Self {
        Self {
            change,
            path,
            renamed_from: None,
            backups: Vec::new(),
            warnings: Vec::new(),
            outlives_transcript: false,
        }
    }
}

impl Vault {
    /// The caller holds the session's lock.
    pub fn store(
        &self,
        renderer: &mut Renderer<'_>,
        remembered: &Remembered,
        policy: Policy,
        state: &State,
    ) -> Result<Stored> {
        for _ in 0..ATTEMPTS {
            let located = self.locate(renderer.session(), remembered)?;
            if let Some(stored) = self.try_store(renderer, located, policy, state)? {
                return Ok(stored);
            }
        }
        bail!("the note kept changing while it was being updated; the next export will catch up")
    }

    /// A new note's text, as it would be written.
    pub fn preview(&self, renderer: &Renderer<'_>) -> String {
        let path =
            self.project_folder(&renderer.project().name).join(renderer.file_name().to_string());
        let mut note = renderer.fresh();
        note.put_at(&self.relative(&path));
        note.into_text()
    }

    /// `None` if a file changed under us.
    fn try_store(
        &self,
        renderer: &mut Renderer<'_>,
        located: Located,
        policy: Policy,
        state: &State,
    ) -> Result<Option<Stored>> {
        let Located { mut ours, mut legacy, damage } = located;
        let mut warnings = Vec::new();
        let home = (!legacy.is_empty()).then(|| self.project_folder(&renderer.project().name));
        legacy.sort_by_cached_key(|(file, legacy)| {
            (
                self.placement(file, legacy, renderer),
                file.path.parent() == home.as_deref(),
                file.path.clone(),
            )
        });
        let mut plan = if !ours.is_empty() {
            let (file, note) = ours.remove(0);
            renderer.pin_project(note.front());
            self.plan_update(renderer, file, *note, policy)
        } else if let Some((file, note)) = legacy.pop() {
            // A session that goes on is taken over even so, or its new turns would have no note.
            let outlives_transcript =
                policy.rebuild == Rebuild::Always && note.is_ahead_of(renderer);
            if !policy.take_over || outlives_transcript {
                let left = Stored::new(Change::LeftLegacy, Some(file.path));
                return Ok(Some(Stored { outlives_transcript, ..left }));
            }
            self.plan_takeover(renderer, file, &note)
        } else if policy.restore {
            let id = renderer.file_name().short_id;
            warnings.extend(damage.map(|reason| {
                format!(
                    "left the note of session {id} alone because {reason}, \
                     and went on in a second note"
                )
            }));
            self.plan_new(renderer)
        } else {
            return Ok(Some(Stored::new(Change::LeftDeleted, None)));
        };
        for (file, duplicate) in legacy.into_iter().filter(|_| policy.take_over) {
            if self.placement(&file, &duplicate, renderer) != Placement::Users
                && self.is_expendable(&file.path, &plan.target)
            {
                duplicate.carry_into(&mut plan.note);
                plan.absorbed.push(file);
            }
        }
        let Some(mut stored) = self.carry_out(plan, renderer, policy, state)? else {
            return Ok(None);
        };
        stored.warnings.append(&mut warnings);
        if let (false, Some(path)) = (policy.dry_run, &stored.path) {
            let stale = ours.iter().filter(|(_, copy)| renderer.could_regenerate(copy));
            self.prune(stale.map(|(file, _)| file), path, renderer.session());
        }
        Ok(Some(stored))
    }

    fn carry_out(
        &self,
        plan: Plan,
        renderer: &Renderer<'_>,
        policy: Policy,
        state: &State,
    ) -> Result<Option<Stored>> {
        let Plan { note, old, target, needs_backup, outlives_transcript, absorbed } = plan;
        let session = renderer.session();
        let text = note.into_text();
        let change = match &old {
            None => Change::Created,
            Some(old) if old.path == target && old.text.trim_start_matches('\u{feff}') == text => {
                Change::Unchanged
            }
            Some(_) => Change::Updated,
        };
        let mut stored =
            Stored { outlives_transcript, ..Stored::new(change, Some(target.clone())) };
        stored.renamed_from =
            old.as_ref().map(|old| old.path.clone()).filter(|path| *path != target);
        if policy.dry_run {
            return Ok(Some(stored));
        }
        for file in
            old.iter().filter(|_| needs_backup && change == Change::Updated).chain(&absorbed)
        {
            stored.backups.push(state.back_up(&session.id, file.text.as_bytes())?);
        }
        let cannot_write = |error: io::Error| {
            let (folder, cause) = (target.parent().unwrap_or(&self.folder), files::cause(&error));
            anyhow!(
                "cannot write to {}: {cause}; free some space or check its permissions",
                folder.display()
            )
        };
        if change != Change::Unchanged || policy.rebuild == Rebuild::Always {
            self.save_images(session, &text).map_err(cannot_write)?;
        }
        if change != Change::Unchanged
            && !write(&text, old.as_ref(), &target, session).map_err(cannot_write)?
        {
            return Ok(None);
        }
        self.remove(&absorbed, &target);
        stored.renamed_from.iter().for_each(|path| self.remove_folder_if_spent(path));
        Ok(Some(stored))
    }
}

/// Says whether the file was still as we had read it.
fn write(text: &str, old: Option<&Snapshot>, target: &Path, session: &Session) -> io::Result<bool> {
    let owner = session.id.as_str();
    if let Some(folder) = target.parent().filter(|folder| !folder.is_dir()) {
        fs::create_dir_all(folder)?;
    }
    let Some(old) = old else {
        match Draft::write(target, owner, text.as_bytes())?.create(target) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
            result => result?,
        }
        // A new note is dated like its session, so that a backfill sorts well by time.
        if let Some(time) =
            session.updated().map(SystemTime::from).filter(|time| *time < SystemTime::now())
        {
            let _ = fs::File::options()
                .write(true)
                .open(target)
                .and_then(|file| file.set_modified(time));
        }
        return Ok(true);
    };
    let draft = Draft::write(&old.path, owner, text.as_bytes())?;
    if !old.is_current() {
        return Ok(false);
    }
    // Moved first, so that at no moment are there two notes or none.
    if old.path != target {
        files::rename(&old.path, target)?;
    }
    draft.replace(target).map(|()| true)
}
