//! Works out what a session's note will hold and where it will lie. It writes nothing.
//!
//! "The script" is the Python export script that preceded sessnote. sessnote can replace the
//! script's notes with its own, which is called a takeover. A hook is a run of sessnote that the
//! agent starts after a turn or at the end of a session.

use std::path::{Path, PathBuf};

use super::{Export, Outcome, Report, subagents, threads};
use crate::migrate::Takeover;
use crate::note::{Key, Merger, Note, Renderer};
use crate::vault::{Located, Snapshot};

/// A note that is ready to be written.
pub struct NoteChange {
    pub text: String,
    /// A hash of the hidden comment in which the note records what sessnote wrote. A later export
    /// compares it to see whether sessnote has changed the note since, usually on another machine.
    pub marker_hash: u64,
    /// The path to write the note to, before any rename.
    pub target: PathBuf,
    /// The path to rename the note to after it is written, if its title has changed.
    rename_to: Option<PathBuf>,
    /// The file that the note replaces.
    pub old: Option<Snapshot>,
    /// Whether `old` is a note that sessnote wrote, as opposed to none or one from the script.
    pub continues_note: bool,
    /// Whether `old` holds something that the new note does not.
    pub needs_backup: bool,
    /// The script's other notes of this session. What the user added to them has been copied into
    /// the new note, so they can be removed.
    pub absorbed: Vec<Snapshot>,
    /// Copies of the note that hold nothing that the user wrote, and so can be removed.
    pub stale_copies: Vec<Snapshot>,
}

/// What to do about a session's note.
pub enum MergeResult {
    /// Write this note.
    Change(Box<NoteChange>),
    /// Write nothing, because the session has a note from the script at this path that must stay.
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

    /// Returns the path for the note's new title. Returns `None` if no rename is planned, or if the
    /// rename would break one of the user's links.
    ///
    /// The search for links can be slow, so it is left until after the note is written, and is not
    /// part of planning.
    pub fn allowed_rename(&self, export: &Export<'_>) -> Option<&Path> {
        let new_path = self.rename_to.as_deref()?;
        if export.links.lead_to(&self.target, &export.vault) { None } else { Some(new_path) }
    }
}

/// A note to which links, and the user's text from duplicates, may still be added. It then becomes
/// a [`NoteChange`], whose fields of the same names mean the same.
struct PendingNote {
    note: Note,
    target: PathBuf,
    rename_to: Option<PathBuf>,
    old: Option<Snapshot>,
    needs_backup: bool,
}

/// Merges the session into its existing note. If there is none, it replaces or leaves a note from
/// the script, or else starts a new note. Of several existing notes, the first in `located` is
/// used. Warnings go into `report`.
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
        // If the script's note has turns that the transcript lacks, `--force` leaves it alone. A
        // hook replaces it anyway, or the session's new turns would have no note.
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

    // The links to related sessions are set here only if the vault is "narrowed", which means that
    // the run exports one session. A run with many sessions sets them afterwards. To save time, a
    // hook sets them only for a new note or when the session's git branches have changed.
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
    // The transcript is partial if the note shows work by subagents whose transcripts are lost.
    let is_partial = report.lacks_subagents
        && subagents::note_lists_more_changes(&file, &note, renderer.session());
    let merged = Merger::new(renderer).merge(note, export.trigger.rebuild_policy(is_partial));
    report.outlives_transcript = merged.outlives_transcript;

    let mut note = merged.note;
    // A rename needs a search of the vault for links. A hook therefore tries it only when the title
    // changes, and does not retry a blocked rename after every turn.
    let is_time_to_rename =
        !export.trigger.is_hook() || note.front.text(Key::Title) != old_title.as_deref();
    let may_rename =
        is_time_to_rename && note.has_title_of(renderer) && !merged.outlives_transcript;
    let path_for_title = export.vault.path_for_new_title(renderer, &mut note, &file.path);
    PendingNote {
        note,
        target: file.path.clone(),
        rename_to: if may_rename { path_for_title } else { None },
        old: Some(file),
        needs_backup: merged.needs_backup,
    }
}

/// Returns those of the note's `copies` that could be regenerated from the transcript, and so can
/// be removed. Adds a warning to `report` if any of the remaining copies lies in a project's
/// folder.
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
