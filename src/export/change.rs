//! The part of a plan that says what a note will hold and where it will lie.
//!
//! The original script is the export script that sessnote replaces. Its notes can be taken over.

use std::path::{Path, PathBuf};

use super::{Export, Outcome, Report, subagents, threads};
use crate::migrate::Takeover;
use crate::note::{Key, Merger, Note, Renderer};
use crate::vault::{Located, Snapshot};

/// A note that is ready to be written.
pub struct NoteChange {
    pub text: String,
    pub marker_hash: u64,
    pub target: PathBuf,
    /// The path that suits the note's new title, if it has one.
    rename_to: Option<PathBuf>,
    /// The file that the note replaces.
    pub old: Option<Snapshot>,
    /// The old file is a note of ours, and not one from the original script.
    pub continues_note: bool,
    /// The old file holds something that the new note does not.
    pub needs_backup: bool,
    /// Duplicates from the original script, whose annotations the note has taken in.
    pub absorbed: Vec<Snapshot>,
    /// Copies of the note that hold nothing of the user's.
    pub stale_copies: Vec<Snapshot>,
}

pub enum MergeResult {
    Change(Box<NoteChange>),
    /// The session has a note from the original script at this path, which is not to be replaced.
    LeaveScriptNote(PathBuf),
}

impl NoteChange {
    pub fn outcome(&self) -> Outcome {
        match &self.old {
            None => Outcome::Created,
            Some(old) if old.path == self.target && old.text == self.text => Outcome::Unchanged,
            Some(_) => Outcome::Updated,
        }
    }

    /// Returns the path for the note's new title, unless one of the user's links would break.
    ///
    /// Looking for links can take long, so an export asks this only after it has written the note.
    pub fn allowed_rename(&self, export: &Export<'_>) -> Option<&Path> {
        let new_path = self.rename_to.as_deref()?;
        if export.links.lead_to(&self.target, &export.vault) { None } else { Some(new_path) }
    }
}

/// A note that may still gain links and annotations before it becomes a `NoteChange`.
struct PendingNote {
    note: Note,
    target: PathBuf,
    rename_to: Option<PathBuf>,
    old: Option<Snapshot>,
    needs_backup: bool,
}

/// Merges a session into the best of its notes, or starts a new one. Warnings go into `report`.
pub fn decide(
    export: &Export<'_>,
    renderer: &Renderer<'_>,
    located: Located,
    report: &mut Report,
) -> MergeResult {
    let continues_note = !located.notes.is_empty();
    let old_branches = located.notes.first().map(|(_, note)| note.front.branches());
    let mut notes = located.notes.into_iter();
    let (mut takeover, damaged) =
        Takeover::among(located.damaged, renderer, &export.vault, &export.links);

    let mut pending = if let Some((file, note)) = notes.next() {
        continue_note(export, renderer, file, note, report)
    } else if let Some(script_note) = takeover.best() {
        // `--force` spares a script's note that is ahead of its transcript. The hook does not, or
        // the session's new turns would have no note.
        report.outlives_transcript =
            export.trigger.is_forced() && script_note.is_ahead_of(renderer);
        if !export.trigger.replaces_script_notes() || report.outlives_transcript {
            return MergeResult::LeaveScriptNote(script_note.file.path);
        }
        let (note, target) = takeover.replace(&script_note);
        PendingNote {
            note,
            target,
            rename_to: None,
            old: Some(script_note.file),
            needs_backup: true,
        }
    } else {
        if let Some((_, reason)) = damaged.first() {
            let id = renderer.file_name().short_id;
            report.warnings.push(format!(
                "left the note of session {id} alone because {reason}, and went on in a second note"
            ));
        }
        start_note(export, renderer)
    };

    // A batch links its notes afterwards. A hook links again only if the branches have changed.
    let may_have_new_links =
        !export.trigger.is_hook() || old_branches != Some(pending.note.front.branches());
    if export.vault.is_narrowed() && may_have_new_links {
        threads::link_one(export, &mut pending.note, &pending.target);
    }
    let mut absorbed = Vec::new();
    if export.trigger.replaces_script_notes() {
        absorbed = takeover.absorb_duplicates(&mut pending.note, &pending.target);
    }
    MergeResult::Change(Box::new(NoteChange {
        marker_hash: pending.note.marker_hash(),
        text: pending.note.into_text(),
        target: pending.target,
        rename_to: pending.rename_to,
        old: pending.old,
        continues_note,
        needs_backup: pending.needs_backup,
        absorbed,
        stale_copies: stale_copies(export, renderer, notes, report),
    }))
}

fn start_note(export: &Export<'_>, renderer: &Renderer<'_>) -> PendingNote {
    let target = export.vault.place_for(renderer, None);
    let mut note = Merger::new(renderer).fresh();
    note.put_at(&export.vault.relative(&target));
    PendingNote { note, target, rename_to: None, old: None, needs_backup: false }
}

fn continue_note(
    export: &Export<'_>,
    renderer: &Renderer<'_>,
    file: Snapshot,
    note: Note,
    report: &mut Report,
) -> PendingNote {
    let old_title = note.front.text(Key::Title).map(str::to_owned);
    let is_partial =
        report.lacks_subagents && subagents::note_has_more_work(&file, &note, renderer.session());
    let merged = Merger::new(renderer).merge(note, export.trigger.rebuild(is_partial));
    report.outlives_transcript = merged.outlives_transcript;

    let mut note = merged.note;
    // If a link blocks a rename, the hook does not search the vault again after every turn.
    let is_time_to_rename =
        !export.trigger.is_hook() || note.front.text(Key::Title) != old_title.as_deref();
    let may_rename =
        is_time_to_rename && note.has_title_of(renderer) && !merged.outlives_transcript;
    let path_for_title = export.vault.follow_title(renderer, &mut note, &file.path);
    PendingNote {
        note,
        target: file.path.clone(),
        rename_to: if may_rename { path_for_title } else { None },
        old: Some(file),
        needs_backup: merged.needs_backup,
    }
}

/// Returns the copies that the transcript could give again. A copy with edits in it gets a warning.
fn stale_copies(
    export: &Export<'_>,
    renderer: &Renderer<'_>,
    copies: impl Iterator<Item = (Snapshot, Note)>,
    report: &mut Report,
) -> Vec<Snapshot> {
    let mut stale = Vec::new();
    let mut has_edited_copy = false;
    for (file, copy) in copies {
        if Merger::new(renderer).could_regenerate(&copy) {
            stale.push(file);
        } else if export.vault.is_in_project_folder(&file.path) {
            has_edited_copy = true;
        }
    }
    if has_edited_copy {
        let id = renderer.file_name().short_id;
        report.warnings.push(format!(
            "session {id} has a second note with edits in it, which is not updated; \
             `sessnote doctor` names it"
        ));
    }
    stale
}
