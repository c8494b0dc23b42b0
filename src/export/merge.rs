//! The merge stage: decides what a note will hold and where it will lie. Nothing here writes.

use std::path::PathBuf;

use super::{Export, Outcome, Report, Skip};
use crate::migrate::Takeover;
use crate::note::{Key, Merger, Note, Rebuild, Renderer};
use crate::vault::{Located, Snapshot};

/// A note that is ready to be written.
pub struct Update {
    pub note: Note,
    pub target: PathBuf,
    /// Where it goes afterwards for its new title, unless something links to it.
    pub retitled: Option<PathBuf>,
    /// The file that it replaces.
    pub old: Option<Snapshot>,
    /// The old file holds something that the new note does not.
    pub needs_backup: bool,
    /// Duplicates from the original script, whose annotations the note has taken in.
    pub absorbed: Vec<Snapshot>,
    /// Copies that hold nothing of the user's.
    pub stale: Vec<Snapshot>,
}

impl Export<'_> {
    /// `None` if the note is to be left alone, in which case the report says why.
    pub(super) fn merge(
        &self,
        renderer: &Renderer<'_>,
        located: Located,
        report: &mut Report,
    ) -> Option<Update> {
        let (merger, id) = (Merger::new(renderer), renderer.file_name().short_id);
        let Located { notes, damaged } = located;
        let (mut takeover, damaged) = Takeover::among(damaged, renderer, &self.vault, &self.links);
        let mut notes = notes.into_iter();
        let mut update = if let Some((file, note)) = notes.next() {
            self.continue_note(renderer, file, note, report)
        } else if let Some(script_note) = takeover.best() {
            // `--force` spares a script's note that is ahead of its transcript. The hook does not,
            // or the session's new turns would have no note.
            report.outlives_transcript =
                self.policy.rebuild == Rebuild::Always && script_note.is_ahead_of(renderer);
            if !self.policy.take_over || report.outlives_transcript {
                report.note = Some(script_note.file.path);
                report.outcome = Outcome::Skipped(Skip::Legacy);
                return None;
            }
            let (note, target) = takeover.replace(&script_note);
            Update { needs_backup: true, ..Update::new(note, target, Some(script_note.file)) }
        } else {
            report.warnings.extend(damaged.first().map(|(_, reason)| {
                format!("left the note of session {id} alone because {reason}, and went on in a second note")
            }));
            let (mut note, target) = (merger.fresh(), self.vault.place_for(renderer, None));
            note.put_at(&self.vault.relative(&target));
            Update::new(note, target, None)
        };
        if self.policy.take_over {
            update.absorbed = takeover.absorb_duplicates(&mut update.note, &update.target);
        }
        let (stale, edited): (Vec<_>, Vec<_>) =
            notes.partition(|(_, copy)| merger.could_regenerate(copy));
        if edited.iter().any(|(file, _)| self.vault.is_in_project_folder(&file.path)) {
            report.warnings.push(format!(
                "session {id} has a second note with edits in it, which is not updated; \
                 `sessnote doctor` names it"
            ));
        }
        update.stale = stale.into_iter().map(|(file, _)| file).collect();
        Some(update)
    }

    fn continue_note(
        &self,
        renderer: &Renderer<'_>,
        file: Snapshot,
        note: Note,
        report: &mut Report,
    ) -> Update {
        let old_title = note.front.text(Key::Title).map(str::to_owned);
        let merged = Merger::new(renderer).merge(note, self.policy.rebuild);
        let mut note = merged.note;
        report.outlives_transcript = merged.outlives_transcript;
        let may_rename = note.has_title_of(renderer)
            && !merged.outlives_transcript
            && (self.policy.retry_rename || note.front.text(Key::Title) != old_title.as_deref());
        let retitled = self.vault.follow_title(renderer, &mut note, &file.path);
        Update {
            retitled: retitled.filter(|_| may_rename),
            needs_backup: merged.needs_backup,
            ..Update::new(note, file.path.clone(), Some(file))
        }
    }
}

impl Update {
    fn new(note: Note, target: PathBuf, old: Option<Snapshot>) -> Self {
        Self {
            note,
            target,
            retitled: None,
            old,
            needs_backup: false,
            absorbed: Vec::new(),
            stale: Vec::new(),
        }
    }
}
