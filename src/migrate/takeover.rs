//! Replaces a session's notes from the Python script that preceded sessnote ("the script") with one
//! note of sessnote's. This replacement is called a takeover.
//!
//! The new note replaces the best of the script's notes. The rest are duplicates: what the user
//! added to them is copied into the new note, so that they can be deleted.

use std::path::{Path, PathBuf};

use super::script_note::ScriptNote;
use crate::note::name::FileName;
use crate::note::{Merger, Note, Renderer};
use crate::vault::{self, Damaged, Links, Snapshot, Vault};

/// The script's notes of one session. There may be several, because the script wrote a new note
/// whenever the title changed.
pub struct Takeover<'a> {
    /// Renders the session's new note.
    renderer: &'a Renderer<'a>,
    vault: &'a Vault,
    /// The user's links between notes, which moving or deleting a note must not break.
    links: &'a Links,
    /// The notes, sorted so that the best one to replace comes last.
    notes: Vec<ScriptNote>,
}

/// Who chose the name and folder of one of the script's notes. A note with a later variant is a
/// better one to replace.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Placement {
    /// The user moved or renamed the note. It may be a copy that now serves another purpose, so it
    /// is never deleted as a duplicate.
    ByUser,
    /// The note is in a project's folder and its name has the script's format, but the folder or
    /// the name does not match the note's content.
    Uncertain,
    /// The note still has the name and folder that the script gave it.
    ByScript,
}

impl<'a> Takeover<'a> {
    /// Picks the script's notes out of `files`, which name the session but could not be read as
    /// sessnote notes. Also returns those of the remaining files that look like damaged session
    /// notes.
    pub fn among(
        files: Vec<Damaged>,
        renderer: &'a Renderer<'a>,
        vault: &'a Vault,
        links: &'a Links,
    ) -> (Self, Vec<Damaged>) {
        let mut notes = Vec::new();
        let mut others = Vec::new();
        for (file, reason) in files {
            match ScriptNote::parse(file) {
                Ok(note) => notes.push(note),
                Err(file) => others.push((file, reason)),
            }
        }
        // A note that the user wrote may name the session too. Such a note is not damaged, so it is
        // left out of the result.
        others
            .retain(|(file, _)| vault::has_turns_or_our_name(file, &renderer.file_name().short_id));
        let takeover = Self { renderer, vault, links, notes: Vec::new() };
        notes.sort_by_cached_key(|note| {
            let is_in_project_folder =
                note.file.path.parent() == Some(&vault.project_folder(&renderer.project().name));
            (takeover.placement(note), is_in_project_folder, note.file.path.clone())
        });
        (Self { notes, ..takeover }, others)
    }

    /// Removes the best note to replace from the list, and returns it. The best is chosen by
    /// [`Placement`], and then by whether it lies in the folder of the session's project.
    pub fn best(&mut self) -> Option<ScriptNote> {
        self.notes.pop()
    }

    /// Builds the note that replaces `old`, and returns it with the path to write it to. That is
    /// sessnote's usual path if the script placed `old` and no link would break, and else the path
    /// of `old`. Nothing is written yet.
    pub fn replace(&self, old: &ScriptNote) -> (Note, PathBuf) {
        let mut note = Merger::new(self.renderer).fresh();
        let path = &old.file.path;
        let usual_path = self.vault.place_for(self.renderer, Some(path));
        let is_placed_by_script = self.placement(old) == Placement::ByScript;
        let moves = is_placed_by_script && self.links.survive_move(path, &usual_path, self.vault);
        let target = if moves { usual_path.clone() } else { path.clone() };
        // A note records the path that sessnote chose for it, and is never renamed while it lies
        // elsewhere. So unless the script placed the note, the usual path is recorded, wherever the
        // note really lies.
        note.put_at(&self.vault.relative(if is_placed_by_script { &target } else { &usual_path }));
        old.carry_into(&mut note);
        (note, target)
    }

    /// Copies what the user added to the duplicates into `note`, which will be written to `target`.
    /// Returns the files that can then be deleted. A duplicate is skipped if the user placed it, or
    /// if deleting it would break a link.
    pub fn absorb_duplicates(mut self, note: &mut Note, target: &Path) -> Vec<Snapshot> {
        let mut duplicates = std::mem::take(&mut self.notes);
        duplicates.retain(|duplicate| {
            self.placement(duplicate) != Placement::ByUser
                && self.links.survive_move(&duplicate.file.path, target, self.vault)
        });
        for duplicate in &duplicates {
            duplicate.carry_into(note);
        }
        duplicates.into_iter().map(|duplicate| duplicate.file).collect()
    }

    fn placement(&self, note: &ScriptNote) -> Placement {
        let path = &note.file.path;
        let sessions = &self.vault.folder;
        let folder = path.parent().unwrap_or(path);
        let is_in_sessions = self.vault.is_in_project_folder(path)
            || note.project().is_some_and(|project| folder == sessions.join(project));
        let folder = folder.strip_prefix(sessions).unwrap_or(folder).to_string_lossy();
        let name = FileName::parse(&vault::file_name(path), &self.renderer.file_name().short_id);
        match name.filter(|_| is_in_sessions) {
            Some(name) if note.was_put_at(&folder, &name.title) => Placement::ByScript,
            Some(_) => Placement::Uncertain,
            None => Placement::ByUser,
        }
    }
}
