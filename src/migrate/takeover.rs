//! Replaces the notes that the earlier Python script wrote for a session with one sessnote note.
//!
//! One of the script's notes is "continued": our note is written in its place. The others are
//! duplicates, from which the user's additions are carried over.

use std::path::{Path, PathBuf};

use super::script_note::ScriptNote;
use crate::note::name::FileName;
use crate::note::{Merger, Note, Renderer};
use crate::vault::{self, Damaged, Links, Snapshot, Vault};

/// The script's notes of one session. The script wrote a new note whenever the title changed.
pub struct Takeover<'a> {
    renderer: &'a Renderer<'a>,
    vault: &'a Vault,
    links: &'a Links,
    /// The best note to continue comes last.
    notes: Vec<ScriptNote>,
}

/// Who gave a script's note its name and folder. The last variant is the best to continue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Placement {
    /// The user moved or renamed it. It may be a copy that has become something else.
    ByUser,
    /// It has a name and a place like the script's, but not the ones that the script gave.
    AmongSessions,
    ByScript,
}

impl<'a> Takeover<'a> {
    /// Picks the script's notes from the files that name a session but are no notes of ours,
    /// and returns the other files too.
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
        // The user's own notes may name the session too. They are not damaged, so they are dropped.
        others
            .retain(|(file, _)| vault::has_turns_or_our_name(file, &renderer.file_name().short_id));
        let takeover = Self { renderer, vault, links, notes: Vec::new() };
        notes.sort_by_cached_key(|note| {
            let is_home =
                note.file.path.parent() == Some(&vault.project_folder(&renderer.project().name));
            (takeover.placement(note), is_home, note.file.path.clone())
        });
        (Self { notes, ..takeover }, others)
    }

    /// Removes the best note to continue from the list, and returns it.
    pub fn best(&mut self) -> Option<ScriptNote> {
        self.notes.pop()
    }

    /// Returns our note in the place of the script's, and the path at which it goes.
    pub fn replace(&self, old: &ScriptNote) -> (Note, PathBuf) {
        let mut note = Merger::new(self.renderer).fresh();
        let path = &old.file.path;
        let ours = self.vault.place_for(self.renderer, Some(path));
        let is_the_scripts = self.placement(old) == Placement::ByScript;
        let moves = is_the_scripts && self.links.survive_move(path, &ours, self.vault);
        let target = if moves { ours.clone() } else { path.clone() };
        // If the user placed the note, our own choice of path is recorded and not the real one.
        // Later exports then see that the note was moved, and do not rename it.
        note.put_at(&self.vault.relative(if is_the_scripts { &target } else { &ours }));
        old.carry_into(&mut note);
        (note, target)
    }

    /// Carries what the user added to the duplicates into the note, and returns the files that can
    /// then be deleted.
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
            Some(_) => Placement::AmongSessions,
            None => Placement::ByUser,
        }
    }
}
