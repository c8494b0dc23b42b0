//! Decides what a note will hold and where it will lie. Nothing here writes.

use std::fs;
use std::path::{Path, PathBuf};

use super::locate::Snapshot;
use super::{Policy, Vault, file_name};
use crate::note::name::FileName;
use crate::note::{Legacy, Note, Renderer};

/// A note that is ready to be written.
pub struct Plan {
    pub note: Note,
    /// The file that it replaces.
    pub old: Option<Snapshot>,
    pub target: PathBuf,
    pub needs_backup: bool,
    pub outlives_transcript: bool,
    /// Duplicates from the original script, whose annotations it has taken in.
    pub absorbed: Vec<Snapshot>,
}

/// Who gave a note of the original script's its name and folder. The last is continued first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// It may be a copy that has become something else.
    Users,
    /// It has a name and a place like the script's, but not the ones that the script gave.
    AmongSessions,
    Scripts,
}

impl Vault {
    pub(super) fn plan_new(&self, renderer: &Renderer<'_>) -> Plan {
        let target =
            free_path(&self.project_folder(&renderer.project().name), renderer.file_name(), None);
        let mut note = renderer.fresh();
        note.put_at(&self.relative(&target));
        Plan {
            note,
            old: None,
            target,
            needs_backup: false,
            outlives_transcript: false,
            absorbed: Vec::new(),
        }
    }

    pub(super) fn plan_update(
        &self,
        renderer: &Renderer<'_>,
        file: Snapshot,
        note: Note,
        policy: Policy,
    ) -> Plan {
        let old_title = note.front().text("title").map(str::to_owned);
        let merged = renderer.merge(note, policy.rebuild);
        let (mut note, mut target) = (merged.note, file.path.clone());
        let wanted = renderer.file_name();
        if let Some(current) = FileName::parse(&file_name(&file.path), &wanted.short_id)
            && let Some(folder) = file.path.parent()
        {
            let is_placed_by_us = note.was_put_at(&self.relative(&file.path));
            let title_is_news =
                policy.retry_rename || note.front().text("title") != old_title.as_deref();
            if current.title == wanted.title {
                // A run that was killed between renaming a note and rewriting it left it here.
                if !is_placed_by_us && folder == self.project_folder(&renderer.project().name) {
                    note.put_at(&self.relative(&target));
                }
            } else if is_placed_by_us
                && title_is_news
                && note.has_our_title()
                && !merged.outlives_transcript
                && !self.is_linked(&file.path)
            {
                // The date stays, so that a change of time zone renames nothing.
                target =
                    free_path(folder, FileName { date: current.date, ..wanted }, Some(&file.path));
                note.put_at(&self.relative(&target));
            }
        }
        Plan {
            note,
            old: Some(file),
            target,
            needs_backup: merged.needs_backup,
            outlives_transcript: merged.outlives_transcript,
            absorbed: Vec::new(),
        }
    }

    pub(super) fn plan_takeover(
        &self,
        renderer: &Renderer<'_>,
        file: Snapshot,
        legacy: &Legacy,
    ) -> Plan {
        let mut plan = self.plan_new(renderer);
        if self.placement(&file, legacy, renderer) == Placement::Scripts {
            let folder = self.project_folder(&renderer.project().name);
            let target = free_path(&folder, renderer.file_name(), Some(&file.path));
            plan.target =
                if self.is_expendable(&file.path, &target) { target } else { file.path.clone() };
            plan.note.put_at(&self.relative(&plan.target));
        } else {
            plan.target.clone_from(&file.path);
        }
        legacy.carry_into(&mut plan.note);
        Plan { old: Some(file), needs_backup: true, ..plan }
    }

    pub(super) fn placement(
        &self,
        file: &Snapshot,
        legacy: &Legacy,
        renderer: &Renderer<'_>,
    ) -> Placement {
        let folder = file.path.parent().unwrap_or(&file.path);
        let is_in_sessions = folder.parent() == Some(&self.folder)
            || legacy.project().is_some_and(|project| folder == self.folder.join(project));
        let name = FileName::parse(&file_name(&file.path), &renderer.file_name().short_id);
        match name.filter(|_| is_in_sessions) {
            Some(name) if legacy.was_put_at(&self.relative_to_folder(folder), &name.title) => {
                Placement::Scripts
            }
            Some(_) => Placement::AmongSessions,
            None => Placement::Users,
        }
    }

    fn relative_to_folder(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Whether every link would still work with the note at `successor` and none at `path`.
    pub(super) fn is_expendable(&self, path: &Path, successor: &Path) -> bool {
        path.file_name() == successor.file_name() || !self.is_linked(path)
    }
}

/// The first numbering of `name` that no file other than `own` has, in any case.
fn free_path(folder: &Path, mut name: FileName, own: Option<&Path>) -> PathBuf {
    loop {
        let path = folder.join(name.to_string());
        let is_own = own.is_some_and(|own| own == path || is_same_file(own, &path));
        if is_own || path.symlink_metadata().is_err() {
            return path;
        }
        name.number += 1;
    }
}

/// On macOS and Windows, a name that differs only in case is the same file.
fn is_same_file(a: &Path, b: &Path) -> bool {
    fs::canonicalize(a).is_ok_and(|a| !b.is_symlink() && fs::canonicalize(b).is_ok_and(|b| a == b))
}
